"""Times whole commands, and watches their memory."""

import contextlib
import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass

import psutil

EPGATE = [sys.executable, "-m", "epgate"]


class CommandError(Exception):
    """A measured command ended otherwise than it should."""


@dataclass
class Watched:
    seconds: float
    largest: int
    """The most resident memory of any one process."""
    together: list
    """That of all processes, at each look."""


def in_turns(commands, rounds):
    """The median wall time of each. They take turns, so that a slow minute of the machine slows all of them."""
    times = [[watch(command, every=None).seconds for command in commands] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*times, strict=True)]


def watch(command, every=0.05, exits=(0,)):
    largest, together, start = 0, [], time.perf_counter()
    with (
        tempfile.TemporaryFile() as said,
        subprocess.Popen(list(map(os.fspath, command)), stdout=said, stderr=said) as process,
    ):
        root = psutil.Process(process.pid)
        while every and process.poll() is None:
            sizes = [0]
            with contextlib.suppress(psutil.Error):
                sizes = [each.memory_info().rss for each in (root, *root.children(recursive=True))]
                together.append(sum(sizes))
            largest = max(largest, *sizes)
            time.sleep(every)
        if process.wait() not in exits:
            said.seek(0)
            raise CommandError(
                f"{' '.join(map(str, command))} exited {process.returncode}:\n{said.read().decode()[-3000:]}"
            )
    return Watched(time.perf_counter() - start, largest, together)
