"""Holds rows against the known issues, to tell a regression from a failure that is expected."""

from collections.abc import Iterator, Sequence

import msgspec

from epgate.common.vocabulary import Level, Outcome
from epgate.known.issue import Expectation, KnownIssue, Platform
from epgate.results.schema import Row


class KnownIssues:
    def __init__(self, issues: Sequence[KnownIssue]) -> None:
        self._issues = issues
        self._applicable: dict[tuple[Platform, str], list[tuple[KnownIssue, Expectation]]] = {}

    def about(self, row: Row, corpus: str | None, platform: Platform) -> Iterator[tuple[KnownIssue, Expectation]]:
        """What is expected of this row's case on its build, at any level. `corpus` is the one that the case is in."""
        family = row.case.partition("/")[0]
        if (platform, family) not in self._applicable:
            pairs = ((i, e) for i in self._issues for e in i.expectations if not i.corpus or e.may_name_one_of(family))
            self._applicable[platform, family] = [pair for pair in pairs if pair[1].applies_to(platform)]
        for issue, expectation in self._applicable[platform, family]:
            if issue.corpus in (None, corpus) and expectation.names(row.case, None if issue.corpus else row.path):
                yield issue, expectation

    def assess(
        self, rows: Sequence[Row], corpus: str | None, platform: Platform, *, allow_fallback: bool = False
    ) -> list[Row]:
        """The rows of one case on one build, with `expected`, `known` and `regression` set."""
        pairs = list(self.about(rows[0], corpus, platform)) if rows else []
        assessed = [_assess(row, pairs, in_corpus=corpus is not None, allow_fallback=allow_fallback) for row in rows]
        if platform.can_fall_back and any(row.regression for row in assessed):
            of_the_cpu = list(self.about(rows[0], corpus, platform.on_the_cpu()))
            return [_inherit(row, of_the_cpu) if row.regression else row for row in assessed]
        return assessed


def _inherit(row: Row, of_the_cpu: Sequence[tuple[KnownIssue, Expectation]]) -> Row:
    """Covers the row by an issue of the lane `cpu`, whose optimizer and kernels every provider shares.

    A CPU kernel that is wrong does not excuse a provider that ran the op itself and is wrong too.
    """
    for issue, expectation in of_the_cpu:
        is_of_a_kernel = expectation.outcome is Outcome.WRONG and Level.NONE in expectation.levels
        if issue.has_reason and expectation.matches(row) and (row.off_provider or not is_of_a_kernel):
            off_provider = row.outcome.is_failure
            return msgspec.structs.replace(
                row, expected=True, known=issue.id, regression=False, off_provider=off_provider
            )
    return row


def _assess(row: Row, pairs: Sequence[tuple[KnownIssue, Expectation]], *, in_corpus: bool, allow_fallback: bool) -> Row:
    if row.outcome is Outcome.PASS:
        stale = next((issue.id for issue, expectation in pairs if expectation.expects_failure_of(row)), None)
        return msgspec.structs.replace(row, known=stale) if stale else row
    if row.outcome is Outcome.INVALID or row.too_new or (row.outcome is Outcome.FALLBACK and allow_fallback):
        return row
    matching = [issue for issue, expectation in pairs if expectation.matches(row)]
    if covering := next((issue for issue in matching if issue.has_reason), None):
        return msgspec.structs.replace(row, expected=True, known=covering.id)
    # In a corpus, a kernel that goes missing is a regression. A user's own case may well use one that never existed.
    fails = in_corpus or row.outcome is not Outcome.UNSUPPORTED
    pending = f" [the known issue {matching[0].id} needs a reason, in {matching[0].file}]" if matching else ""
    return msgspec.structs.replace(row, regression=fails, detail=row.detail + pending)
