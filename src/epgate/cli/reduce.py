"""`epgate reduce`."""

from pathlib import Path
from typing import Annotated

import typer

from epgate.cli import options
from epgate.errors import EpgateError, FileError
from epgate.vocabulary import DEFAULT_TIMEOUT


def reduce(
    path: options.OneCase,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder of the reduced case.", show_default=False)],
    build: options.OneBuild = None,
    seconds: Annotated[
        float, typer.Option(metavar="N", min=0, help="Stop after this long, with the best so far.")
    ] = 600,
    passes_on: Annotated[
        str | None, typer.Option(metavar="SPEC", help="A build that passes the case, and must pass the reduced one.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace a case that is in DIR.")] = False,
    timeout: options.Timeout = DEFAULT_TIMEOUT,
    python: options.Python = None,
    config: options.Config = None,
) -> None:
    """Shrink a failing case in nodes, outputs, data sets and tensor sizes, while it shows the same failure.

    \b
    Examples:
      epgate reduce my-cases/decoder --build 1.24.4 --out small/
      epgate reduce my-cases/decoder --build dist/ --seconds 60 --out small/
    """
    from contextlib import ExitStack, closing

    from epgate.cases.graph import graph_lines
    from epgate.cases.write import case_files, check_free, save_case
    from epgate.cli.terminal import notify, progress, show
    from epgate.engine.plan import Request, make_plan
    from epgate.reports import shell
    from epgate.reports.reduction import Size, reduction_report
    from epgate.triage.lab import Lab
    from epgate.triage.reduce import Reducer
    from epgate.triage.shrink import Daring
    from epgate.triage.subject import examine

    check_free(out, overwrite=force)
    builds = [] if build is None else [build]
    subject = examine(path, Request(builds=builds, timeout=timeout, python=python, config=config), notify)
    row = subject.failures[0]
    if out.resolve().is_relative_to(subject.case.folder.path.resolve()):
        raise FileError(out, "is the case itself, or inside it; name another folder")
    if row.check != "outputs":
        raise EpgateError(
            f"{row.case} gives the right outputs. It fails `{row.check}`, which no other graph could show"
        )
    with ExitStack() as labs:
        lab, witness = labs.enter_context(closing(Lab(subject.build.installation, timeout))), None
        if passes_on is not None:
            good = make_plan(Request([path], [passes_on], python=python, config=config), notify).builds[-1]
            witness = labs.enter_context(closing(Lab(good.installation, timeout)))
        notify("Finding out what the failure is")
        reducer = Reducer(lab, subject.case, row.level, witness)
        first, stopped = reducer.best, ""
        try:
            with progress("Nodes removed") as advance:
                total = len(first.nodes)
                stopped = (
                    "" if reducer.reduce(seconds, lambda b: advance(total - len(b.nodes), total)) else "Out of time"
                )
        except KeyboardInterrupt:
            stopped = "Interrupted"
    best, bug = reducer.best, reducer.bug
    cause = f", in {' and '.join(bug.optimizers)}" if bug.optimizers else f", first seen in {bug.op}" * bool(bug.op)
    failure = f"{row.outcome} on {row.build}{f' at {row.level}' if row.level else ''}{cause}"
    metadata = reducer.metadata(f"Reduced from {row.case}: {failure}.")
    save_case(out, case_files(best.model, best.data_sets(), metadata), overwrite=force)
    sizes = [Size(len(s.nodes), len(s.outputs), len(s.feeds), s.elements) for s in (first, best)]
    notes = [f"{stopped}: this is the smallest so far. Reduce it again to go on."] if stopped else []
    notes += [f"Only outputs and data sets could go, since {reducer.limit}."] if reducer.limit else []
    if reducer.daring is Daring.CAREFUL and not reducer.limit:
        notes.append(
            "No run shows that the model is still valid, so its sizes were cut with care. --passes-on goes further."
        )
    given = {"--build": build or row.build, "--python": python, "--config": config}
    given["--timeout"] = None if timeout == DEFAULT_TIMEOUT else f"{timeout:g}"
    words = (str(word) for option, value in given.items() if value for word in (option, value))
    command = shell.join(["epgate", "explain", str(out), *words])
    show(reduction_report(sizes[0], sizes[1], list(graph_lines(best.model.graph)), failure, notes, command))
    if stopped == "Interrupted":
        raise EpgateError("interrupted")
