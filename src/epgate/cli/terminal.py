"""Writes to the terminal: reports to stdout, and news of work in progress to stderr."""

import contextlib
import io
import os
import sys
import time
from collections.abc import Iterable, Iterator
from typing import TextIO

from epgate.common.progress import Advance
from epgate.reports.text import Line, inert, printable

_SECONDS_BETWEEN_LINES = 15


def show(lines: Iterable[Line]) -> None:
    """Whatever the lines hold, they steer neither a terminal nor a CI runner."""
    safe = [Line(text, line.style) for line in lines for text in _safe(line.text)]
    if _is_capable(sys.stdout) and not os.environ.get("NO_COLOR"):
        from rich.console import Console
        from rich.text import Text

        console = Console(soft_wrap=True)
        with console.capture() as styled:
            console.print(Text("\n").join(Text(line.text, line.style) for line in safe))
        write(styled.get())
    else:
        write("\n".join(line.text for line in safe) + "\n")


def write(text: str) -> None:
    """To stdout, as it is."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        print(text, end="", flush=True)
    except BrokenPipeError:  # `epgate run | head` must still exit with the run's own code
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def notify(news: str) -> None:
    print(*_safe(news), sep="\n", file=sys.stderr, flush=True)


def _safe(text: str) -> list[str]:
    """Always, since a container or tox hides the variables that tell of a CI runner."""
    return [inert(printable(line)) for line in text.split("\n")]


def _is_capable(stream: TextIO) -> bool:
    return stream.isatty() and os.environ.get("TERM", "").lower() not in ("dumb", "unknown")


@contextlib.contextmanager
def progress(what: str) -> Iterator[Advance]:
    """A bar on a terminal, and elsewhere a line now and then."""
    if not _is_capable(sys.stderr):
        last = time.monotonic()

        def now_and_then(done: int, total: int) -> None:
            nonlocal last
            if time.monotonic() - last > _SECONDS_BETWEEN_LINES:
                last = time.monotonic()
                notify(f"{what}: {done:,} of {total:,}")

        yield now_and_then
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False, refresh_per_second=4
    ) as bar:
        task = bar.add_task(what, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
