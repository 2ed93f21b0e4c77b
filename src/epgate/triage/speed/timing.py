"""Times one case on two builds in turns, so that whatever else the machine does falls on both alike."""

from collections.abc import Sequence

import msgspec

from epgate.builds.resolve import Installation
from epgate.cases.case import Case
from epgate.common.vocabulary import Level, Outcome
from epgate.guest.protocol import Settings
from epgate.judging.faults import judge_fault
from epgate.judging.speed import TURNS, Round, Turn, duration, judge_speed, needs_another
from epgate.judging.verdict import Verdict
from epgate.runner import Runner

_SECONDS_A_TURN = 0.04
_FEWEST_PASSES = 4  # through the data sets in one turn, each of which may take as long as a level may

# Filling each allocation with junk can cost more than the kernel does, and OpenMP's threads spin for a busy core.
# oneDNN's provider sets its own number of threads, so only the limit holds it.
_ENVIRONMENT = {"MALLOC_PERTURB_": "0", "OMP_NUM_THREADS": "1", "OMP_THREAD_LIMIT": "1"}

_NAMES = ("base", "candidate")


class Stopwatch:
    """Has a worker for the base and one for the candidate, also when they are one build. Only one runs at a time."""

    def __init__(self, installations: Sequence[Installation], timeout: float) -> None:
        self._runners = [Runner(_for_timing(each), _FEWEST_PASSES * timeout) for each in installations]
        self.compared = 0
        """How many times it has held one build against the other."""

    def judge(self, case: Case, level: Level | None, failed: dict[int, Verdict]) -> Sequence[Verdict]:
        """A verdict for each side. `failed` has those that are out already: 0 is the base, and 1 the candidate."""
        failed = dict(failed)
        rounds: list[Round] = []
        while True:
            turns = self._round(case, level, failed)
            if failed:
                return [failed.get(side) or _alone(turns[side], failed[1 - side], 1 - side) for side in (0, 1)]
            rounds.append(Round(*turns))
            if not needs_another(rounds):
                self.compared += 1
                return judge_speed(rounds)
            self.close()  # a process can be unlucky for as long as it lives, in its memory or its core

    def close(self) -> None:
        for runner in self._runners:
            runner.close()

    def _round(self, case: Case, level: Level | None, failed: dict[int, Verdict]) -> tuple[list[Turn], list[Turn]]:
        """Who goes first alternates. A side that meets a fault is added to `failed`."""
        turns: tuple[list[Turn], list[Turn]] = ([], [])
        for number in range(TURNS):
            for side in (1, 0) if number % 2 else (0, 1):
                if side in failed or (failed and turns[side]):
                    continue
                timing = self._runners[side].time(case, Settings(level), _SECONDS_A_TURN)
                if timing.fault:
                    failed[side] = judge_fault(timing.fault, case)
                else:
                    turns[side].append(Turn.of(timing.wall, timing.cpu, len(case.data_sets)))
        return turns


def _alone(turns: Sequence[Turn], other: Verdict, side: int) -> Verdict:
    time = duration(min(turn.wall for turn in turns))
    return Verdict(Outcome.PASS, f"{time}, with nothing to compare (the {_NAMES[side]}: {other.outcome})")


def _for_timing(installation: Installation) -> Installation:
    lane = msgspec.structs.replace(installation.lane, environment=_ENVIRONMENT | installation.lane.environment)
    return msgspec.structs.replace(installation, lane=lane)
