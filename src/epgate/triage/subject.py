"""The one failing case on the one build that `explain` and `reduce` work on."""

from dataclasses import dataclass, replace
from pathlib import Path

from epgate.cases.case import Case
from epgate.cases.read import read_case
from epgate.cases.select import select_cases
from epgate.common.errors import EpgateError, FileError
from epgate.common.progress import Notify
from epgate.common.vocabulary import Outcome
from epgate.engine.build_probe import PlannedBuild, refuse_range
from epgate.engine.plan import make_plan
from epgate.engine.request import Request
from epgate.engine.run import run_plan
from epgate.reports.text import some_of
from epgate.results.schema import Results, Row


@dataclass(frozen=True)
class Subject:
    case: Case
    build: PlannedBuild
    timeout: float
    results: Results
    failures: list[Row]
    """Those of one check, from the lowest level up. Wrong outputs come before a broken contract."""


def examine(path: Path, request: Request, notify: Notify) -> Subject:
    """Runs the case as the gate does. If it does not fail, there is nothing to work on."""
    if len(cases := select_cases([path], request.keyword, request.config)) > 1:
        raise FileError(path, f"holds {len(cases):,} cases; name one: {some_of((case.name for case in cases), 3)}")
    for spec in request.builds:
        advice = "name one build, or let `epgate bisect` find where the case fails"
        refuse_range(spec, request.config, "this command takes one build", advice)
    case = read_case(cases[0])
    plan = make_plan(replace(request, paths=[path]), notify)
    results = run_plan(plan, 0)
    rows, label = results.results, plan.builds[0].record.build
    if problem := next(iter([*results.problems, *(r.detail for r in rows if r.outcome is Outcome.INVALID)]), None):
        raise EpgateError(problem)
    if not (failing := [row for row in rows if row.outcome.is_failure]):
        other = next((row for row in rows if row.outcome is not Outcome.PASS), None)
        how = f"it is {other.outcome} ({other.detail})" if other else "it passes"
        raise EpgateError(f"{case.folder.name} does not fail on {label}: {how}")
    check = min((row.check for row in failing), key=lambda name: name != "outputs")
    return Subject(case, plan.builds[0], plan.timeout, results, [row for row in failing if row.check == check])
