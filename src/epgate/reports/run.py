"""The last screen of a run."""

from collections import Counter
from collections.abc import Iterator, Sequence

from epgate.reports.failures import failure_lines, merge_levels
from epgate.reports.matrix import matrix
from epgate.reports.text import Line, count, printable, some_of, table
from epgate.results.schema import Results, Row
from epgate.vocabulary import Exit, Outcome

VERDICTS = {
    Exit.GREEN: Line("PASSED", "bold green"),
    Exit.REGRESSION: Line("FAILED", "bold red"),
    Exit.NOT_JUDGED: Line("NOT JUDGED", "bold yellow"),
}

_FAILURES_SHOWN = 50
_KNOWN_ISSUES_SHOWN = 5


def run_report(results: Results) -> Iterator[Line]:
    rows = results.results
    yield from _failures("Regressions", [row for row in rows if row.regression])
    yield from invalid_cases(results)
    yield from _lacking(
        [row for row in rows if row.outcome is Outcome.UNSUPPORTED and not row.known and not row.regression]
    )
    yield from _known(results)
    yield from _stale([row for row in rows if row.is_stale])
    if len(results.builds) > 1 or any(build.lane != "cpu" for build in results.builds):
        yield from matrix(results)
    yield from _totals(results)
    yield Line()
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


def _failures(title: str, rows: Sequence[Row]) -> Iterator[Line]:
    failures = merge_levels(rows)
    if not failures:
        return
    yield Line(title, "bold red")
    for failure in failures[:_FAILURES_SHOWN]:
        for number, line in enumerate(failure_lines(failure)):
            yield Line(f"  {line}", "" if number else "red")
    if len(failures) > _FAILURES_SHOWN:
        yield Line(f"  ... and {len(failures) - _FAILURES_SHOWN:,} more; --json FILE lists them all")
    yield Line()


def _lacking(rows: Sequence[Row]) -> Iterator[Line]:
    """What did not run is never passed over in silence, though it does not fail the gate."""
    for too_new, why in ((True, "the opset or IR version is newer than the build"), (False, "a kernel is missing")):
        if cases := dict.fromkeys(row.case for row in rows if row.too_new is too_new):
            yield Line(printable(f"Not run where {why}: {some_of(cases, 3)}"), "yellow")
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


def _stale(rows: Sequence[Row]) -> Iterator[Line]:
    if not rows:
        return
    yield Line("Known issues that no longer fail", "bold yellow")
    for name in dict.fromkeys(row.known for row in rows):
        own = [row for row in rows if row.known == name]
        builds, cases = dict.fromkeys(row.build for row in own), dict.fromkeys(row.case for row in own)
        yield Line(printable(f"  {name} on {some_of(builds, 4)}: {some_of(cases, 3)}"))
    yield Line()


def _totals(results: Results) -> Iterator[Line]:
    tally = Counter(
        (row.build, "known" if row.expected and row.outcome.is_failure else str(row.outcome)) for row in results.results
    )
    present = {column for _, column in tally}
    columns = ["pass", *(column for column in ("known", *list(Outcome)[1:]) if column in present)]
    rows: list[list[str | int]] = [
        [build.build, *(tally[build.build, column] for column in columns)] for build in results.builds
    ]
    yield from table(["results by level", *columns], rows)
