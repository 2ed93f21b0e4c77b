"""The one failing case on the one build that `explain` and `reduce` work on."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

import msgspec

from epgate.builds.lanes import DEFAULT_LANE
from epgate.cases.case import Case
from epgate.cases.generated import write_generated
from epgate.cases.read import read_case
from epgate.cases.segments import one_segment, segments_of
from epgate.cases.select import select
from epgate.cases.weights import editable
from epgate.common.errors import EpgateError, FileError
from epgate.common.progress import Notify
from epgate.common.vocabulary import MODES, Level, Outcome
from epgate.engine.build_probe import one_build, refuse_range, verify_builds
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
from epgate.runtime import modes
from epgate.runtime.failure import EVERY_SEGMENT
from epgate.triage.trusted_build import Trusted


@dataclass(frozen=True)
class FailingCase:
    case: Case
    """Where a segment fails, just that segment."""
    runner: Runner
    results: Results
    row: Row
    """The failure at the lowest level. Wrong outputs come before a broken contract, and that before a mode."""
    settings: list[Settings]
    """Those under which that check fails, from the lowest level up."""
    segment: str
    witness: Runner | None
    """The build of `--passes-on`."""
    trusted: Trusted


@contextmanager
def failing_case(path: Path, request: Request, notify: Notify, passes_on: str | None = None) -> Iterator[FailingCase]:
    """Judges the case as the gate does, on a worker that stays for the experiments. Raises if it does not fail."""
    if len(cases := select([path], request.keyword, request.config, notify).cases) > 1:
        raise FileError(path, f"holds {len(cases):,} cases; name one: {some_of((case.name for case in cases), 3)}")
    for spec in request.builds:
        advice = "name one build, or let `epgate bisect` find where the case fails"
        refuse_range(spec, request.config, "this command takes one build", advice)
    write_generated(cases, notify)
    read_case(cases[0])  # so that a bad case costs no install
    plan = make_plan(replace(request, paths=[path]), notify, cases)
    case = plan.read(cases[0])
    every_mode = msgspec.structs.replace(plan.modes, is_asked_for=True, named_cases=frozenset([case.folder.name]))
    plan = msgspec.structs.replace(plan, modes=every_mode)
    with plan.runner_for(plan.builds[0]) as runner, ExitStack() as others:
        results = _run_checks(case, plan, runner)
        rows = results.results
        if invalid := next((row for row in rows if row.outcome is Outcome.INVALID), None):
            raise EpgateError(invalid.detail)
        if not (failing := [row for row in rows if row.outcome.is_failure]):
            other = next((row for row in rows if row.outcome is not Outcome.PASS), None)
            how = f"it is {other.outcome} ({other.detail})" if other else "it passes"
            raise EpgateError(f"{case.folder.name} does not fail on {runner.installation.label}: {how}")
        plain = [row.outcome for row in failing if (row.check, row.level) == ("outputs", Level.ALL)]
        in_a_mode = (row for row in failing if row.mode and row.outcome not in plain)
        first = next(in_a_mode, None) or min(failing, key=lambda row: (row.check != "outputs", row.check == MODES))
        settings = [Settings(row.level) for row in failing if row.check == first.check]
        settings = _in_its_mode(first, case, runner) if first.mode else settings

        @cache
        def runner_of(spec: str) -> Runner:
            return others.enter_context(Runner(one_build(spec, request, notify).installation, request.timeout))

        witness = None if passes_on is None else runner_of(passes_on)
        part, segment = _failing_part(case, first, runner, settings[0])
        settings = [each for each in settings if part is case or runner.judge(part, each).outcome.is_failure]
        trusted = partial(_trusted, [witness or runner], runner_of)
        yield FailingCase(part, runner, results, first, settings, segment, witness, trusted)


def _failing_part(case: Case, row: Row, runner: Runner, settings: Settings) -> tuple[Case, str]:
    """The segment that the row names, and its name. If that fails only beside the others, all of them."""
    if not (row.failure and (segment := row.failure.segment)):
        return case, ""
    cut = segments_of(replace(case, model=editable(case).model))
    if segment != EVERY_SEGMENT and runner.judge(alone := one_segment(cut, segment), settings).outcome.is_failure:
        return alone, segment
    return (cut, "") if runner.judge(cut, settings).outcome.is_failure else (case, "")


def _trusted(at_hand: Sequence[Runner], runner_of: Callable[[str], Runner], case: Case) -> Runner | None:
    """The first that passes at level `none`: a build at hand, the release that gave the goldens, or the pinned one."""

    def candidates() -> Iterator[Runner]:
        yield from at_hand
        # Of what `data.json` says, only a release's number is ever installed and run.
        for spec in (*re.findall(r"(?:^|\()(\d+\.\d+\.\d+)\)?$", case.metadata.goldens), DEFAULT_LANE):
            with suppress(EpgateError):
                yield runner_of(spec)

    return next((each for each in candidates() if each.passes(case, Settings(Level.NONE))), None)


def _in_its_mode(row: Row, case: Case, runner: Runner) -> list[Settings]:
    """The first of the mode's settings that fails, at each level where it does."""
    for settings in modes.MODES[row.mode or ""].settings:
        if not runner.passes(case, settings):
            lower = (settings._replace(level=level) for level in Level if level is not settings.level)
            return [*(each for each in lower if runner.judge(case, each).outcome.is_failure), settings]
    raise EpgateError(f"{row.case} failed in the mode {row.mode} and then passed, so no experiment on it would hold")


def _run_checks(case: Case, plan: Plan, runner: Runner) -> Results:
    checker, gathered = Checker(plan), ResultsBuilder(plan)
    for check in sorted(plan.checks, key=lambda check: check == MODES):
        if check == MODES and not plan.named_modes and any(row.outcome.is_failure for row in gathered.rows):
            break
        suite, verdicts = load_suite(check), Verdicts()
        conditions = [mark.kwargs["where"] for mark in vars(suite)["pytestmark"] if "where" in mark.kwargs]
        if all(applies(case.metadata, runner.lane) for applies in conditions):
            suite(case, runner, verdicts)
            gathered.add(checker.assess(check, case, plan.builds[0], verdicts))
    results = gathered.results(complete=True)
    verify_builds(plan.builds, results)
    return results
