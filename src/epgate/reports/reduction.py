"""The last screen of `reduce`."""

from collections.abc import Iterator

from epgate.reports.bug_report import shortened
from epgate.reports.text import Line, printable, table
from epgate.results.reduction import Reduction


def reduction_report(done: Reduction) -> Iterator[Line]:
    yield from (Line(f"  {printable(line)}") for line in shortened(done.graph))
    yield Line()
    yield from table(
        ["", "nodes", "outputs", "data sets", "values"], [["before", *done.before], ["after", *done.after]]
    )
    yield Line()
    yield from (Line(printable(f"Note: {note}"), "yellow") for note in done.notes)
    yield Line(printable(f"Still {done.failure}"), "bold")
    yield Line(printable(f"Next: {done.next_command}"))
