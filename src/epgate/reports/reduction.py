"""The last screen of `reduce`."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from epgate.reports.bug_report import shortened
from epgate.reports.text import Line, printable, table


class Size(NamedTuple):
    nodes: int
    outputs: int
    data_sets: int
    values: int


def reduction_report(
    before: Size, after: Size, graph: Sequence[str], failure: str, notes: Sequence[str], command: str
) -> Iterator[Line]:
    yield from (Line(f"  {printable(line)}") for line in shortened(graph))
    yield Line()
    yield from table(["", "nodes", "outputs", "data sets", "values"], [["before", *before], ["after", *after]])
    yield Line()
    yield from (Line(printable(f"Note: {note}"), "yellow") for note in notes)
    yield Line(printable(f"Still {failure}"), "bold")
    yield Line(printable(f"Next: {command}"))
