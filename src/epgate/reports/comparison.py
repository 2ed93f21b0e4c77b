"""The part of the last screen that only a comparison has."""

from collections.abc import Iterator

from epgate.reports.failures import at_levels, evidence
from epgate.reports.groups import Group
from epgate.reports.picks import picks_report
from epgate.reports.run import invalid_cases
from epgate.reports.speed import speed_report
from epgate.reports.text import Line, count, printable, some_of, wrapped
from epgate.reports.view import Section, Standing, View
from epgate.results.changes import Comparison

_STYLES = {Standing.REGRESSION: "bold red", Standing.ACCEPTED: "bold yellow", Standing.FIXED: "bold green"}
_STILL_BROKEN_SHOWN = 3


def comparison_report(view: View, comparison: Comparison, *, verbose: bool) -> Iterator[Line]:
    yield from speed_report(comparison, verbose=verbose)
    for section in view.sections:
        if section.groups and section is not view.invalid:
            yield from _section(section, verbose=verbose)
    if view.lost:
        yield Line("Kernels that are gone", "bold red")
        yield from (*(line for notice in view.lost for line in wrapped(notice.message, 2)), Line())
    for notice in view.remarks:
        yield from (*wrapped(notice.message, 0), Line())
    if comparison.review:
        yield from picks_report(comparison.review, verbose=verbose)
    yield from invalid_cases(view.results)
    yield from (Line(printable(f"Note: {note}"), "yellow") for note in comparison.notes)
    if comparison.unused:
        yield Line(printable(f"Accepted, but not broken: {', '.join(comparison.unused)}"), "yellow")


def _section(section: Section, *, verbose: bool) -> Iterator[Line]:
    sizes = f"{count(section.cases, 'case')}, {count(len(section.groups), 'finding')}"
    yield Line(f"{section.title}: {sizes}", _STYLES.get(section.standing, "bold"))
    if section.standing is Standing.KNOWN and not verbose:
        titles = (f"{group.title} ({len(group.cases)})" for group in section.groups)
        more = "; --verbose lists all" if len(section.groups) > _STILL_BROKEN_SHOWN else ""
        yield from wrapped(some_of(titles, _STILL_BROKEN_SHOWN) + more, 2)
    else:
        yield from (line for group in section.groups for line in _finding(group, section.standing, verbose=verbose))
    yield Line()


def _finding(group: Group, standing: Standing, *, verbose: bool) -> Iterator[Line]:
    fix = f", fixed by {', '.join(f'#{number}' for number in group.issue.fixed_by)}" if group.issue.fixed_by else ""
    yield Line(printable(f"  {group.title}: {count(len(group.cases), 'case')}{at_levels(group.rows)}{fix}"))
    yield from wrapped(group.issue.reason, 4)
    for text in group.cases if verbose else [some_of(group.cases, 1 if standing is Standing.FIXED else 3)]:
        yield Line(f"    {printable(text)}", "dim")
    if verbose or standing is Standing.REGRESSION:
        yield from map(Line, evidence(group.rows[0]))
