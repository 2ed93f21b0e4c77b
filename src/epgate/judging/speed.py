"""When one build counts as slower than another: by much, beyond the noise, and again in fresh workers."""

from collections.abc import Sequence
from dataclasses import dataclass

from epgate.common.vocabulary import Outcome
from epgate.judging.verdict import Verdict
from epgate.runtime.failure import Failure, Kind

LARGE = 1.8
"""On a shared machine a build differs from itself by up to 1.7 times."""
LEAST_SECONDS = 20e-6
"""Less than this, for one data set, can be the cost of the call from Python."""
MARGIN = 1.25
"""How far above the noise a ratio must be."""
DOUBTFUL = 1.2
"""A ratio that is measured again, since one unlucky worker can give it, and can shrink a large one to it."""
TURNS = 5
"""How often each build runs in one round."""
CONFIRMATIONS = 3
MOST_ROUNDS = 5

_TICK = 1e-9  # a coarse clock can read zero


@dataclass(frozen=True, slots=True)
class Turn:
    """The fastest repetition of one session, in seconds for one data set. Other load can only add to a time."""

    wall: float
    working: float
    """Without the time that the worker spent waiting for a core."""

    @classmethod
    def of(cls, wall: Sequence[float], cpu: Sequence[float], data_sets: int = 1) -> "Turn":
        # Threads that work side by side use more CPU time than passes.
        return cls(max(min(wall), _TICK) / data_sets, max(min([*wall, *cpu]), _TICK) / data_sets)


@dataclass(frozen=True, slots=True)
class Round:
    """The turns of one pair of workers."""

    base: Sequence[Turn]
    candidate: Sequence[Turn]

    def mirrored(self) -> "Round":
        return Round(self.candidate, self.base)

    @property
    def best(self) -> tuple[float, float]:
        return min(turn.wall for turn in self.base), min(turn.wall for turn in self.candidate)

    @property
    def looks_slower(self) -> bool:
        return _is_large(*self.best)

    @property
    def is_slower(self) -> bool:
        """A run that is longer than the scheduler's slice has a noisy wall time, and then the other clock tells."""
        return self.looks_slower and (
            _is_beyond_noise([turn.wall for turn in self.base], [turn.wall for turn in self.candidate])
            or _is_beyond_noise([turn.working for turn in self.base], [turn.working for turn in self.candidate])
        )


def needs_another(rounds: Sequence[Round]) -> bool:
    """Whether a difference, either way, is neither confirmed nor out of reach."""
    return not rounds or _is_open(rounds) or _is_open(_mirrored(rounds))


def judge_speed(rounds: Sequence[Round]) -> tuple[Verdict, Verdict]:
    """The verdicts on the base and on the candidate. Whichever is slower is `wrong`, so a speed-up reads as a fix."""
    return _verdict(_mirrored(rounds), "the candidate's"), _verdict(rounds, "the base's")


def duration(seconds: float) -> str:
    scale, unit = next((pair for pair in ((1, "s"), (1e-3, "ms")) if seconds >= pair[0]), (1e-6, "us"))
    return f"{_figure(seconds / scale)} {unit}"


def _is_open(rounds: Sequence[Round]) -> bool:
    fast, slow = _pooled(rounds).best
    is_doubtful = slow >= DOUBTFUL * fast and slow - fast >= LEAST_SECONDS
    return is_doubtful and 0 < CONFIRMATIONS - _confirmed(rounds) <= MOST_ROUNDS - len(rounds)


def _verdict(rounds: Sequence[Round], others: str) -> Verdict:
    """On the second build of the rounds."""
    pooled = _pooled(rounds)
    theirs, ours = pooled.best
    noise = max(_noise([turn.wall for turn in side]) for each in rounds for side in (each.base, each.candidate))
    times = f"{duration(ours)} against {duration(theirs)}, noise {_figure(noise)}x"
    detail = f"{_figure(ours / theirs)}x {others} time ({times})"
    if not pooled.looks_slower:
        return Verdict(Outcome.PASS, detail, time_ratio=ours / theirs)
    tally = f"beyond the noise in {_confirmed(rounds)} of {len(rounds)} rounds"
    if _confirmed(rounds) >= CONFIRMATIONS:
        return Verdict.of(Failure(Kind.SLOWER, f"slower: {detail}, {tally}"), time_ratio=ours / theirs)
    return Verdict(Outcome.PASS, f"too noisy to tell: {detail}, {tally}", time_ratio=ours / theirs)


def _is_large(fast: float, slow: float) -> bool:
    return slow >= LARGE * fast and slow - fast >= LEAST_SECONDS


def _is_beyond_noise(fast: Sequence[float], slow: Sequence[float]) -> bool:
    return _is_large(min(fast), min(slow)) and min(slow) / min(fast) >= MARGIN * max(_noise(fast), _noise(slow))


def _noise(times: Sequence[float]) -> float:
    """How far a build differs from itself, from turn to turn. One disturbed turn is forgiven."""
    ordered = sorted(times)
    return ordered[-2:][0] / ordered[0]


def _confirmed(rounds: Sequence[Round]) -> int:
    return sum(each.is_slower for each in rounds)


def _pooled(rounds: Sequence[Round]) -> Round:
    """A build that was fast in any worker is not slow."""
    return Round([turn for each in rounds for turn in each.base], [turn for each in rounds for turn in each.candidate])


def _mirrored(rounds: Sequence[Round]) -> list[Round]:
    return [each.mirrored() for each in rounds]


def _figure(number: float) -> str:
    return f"{number:.2g}" if number < 0.1 else f"{number:.{2 if number < 10 else 1 if number < 100 else 0}f}"
