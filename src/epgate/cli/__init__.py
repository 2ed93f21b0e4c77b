"""The command line. Each command imports what it needs when it runs, so that `--help` and small runs start quickly."""

import atexit
import gc
import os
import signal
import sys
from typing import Annotated

import typer

from epgate import __version__
from epgate.cli import add, bisect, builds, compare, corpus, explain, hunt, known, reduce, report, run, schema
from epgate.errors import EpgateError
from epgate.vocabulary import FEW_COLLECTIONS, Exit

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


def _run_app(not_judged: int) -> None:
    try:
        app(prog_name="epgate")
    except SystemExit as leaving:
        if leaving.code == 128 + signal.SIGINT:  # what Typer makes of a KeyboardInterrupt
            raise EpgateError("interrupted") from None
        if leaving.code == Exit.NOT_JUDGED:
            sys.exit(not_judged)
        raise


def main() -> None:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    gc.set_threshold(FEW_COLLECTIONS)
    atexit.register(gc.freeze)  # or the interpreter looks at every object once more before it ends
    # A CI job that is cancelled gets SIGTERM, and must stop an install and clean up just as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    not_judged = bisect.GIT_ABORT if bisect.runs_under_git(sys.argv[1:]) else Exit.NOT_JUDGED
    try:
        _run_app(not_judged)
    except EpgateError as error:
        from epgate.cli.terminal import notify

        notify(f"epgate: {error}")
        sys.exit(not_judged)
    except Exception:  # a fault of our own must not exit 1, which means a regression
        sys.excepthook(*sys.exc_info())
        sys.exit(not_judged)
