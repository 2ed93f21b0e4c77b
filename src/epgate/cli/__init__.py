"""The command line. Each command imports what it needs when it runs, so that `--help` and small runs start quickly."""

import atexit
import errno
import gc
import os
import signal
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Annotated

import typer

from epgate import __version__
from epgate.cli import add, bisect, builds, compare, corpus, coverage, explain, hunt, known, reduce, report, run, schema
from epgate.cli.outputs import Before, reports_named_in
from epgate.common.errors import EpgateError
from epgate.common.vocabulary import FEW_COLLECTIONS, Exit

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)

app = typer.Typer(
    name="epgate",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
app.command()(run.run)
app.command()(compare.compare)
app.command()(coverage.coverage)
app.command()(bisect.bisect)
app.command()(add.add)
app.command()(explain.explain)
app.command()(reduce.reduce)
app.command()(hunt.hunt)
app.command()(report.report)
app.command()(schema.schema)
app.add_typer(corpus.app, name="corpus")
app.add_typer(known.app, name="known")
app.add_typer(builds.app, name="builds")


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"epgate {__version__}")
        raise typer.Exit


@app.callback()
def _epgate(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """A regression gate and reference-model corpus for ONNX Runtime.

    \b
    Exit 0: everything asked for was judged, and nothing is newly wrong.
    Exit 1: a regression.
    Exit 2: could not judge.

    \b
    Examples:
      epgate run --build dist/
      epgate compare 1.20.0 1.20.1 --html report.html
      epgate explain my-case --build 1.24.4
    """


def main(release: Callable[[], None]) -> None:
    """Runs the command. `release` lets through an interrupt that was held back while this module loaded."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    gc.set_threshold(FEW_COLLECTIONS)
    atexit.register(gc.freeze)  # or the interpreter looks at every object once more before it ends
    reports = reports_named_in(sys.argv[1:])
    try:
        release()
        app(prog_name="epgate")
    except (Exception, KeyboardInterrupt, SystemExit) as error:  # a fault of our own must not exit 1, a regression
        if isinstance(error, SystemExit) and error.code not in (Exit.NOT_JUDGED, 128 + signal.SIGINT):
            raise
        for number in signal.valid_signals():
            if signal.getsignal(number) is signal.default_int_handler:
                signal.signal(number, signal.SIG_IGN)
        try:
            _give_up(error, reports)
        finally:
            sys.exit(bisect.GIT_ABORT if bisect.runs_under_git(sys.argv[1:]) else Exit.NOT_JUDGED)


def _give_up(error: BaseException, reports: Sequence[Before]) -> None:
    from epgate.cli.terminal import notify

    cause = _cause_of(error)
    news = [f"epgate: {cause}"] if cause else []
    if cause is None:
        sys.excepthook(type(error), error, error.__traceback__)
    if any(report.state for report in reports):
        from epgate.cli.stale_reports import withdraw

        news += withdraw(reports, sys.argv[1:], error, cause or "see its log")
    with suppress(OSError):
        for line in news:
            notify(line)
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:  # or Python tries again as it ends, and exits 120
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _cause_of(error: BaseException) -> str | None:
    """Words an error: as empty text if it has been shown already, and as None if it is a fault of our own."""
    match error:
        case SystemExit(code=Exit.NOT_JUDGED):
            return ""
        case KeyboardInterrupt() | SystemExit():  # Typer makes exit 130 of the first
            return "interrupted"
        case EpgateError():
            return str(error)
        case OSError() if error.errno in _NO_ROOM:
            return f"{error.filename or 'the output'} cannot be written: {error.strerror}"
    return None
