"""`epgate coverage`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from epgate.cli import options
from epgate.cli.outputs import Outputs
from epgate.cli.request_options import SETUP, with_request

if TYPE_CHECKING:
    from epgate.engine.gate import Gate
    from epgate.engine.request import Request
    from epgate.results.schema import Results


@with_request("keyword", "ops", "optimizers", "quick", *SETUP)
def coverage(
    paths: options.Paths = None,
    build: Annotated[
        str | None, typer.Option("--build", metavar="SPEC", help="One build. Default: the pinned release.")
    ] = None,
    json: options.Json = None,
    markdown: Annotated[
        Path | None, typer.Option("--markdown", metavar="FILE", help="Write the tables as Markdown.")
    ] = None,
    html: Annotated[
        Path | None, typer.Option("--html", metavar="FILE", help="Write the tables as one HTML file.")
    ] = None,
    processes: options.Processes = "auto",
    *,
    request: "Request",
) -> None:
    """Show a build's kernels and optimizers, the cases that really ran each, and those that none did.

    For a provider it shows what that supports, by op, type and opset.

    \b
    Examples:
      epgate coverage --build dist/
      epgate coverage --op GridSample --markdown coverage.md
      epgate coverage kernels --build openvino --html openvino.html
    """
    import msgspec

    from epgate.cli.terminal import notify, progress, show
    from epgate.common.files import write_atomically
    from epgate.engine.gate import Gate
    from epgate.reports import coverage as report
    from epgate.reports.html.page import render_coverage
    from epgate.results.file import write_results

    request = replace(request, paths=paths or (), builds=[build] if build else ())
    files = {"json": json, "markdown": markdown, "html": html}
    Outputs({kind: path for kind, path in files.items() if path}).check(request)
    view = report.CoverageView(survey(request, Gate(notify, progress, options.process_count(processes))))
    if json:
        write_results(json, view.results, **msgspec.structs.asdict(view.coverage))
    for path, render in ((markdown, report.markdown), (html, render_coverage)):
        if path:
            write_atomically(path, render(view).encode())
    show(report.last_screen(view))
    raise typer.Exit(view.exit_code)


def survey(request: "Request", gate: "Gate") -> "Results":
    from epgate.engine.build_probe import refuse_range

    for spec in request.builds:
        refuse_range(spec, request.config, "coverage is that of one build")
    return gate.survey(gate.asking_for_optimizers(gate.plan(request)))
