"""Gives each failure of a record to the expectations that it belongs to."""

from collections.abc import Sequence

from msgspec.structs import replace

from epgate.known.issue import Expectation, KnownIssue
from epgate.known.names import matcher
from epgate.known.record import Record, Recorded


def with_record(issues: list[KnownIssue], record: Record) -> list[KnownIssue]:
    """The issues of a file, each with its part of the file's record.

    A failure goes to the issue of its id. Those that are left go to an issue that got none and names their cases, so
    that an entry keeps its signatures when its id changes.
    """
    if not record.issues:
        return issues
    filled = [_with_failures(issue, record.issues.get(issue.id, ())) for issue in issues]
    taken = {id(failure) for issue in filled for each in issue.expectations for failure in each.record}
    left = [failure for failures in record.issues.values() for failure in failures if id(failure) not in taken]
    if not left:
        return filled
    return [
        issue if any(each.record or each.is_selector for each in issue.expectations) else _with_failures(issue, left)
        for issue in filled
    ]


def _with_failures(issue: KnownIssue, failures: Sequence[Recorded]) -> KnownIssue:
    if not failures:
        return issue
    records: dict[Expectation, list[Recorded]] = {each: [] for each in issue.expectations}
    for failure in failures:
        owners = [each for each in records if _may_own(each, failure)]
        if len(owners) > 1:
            owners = [each for each in owners if each.lane == failure.lane] or owners
            owners = [each for each in owners if each.cpu == failure.cpu] or owners
        for owner in owners:
            records[owner].append(failure)
    return replace(issue, expectations=tuple(replace(each, record=tuple(records[each])) for each in issue.expectations))


def _may_own(expectation: Expectation, failure: Recorded) -> bool:
    return (
        (failure.outcome is expectation.outcome or failure.outcome in expectation.varies.outcomes)
        and expectation.check in (failure.check, "outputs")
        and (not expectation.modes or any(map(matcher(expectation.modes), failure.modes)))
        and (not expectation.cases or expectation.has_pattern_of(failure.case))
    )
