"""Finds out whether a failure is the case's own, that of a case before it in the worker, or a matter of chance."""

import contextlib
import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from epgate.cases.case import Case, CaseFolder
from epgate.cases.read import read_case
from epgate.common.errors import BuildError, FileError
from epgate.common.vocabulary import Outcome
from epgate.engine.suites import Suite
from epgate.judging.verdict import Slot, Verdict, Verdicts
from epgate.reports.text import some_of
from epgate.runner import Runner

_Outcomes: TypeAlias = Mapping[Slot, Outcome]

# The allowance of one process for one build.
_SECONDS = 120
_TIMEOUTS = 4  # where they come to more
_CONFIRMATIONS = 100

_RUNS_OF_A_KNOWN_FLAKE = 20
_MOST_CULPRITS = 3  # that are singled out. After a failure by chance, every case would seem needed
_ROUNDS_OF_PROOF = 5
_SECONDS_FOR_A_LATE_DEATH = 0.2


class CheckCall(NamedTuple):
    check: str
    suite: Suite
    folder: CaseFolder


@dataclass(frozen=True)
class Flakes:
    details: Mapping[Slot, str]
    """What to say of each failure that did not repeat."""
    after: Sequence[CheckCall] = ()
    """The earlier calls that bring those failures on."""


class _SpentError(Exception):
    """The allowance has run out."""


class FlakeDetector:
    """Runs checks on one build, and remembers those that its worker has run."""

    def __init__(self, runner: Runner) -> None:
        self.runner = runner
        self._history: list[CheckCall] = []
        self._before: list[CheckCall] = []
        self._seconds = max(_SECONDS, _TIMEOUTS * runner.timeout)
        self._confirmations = _CONFIRMATIONS
        self._deadline = 0.0

    def run(self, call: CheckCall, case: Case) -> Verdicts:
        verdicts = Verdicts()
        generation = self.runner.worker.generation
        call.suite(case, self.runner, verdicts)
        self._before = self._history
        self._before.append(call)
        if self.runner.worker.generation != generation:
            self._history = [call]  # its later levels ran in the new worker
        return verdicts

    def review(self, case: Case, first: Verdicts, suspects: Collection[Slot], *, is_known_flaky: bool) -> Flakes | None:
        """Repeats the last call, which failed in the slots `suspects`. None if the allowance for that is spent."""
        if not is_known_flaky and (self._seconds <= 0 or self._confirmations <= 0):
            return None
        *earlier, call = self._before
        failures = {slot: first.recorded[slot] for slot in suspects}
        with self._on_the_clock():
            try:
                for _ in range(_RUNS_OF_A_KNOWN_FLAKE if is_known_flaky else 1):
                    alone = self._alone(call, case)
                    odd = {slot: v for slot, v in failures.items() if alone.get(slot, v.outcome) is not v.outcome}
                    if odd or self._is_late:
                        break
            except BuildError:  # which the next case will report
                return None
            if not odd:
                self._confirmations -= 1
                self._history = [call]
                return Flakes({})
            may_die_late = any(verdict.outcome is Outcome.CRASH for verdict in odd.values())

            def fails_after(calls: Sequence[CheckCall]) -> bool:
                if self._is_late:
                    raise _SpentError
                self.runner.worker.renew()
                is_lost = self._replay(calls, earlier[0])
                if may_die_late and calls:
                    if is_lost:
                        return True
                    time.sleep(_SECONDS_FOR_A_LATE_DEATH)
                now = self._outcomes(call, case)
                return any(outcome.is_failure and outcome is not alone.get(slot) for slot, outcome in now.items())

            after, is_settled = _culprits(earlier, fails_after)
            self.runner.worker.renew()
            self._history = []
        return Flakes({slot: _story(v, alone[slot], after, is_settled) for slot, v in odd.items()}, after)

    @property
    def _is_late(self) -> bool:
        return time.monotonic() > self._deadline

    @contextlib.contextmanager
    def _on_the_clock(self) -> Iterator[None]:
        self._deadline = time.monotonic() + self._seconds
        try:
            yield
        finally:
            self._seconds = self._deadline - time.monotonic()

    def _alone(self, call: CheckCall, case: Case) -> _Outcomes:
        self.runner.worker.renew()
        return self._outcomes(call, case)

    def _outcomes(self, call: CheckCall, case: Case) -> _Outcomes:
        verdicts = Verdicts()
        call.suite(case, self.runner, verdicts)
        return {slot: verdict.outcome for slot, verdict in verdicts.recorded.items()}

    def _replay(self, calls: Sequence[CheckCall], oldest: CheckCall) -> bool:
        """Runs the calls, and says whether one lost the worker. The oldest may do so, as it did the first time."""
        is_lost = False
        for call in calls:
            if self._is_late:
                raise _SpentError
            generation = self.runner.worker.generation
            with contextlib.suppress(FileError):
                self._outcomes(call, read_case(call.folder))
            is_lost |= call is not oldest and self.runner.worker.generation != generation
        return is_lost


def _culprits(
    earlier: Sequence[CheckCall], fails_after: Callable[[Sequence[CheckCall]], bool]
) -> tuple[Sequence[CheckCall], bool]:
    """The fewest of the earlier calls that bring the failure on, and whether the search came to its end."""
    found: Sequence[CheckCall] = ()
    if not earlier:
        return found, True
    try:
        for found in _narrowed(earlier, fails_after):  # noqa: B007
            pass
        return (found if found and _is_no_chance(found, fails_after) else ()), True
    except (_SpentError, BuildError):
        return found, False


def _narrowed(
    earlier: Sequence[CheckCall], fails_after: Callable[[Sequence[CheckCall]], bool]
) -> Iterator[Sequence[CheckCall]]:
    """Yields ever shorter lists of earlier calls after which the case fails.

    The shortest tail of the history that brings the failure on begins with a call that is needed. That one is kept,
    and the search goes on in the rest.
    """
    size = 1
    while not fails_after(earlier[-size:]):
        if size >= len(earlier):
            return
        size *= 4
    needed: list[CheckCall] = []
    rest, too_few = earlier[-size:], size // 4
    yield rest
    while len(needed) < _MOST_CULPRITS:
        while len(rest) - too_few > 1:
            half = rest[-((len(rest) + too_few) // 2) :]
            if fails_after([*needed, *half]):
                rest = half
                yield [*needed, *rest]
            else:
                too_few = len(half)
        needed, rest, too_few = [*needed, rest[0]], rest[1:], 0
        if not rest or fails_after(needed):
            yield needed
            return


def _is_no_chance(culprits: Sequence[CheckCall], fails_after: Callable[[Sequence[CheckCall]], bool]) -> bool:
    """Whether the case fails after the culprits and never alone. A corrupted heap may miss once."""
    misses = 0
    for _ in range(_ROUNDS_OF_PROOF):
        if fails_after([]) or (misses := misses + (not fails_after(culprits))) > 1:
            return False
    return True


def _story(first: Verdict, alone: Outcome, after: Sequence[CheckCall], is_settled: bool) -> str:
    if after:
        names = some_of(dict.fromkeys(call.folder.name for call in after), 3)
        story = f"{alone} alone, but {first.outcome} after {names} in the same worker"
    else:
        story = f"{first.outcome} once, then {alone} in a fresh worker"
    story += "" if is_settled else " (the search among the earlier cases was cut short)"
    return f"{story}: {first.detail}"
