"""One test of a user's suite on one case and build: what the build did in it, and what that comes to."""

from collections.abc import Collection, Sequence
from typing import Any

import msgspec

from epgate.cases.case import Case, CaseFolder
from epgate.common.vocabulary import Level, Outcome
from epgate.engine.checking import Checker, CheckResult
from epgate.engine.plan import PlannedBuild
from epgate.judging.faults import judge_fault
from epgate.judging.placement import why_fallback
from epgate.judging.verdict import PASS, Verdict, Verdicts
from epgate.reports import shell
from epgate.results.schema import Row
from epgate.runtime.worker import Build, Fault, Optimized, Placement, Run, Timing


class Answer(msgspec.Struct, frozen=True):
    case: Case
    level: Level | None
    fault: Fault | None
    placement: Placement | None = None


class WatchedBuild(Build):
    """Remembers how each request went, since a loop over the outputs of a run that crashed asserts nothing."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.answers: list[Answer] = []

    def run(self, case: Case, *arguments: Any, **options: Any) -> list[Run]:
        runs = super().run(case, *arguments, **options)
        self.answers += [Answer(case, run.level, run.fault, run.placement) for run in runs]
        return runs

    def optimize(self, case: Case, levels: Collection[Level | None], **options: Any) -> list[Optimized]:
        graphs = super().optimize(case, levels, **options)
        self.answers += [Answer(case, graph.level, graph.fault) for graph in graphs]
        return graphs

    def time(self, case: Case, level: Level | None, seconds: float) -> Timing:
        timing = super().time(case, level, seconds)
        self.answers.append(Answer(case, level, timing.fault))
        return timing


class Trial:
    def __init__(self, check: str, folder: CaseFolder, planned: PlannedBuild, repeat: Sequence[str]) -> None:
        self._check, self._folder, self._planned, self._repeat = check, folder, planned, shell.join(repeat)

    def examine(
        self, examiner: Checker, case: Case, answers: Sequence[Answer], recorded: Verdicts | None, failed: str | None
    ) -> CheckResult:
        """`recorded` is None for a test that judges by assertions alone, and `failed` is the assertion that failed."""
        verdicts = _verdicts(case, answers, recorded)
        if failed is not None:  # it names no level, and leaves none of them a pass
            kept = {level: v for level, v in verdicts.by_level.items() if v.outcome is not Outcome.PASS}
            verdicts.by_level = {**kept, None: Verdict(Outcome.WRONG, failed)}
        found = self._assessed(examiner, self._check, verdicts)
        if failed is None and self._check != "outputs" and any(row.regression for row in found.rows):
            # Wrong outputs that are known explain a test that holds them against the goldens.
            as_outputs = self._assessed(examiner, "outputs", verdicts).rows
            found.rows = [b if a.regression and b.expected else a for a, b in zip(found.rows, as_outputs, strict=True)]
        found.rows = [self._as_of_the_test(row) for row in found.rows]
        return found

    def _assessed(self, examiner: Checker, check: str, verdicts: Verdicts) -> CheckResult:
        def replay(case: Case, build: Build, into: Verdicts) -> None:
            into.by_level.update(verdicts.by_level)

        return examiner.examine(check, replay, self._folder, self._planned, can_repeat=False)

    def _as_of_the_test(self, row: Row) -> Row:
        return msgspec.structs.replace(row, check=self._check, repeat=row.repeat and self._repeat)


def _verdicts(case: Case, answers: Sequence[Answer], recorded: Verdicts | None) -> Verdicts:
    """A fault outranks what the test made of it, and a fallback outranks a pass.

    Only for the case itself: a test may well expect a changed copy of it to be refused.
    """
    verdicts, own = Verdicts(), [answer for answer in answers if answer.case is case]
    for answer in own:
        if answer.fault:
            verdicts.record(answer.level, judge_fault(answer.fault, case))
    said = recorded.by_level if recorded else {answer.level: PASS for answer in answers}
    for level, verdict in said.items():
        verdicts.record(level, verdict)
    for answer in own:
        if not answer.fault and (why := why_fallback(answer.placement, case)):
            verdicts.record(answer.level, Verdict(Outcome.FALLBACK, why))
    return verdicts
