"""`epgate hunt`."""

import math
from pathlib import Path
from typing import Annotated

import typer

from epgate.cli import options
from epgate.common.errors import EpgateError

_DEFAULT_SECONDS = 300
_DEFAULT_TIMEOUT = 10.0


def hunt(
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where findings are written, as cases.")] = Path("hunt"),
    build: Annotated[
        str | None, typer.Option("--build", metavar="SPEC", help="The build to hunt on. Default: the pinned release.")
    ] = None,
    against: Annotated[
        str | None,
        typer.Option(metavar="SPEC", help="A base. Only what it passes, or fails less gravely, is then a finding."),
    ] = None,
    require_identical: Annotated[
        bool, typer.Option("--require-identical", help="With --against, other bits or another graph are a finding too.")
    ] = False,
    earlier: Annotated[
        list[Path] | None,
        typer.Option(metavar="DIR", help="An earlier hunt, or its hunt.json. What it found is not new. Repeatable."),
    ] = None,
    seconds: Annotated[float | None, typer.Option(metavar="N", help=f"How long. Default: {_DEFAULT_SECONDS}.")] = None,
    graphs: Annotated[int | None, typer.Option(metavar="N", min=1, help="Stop after so many graphs.")] = None,
    seed: Annotated[int, typer.Option(metavar="N", min=0, help="The same seed gives the same graphs.")] = 0,
    keyword: Annotated[
        str, typer.Option("-k", metavar="EXPR", help="Begin only with recipes whose names match.", show_default=False)
    ] = "",
    ops: Annotated[
        list[str] | None, typer.Option("--op", metavar="NAME", help="Begin only with recipes that hold or execute it.")
    ] = None,
    optimizers: Annotated[
        list[str] | None, typer.Option("--optimizer", metavar="NAME", help="Begin only with recipes that it changes.")
    ] = None,
    processes: Annotated[str, typer.Option("-n", metavar="N", help="How many processes hunt.")] = "auto",
    timeout: options.Timeout = _DEFAULT_TIMEOUT,
    python: options.Python = None,
    known: options.Known = None,
    config: options.Config = None,
) -> None:
    """Search generated graphs for bugs. Each is reduced, blamed and written as a case. Only a new one is exit 1.

    \b
    Examples:
      epgate hunt --build latest --seconds 1800 --seed 20270101 --earlier yesterday/ --out found/
      epgate hunt --build dist/ --against latest --out found/
      epgate hunt --build dist/ --against latest --optimizer GeluFusion --seconds 120
      epgate hunt --build openvino -k resize/ --out found/
    """
    from epgate.cli.terminal import notify, progress, show
    from epgate.common.machine import usable_cores
    from epgate.engine.overwriting import check_writable
    from epgate.engine.request import Request
    from epgate.hunting.earlier import SUMMARY, read_earlier
    from epgate.hunting.finding_store import FindingStore
    from epgate.hunting.hunt import Budget
    from epgate.hunting.hunt import hunt as run_hunt
    from epgate.hunting.plan import chosen_origins, plan_hunt
    from epgate.hunting.pool import HuntPool
    from epgate.reports.hunt import hunt_report

    for option, number in (("--seconds", seconds), ("--timeout", timeout)):
        if number is not None and not 0 < number < math.inf:
            raise EpgateError(f"{option} must be a number above zero, not {number:g}")
    budget = Budget(seconds or (math.inf if graphs else _DEFAULT_SECONDS), graphs)
    size = options.process_count(processes)
    check_writable(out / SUMMARY)
    if require_identical and against is None:
        raise EpgateError("--require-identical needs a base: give --against")
    remembered = read_earlier(earlier or ())
    request = Request(
        builds=[] if build is None else [build],
        keyword=keyword,
        ops=ops or (),
        optimizers=optimizers or (),
        timeout=timeout,
        python=python,
        known=known or (),
        config=config,
    )
    origins = chosen_origins(request, notify)
    summary, target, known_cases = plan_hunt(request, against, seed, notify, require_identical=require_identical)
    summary.remembered = remembered
    pool = HuntPool(usable_cores() if size is None else max(size, 1), target, origins, known_cases)
    with progress("Graphs" if graphs else "Seconds") as advance:
        run_hunt(pool, FindingStore(summary, out, notify), budget, advance)
    show(hunt_report(summary))
    raise typer.Exit(summary.exit_code())
