"""Writes to the terminal: reports to stdout, and news of work in progress to stderr."""

import contextlib
import io
import os
import sys
import time
from collections.abc import Iterable, Iterator

from epgate.progress import Advance
from epgate.reports.text import Line, printable

_SECONDS_BETWEEN_LINES = 15


def show(lines: Iterable[Line]) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        if sys.stdout.isatty():
            from rich.console import Console
            from rich.text import Text

            Console(soft_wrap=True).print(Text("\n").join(Text(line.text, line.style) for line in lines))
        else:
            print(*(line.text for line in lines), sep="\n", flush=True)
    except BrokenPipeError:  # `epgate run | head` must still exit with the run's own code
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def notify(news: str) -> None:
    print(*map(printable, news.split("\n")), sep="\n", file=sys.stderr, flush=True)


@contextlib.contextmanager
def progress(what: str) -> Iterator[Advance]:
    """A bar on a terminal, and elsewhere a line now and then."""
    if not sys.stderr.isatty():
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
    with Progress(*columns, console=Console(stderr=True), transient=True, refresh_per_second=4) as bar:
        task = bar.add_task(what, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
