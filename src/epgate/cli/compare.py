"""`epgate compare`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from epgate.cli import options
from epgate.cli.outputs import Outputs, with_report_options
from epgate.cli.request_options import SELECTION, SETUP, with_request
from epgate.common.errors import EpgateError

if TYPE_CHECKING:
    from epgate.engine.request import Request


@with_report_options
@with_request(*SELECTION, *SETUP, "shard")
def compare(
    base: Annotated[str, typer.Argument(metavar="BASE", help="A build, or the results file of one.")],
    candidate: Annotated[str, typer.Argument(metavar="CANDIDATE", help="A build, or the results file of one.")],
    paths: options.Paths = None,
    accept: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Intended changes, in the format of known issues.")
    ] = None,
    picks: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Cherry-picks to validate: a PR's description, a table, links or a git log."),
    ] = None,
    require_proven: Annotated[bool, typer.Option("--require-proven", help="Fail unless every pick is proven.")] = False,
    processes: options.Processes = "auto",
    strict: Annotated[bool, typer.Option("--strict", help="Fail when an accepted change did not happen.")] = False,
    tx: options.Tx = None,
    verbose: options.Verbose = False,
    *,
    request: "Request",
    outputs: Outputs,
) -> None:
    """Show what a candidate fixed, broke and left broken. Something broken fails it, as does a pick not fixed.

    \b
    Examples:
      epgate compare 1.20.0 1.20.1
      epgate compare 1.20.0 1.20.1 --picks picks.md
      epgate compare main.json dist/ --accept intended.toml
    """
    from epgate.cli.terminal import notify, progress
    from epgate.engine.gate import Gate
    from epgate.known.file import load_issues, users_files
    from epgate.triage.compare.changes import compare as compare_sides
    from epgate.triage.compare.sides import gather_sides
    from epgate.triage.picks.links import Catalog
    from epgate.triage.picks.listing import read_picks
    from epgate.triage.picks.review import with_picks

    outputs.check(replace(request, builds=[base, candidate]), [picks, *(accept or ())])
    if require_proven and not picks:
        raise EpgateError("--require-proven needs --picks FILE, which names the picks to prove")
    if request.shard is not None and (picks or strict):
        raise EpgateError(
            "--picks and --strict need every case: shard a run of each build, merge them with `epgate report`, "
            "and compare the two files"
        )
    listed = read_picks(picks) if picks else None
    gate = Gate(notify, progress, options.process_count(processes), tx or ())
    accepted = load_issues([], accept or [])
    request = replace(request, paths=paths or ())
    sides = gather_sides(base, candidate, request, gate)
    comparison = compare_sides(*sides, accepted, strict=strict)
    if listed:
        catalog = Catalog(comparison.results, request.paths, users_files(request.known, request.config), request.config)
        comparison = with_picks(comparison, *sides, listed, catalog, require_proven=require_proven)
    outputs.deliver(comparison, verbose=verbose)
