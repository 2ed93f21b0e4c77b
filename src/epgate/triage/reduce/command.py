"""The work of the command `reduce`: from a failing case to a smaller one in a folder."""

from collections.abc import Iterator
from pathlib import Path

from epgate.cases import runner_config
from epgate.cases.model_file import with_its_data
from epgate.cases.write import case_files, check_free, save_case
from epgate.common.errors import EpgateError, FileError
from epgate.common.progress import Notify, Progress
from epgate.common.vocabulary import MODES
from epgate.engine.request import Request
from epgate.model.text import graph_lines
from epgate.reports import shell
from epgate.reports.bug_report import shortened
from epgate.reports.text import Line, printable, table
from epgate.results.schema import Row
from epgate.triage.failing_case import failing_case
from epgate.triage.reduce.edits import ShrinkPolicy
from epgate.triage.reduce.evaluated import EvaluatedModel
from epgate.triage.reduce.reducer import Invariant, Reducer

_OUT_OF_TIME, _INTERRUPTED = "Out of time", "Interrupted"


def reduce_case(
    path: Path,
    request: Request,
    out: Path,
    notify: Notify,
    progress: Progress,
    seconds: float,
    passes_on: str | None,
    *,
    overwrite: bool,
) -> Iterator[Line]:
    """Reduces a case, writes it, and yields the last screen. If it is cut short, that is the smallest so far."""
    check_free(out, overwrite=overwrite)
    with failing_case(path, request, notify, passes_on) as failing:
        row = failing.row
        if out.resolve().is_relative_to(failing.case.folder.path.resolve()):
            raise FileError(out, "is the case itself, or inside it; name another folder")
        if failing.case.metadata.refused:
            raise EpgateError(
                f"{row.case} must be refused, and nothing could show that a smaller case is still invalid"
            )
        if row.check not in ("outputs", MODES):
            raise EpgateError(f"{row.case} gives the right outputs. No other graph could fail `{row.check}` as it does")
        notify("Finding out what the failure is")
        reducer = Reducer(failing.runner, failing.case, failing.settings[0], failing.witness, trusted=failing.trusted)
        before = _size(reducer.best)
        stopped = _shrink(reducer, seconds, progress)
    best, failure = reducer.best, _failure(row, reducer.invariant)
    metadata = reducer.metadata(f"Reduced from {row.case}: {failure}.")
    files = case_files(with_its_data(best.model, failing.case.model_file), best.data_sets(), metadata)
    if reducer.as_case(best).clamps_to_pixels:
        files[runner_config.FILE_NAME] = runner_config.CLAMPING
    save_case(out, files, overwrite=overwrite)
    sizes = table(["", "nodes", "outputs", "data sets", "values"], [["before", *before], ["after", *_size(best)]])
    graph = (Line(f"  {printable(line)}") for line in shortened(list(graph_lines(best.model.graph))))
    yield from (*graph, Line(), *sizes, Line())
    if failing.segment:
        yield Line(printable(f"It began with the segment {failing.segment!r}, and not with the whole model."))
    yield from (Line(printable(f"Note: {note}"), "yellow") for note in _notes(reducer, stopped))
    yield Line(printable(f"Still {failure}"), "bold")
    words = ["epgate", "explain", str(out), "--build", next(iter(request.builds), row.build)]
    words += ["--mode", row.mode] if row.mode else []
    yield Line(printable(f"Next: {shell.join([*words, *request.repeated_options()])}"))
    if stopped == _INTERRUPTED:
        raise EpgateError("interrupted")


def _shrink(reducer: Reducer, seconds: float, progress: Progress) -> str:
    """Runs the reducer, and says why it stopped short, if it did."""
    total = len(reducer.best.nodes)
    try:
        with progress("Nodes removed") as advance:
            return "" if reducer.reduce(seconds, lambda best: advance(total - len(best.nodes), total)) else _OUT_OF_TIME
    except KeyboardInterrupt:
        return _INTERRUPTED


def _size(evaluated: EvaluatedModel) -> list[int]:
    return [len(evaluated.nodes), len(evaluated.outputs), len(evaluated.feeds), evaluated.elements]


def _failure(row: Row, kept: Invariant) -> str:
    where = f"{row.outcome} on {row.build}" + (f" at {kept.settings.level}" if row.level else "")
    where += f" in the mode {row.mode}" if row.mode else ""
    if kept.optimizers:
        return f"{where}, in {' and '.join(kept.optimizers)}"
    return f"{where}, first seen in {kept.op}" if kept.op else where


def _notes(reducer: Reducer, stopped: str) -> Iterator[str]:
    if stopped:
        yield f"{stopped}: this is the smallest so far. Reduce it again to go on."
    if reducer.limit:
        yield f"Only outputs and data sets could go, since {reducer.limit}."
    elif reducer.policy is ShrinkPolicy.CAREFUL:
        yield "No run shows that the model is still valid, so its sizes were cut with care. --passes-on goes further."
