"""When one build counts as slower than another, or as needing more memory."""

from collections.abc import Sequence
from statistics import median
from typing import NamedTuple, TypeAlias

from epgate.common.files import MIB

LARGE = 1.3
"""By the median of paired ratios on one core, a build differs from itself by up to 1.24 times."""
DOUBTFUL = 1.2
"""What the screen passes on, and what each round must show."""
TURNS = 5
"""How often each build runs in one round."""
ROUNDS = 3
"""Each is in fresh processes, since one can be unlucky in its memory for as long as it lives."""

LEAST_OF_A_RUN = 10e-6
"""Fewer seconds can be the cost of the call from Python."""
LEAST_OF_A_LOAD = 2e-3
"""Fewer can be the cost of registering a release's new kernels."""

_TICK = 1e-9


class Turn(NamedTuple):
    """The seconds that one build took."""

    wall: float
    cpu: float


Round: TypeAlias = Sequence[tuple[Turn, Turn]]
"""Turns of two builds that followed each other, so that whatever else the machine did fell on both alike."""


class Ratio(NamedTuple):
    """Of the second build to the first."""

    ratio: float
    theirs: float
    ours: float


def mirrored(rounds: Sequence[Round]) -> list[Round]:
    return [[(second, first) for first, second in each] for each in rounds]


def best_ratio(turns: Round) -> Ratio:
    """Of the best wall times, which is all that a screen of a few turns can tell."""
    theirs, ours = (max(min(pair[side].wall for pair in turns), _TICK) for side in (0, 1))
    return Ratio(ours / theirs, theirs, ours)


def is_suspect(found: Ratio, least: float) -> bool:
    return found.ratio >= DOUBTFUL and found.ours - found.theirs >= least


def slowdown(rounds: Sequence[Round], least: float, by: float = LARGE) -> Ratio | None:
    """The median of the paired ratios, if it is at least `by`, and each round and the best times bear it out.

    CPU time leaves out the wait for a busy core. Wall time has the wait for a device or a lock. Either may show it.
    """
    for clock in ("cpu", "wall"):
        pairs = [[(getattr(first, clock), getattr(second, clock)) for first, second in each] for each in rounds]
        theirs, ours = (min(pair[side] for each in pairs for pair in each) for side in (0, 1))
        if theirs > 0 and is_suspect(Ratio(ours / theirs, theirs, ours), least):  # a coarse clock reads zero
            ratios = [[second / first for first, second in each] for each in pairs]
            every = sorted(Ratio(second / first, first, second) for each in pairs for first, second in each)
            middle = every[(len(every) - 1) // 2]
            if middle.ratio >= by and all(median(each) >= DOUBTFUL for each in ratios):
                return middle
    return None


class MemoryRule(NamedTuple):
    what: str
    ratio: float
    least: int

    def is_broken_by(self, theirs: int, ours: int) -> bool:
        return ours >= self.ratio * theirs and ours - theirs >= self.least


MEMORY_RULES = (
    MemoryRule("peak memory of the session", LARGE, 12 * MIB),
    MemoryRule("peak memory of the process", 1.5, 24 * MIB),
    MemoryRule("address space of the session", 3, 64 * MIB),  # ORT's arena grows by doubling
)
"""One for each figure of a weighing. Below `least`, a difference can be the pages of other code."""


def duration(seconds: float) -> str:
    scale, unit = next((pair for pair in ((1, "s"), (1e-3, "ms")) if seconds >= pair[0]), (1e-6, "us"))
    return f"{figure(seconds / scale)} {unit}"


def figure(number: float) -> str:
    return f"{number:.2g}" if number < 0.1 else f"{number:.{2 if number < 10 else 1 if number < 100 else 0}f}"
