"""Times a session."""

from __future__ import annotations

import time
from typing import Any

from .adapters import Session

_FEWEST_REPETITIONS = 3
_MOST_REPETITIONS = 10_000


def repetitions(session: Session, data_sets: list[dict[str, Any]], seconds: float) -> list[tuple[float, float]]:
    """The wall and the CPU seconds of each pass through the data sets, but the first, which warms the session."""
    times: list[tuple[float, float]] = []
    end = time.perf_counter() + seconds
    while len(times) <= _FEWEST_REPETITIONS or (time.perf_counter() < end and len(times) <= _MOST_REPETITIONS):
        cpu, wall = time.process_time(), time.perf_counter()
        for inputs in data_sets:
            session.run(inputs)
        times.append((time.perf_counter() - wall, time.process_time() - cpu))
    return times[1:]
