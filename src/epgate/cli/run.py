"""`epgate run`."""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

import typer

from epgate.cli import options
from epgate.cli.outputs import Outputs, with_report_options
from epgate.cli.request_options import SELECTION, SETUP, with_request

if TYPE_CHECKING:
    from epgate.engine.request import Request


@with_report_options
@with_request(*SELECTION, *SETUP, "strict", "ignore_known", "allow_fallback", "shard")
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
    processes: options.Processes = "auto",
    tx: options.Tx = None,
    *,
    request: "Request",
    outputs: Outputs,
) -> None:
    """Run cases on builds, and fail on any regression.

    \b
    Examples:
      epgate run
      epgate run --build dist/onnxruntime-1.33.0-cp311-cp311-linux_x86_64.whl
      epgate run --build openvino --build webgpu
      epgate run resize -k cubic --build 1.20.0..1.22.1 --json results.json
    """
    from epgate.cli.terminal import notify, progress
    from epgate.engine.gate import Gate

    request = replace(request, paths=paths or (), builds=builds or (), records="json" in outputs.files)
    outputs.check(request)
    gate = Gate(notify, progress, options.process_count(processes), tx or ())
    outputs.deliver(gate.run(gate.plan(request)))
