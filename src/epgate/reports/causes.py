"""A run's regressions in groups that likely have one cause, and the command that looks into one."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from epgate.common.vocabulary import Outcome
from epgate.reports.failures import at_levels
from epgate.reports.text import count, some_of
from epgate.results.cause import Cause, cause_of
from epgate.results.changes import Change, Comparison, Finding
from epgate.results.schema import Results, Row


@dataclass(frozen=True)
class Group:
    title: str
    rows: Sequence[Row]
    """The first is the example: the first case, on its first build, at its lowest level."""
    reason: str = ""

    @property
    def cases(self) -> list[str]:
        return list(dict.fromkeys(row.case for row in self.rows))

    @property
    def builds(self) -> list[str]:
        return list(dict.fromkeys(row.build for row in self.rows))

    @property
    def extent(self) -> str:
        return f"{count(len(self.cases), 'case')} on {some_of(self.builds, 3)}{at_levels(self.rows)}"


def regressions(subject: Results | Comparison) -> list[Group]:
    """What fails the gate, the largest group first."""
    if isinstance(subject, Comparison):
        return [group_of(f) for f in subject.findings if f.change is Change.BROKEN and not f.accepted]
    by_cause: dict[Cause, list[Row]] = {}
    for row in subject.results:
        if row.regression:
            by_cause.setdefault(cause_of(row, subject), []).append(row)
    groups = [Group(_title(cause), rows) for cause, rows in by_cause.items()]
    return sorted(groups, key=lambda group: -len(group.cases))


def group_of(finding: Finding) -> Group:
    return Group(finding.title, finding.rows, finding.reason)


def stale_issues(results: Results) -> list[Group]:
    """The known issues that no longer fail, each under its id."""
    by_issue: dict[str, list[Row]] = {}
    for row in results.results:
        if row.is_stale and row.known:
            by_issue.setdefault(row.known, []).append(row)
    return [Group(name, rows) for name, rows in by_issue.items()]


def explain_command(rows: Iterable[Row]) -> str | None:
    """For the first of the rows that `explain` can look into."""
    return next((row.explain for row in rows if row.explain), None)


def next_command(groups: Iterable[Group]) -> str | None:
    return explain_command(row for group in groups for row in group.rows)


def _title(cause: Cause) -> str:
    check = "" if cause.check == "outputs" else f" ({cause.check})"
    where = f" in {cause.family}" if cause.family else ""
    is_message = cause.outcome in (Outcome.ERROR, Outcome.UNSUPPORTED)
    ops = f" ({some_of(cause.symptom.split(', '), 4)})" if cause.symptom and not is_message else ""
    return f"{cause.outcome}{check}{where}{ops}"
