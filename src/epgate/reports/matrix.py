"""The table of family by build."""

from collections import defaultdict
from collections.abc import Iterator

from epgate.reports.text import Line, table
from epgate.reports.view import Standing, View

_MOST_COLUMNS_OF_BUILDS = 8
_MOST_FAMILIES = 30


def matrix(view: View) -> Iterator[Line]:
    header, *rows = grid(view)
    yield from table(header, rows)
    if view.sections[0].groups:
        yield Line("(! counts the cases with a regression)")
    yield Line()


def grid(view: View) -> list[list[str]]:
    """The table's rows. Each cell counts the cases that really ran, and after `!` those with a regression."""
    cases: dict[str, set[str]] = defaultdict(set)
    ran: dict[tuple[str, str], set[str]] = defaultdict(set)
    regressed: dict[tuple[str, str], set[str]] = defaultdict(set)
    results = view.results
    for case in {row.case for row in results.results}:
        for family in (case.rpartition("/")[0], "all"):
            cases[family].add(case)
    regressions = (row for row in view.judged if view.standing(row) is Standing.REGRESSION)
    for counted, among in ((ran, results.really_run()), (regressed, regressions)):
        for case, build in {(row.case, row.build) for row in among}:
            for family in (case.rpartition("/")[0], "all"):
                counted[family, build].add(case)

    def cell(family: str, build: str) -> str:
        failing = len(regressed[family, build])
        return f"{len(ran[family, build]):,}" + (f" !{failing:,}" if failing else "")

    families = sorted(cases.keys() - {"", "all"})
    families = [*(families if len(families) <= _MOST_FAMILIES else ()), "all"]
    builds = [build.build for build in results.builds]
    rows = [
        ["cases really run", "of", *builds],
        *([family, f"{len(cases[family]):,}", *(cell(family, build) for build in builds)] for family in families),
    ]
    return [list(column) for column in zip(*rows, strict=True)] if len(builds) > _MOST_COLUMNS_OF_BUILDS else rows
