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
    repo: Annotated[
        Path | None, typer.Option(metavar="ORT_CHECKOUT", help="A checkout whose commits tell what each pick touches.")
    ] = None,
    verified: Annotated[
        Path | None, typer.Option(metavar="FILE", help='Picks that were verified elsewhere, as lines `N = "reason"`.')
    ] = None,
    require_identical: Annotated[
        bool,
        typer.Option("--require-identical", help="Fail on other bits or another graph, unless a pick explains it."),
    ] = False,
    processes: options.Processes = "auto",
    strict: Annotated[bool, typer.Option("--strict", help="Fail when an accepted change did not happen.")] = False,
    tx: options.Tx = None,
    verbose: options.Verbose = False,
    *,
    request: "Request",
    outputs: Outputs,
) -> None:
    """Show what a candidate broke, fixed and moved. Something broken fails it, as does a pick not fixed.

    \b
    Examples:
      epgate compare 1.20.0 1.20.1
      epgate compare 1.24.2 1.24.3 --picks picks.md --repo onnxruntime/ --require-identical
      epgate compare main.json dist/ --accept intended.toml
    """
    from epgate.cli.terminal import notify, progress
    from epgate.engine.gate import Gate
    from epgate.known.file import load_issues, users_files
    from epgate.triage.compare.changes import compare as compare_sides
    from epgate.triage.compare.drift import with_drift
    from epgate.triage.compare.sides import gather_sides
    from epgate.triage.picks.commits import Repository
    from epgate.triage.picks.links import Catalog
    from epgate.triage.picks.listing import read_picks
    from epgate.triage.picks.review import Picks, with_picks
    from epgate.triage.picks.verified import read_verified

    outputs.check(replace(request, builds=[base, candidate]), [picks, verified, *(accept or ())])
    for option, value in {"--require-proven": require_proven, "--repo": repo, "--verified": verified}.items():
        if value and not picks:
            raise EpgateError(f"{option} needs --picks FILE, which names the picks to prove")
    if require_identical and request.checks and "outputs" not in request.named_checks():
        raise EpgateError("--require-identical compares the check outputs, which --check leaves out")
    if request.shard is not None and (picks or strict):
        raise EpgateError(
            "--picks and --strict need every case: shard a run of each build, merge them with `epgate report`, "
            "and compare the two files"
        )
    stated = picks and Picks(
        read_picks(picks),
        Repository(repo) if repo else None,
        read_verified(verified) if verified else {},
        require_proven,
    )
    gate = Gate(notify, progress, options.process_count(processes), tx or ())
    accepted = load_issues([], accept or [])
    request = replace(request, paths=paths or ())
    sides = gather_sides(base, candidate, request, gate)
    comparison = replace(compare_sides(*sides, accepted, strict=strict), narrowed_to=request.selection())
    comparison = with_drift(comparison, *sides, progress, required=require_identical)
    if stated:
        catalog = Catalog(comparison.results, request.paths, users_files(request.known, request.config), request.config)
        comparison = with_picks(comparison, *sides, stated, catalog)
    outputs.deliver(comparison, verbose=verbose)
