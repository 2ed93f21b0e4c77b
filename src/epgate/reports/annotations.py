"""GitHub Actions' workflow commands, which put the failures on the page of a run and of a pull request."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from epgate.reports.causes import Group, regressions, stale_issues
from epgate.reports.failures import summary
from epgate.reports.faults import obstacles, other_faults
from epgate.reports.text import clip, count, inert, printable, some_of
from epgate.results.changes import Comparison
from epgate.results.schema import Results

MOST_PER_STEP = 10
"""Of each severity. GitHub drops the rest without a word."""
_LONGEST_TITLE = 255
_LONGEST_DETAIL = 1500


class _Note(NamedTuple):
    title: str
    lines: Sequence[str]


def render(subject: Results | Comparison) -> str:
    """One command a line, or nothing if there is nothing to point out."""
    faults = other_faults(subject)
    errors = [
        *map(_regression, regressions(subject)),
        *(_Note(fault.name, [fault.message]) for fault in faults),
    ]
    if reasons := obstacles(subject):  # first, so that no number of regressions hides it
        errors.insert(0, _Note("not judged", [clip(reason, 300) for reason in reasons[:10]]))
    return "".join([*_commands("error", errors), *_commands("warning", list(_warnings(subject)))])


def _regression(group: Group) -> _Note:
    row = group.rows[0]
    lines = [summary(row), *clip(row.detail, _LONGEST_DETAIL).split("\n")]
    if others := group.cases[1:]:
        lines.append(f"also: {some_of(others, 5)}")
    if row.repeat:
        lines.append(f"repeat: {row.repeat}")
    return _Note(f"{group.title}: {group.extent}", lines)


def _warnings(subject: Results | Comparison) -> Iterator[_Note]:
    if isinstance(subject, Comparison):
        yield from (_Note("note", [note]) for note in subject.notes)
        if subject.unused and not subject.strict:
            yield _Note("accepted, but not broken", [some_of(subject.unused, 20)])
    elif not subject.strict:
        for issue in stale_issues(subject):
            yield _Note(f"the known issue {issue.title} no longer fails", [issue.extent, some_of(issue.cases, 5)])


def _commands(severity: str, notes: Sequence[_Note]) -> Iterator[str]:
    if len(notes) > MOST_PER_STEP:
        shown, rest = notes[: MOST_PER_STEP - 1], notes[MOST_PER_STEP - 1 :]
        titles = [clip(note.title, 150) for note in rest[:20]]
        notes = [*shown, _Note(f"and {count(len(rest), f'more {severity}')}", [*titles, "The reports list them all."])]
    for note in notes:
        title = _escaped(clip(inert(printable(f"epgate: {note.title}")), _LONGEST_TITLE))
        message = "%0A".join(_escaped(inert(printable(line))) for line in note.lines if line.strip())
        yield f"::{severity} title={title.replace(':', '%3A').replace(',', '%2C')}::{message}\n"


def _escaped(line: str) -> str:
    """No line break is left in it to escape."""
    return line.replace("%", "%25")
