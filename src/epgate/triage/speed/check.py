"""The check `speed`. It needs both builds at once and the machine to itself, so it is no suite that pytest runs."""

from collections.abc import Sequence
from contextlib import ExitStack

import msgspec

from epgate.cases.case import CaseFolder
from epgate.cases.read import read_case
from epgate.common.errors import BuildError, FileError
from epgate.common.progress import Advance
from epgate.common.vocabulary import SPEED, Level, Outcome
from epgate.engine import repeat
from epgate.engine.build_probe import PlannedBuild
from epgate.engine.checking import Checker
from epgate.engine.gathering import ResultsBuilder
from epgate.engine.plan import Plan
from epgate.engine.suites import load_suite
from epgate.judging.verdict import Verdict
from epgate.results.schema import Results, Row
from epgate.triage.speed.cases import is_of_the_set
from epgate.triage.speed.timing import Stopwatch


class SpeedCheck:
    """Times the cases of a plan. The sides are kept apart by their place, since they may have one name."""

    def __init__(self, plan: Plan, base: PlannedBuild, candidate: PlannedBuild) -> None:
        self._plan, self._sides = plan, (base, candidate)
        self._checkers, self._outputs = (Checker(plan), Checker(plan)), load_suite("outputs")
        self._stopwatch = Stopwatch([base.installation, candidate.installation], plan.timeout)
        self._gathered, self._is_complete = ResultsBuilder(plan), False
        self.rows: tuple[list[Row], list[Row]] = ([], [])
        """Of the base, and of the candidate."""

    def run(self, advance: Advance) -> None:
        try:
            with ExitStack() as stack:
                for each in (*self._checkers, self._stopwatch):
                    stack.callback(each.close)
                for done, folder in enumerate(self._plan.cases):
                    advance(done, len(self._plan.cases))
                    self._check(folder)
        except KeyboardInterrupt:
            self._gathered.note_interrupt()
        except (BuildError, FileError) as error:
            self._gathered.note_problem(str(error))
        else:
            self._is_complete = True
            if not self._stopwatch.compared:
                self._gathered.note_problem("no case could be timed on both builds")

    def results(self) -> Results:
        return self._gathered.results(complete=self._is_complete)

    def _check(self, folder: CaseFolder) -> None:
        """Checks the outputs first, since the time of a wrong answer, or of another provider's, says nothing."""
        pair = zip(self._checkers, self._sides, strict=True)
        found = [checker.check("outputs", self._outputs, folder, planned) for checker, planned in pair]
        screened = [{row.level: row for row in result.rows} for result in found]
        # A lane without levels has one row, which stands against the other's highest.
        highest = [list(rows)[-1] for rows in screened]
        pairs = [(level, level) for level in screened[0]] if highest[0] == highest[1] else [(highest[0], highest[1])]
        for levels in pairs:
            rows = [screened[side][level] for side, level in enumerate(levels)]
            shared = levels[0] or levels[1]
            for side, row in enumerate(self._timed(folder, shared, rows)):
                self.rows[side].append(msgspec.structs.replace(row, check=SPEED, level=shared))
                self._gathered.add(msgspec.structs.replace(found[side], rows=self.rows[side][-1:]))

    def _timed(self, folder: CaseFolder, level: Level | None, rows: Sequence[Row]) -> Sequence[Row]:
        failed = {side: Verdict(row.outcome) for side, row in enumerate(rows) if row.outcome is not Outcome.PASS}
        if len(failed) == len(rows):
            return rows
        verdicts = self._stopwatch.judge(read_case(folder), level, failed)
        return [
            row if side in failed else self._with_verdict(row, verdicts[side], folder, level)
            for side, row in enumerate(rows)
        ]

    def _with_verdict(self, row: Row, verdict: Verdict, folder: CaseFolder, level: Level | None) -> Row:
        fails = verdict.outcome.is_failure
        return msgspec.structs.replace(
            row,
            outcome=verdict.outcome,
            detail=verdict.detail,
            failure=verdict.failure,
            time_ratio=verdict.time_ratio,
            known=None,
            regression=fails,
            repeat=self._repeat(folder, level) if fails else None,
        )

    def _repeat(self, folder: CaseFolder, level: Level | None) -> str:
        path = folder.name if is_of_the_set(folder) else repeat.as_typed(folder, self._plan)
        options = ["--check", SPEED, *(["--level", level] if level and level is not Level.ALL else [])]
        return repeat.command(self._plan, "compare", *(side.record.build for side in self._sides), path, *options)
