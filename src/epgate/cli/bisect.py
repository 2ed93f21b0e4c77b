"""`epgate bisect`."""

from collections.abc import Sequence
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from epgate.cli import options
from epgate.cli.request_options import SELECTION, SETUP, with_request
from epgate.common.errors import EpgateError

if TYPE_CHECKING:
    from epgate.engine.request import Request

GIT_ABORT = 128
"""Ends `git bisect run`, which would take our exit 2 for a bad commit."""


class Goal(StrEnum):
    BREAK = "break"
    FIX = "fix"


def runs_under_git(arguments: Sequence[str]) -> bool:
    """Whether a command line, even one that does not parse, is that of `bisect --git`."""
    return "bisect" in arguments and any(word.partition("=")[0] == "--git" for word in arguments)


@with_request(*SELECTION, *SETUP)
def bisect(
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="PATH...",
            help="A case, a folder of cases, or a family or case of the corpus.",
            parser=options.case_path,
        ),
    ],
    builds: Annotated[
        list[str],
        typer.Option(
            "--build",
            metavar="RANGE",
            help="A range of releases, such as 1.18.0..1.22.1 or 1.15.0.. for all. Or repeat it with any builds, "
            "oldest first.",
        ),
    ],
    git: Annotated[
        bool, typer.Option("--git", help="Judge one build for `git bisect run`: exit 0, 1, 125 to skip, 128 to abort.")
    ] = False,
    find: Annotated[
        Goal | None, typer.Option(help="With --git: the commit to look for. Default: break.", case_sensitive=False)
    ] = None,
    processes: options.Processes = "auto",
    json: options.Json = None,
    *,
    request: "Request",
) -> None:
    """Find every build at which a case broke or was fixed.

    \b
    Examples:
      epgate bisect my-case --build 1.15.0..
      epgate bisect my-case --build monday.whl --build tuesday.whl --build friday.whl
      git bisect run sh -c './make-wheel.sh || exit 125; epgate bisect ~/my-case --git --build dist/'
    """
    from epgate.cli.terminal import notify, progress, show
    from epgate.engine.gate import Gate
    from epgate.engine.overwriting import check_outputs
    from epgate.reports.bisection import bisection_report
    from epgate.results.bisection import exit_code
    from epgate.results.file import write_results
    from epgate.triage.bisect.git_step import take_step
    from epgate.triage.bisect.history import histories_of

    if find and not git:
        raise EpgateError("--find goes with --git; without it, bisect finds both breaks and fixes")
    request = replace(request, paths=paths, builds=builds)
    check_outputs({"--json": json}, request)
    gate = Gate(notify, progress, options.process_count(processes))
    if git:
        step = take_step(request, gate, seek_fix=find is Goal.FIX)
        if json and step.results:
            write_results(json, step.results, transitions=[])
        show(step.report())
        raise typer.Exit(step.mark)
    plan = gate.plan(request)
    if len(plan.builds) < 2:
        raise EpgateError(
            f"bisect needs two builds or more, and got only {plan.builds[0].record.build}: give a range such as "
            "1.20.0..1.22.1, or repeat --build. For `git bisect run`, add --git"
        )
    results = gate.run(plan)
    histories = histories_of(results)
    try:
        if json:
            write_results(json, results, transitions=[each for history in histories for each in history.transitions])
    finally:
        show(bisection_report(results, histories))
    raise typer.Exit(exit_code(results, histories))
