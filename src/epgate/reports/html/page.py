"""Fills the template, and puts the style, the script and the data inside it."""

import base64
import hashlib
from importlib import resources

import jinja2
from markupsafe import Markup

from epgate.reports.comparison import comparison_report
from epgate.reports.html.findings import sections_of
from epgate.reports.html.lives import timelines
from epgate.reports.html.payload import payload
from epgate.reports.run import VERDICTS, run_report
from epgate.reports.speed import speeds
from epgate.reports.text import count, printable
from epgate.results.changes import Comparison
from epgate.results.schema import Results

_SCRIPTS = ("dom", "model", "graph", "pictures", "failure", "findings", "timeline", "matrix", "main")
_PULL_REQUESTS = "https://github.com/microsoft/onnxruntime/pull/"


def render(subject: Results | Comparison) -> str:
    comparison = None if isinstance(subject, Results) else subject
    results = subject if isinstance(subject, Results) else subject.results
    sections, lanes = sections_of(subject), [] if comparison else list(timelines(results))
    style, script = _asset("report.css"), "\n".join(_asset(f"{name}.js") for name in _SCRIPTS)
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, finalize=_as_text, trim_blocks=True, lstrip_blocks=True
    )
    return environment.from_string(_asset("report.html.jinja")).render(
        results=results,
        comparison=comparison,
        exit_code=int(subject.exit_code()),
        verdict=VERDICTS[subject.exit_code()].text,
        obstacles=list(comparison.obstacles if comparison else results.obstacles()),
        sections=sections,
        has_timelines=bool(lanes),
        timed=speeds(comparison) if comparison else [],
        last_screen=[line.text for line in (comparison_report(comparison) if comparison else run_report(results))],
        count=count,
        pull_requests=_PULL_REQUESTS,
        policy=Markup(_policy(style, script)),
        style=Markup(style),
        script=Markup(script),
        data=Markup(payload(subject, sections, lanes)),
    )


def _asset(name: str) -> str:
    return (resources.files("epgate.reports.html") / "assets" / name).read_text(encoding="utf-8")


def _as_text(value: object) -> object:
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _policy(style: str, script: str) -> str:
    """Only our own style and script run, nothing is fetched, and no string can become markup."""
    styles, scripts = (base64.b64encode(hashlib.sha256(text.encode()).digest()).decode() for text in (style, script))
    return (
        f"default-src 'none'; style-src 'sha256-{styles}'; script-src 'sha256-{scripts}'; img-src data:; "
        "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
    )
