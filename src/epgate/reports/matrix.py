"""The table of family by build."""

from collections import defaultdict
from collections.abc import Iterator

from epgate.reports.text import Line, table
from epgate.results.schema import Results

_MOST_COLUMNS_OF_BUILDS = 8
_MOST_FAMILIES = 30


def matrix(results: Results) -> Iterator[Line]:
    header, *rows = grid(results)
    yield from table(header, rows)
    if any(row.regression for row in results.results):
        yield Line("(! counts the cases with a regression)")
    yield Line()


def grid(results: Results) -> list[list[str]]:
    """Each cell counts the cases that really ran, and after `!` those with a regression."""
    cases: dict[str, set[str]] = defaultdict(set)
    ran: dict[tuple[str, str], set[str]] = defaultdict(set)
    regressed: dict[tuple[str, str], set[str]] = defaultdict(set)
    for row in results.results:
        for family in (row.case.rpartition("/")[0], "all"):
            cases[family].add(row.case)
            if row.regression:
                regressed[family, row.build].add(row.case)
    for row in results.really_run():
        for family in (row.case.rpartition("/")[0], "all"):
            ran[family, row.build].add(row.case)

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
