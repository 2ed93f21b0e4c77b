"""What a provider's author wants from its first run: what it supports, what it gets wrong, and how to record that."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from epgate.common.vocabulary import Level, Outcome
from epgate.reports import shell
from epgate.reports.text import Line, count, printable, some_of, table
from epgate.results.schema import BuildRecord, Results, Row

_OPS_SHOWN = 40


def new_builds(results: Results) -> list[BuildRecord]:
    """Those whose lane has no known issues yet, and whose provider left cases of a corpus to the CPU."""
    left = {row.build for row in results.results if row.regression and row.subject and row.outcome is Outcome.FALLBACK}
    return [build for build in results.builds if build.is_new and build.build in left]


def support_table(results: Results, build: BuildRecord) -> Iterator[Line]:
    """A case counts as right only by its lowest level, since at the others the optimizer may have folded the op."""
    by_ops: dict[str, list[Row]] = defaultdict(list)
    for row in (row for row in results.results if row.build == build.build and row.subject and row.check == "outputs"):
        if not results.corpus.cases[row.case].refused:  # it is the CPU that refuses
            by_ops[row.subject.partition(" ")[0]].append(row)
    lowest = min(
        (row.level for rows in by_ops.values() for row in rows if row.level), key=list(Level).index, default=Level.NONE
    )
    lines = {ops: _counts(rows, lowest) for ops, rows in sorted(by_ops.items())}
    taken = [[ops, *cells] for ops, cells in lines.items() if cells[1] or cells[2]]
    yield Line(printable(f"The lane {build.lane} has no known issues yet. What its provider takes:"), "bold")
    yield from table(
        ["op", "right in", "right", "failing", "left"], sorted(taken, key=lambda line: -int(line[3]))[:_OPS_SHOWN]
    )
    if len(taken) > _OPS_SHOWN:
        yield Line(
            printable(f"... and {len(taken) - _OPS_SHOWN} more; `epgate coverage --build {build.lane}` lists all")
        )
    others = sorted(
        {op for ops in lines for op in ops.split("+")} - {op for line in taken for op in str(line[0]).split("+")}
    )
    yield Line(printable(f"Left to the CPU in every case: {count(len(others), 'op')} ({some_of(others, 5)})"))
    if build.build in results.quick_on:
        yield Line(
            printable(f"Every op in every type: {shell.join(['epgate', 'run', 'kernels', '--build', build.build])}")
        )


def how_to_record(file: str) -> Iterator[Line]:
    command = shell.join(["epgate", "known", "update", file, "--known", "known-issues.toml"])
    yield Line(printable(f"To record that as the lane's start: {command}"), "bold")


def _counts(rows: Sequence[Row], lowest: Level) -> list[str | int]:
    failing = {row.case for row in rows if row.regression and row.outcome.is_failure and not row.off_provider}
    right = [row for row in rows if row.level is lowest and row.outcome is Outcome.PASS and row.case not in failing]
    left = {row.case for row in rows if row.level is lowest and row.outcome is Outcome.FALLBACK} - failing
    return [" ".join(sorted({row.subject.partition(" ")[2] for row in right})), len(right), len(failing), len(left)]
