"""The part of the last screen that only a comparison has."""

from collections.abc import Iterator, Sequence

from epgate.reports import signoff
from epgate.reports.failures import at_levels, evidence
from epgate.reports.groups import Group
from epgate.reports.picks import missing_report, picks_report, unexplained_report
from epgate.reports.run import invalid_cases
from epgate.reports.speed import speed_report
from epgate.reports.text import Line, count, printable, some_of, wrapped
from epgate.reports.view import Section, Standing, View
from epgate.results.changes import Comparison

_STYLES = {Standing.REGRESSION: "bold red", Standing.ACCEPTED: "bold yellow", Standing.FIXED: "bold green"}
_STILL_BROKEN_SHOWN = 3
_GROUPS_SHOWN = 12


def comparison_report(view: View, comparison: Comparison, *, verbose: bool) -> Iterator[Line]:
    """What is broken, then each pick, what moved without one, the rest, and what was not looked at."""
    review, [broken, *others] = comparison.review, [each for each in view.sections if each is not view.invalid]
    yield from _section(broken, verbose=verbose) if broken.groups else ()
    if view.lost:
        yield Line("Kernels that are gone", "bold red")
        yield from (*(line for notice in view.lost for line in wrapped(notice.message, 2)), Line())
    if review:
        yield from picks_report(review, verbose=verbose)
        yield from unexplained_report(comparison, verbose=verbose)
    drift = f"Drift: {count(len({row.case for row in comparison.drift}), 'case')}"
    yield from _listed(drift, "bold yellow", signoff.drift_groups(comparison.drift), verbose=verbose)
    package = map(signoff.change_of, comparison.package) if verbose else signoff.package_changes(comparison.package)
    yield from _listed("The package", "bold", list(map(signoff.Statement, package)), verbose=True)
    yield from speed_report(comparison, verbose=verbose)
    yield from (line for section in others if section.groups for line in _section(section, verbose=verbose))
    yield from missing_report(review.missing_fixes, verbose=verbose) if review else ()
    for notice in view.remarks:
        yield from (*wrapped(notice.message, 0), Line())
    yield from _listed("Not looked at", "bold", list(signoff.not_looked_at(comparison)), verbose=verbose)
    yield from invalid_cases(view.results)
    yield from (Line(printable(f"Note: {note}"), "yellow") for note in comparison.notes)
    if comparison.unused:
        yield Line(printable(f"Accepted, but not broken: {', '.join(comparison.unused)}"), "yellow")


def _listed(title: str, style: str, statements: Sequence[signoff.Statement], *, verbose: bool) -> Iterator[Line]:
    if not statements:
        return
    yield Line(title, style)
    for each in statements if verbose else statements[:_GROUPS_SHOWN]:
        yield from wrapped(each.text, 2)
        for text in each.cases if verbose else [some_of(each.cases, 2)] * bool(each.cases):
            yield Line(f"    {printable(text)}", "dim")
    if not verbose and len(statements) > _GROUPS_SHOWN:
        yield Line(f"  and {len(statements) - _GROUPS_SHOWN} more; --verbose lists all")
    yield Line()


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
