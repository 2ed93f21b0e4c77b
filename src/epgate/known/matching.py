"""Holds rows against the known issues, to tell a regression from a failure that is expected."""

from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from epgate.common.vocabulary import Level, Outcome
from epgate.known.fit import Claim, Fit
from epgate.known.issue import Expectation, KnownIssue, Platform
from epgate.results.schema import Row
from epgate.runtime.messages import tells_of_a_missing_value

_Entries = Sequence[tuple[KnownIssue, Expectation]]


class KnownIssues:
    def __init__(self, issues: Sequence[KnownIssue]) -> None:
        self._issues = issues
        self._applicable: dict[Platform, _Entries] = {}
        self._of_a_family: dict[tuple[Platform, str], _Entries] = {}

    def about(self, row: Row, corpus: str | None, platform: Platform) -> Iterator[tuple[KnownIssue, Expectation]]:
        """What is expected of this row's case on its build, at any level. `corpus` is the one that the case is in."""
        key = platform, row.case.partition("/")[0]
        if key not in self._of_a_family:
            self._of_a_family[key] = [(i, e) for i, e in self.on(platform) if not i.corpus or e.may_name_one_of(key[1])]
        for issue, expectation in self._of_a_family[key]:
            is_named = expectation.has_subject_of(row) or expectation.names(
                row.case, None if issue.corpus else row.path
            )
            if is_named and issue.corpus in (None, corpus):
                yield issue, expectation

    def on(self, platform: Platform) -> _Entries:
        """Every expectation that applies to a build."""
        if platform not in self._applicable:
            entries = ((issue, expectation) for issue in self._issues for expectation in issue.expectations)
            self._applicable[platform] = [entry for entry in entries if entry[1].applies_to(platform)]
        return self._applicable[platform]

    def claims(self, row: Row, corpus: str | None, platform: Platform) -> list[Claim]:
        """The entries whose keys describe the row's failure: the lane's own, and then those that it inherits."""
        entries = list(self.about(row, corpus, platform))
        if platform.can_fall_back:
            of_the_cpu = self.about(row, corpus, platform.on_the_cpu())
            entries += [entry for entry in of_the_cpu if entry not in entries and _is_inherited(entry[1], row)]
        worded = ((issue, entry, _in_the_words_of(entry, row, platform)) for issue, entry in entries)
        return [
            Claim(issue, entry, own, platform, corpus is not None) for issue, entry, own in worded if entry.matches(own)
        ]

    def assess(
        self,
        rows: Sequence[Row],
        corpus: str | None,
        platform: Platform,
        *,
        allow_fallback: bool = False,
        allow_unsupported: bool = False,
    ) -> list[Row]:
        """The rows of one case on one build, with `expected`, `known` and `regression` set."""
        entries = list(self.about(rows[0], corpus, platform)) if rows else []

        def assessed(row: Row) -> Row:
            if row.outcome is Outcome.PASS:
                return _passed(row, [Claim(*entry, row, platform, corpus is not None) for entry in entries])
            if row.outcome is Outcome.INVALID or row.too_new or (row.outcome is Outcome.FALLBACK and allow_fallback):
                return row
            # In a corpus, a kernel that goes missing is a regression whatever is allowed.
            is_allowed = row.outcome is Outcome.UNSUPPORTED and allow_unsupported and corpus is None
            return _failed(row, self.claims(row, corpus, platform), is_allowed=is_allowed)

        return [assessed(row) for row in rows]


def covering(claims: Iterable[Claim]) -> Claim | None:
    """The first claim that covers its row, by a signature if any does."""
    valid = [claim for claim in claims if claim.issue.has_reason and claim.fit.covers]
    return min(valid, key=lambda claim: claim.fit is Fit.UNSIGNED, default=None)


def why_not_covered(claim: Claim) -> str:
    issue = claim.issue
    if claim.fit is Fit.OTHER:
        recorded = dict.fromkeys(each.signature.describe() for each in claim.nearest if each.signature)
        return f"the known issue {issue.id} covers another failure: {' or '.join(list(recorded)[:2])}"
    if claim.fit is Fit.UNRECORDED:
        return f"the record of the known issue {issue.id} lacks this failure"
    return f"the known issue {issue.id} needs a reason, in {issue.file}"


def _is_inherited(expectation: Expectation, row: Row) -> bool:
    """Whether an entry of the lane `cpu` holds for a provider's row, which shares the optimizer and the CPU's kernels.

    A CPU kernel that is wrong does not excuse a provider that ran the op itself and is wrong too.
    """
    levels: Iterable[Level] = expectation.levels
    if expectation.is_selector:
        failures = expectation.recorded_of(row.case, row.path)
        levels = [level for failure in failures for level in failure.levels or Level]
    is_of_a_kernel = Level.NONE in levels and Outcome.WRONG in (row.outcome, expectation.outcome)
    return row.off_provider or not is_of_a_kernel


def _in_the_words_of(expectation: Expectation, row: Row, platform: Platform) -> Row:
    """A value that ORT's optimizer is known to lose is not charged to the provider that comes to read it."""
    is_inherited = expectation.lane not in platform.lanes
    if is_inherited and tells_of_a_missing_value(expectation.message) and tells_of_a_missing_value(row.detail):
        return replace(row, detail=expectation.message, failure=None)
    return row


def _is_own(claim: Claim) -> bool:
    """A lane may well pass where the lane that it extends fails."""
    return claim.expectation.lane == claim.platform.lanes[0]


def _passed(row: Row, claims: Sequence[Claim]) -> Row:
    if stale := next((claim for claim in claims if claim.is_stale and _is_own(claim)), None):
        return replace(row, known=stale.issue.id)
    for claim in claims:
        entry = claim.expectation
        if entry.varies and not entry.is_steady and claim.issue.has_reason and entry.speaks_of(row):
            return replace(row, varies=entry.varies.value)
    return row


def _failed(row: Row, claims: Sequence[Claim], *, is_allowed: bool) -> Row:
    if claim := covering(claims):
        is_inherited = claim.expectation.lane not in claim.platform.lanes
        return replace(
            row,
            expected=True,
            known=claim.issue.id,
            unsigned=claim.fit is Fit.UNSIGNED,
            varies=claim.expectation.varies.value,
            off_provider=row.outcome.is_failure if is_inherited else row.off_provider,
        )
    nearest = min(claims, key=lambda each: not each.fit.covers, default=None)
    remark = f" [{why_not_covered(nearest)}]" if nearest else ""
    return replace(row, regression=not is_allowed, detail=row.detail + remark)
