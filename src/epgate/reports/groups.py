"""Rows in groups: by likely cause, or by known issue."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple, TypeVar

from epgate.reports.failures import at_levels
from epgate.reports.text import count, some_of
from epgate.results.cause import Cause, cause_of
from epgate.results.schema import IssueRecord, Results, Row

_Key = TypeVar("_Key", bound=Hashable)
_Item = TypeVar("_Item")
_NO_ISSUE = IssueRecord("")


class Group(NamedTuple):
    title: str
    rows: Sequence[Row]
    """The first is the example: the first case, on its first build, at its lowest level."""
    issue: IssueRecord = _NO_ISSUE

    @property
    def cases(self) -> list[str]:
        return list(dict.fromkeys(row.case for row in self.rows))

    @property
    def builds(self) -> list[str]:
        return list(dict.fromkeys(row.build for row in self.rows))

    @property
    def extent(self) -> str:
        return f"{count(len(self.cases), 'case')} on {some_of(self.builds, 3)}{at_levels(self.rows)}"


def grouped(rows: Iterable[_Item], key: Callable[[_Item], _Key]) -> dict[_Key, list[_Item]]:
    groups: dict[_Key, list[_Item]] = {}
    for row in rows:
        groups.setdefault(key(row), []).append(row)
    return groups


def by_cause(rows: Iterable[Row], results: Results) -> list[Group]:
    causes = grouped(rows, lambda row: cause_of(row, results))
    return _largest_first(Group(_title(cause), own) for cause, own in causes.items())


def by_issue(rows: Iterable[Row], results: Results) -> list[Group]:
    issues = grouped(rows, lambda row: row.known or "")
    return _largest_first(Group(name, own, results.known_issues.get(name, _NO_ISSUE)) for name, own in issues.items())


def _largest_first(groups: Iterable[Group]) -> list[Group]:
    return sorted(groups, key=lambda group: -len(group.cases))


def _title(cause: Cause) -> str:
    check = "" if cause.check == "outputs" else f" ({cause.check})"
    where = f" in {cause.family}" if cause.family else ""
    return f"{cause.outcome}{check}{where}{f' ({some_of(cause.ops, 4)})' if cause.ops else ''}"
