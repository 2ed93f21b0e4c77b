"""Makes rows of one test of a user's suite, from what the build did in it and what the test made of that."""

from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from epgate.cases.case import Case
from epgate.common.vocabulary import Level, Outcome
from epgate.engine.build_probe import PlannedBuild
from epgate.engine.checking import Checker, CheckResult
from epgate.judging.faults import judge_fault
from epgate.judging.placement import fallback_in
from epgate.judging.verdict import PASS, Slot, Verdict, Verdicts
from epgate.runtime.answers import Placement
from epgate.runtime.failure import Failure


class Session(NamedTuple):
    """How one session went. It is kept, since a loop over the outputs of a run that crashed asserts nothing."""

    case: Case
    level: Level | None
    fault: Failure | None
    placement: Placement | None


def verdicts_of(case: Case, sessions: Sequence[Session], recorded: Verdicts | None, failed: str | None) -> Verdicts:
    """`recorded` is None for a test that judges by assertions alone, and `failed` is the assertion that failed.

    A fault outranks what the test made of it, and a fallback outranks a pass. That holds only for the case itself,
    since a test may well expect a changed copy of it to be refused.
    """
    verdicts, own = Verdicts(), [session for session in sessions if session.case is case]
    for session in own:
        if session.fault:
            verdicts.record(session.level, judge_fault(session.fault, case))
    said = recorded.recorded if recorded else {Slot(session.level): PASS for session in sessions}
    for slot, verdict in said.items():
        verdicts.record(slot.level, verdict, slot.mode)
    for session in own:
        if not session.fault and (fallback := fallback_in(session.placement, case)):
            verdicts.record(session.level, Verdict.of(fallback))
    if failed is not None:  # it names no level, and leaves none of them a pass
        kept = {slot: v for slot, v in verdicts.recorded.items() if v.outcome is not Outcome.PASS}
        verdicts.recorded = {**kept, Slot(None): Verdict(Outcome.WRONG, failed)}
    return verdicts


def assess_test(
    checker: Checker, check: str, case: Case, planned: PlannedBuild, verdicts: Verdicts, repeat: str, *, asserted: bool
) -> CheckResult:
    """`asserted` says that an assertion failed. If none did, a known issue of `outputs` covers the verdicts too."""
    found = checker.assess(check, case, planned, verdicts)
    if not asserted and check != "outputs" and any(row.regression for row in found.rows):
        as_outputs = checker.assess("outputs", case, planned, verdicts).rows
        found.rows = [b if a.regression and b.expected else a for a, b in zip(found.rows, as_outputs, strict=True)]
    found.rows = [
        msgspec.structs.replace(row, check=check, repeat=row.repeat and repeat, explain=None) for row in found.rows
    ]
    return found
