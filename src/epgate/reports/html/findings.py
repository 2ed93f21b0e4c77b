"""The lists at the top of the report: rows that likely have one cause, under one heading each."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from epgate.common.vocabulary import Outcome
from epgate.reports.causes import regressions
from epgate.reports.html.states import State
from epgate.results.changes import Change, Comparison
from epgate.results.schema import IssueRecord, Results, Row

_NOTHING_KNOWN = IssueRecord("")


@dataclass(frozen=True)
class Group:
    title: str
    issue: IssueRecord
    rows: Sequence[Row]

    @property
    def cases(self) -> set[str]:
        return {row.case for row in self.rows}


@dataclass(frozen=True)
class Section:
    id: str
    title: str
    state: State
    groups: Sequence[Group]

    @property
    def cases(self) -> int:
        return len({case for group in self.groups for case in group.cases})

    @property
    def is_urgent(self) -> bool:
        """It comes before the picks and the matrix."""
        return self.state is not State.KNOWN


def sections_of(subject: Results | Comparison) -> list[Section]:
    sections = _of_a_run(subject) if isinstance(subject, Results) else _of_a_comparison(subject)
    return [section for section in sections if section.groups]


def by_cause(results: Results) -> list[Group]:
    return [Group(group.title, _NOTHING_KNOWN, group.rows) for group in regressions(results)]


def by_issue(rows: Iterable[Row], results: Results) -> list[Group]:
    issues: dict[str, list[Row]] = {}
    for row in rows:
        issues.setdefault(row.known or "", []).append(row)
    return _largest_first(
        Group(name, results.known_issues.get(name, _NOTHING_KNOWN), own) for name, own in issues.items()
    )


def _of_a_run(results: Results) -> list[Section]:
    rows = [row for row in results.results if row.known]
    stale = by_issue((row for row in rows if row.is_stale), results)
    return [
        Section("regressions", "Regressions", State.REGRESSION, by_cause(results)),
        _invalid(results),
        Section("stale", "Known issues that no longer fail", State.STALE, stale),
        Section("known", "Known issues", State.KNOWN, by_issue((row for row in rows if row.expected), results)),
    ]


def _of_a_comparison(comparison: Comparison) -> list[Section]:
    def found(change: Change, *, accepted: bool = False) -> list[Group]:
        return [
            Group(finding.title, IssueRecord(finding.reason, fixed_by=tuple(finding.fixed_by)), finding.rows)
            for finding in comparison.findings
            if finding.change is change and finding.accepted is accepted
        ]

    return [
        Section("regressions", "Broken", State.REGRESSION, found(Change.BROKEN)),
        _invalid(comparison.results),
        Section("accepted", "Broken, and accepted", State.ACCEPTED, found(Change.BROKEN, accepted=True)),
        Section("fixed", "Fixed", State.FIXED, found(Change.FIXED)),
        Section("supported", "Newly supported", State.FIXED, found(Change.NEWLY_SUPPORTED)),
        Section("known", "Still broken", State.KNOWN, found(Change.STILL_BROKEN)),
    ]


def _invalid(results: Results) -> Section:
    cases: dict[str, list[Row]] = {}
    for row in results.results:
        if row.outcome is Outcome.INVALID:
            cases.setdefault(row.case, []).append(row)
    groups = [Group(case, _NOTHING_KNOWN, rows) for case, rows in cases.items()]
    return Section("invalid", "Cases that cannot be read", State.INVALID, groups)


def _largest_first(groups: Iterable[Group]) -> list[Group]:
    return sorted(groups, key=lambda group: -len(group.cases))
