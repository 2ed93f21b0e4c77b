"""The work of the command `reduce`: from a failing case to a smaller one in a folder."""

from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from epgate.cases import runner_config
from epgate.cases.graph import graph_lines
from epgate.cases.write import case_files, check_free, save_case
from epgate.common.errors import EpgateError, FileError
from epgate.common.progress import Notify, Progress
from epgate.engine.build_probe import one_build
from epgate.engine.request import Request
from epgate.reports import shell
from epgate.results.reduction import Reduction, Size
from epgate.results.schema import Row
from epgate.runner import Runner
from epgate.triage.reduce.edits import Daring
from epgate.triage.reduce.reducer import Bug, Reducer
from epgate.triage.specimen import Specimen
from epgate.triage.subject import examine

_OUT_OF_TIME, _INTERRUPTED = "Out of time", "Interrupted"


def reduce_case(
    path: Path,
    request: Request,
    out: Path,
    notify: Notify,
    progress: Progress,
    *,
    seconds: float,
    passes_on: str | None = None,
    overwrite: bool = False,
) -> Reduction:
    """The smallest so far is written also when the time runs out, and after Ctrl-C."""
    check_free(out, overwrite=overwrite)
    subject = examine(path, request, notify)
    row = subject.failures[0]
    if out.resolve().is_relative_to(subject.case.folder.path.resolve()):
        raise FileError(out, "is the case itself, or inside it; name another folder")
    if row.check != "outputs":
        raise EpgateError(
            f"{row.case} gives the right outputs. It fails `{row.check}`, which no other graph could show"
        )
    with ExitStack() as runners:
        runner, witness = runners.enter_context(Runner(subject.build.installation, request.timeout)), None
        if passes_on is not None:
            good = one_build(passes_on, request, notify)
            witness = runners.enter_context(Runner(good.installation, request.timeout))
        notify("Finding out what the failure is")
        reducer = Reducer(runner, subject.case, row.level, witness)
        before = _size(reducer.best)
        stopped = _shrink(reducer, seconds, progress)
    best, failure = reducer.best, _failure(row, reducer.bug)
    metadata = reducer.metadata(f"Reduced from {row.case}: {failure}.")
    files = case_files(best.model, best.data_sets(), metadata)
    if reducer.as_case(best).clamps_to_pixels:
        files[runner_config.FILE_NAME] = runner_config.CLAMPING
    save_case(out, files, overwrite=overwrite)
    return Reduction(
        before=before,
        after=_size(best),
        graph=list(graph_lines(best.model.graph)),
        failure=failure,
        notes=list(_notes(reducer, stopped)),
        next_command=_explain_command(out, row, request),
        interrupted=stopped == _INTERRUPTED,
    )


def _shrink(reducer: Reducer, seconds: float, progress: Progress) -> str:
    """Why it stopped short, if it did."""
    total = len(reducer.best.nodes)
    try:
        with progress("Nodes removed") as advance:
            return "" if reducer.reduce(seconds, lambda best: advance(total - len(best.nodes), total)) else _OUT_OF_TIME
    except KeyboardInterrupt:
        return _INTERRUPTED


def _size(specimen: Specimen) -> Size:
    return Size(len(specimen.nodes), len(specimen.outputs), len(specimen.feeds), specimen.elements)


def _failure(row: Row, bug: Bug) -> str:
    where = f"{row.outcome} on {row.build}" + (f" at {row.level}" if row.level else "")
    if bug.optimizers:
        return f"{where}, in {' and '.join(bug.optimizers)}"
    return f"{where}, first seen in {bug.op}" if bug.op else where


def _notes(reducer: Reducer, stopped: str) -> Iterator[str]:
    if stopped:
        yield f"{stopped}: this is the smallest so far. Reduce it again to go on."
    if reducer.limit:
        yield f"Only outputs and data sets could go, since {reducer.limit}."
    elif reducer.daring is Daring.CAREFUL:
        yield "No run shows that the model is still valid, so its sizes were cut with care. --passes-on goes further."


def _explain_command(out: Path, row: Row, request: Request) -> str:
    build = next(iter(request.builds), row.build)
    return shell.join(["epgate", "explain", str(out), "--build", build, *request.repeated_options()])
