"""`epgate run`."""

from typing import Annotated

import typer

from epgate.cli import options
from epgate.cli.outputs import Outputs, with_report_options
from epgate.common.vocabulary import DEFAULT_TIMEOUT


@with_report_options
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
    modes: options.Modes = None,
    quick: options.Quick = False,
    keyword: options.Keyword = "",
    processes: options.Processes = "auto",
    timeout: options.Timeout = DEFAULT_TIMEOUT,
    python: options.Python = None,
    known: options.Known = None,
    strict: options.Strict = False,
    config: options.Config = None,
    allow_unsupported: options.AllowUnsupported = False,
    allow_fallback: Annotated[
        bool, typer.Option("--allow-fallback", help="Do not fail a case that the provider left to the CPU.")
    ] = False,
    tx: options.Tx = None,
    shard: options.Shard = None,
    *,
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
    from epgate.engine.request import Request

    outputs.check([*(builds or ()), *(known or ()), config])
    gate = Gate(notify, progress, options.process_count(processes), tx or ())
    request = Request(
        paths=paths or (),
        builds=builds or (),
        checks=checks or (),
        levels=levels or (),
        modes=modes or (),
        quick=quick,
        keyword=keyword,
        timeout=timeout,
        python=python,
        known=known or (),
        strict=strict,
        config=config,
        allow_unsupported=allow_unsupported,
        allow_fallback=allow_fallback,
        shard=shard,
    )
    outputs.deliver(gate.run(gate.plan(request)))
