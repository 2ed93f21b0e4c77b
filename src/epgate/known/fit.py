"""Holds a row's failure against the record of an entry that describes it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

from epgate.common.versions import in_range
from epgate.common.vocabulary import MODES, Level, Outcome
from epgate.known.issue import Expectation, KnownIssue, Platform, Varies
from epgate.known.record import Recorded
from epgate.results.schema import Row
from epgate.runtime.failure import Kind, Signature, Stage

_OUR_CHECKS = ("outputs", "rewrites", "placement", MODES)


class Fit(Enum):
    SAME = auto()
    UNSIGNED = auto()
    """The entry has no signature for the case, and covers any failure that its keys describe."""
    UNRECORDED = auto()
    """The entry covers only what is recorded, and this case, release or level is not."""
    OTHER = auto()
    """Another failure is recorded."""

    @property
    def covers(self) -> bool:
        return self in (Fit.SAME, Fit.UNSIGNED)


def signature_of(row: Row) -> Signature | None:
    """The signature of a row's failure. None if only its words are known, as in the results of an earlier epgate."""
    failure = row.failure
    if failure is None:
        return None
    has_only_words = failure.kind in (Kind.STATED, Kind.ERROR, Kind.CRASH) and not (failure.stage or failure.signal)
    return None if has_only_words and row.check in _OUR_CHECKS else failure.signature()


@dataclass(frozen=True)
class Claim:
    """An entry, and a row of a case that it may speak of."""

    issue: KnownIssue
    expectation: Expectation
    row: Row
    platform: Platform
    in_corpus: bool

    @property
    def path(self) -> str | None:
        return None if self.issue.corpus else self.row.path

    @property
    def needs_signature(self) -> bool:
        """Whether the entry's keys leave open which failure it is."""
        if self.row.outcome is Outcome.ERROR:
            return not self.expectation.message or bool(self.expectation.varies.outcomes)
        return self.row.outcome in (Outcome.WRONG, Outcome.CRASH, Outcome.FLAKY)

    @cached_property
    def fit(self) -> Fit:
        """How the failure fits the record. The entry's keys must describe it."""
        entry, row = self.expectation, self.row
        if not self._of_the_case:
            if entry.is_selector or self.issue.recorded:
                return Fit.UNRECORDED
            if entry.record and {*entry.patterns_for(row.case, self.path)} <= entry.recorded_patterns:
                return Fit.UNRECORDED
            return Fit.UNSIGNED if self.needs_signature or entry.varies.outcomes else Fit.SAME
        if not self.nearest:
            return Fit.UNRECORDED
        if (seen := signature_of(row)) is None:
            return Fit.SAME
        if entry.varies.outcomes:
            return Fit.SAME if _may_have_one_cause(self._of_the_case, seen, entry.varies) else Fit.OTHER
        recorded = [failure.signature for failure in self.nearest]
        if any(each and each.admits(seen, loosely=bool(entry.varies)) for each in recorded):
            return Fit.SAME
        if None in recorded:
            return Fit.UNSIGNED if self.needs_signature else Fit.SAME
        return Fit.OTHER

    @cached_property
    def exact(self) -> list[Recorded]:
        """What is recorded for just this release, CPU, check, level and mode."""
        row = self.row
        return [
            failure
            for failure in self._of_the_case
            if failure.lane in self.platform.lanes
            and (failure.check, self._is_here(failure), self._is_at_level(failure)) == (row.check, True, True)
            and (row.mode is None or row.mode in failure.modes)
        ]

    @cached_property
    def nearest(self) -> list[Recorded]:
        """The recorded failures that the row is held against.

        An entry that names its cases states where they fail, so the signature of another release or level will do
        where this one has none. For a selector, only the record states that.
        """
        entry, row = self.expectation, self.row
        failures = [each for each in self._of_the_case if each.check in (row.check, entry.check)]
        tests: list[Callable[[Recorded], bool]] = [
            lambda each: each.lane in (entry.lane, *self.platform.lanes),
            self._is_here,
            lambda each: not each.modes or row.mode in each.modes,
            lambda each: each.check != row.check == MODES or self._is_at_level(each),
        ]
        for test in tests:
            passing = list(filter(test, failures))
            failures = passing if passing or entry.is_selector else failures
        return failures

    @property
    def is_stale(self) -> bool:
        """Whether the entry says that this row must fail."""
        return self.expectation.expects_failure_of(self.row) and (bool(self.exact) or not self._only_groups)

    @property
    def _only_groups(self) -> bool:
        return self.expectation.is_selector or (self.issue.recorded and not self._of_the_case)

    @cached_property
    def _of_the_case(self) -> list[Recorded]:
        return self.expectation.recorded_of(self.row.case, self.path, in_corpus=self.in_corpus)

    def _is_here(self, failure: Recorded) -> bool:
        return in_range(self.platform.version, failure.versions) and self.platform.has(failure.cpu)

    def _is_at_level(self, failure: Recorded) -> bool:
        return self.row.level in (None, *(failure.levels or Level))


def _may_have_one_cause(recorded: Sequence[Recorded], seen: Signature, varies: Varies) -> bool:
    """Whether a fault of memory or a race that gave the recorded failures may give this one too.

    It may spoil values, raise or crash, and a race may hang. It does not change a type or a shape, break a contract,
    spoil an output that it has spared so far, or show at load if it lies in a kernel.
    """
    signatures = [failure.signature for failure in recorded if failure.signature]
    if any(each.admits(seen, loosely=True) for each in signatures):
        return True
    if seen.kind is Kind.VALUES:
        spoiled = {mismatch.output for each in signatures for mismatch in each.mismatches}
        return all(each.kind is Kind.VALUES and (not spoiled or each.output in spoiled) for each in seen.mismatches)
    if seen.stage is Stage.LOAD and signatures and all(each.stage is not Stage.LOAD for each in signatures):
        return False
    return seen.kind in (Kind.ERROR, Kind.CRASH) or (seen.kind is Kind.TIMEOUT and varies is Varies.RACE)
