"""`epgate reduce`."""

from pathlib import Path
from typing import Annotated

import typer

from epgate.cli import options
from epgate.common.vocabulary import DEFAULT_TIMEOUT


def reduce(
    path: options.OneCase,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder of the reduced case.", show_default=False)],
    build: options.OneBuild = None,
    seconds: Annotated[
        float, typer.Option(metavar="N", min=0, help="Stop after this long, with the best so far.")
    ] = 600,
    passes_on: Annotated[
        str | None, typer.Option(metavar="SPEC", help="A build that passes the case, and must pass the reduced one.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace a case that is in DIR.")] = False,
    timeout: options.Timeout = DEFAULT_TIMEOUT,
    python: options.Python = None,
    config: options.Config = None,
) -> None:
    """Shrink a failing case in nodes, outputs, data sets and tensor sizes, while it shows the same failure.

    \b
    Examples:
      epgate reduce my-cases/decoder --build 1.24.4 --out small/
      epgate reduce my-cases/decoder --build dist/ --seconds 60 --out small/
    """
    from epgate.cli.terminal import notify, progress, show
    from epgate.engine.request import Request
    from epgate.triage.reduce.command import reduce_case

    request = Request(builds=[] if build is None else [build], timeout=timeout, python=python, config=config)
    for line in reduce_case(path, request, out, notify, progress, seconds, passes_on, overwrite=force):
        show([line])
