"""`epgate reduce`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from epgate.cli import options
from epgate.cli.request_options import with_request

if TYPE_CHECKING:
    from epgate.engine.request import Request


@with_request("modes", "timeout", "python", "config")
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
    *,
    request: "Request",
) -> None:
    """Shrink a failing case in nodes, outputs, data sets and tensor sizes, while it shows the same failure.

    \b
    Examples:
      epgate reduce my-cases/decoder --build 1.24.4 --out small/
      epgate reduce my-cases/decoder --build dist/ --seconds 60 --out small/
    """
    from epgate.cli.terminal import notify, progress, show
    from epgate.triage.reduce.command import reduce_case

    request = replace(request, builds=[] if build is None else [build])
    for line in reduce_case(path, request, out, notify, progress, seconds, passes_on, overwrite=force):
        show([line])
