"""Measures one workload on two builds in turns, so that whatever else the machine does falls on both alike."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

import msgspec

from epgate.builds.resolve import Installation
from epgate.cases.case import Case
from epgate.common.vocabulary import Level
from epgate.guest.protocol import Settings
from epgate.judging.faults import judge_fault
from epgate.judging.speed import Turn
from epgate.judging.verdict import Verdict
from epgate.runner import Runner
from epgate.runtime.answers import Measured

_FEWEST_PASSES = 4  # through the data sets in one turn, each of which may take as long as a level may

# Filling each allocation with junk can cost more than the kernel does, and OpenMP's threads spin for a busy core.
# oneDNN's provider sets its own number of threads, so only the limit holds it.
_ENVIRONMENT = {"MALLOC_PERTURB_": "0", "OMP_NUM_THREADS": "1", "OMP_THREAD_LIMIT": "1"}
# Whether glibc maps a large block afresh, at a page fault for each page, otherwise depends on the cases before.
_STEADY_HEAP = {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**28)}


@dataclass
class SideFailedError(Exception):
    side: int
    """0 is the base, and 1 the candidate."""
    verdict: Verdict


class Stopwatch:
    """Has a worker for the base and one for the candidate, also when they are one build. Only one runs at a time."""

    def __init__(self, installations: Sequence[Installation], timeout: float) -> None:
        self.runners = [Runner(_for_timing(each), _FEWEST_PASSES * timeout) for each in installations]
        self._core = max(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else None
        self._turns = 0

    def turn(self, case: Case, level: Level | None, threads: int, seconds: float) -> list[tuple[Turn, Turn]]:
        """Of the loading and then of each data set, the base's time and the candidate's. Who goes first alternates."""
        settings, times = Settings(level, threads=threads, core=self._core if threads == 1 else None), {}
        self._turns += 1
        for side in (1, 0) if self._turns % 2 else (0, 1):
            times[side] = self.runners[side].time(case, settings, seconds)
        base, candidate = (_unless_failed(times[side], side, case).times for side in (0, 1))
        # Threads that work side by side use more CPU time than passes.
        base_turns, candidate_turns = ([Turn(w, c if threads == 1 else w) for w, c in own] for own in (base, candidate))
        return list(zip(base_turns, candidate_turns, strict=True))

    def weights(self, case: Case, level: Level | None) -> list[tuple[int, int]]:
        """Each figure of memory, of the base and of the candidate. There are none where the system does not tell."""
        each = (runner.weigh(case, Settings(level)) for runner in self.runners)
        base, candidate = (_unless_failed(measured, side, case).memory for side, measured in enumerate(each))
        return list(zip(base, candidate, strict=False))

    def close(self) -> None:
        """The next turn is in fresh processes."""
        for runner in self.runners:
            runner.close()


def _unless_failed(measured: Measured, side: int, case: Case) -> Measured:
    if measured.fault:
        raise SideFailedError(side, judge_fault(measured.fault, case))
    return measured


def _for_timing(installation: Installation) -> Installation:
    environment = _ENVIRONMENT | _STEADY_HEAP | installation.lane.environment
    return msgspec.structs.replace(
        installation, lane=msgspec.structs.replace(installation.lane, environment=environment)
    )
