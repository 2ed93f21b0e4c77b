"""The one failing case on the one build that `explain` and `reduce` work on."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from epgate.cases.case import Case
from epgate.cases.read import read_case
from epgate.cases.select import select_cases
from epgate.common.errors import EpgateError, FileError
from epgate.common.progress import Notify
from epgate.common.vocabulary import Outcome
from epgate.engine.build_probe import refuse_range, verify_builds
from epgate.engine.checking import Checker
from epgate.engine.gathering import ResultsBuilder
from epgate.engine.plan import Plan, make_plan
from epgate.engine.request import Request
from epgate.engine.suites import load_suite
from epgate.guest.protocol import Settings
from epgate.judging.verdict import Verdicts
from epgate.reports.text import some_of
from epgate.results.schema import Results, Row
from epgate.runner import Runner


@dataclass(frozen=True)
class FailingCase:
    case: Case
    runner: Runner
    results: Results
    row: Row
    """The failure at the lowest level. Wrong outputs come before a broken contract."""
    settings: list[Settings]
    """Those under which that check fails, from the lowest level up."""


@contextmanager
def failing_case(path: Path, request: Request, notify: Notify) -> Iterator[FailingCase]:
    """Judges the case as the gate does, on a worker that stays for the experiments. Raises if it does not fail."""
    if len(cases := select_cases([path], request.keyword, request.config)) > 1:
        raise FileError(path, f"holds {len(cases):,} cases; name one: {some_of((case.name for case in cases), 3)}")
    for spec in request.builds:
        advice = "name one build, or let `epgate bisect` find where the case fails"
        refuse_range(spec, request.config, "this command takes one build", advice)
    read_case(cases[0])  # so that a bad case costs no install
    plan = make_plan(replace(request, paths=[path]), notify, cases)
    case = plan.read(cases[0])
    with plan.runner_for(plan.builds[0]) as runner:
        results = _run_checks(case, plan, runner)
        rows = results.results
        if invalid := next((row for row in rows if row.outcome is Outcome.INVALID), None):
            raise EpgateError(invalid.detail)
        if not (failing := [row for row in rows if row.outcome.is_failure]):
            other = next((row for row in rows if row.outcome is not Outcome.PASS), None)
            how = f"it is {other.outcome} ({other.detail})" if other else "it passes"
            raise EpgateError(f"{case.folder.name} does not fail on {runner.installation.label}: {how}")
        first = min(failing, key=lambda row: row.check != "outputs")
        yield FailingCase(case, runner, results, first, [Settings(r.level) for r in failing if r.check == first.check])


def _run_checks(case: Case, plan: Plan, runner: Runner) -> Results:
    checker, gathered = Checker(plan), ResultsBuilder(plan)
    for check in (check for check in plan.checks if check != "modes"):
        suite, verdicts = load_suite(check), Verdicts()
        conditions = [mark.kwargs["where"] for mark in vars(suite)["pytestmark"] if "where" in mark.kwargs]
        if all(applies(case.metadata, runner.lane) for applies in conditions):
            suite(case, runner, verdicts)
            gathered.add(checker.assess(check, case, plan.builds[0], verdicts))
    results = gathered.results(complete=True)
    verify_builds(plan.builds, results)
    return results
