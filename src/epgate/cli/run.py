"""`epgate run`."""

from typing import Annotated

import typer

from epgate.cli import options
from epgate.vocabulary import DEFAULT_TIMEOUT


def run(
    paths: options.Paths = None,
    builds: Annotated[
        list[str] | None,
        typer.Option(
            "--build",
            metavar="SPEC",
            help="A lane, LANE@BUILD, a release, `latest`, a range, a requirement, a wheel, an interpreter or a "
            "virtual environment. Repeatable. Default: the pinned release.",
        ),
    ] = None,
    checks: options.Checks = None,
    levels: options.Levels = None,
    keyword: options.Keyword = "",
    processes: options.Processes = "auto",
    timeout: options.Timeout = DEFAULT_TIMEOUT,
    python: options.Python = None,
    known: options.Known = None,
    strict: options.Strict = False,
    config: options.Config = None,
    allow_fallback: Annotated[
        bool, typer.Option("--allow-fallback", help="Do not fail a case that the provider left to the CPU.")
    ] = False,
    json: options.Json = None,
) -> None:
    """Run cases on builds, and fail on any regression.

    \b
    Examples:
      epgate run
      epgate run --build dist/onnxruntime-1.33.0-cp311-cp311-linux_x86_64.whl
      epgate run --build openvino --build webgpu
      epgate run resize -k cubic --build 1.20.0..1.22.1 --json results.json
    """
    from epgate.cli.terminal import notify, progress, show
    from epgate.engine.plan import Request, make_plan
    from epgate.engine.run import run_plan
    from epgate.reports.run import run_report
    from epgate.results.file import write_results

    options.check_writable(json)
    count = options.process_count(processes)
    request = Request(
        paths or (),
        builds or (),
        checks or (),
        levels or (),
        keyword,
        timeout,
        python,
        known or (),
        strict,
        config,
        allow_fallback,
    )
    plan = make_plan(request, notify)
    with progress("Running") as advance:
        results = run_plan(plan, count, advance)
    try:
        if json:
            write_results(json, results)
    finally:
        show(run_report(results))
    raise typer.Exit(results.exit_code())
