"""The last screen of a run."""

from collections import Counter
from collections.abc import Iterator, Sequence

from epgate.common.vocabulary import Exit, Outcome
from epgate.reports.causes import Group, next_command, regressions, stale_issues
from epgate.reports.failures import failure_lines, merge_levels
from epgate.reports.matrix import matrix
from epgate.reports.text import Line, count, printable, some_of, table
from epgate.results.schema import Results

VERDICTS = {
    Exit.GREEN: Line("PASSED", "bold green"),
    Exit.REGRESSION: Line("FAILED", "bold red"),
    Exit.NOT_JUDGED: Line("NOT JUDGED", "bold yellow"),
}

_FAILURES_SHOWN = 10
_CAUSES_SHOWN = 10
_KNOWN_ISSUES_SHOWN = 5


def run_report(results: Results) -> Iterator[Line]:
    groups = regressions(results)
    yield from _regressions(results, groups)
    yield from invalid_cases(results)
    for why, cases in lacking(results):
        yield Line(printable(f"Not run where {why}: {some_of(cases, 3)}"), "yellow")
        yield Line()
    yield from _known(results)
    yield from _stale(stale_issues(results))
    if len(results.builds) > 1 or any(build.lane != "cpu" for build in results.builds):
        yield from matrix(results)
    yield from table(*totals(results))
    yield Line()
    yield from next_step(groups)
    yield Line(verdict_line(results), VERDICTS[results.exit_code()].style)


def verdict_line(results: Results) -> str:
    regressed = {row.case for row in results.results if row.regression}
    stale = {row.known for row in results.results if row.is_stale} if results.strict else set()
    faults = [
        *([f"regressions in {count(len(regressed), 'case')}"] if regressed else []),
        *([f"{count(len(stale), 'known issue')} out of date"] if stale else []),
        *results.obstacles(),
    ]
    word = VERDICTS[results.exit_code()].text
    scope = f"{count(len(results.corpus.cases), 'case')} on {count(len(results.builds), 'build')}"
    return printable(f"{word}: {'; '.join(faults) or 'no regression'} ({scope}, {results.seconds:.1f} s)")


def invalid_cases(results: Results) -> Iterator[Line]:
    details = dict.fromkeys(row.detail for row in results.results if row.outcome is Outcome.INVALID)
    if details:
        yield Line("Cases that cannot be read", "bold yellow")
        yield from (Line(f"  invalid: {printable(detail)}") for detail in details)
        yield Line()


def next_step(groups: Sequence[Group]) -> Iterator[Line]:
    if command := next_command(groups):
        yield Line(f"To find the cause: {command}")


def lacking(results: Results) -> Iterator[tuple[str, list[str]]]:
    """What did not run is never passed over in silence, though it does not fail the gate."""
    rows = [row for row in results.results if not row.known and not row.regression]
    unsupported = [row for row in rows if row.outcome is Outcome.UNSUPPORTED]
    for why, own in (
        ("the opset or IR version is newer than the build", [row for row in unsupported if row.too_new]),
        ("a kernel is missing", [row for row in unsupported if not row.too_new]),
        ("the provider left it to the CPU", [row for row in rows if row.outcome is Outcome.FALLBACK]),
    ):
        if own:
            yield why, list(dict.fromkeys(row.case for row in own))


def _regressions(results: Results, groups: Sequence[Group]) -> Iterator[Line]:
    failures = merge_levels(row for row in results.results if row.regression)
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


def _known(results: Results) -> Iterator[Line]:
    """A few are worth their reasons. A whole corpus has too many, and the totals count them."""
    names = dict.fromkeys(row.known for row in results.results if row.expected and row.known)
    if not 0 < len(names) <= _KNOWN_ISSUES_SHOWN:
        return
    yield Line("Known issues", "bold")
    for name in names:
        issue = results.known_issues.get(name)
        yield Line(printable(f"  {name}: {issue.reason if issue else ''}"))
        example = merge_levels(row for row in results.results if row.expected and row.known == name)[0]
        yield from (Line(f"    {line}", "dim") for line in failure_lines(example))
    yield Line()


def _stale(issues: Sequence[Group]) -> Iterator[Line]:
    if not issues:
        return
    yield Line("Known issues that no longer fail", "bold yellow")
    for issue in issues:
        yield Line(printable(f"  {issue.title} on {some_of(issue.builds, 4)}: {some_of(issue.cases, 3)}"))
    yield Line()


def totals(results: Results) -> tuple[list[str], list[list[str | int]]]:
    tally = Counter(
        (row.build, "known" if row.expected and row.outcome.is_failure else str(row.outcome)) for row in results.results
    )
    present = {column for _, column in tally}
    columns = ["pass", *(column for column in ("known", *list(Outcome)[1:]) if column in present)]
    rows: list[list[str | int]] = [
        [build.build, *(tally[build.build, column] for column in columns)] for build in results.builds
    ]
    return ["results by level", *columns], rows
