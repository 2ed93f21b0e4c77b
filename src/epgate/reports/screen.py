"""The last screen of `run`, `compare` and `report`."""

from collections.abc import Iterator

from epgate.reports.comparison import comparison_report
from epgate.reports.run import run_report
from epgate.reports.text import Line, printable
from epgate.reports.view import VERDICTS, View


def last_screen(view: View, *, verbose: bool = False, results_file: str = "") -> Iterator[Line]:
    yield from (
        comparison_report(view, view.comparison, verbose=verbose) if view.comparison else run_report(view, results_file)
    )
    yield from (Line(printable(fact), "dim") for fact in view.facts())
    if view.explain_command:
        yield Line(f"To find the cause: {view.explain_command}")
    yield Line(view.verdict, VERDICTS[view.exit_code].style)
