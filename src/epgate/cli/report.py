"""`epgate report`."""

from pathlib import Path
from typing import Annotated

import typer

from epgate.cli import options
from epgate.cli.outputs import Outputs, with_report_options


@with_report_options
def report(
    files: Annotated[
        list[Path], typer.Argument(metavar="RESULTS...", help="Results files, or folders that hold them at any depth.")
    ],
    verbose: options.Verbose = False,
    *,
    outputs: Outputs,
) -> None:
    """Merge results files and render their reports. The exit code is the run's own.

    A shard that is missing, repeated, incomplete or of another run is exit 2.

    \b
    Examples:
      epgate report results.json --html report.html
      epgate report shard-*.json --json all.json --junit junit.xml --markdown summary.md
    """
    from epgate.results.merge import merge_files, results_files

    found = results_files(files, but=outputs.files.get("json"))
    outputs.check(None, found)
    outputs.deliver(merge_files(found), verbose=verbose)
