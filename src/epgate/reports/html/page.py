"""Fills the template, and puts the style, the script and the data inside it."""

import base64
import hashlib
import re
from importlib import resources

import jinja2
from markupsafe import Markup

from epgate.reports import picks, signoff
from epgate.reports.coverage import CoverageView, subjects_of, surveyed_in
from epgate.reports.html.lives import timelines
from epgate.reports.html.payload import payload
from epgate.reports.screen import last_screen
from epgate.reports.speed import speeds
from epgate.reports.text import count, printable
from epgate.reports.view import View

_SCRIPTS = ("dom", "model", "graph", "pictures", "failure", "address", "findings", "timeline", "matrix", "main")
_MOST_CASES_LISTED = 200
_PULL_REQUESTS = "https://github.com/microsoft/onnxruntime/pull/"


def render(view: View) -> str:
    comparison, lanes = view.comparison, [] if view.comparison else list(timelines(view))
    style, script = _asset("report.css"), "\n".join(_asset(f"{name}.js") for name in _SCRIPTS)
    return _template("report").render(
        view=view,
        sections=[section for section in view.sections if section.groups],
        has_timelines=bool(lanes),
        timed=speeds(comparison) if comparison else [],
        subjects=subjects_of(view),
        survey=surveyed_in(view.results),
        last_screen=[line.text for line in last_screen(view)],
        count=count,
        most_cases=_MOST_CASES_LISTED,
        picks=picks,
        signoff=signoff,
        pull_requests=_PULL_REQUESTS,
        policy=Markup(_policy(style, script)),
        style=Markup(style),
        script=Markup(script),
        data=Markup(payload(view, lanes)),
    )


def render_coverage(view: CoverageView) -> str:
    """A page without a script: a browser's own search finds an op."""
    style = _asset("coverage.css")
    return _template("coverage").render(view=view, policy=Markup(_policy(style, "")), style=Markup(style))


def _template(name: str) -> jinja2.Template:
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, finalize=_as_text, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["prose"] = _prose
    return environment.from_string(_asset(f"{name}.html.jinja"))


def _asset(name: str) -> str:
    return (resources.files("epgate.reports.html") / "assets" / name).read_text(encoding="utf-8")


def _as_text(value: object) -> object:
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _prose(text: str) -> Markup:
    """Text in which backticks mark code."""
    parts = enumerate(re.split(r"`([^`]+)`", printable(text)))
    return Markup().join(Markup("<code>{}</code>").format(part) if number % 2 else part for number, part in parts)


def _policy(style: str, script: str) -> str:
    """The Content-Security-Policy: only our own style and script run, nothing is fetched, no string is markup."""
    styles, scripts = (base64.b64encode(hashlib.sha256(text.encode()).digest()).decode() for text in (style, script))
    return (
        f"default-src 'none'; style-src 'sha256-{styles}'; script-src 'sha256-{scripts}'; img-src data:; "
        "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
    )
