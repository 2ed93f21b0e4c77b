"""`epgate explain`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from epgate.cli import options
from epgate.cli.request_options import SETUP, with_request

if TYPE_CHECKING:
    from epgate.engine.request import Request


@with_request("modes", *SETUP)
def explain(
    path: options.OneCase,
    build: options.OneBuild = None,
    json: options.Json = None,
    markdown: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the text for an upstream issue here, and not on screen.")
    ] = None,
    script: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the script that repeats it.")] = None,
    passes_on: Annotated[
        str | None,
        typer.Option(metavar="SPEC", help="A build that passes the case, for nodes that the reference lacks."),
    ] = None,
    *,
    request: "Request",
) -> None:
    """Name the level, the optimizer or the node, and the first tensor behind a failure, and draft a bug report.

    \b
    Examples:
      epgate explain my-cases/decoder --build 1.24.4
      epgate explain small/ --markdown issue.md --script repro.py
    """
    import msgspec

    from epgate.cli.terminal import notify, show
    from epgate.common.files import write_atomically
    from epgate.engine.overwriting import check_outputs
    from epgate.reports.explanation import explanation_report
    from epgate.results.file import write_results
    from epgate.triage.causes.naming import known_bug_of
    from epgate.triage.explain.command import explain as explain_case
    from epgate.triage.failing_case import failing_case

    request = replace(request, builds=[] if build is None else [build])
    check_outputs({"--json": json, "--markdown": markdown, "--script": script}, request)
    with failing_case(path, request, notify, passes_on) as failing:
        found = explain_case(failing, notify)
        found.known_bug = known_bug_of(failing, found, request, notify)
    if found.known_bug and (found.known_bug.upstream or found.known_bug.fixed_in):
        found.issue = ""
    try:
        if json:
            write_results(json, failing.results, **msgspec.structs.asdict(found))
        if markdown and found.issue:
            write_atomically(markdown, found.issue.encode())
        elif markdown:
            notify(f"{markdown} was not written: the bug is {'known' if found.known_bug else 'not located'}")
        if script and found.script:
            write_atomically(script, f"{found.script}\n".encode())
        elif script:
            notify(f"{script} was not written: there is a script only for the outputs of ONNX Runtime")
    finally:
        show(explanation_report(found, failing.results, with_issue=not markdown))
