"""Measures the time and the memory of a session."""

from __future__ import annotations

import contextlib
import os
import re
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .adapters import Session

_FEWEST_REPETITIONS = 2
_LONG = 0.05  # seconds. After a run of this length, warm caches make no difference
_STATUS = Path("/proc/self/status")


class Clock:
    def __init__(self) -> None:
        self._cpu, self._wall = time.process_time(), time.perf_counter()

    def read(self) -> tuple[float, float]:
        """The wall and the CPU seconds since it was made."""
        return time.perf_counter() - self._wall, time.process_time() - self._cpu


def fastest(session: Session, inputs: dict[str, Any], seconds: float) -> tuple[float, float]:
    """The least wall and CPU seconds of a run, since other load can only add to them. The first warms the session."""
    times: list[tuple[float, float]] = []
    end = time.perf_counter() + seconds
    while len(times) <= (1 if times and times[0][0] > _LONG else _FEWEST_REPETITIONS) or time.perf_counter() < end:
        clock = Clock()
        session.run(inputs)
        times.append(clock.read())
    return min(wall for wall, _ in times[1:]), min(cpu for _, cpu in times[1:])


@contextlib.contextmanager
def on_one_core(core: int | None) -> Iterator[None]:
    """Only after loading, for ORT chooses slower kernels in a process that has had just one core."""
    allowed = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else set()
    if core is None or core not in allowed:
        yield
        return
    os.sched_setaffinity(0, {core})
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)


class Scales:
    """Weighs what a process takes from now on. Only Linux tells, and only a fresh process has no earlier peak."""

    def __init__(self) -> None:
        with contextlib.suppress(OSError):
            Path("/proc/self/clear_refs").write_text("5")  # forgets the peak of reading the request
        self._before = _sizes()

    def read(self) -> list[int]:
        before, now = self._before, _sizes()
        if not {"VmHWM", "VmPeak"} <= now.keys():
            return []
        return [now["VmHWM"] - before["VmRSS"], now["VmHWM"], now["VmPeak"] - before["VmSize"]]


def _sizes() -> dict[str, int]:
    status = _STATUS.read_text(errors="replace") if _STATUS.exists() else ""
    return {name: int(size) * 1024 for name, size in re.findall(r"(Vm\w+):\s+(\d+) kB", status)}
