"""The part of the last screen that only a run has."""

from collections import Counter
from collections.abc import Iterator, Sequence

from epgate.common.vocabulary import Outcome
from epgate.reports.failures import at_levels, failure_lines, merge_levels
from epgate.reports.groups import Group
from epgate.reports.matrix import matrix
from epgate.reports.new_lane import how_to_record, new_builds, support_table
from epgate.reports.text import Line, count, printable, some_of, table
from epgate.reports.view import View, has_goldens_of_a_build
from epgate.results.schema import Results, Row

_AS_A_BUILD = "pass (a build's goldens)"
_FAILURES_SHOWN = 10
_CAUSES_SHOWN = 10
_KNOWN_ISSUES_SHOWN = 5


def run_report(view: View, results_file: str = "") -> Iterator[Line]:
    groups, builds = {section.id: section.groups for section in view.sections}, view.results.builds
    regressions = groups["regressions"]
    if new := new_builds(view.results):
        yield from (line for build in new for line in support_table(view.results, build))
        yield from (*how_to_record(results_file or "RESULTS"), Line())
        names = {build.build for build in new}
        regressions = [g for g in regressions if any(r.build not in names or r.outcome.is_failure for r in g.rows)]
    yield from _regressions(regressions)
    yield from invalid_cases(view.results)
    for why, cases in view.not_run():
        yield Line(printable(f"Not run where {why}: {some_of(cases, 3)}"), "yellow")
        yield Line()
    yield from _known(groups["known"])
    yield from _stale(groups["stale"])
    if len(builds) > 1 or any(build.lane != "cpu" for build in builds):
        yield from matrix(view)
    yield from table(*totals(view.results))
    yield Line()


def invalid_cases(results: Results) -> Iterator[Line]:
    details = dict.fromkeys(row.detail for row in results.results if row.outcome is Outcome.INVALID)
    if details:
        yield Line("Cases that cannot be read", "bold yellow")
        yield from (Line(f"  invalid: {printable(detail)}") for detail in details)
        yield Line()


def _regressions(groups: Sequence[Group]) -> Iterator[Line]:
    failures = merge_levels(sorted((row for group in groups for row in group.rows), key=lambda row: row.case))
    if len(failures) > _FAILURES_SHOWN:
        yield from _by_cause(groups)
    elif failures:
        yield Line("Regressions", "bold red")
        for failure in failures:
            for number, line in enumerate(failure_lines(failure)):
                yield Line(f"  {line}", "" if number else "red")
        yield Line()


def _by_cause(groups: Sequence[Group]) -> Iterator[Line]:
    yield Line(f"Regressions, by {count(len(groups), 'likely cause')}", "bold red")
    for group in groups[:_CAUSES_SHOWN]:
        yield Line(printable(f"  {group.title}: {group.extent}"), "red")
        yield from (Line(f"    {line}") for line in failure_lines(merge_levels(group.rows)[0]))
        if others := group.cases[1:]:
            yield Line(printable(f"    also: {some_of(others, 5)}"), "dim")
    if rest := groups[_CAUSES_SHOWN:]:
        cases = list(dict.fromkeys(case for group in rest for case in group.cases))
        yield Line(printable(f"  ... and {count(len(rest), 'more cause')}, in {some_of(cases, 3)}"), "red")
    yield Line("  --html FILE and --json FILE list every one")
    yield Line()


def _known(issues: Sequence[Group]) -> Iterator[Line]:
    """Lists the known issues if they are few. A whole corpus has too many, and the totals count them."""
    if not 0 < len(issues) <= _KNOWN_ISSUES_SHOWN:
        return
    yield Line("Known issues", "bold")
    for group in issues:
        yield Line(printable(f"  {group.title}: {group.issue.reason}"))
        yield from (Line(f"    {line}", "dim") for line in failure_lines(merge_levels(group.rows)[0]))
    yield Line()


def _stale(issues: Sequence[Group]) -> Iterator[Line]:
    if not issues:
        return
    yield Line("Known issues that no longer fail", "bold yellow")
    for issue in issues:
        modes = at_levels(row for row in issue.rows if row.mode)
        yield Line(printable(f"  {issue.title} on {some_of(issue.builds, 4)}{modes}: {some_of(issue.cases, 3)}"))
    yield Line()


def totals(results: Results) -> tuple[list[str], list[list[str | int]]]:
    def column_of(row: Row) -> str:
        if has_goldens_of_a_build(row, results):
            return _AS_A_BUILD
        return "known" if row.expected and row.outcome.is_failure else str(row.outcome)

    tally = Counter((row.build, column_of(row)) for row in results.results)
    present = {column for _, column in tally}
    columns = ["pass", *(column for column in (_AS_A_BUILD, "known", *list(Outcome)[1:]) if column in present)]
    rows: list[list[str | int]] = [
        [build.build, *(tally[build.build, column] for column in columns)] for build in results.builds
    ]
    return ["results by level", *columns], rows
