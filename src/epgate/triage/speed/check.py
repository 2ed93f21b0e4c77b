"""The check `speed`. It needs both builds at once and the machine to itself, so it is no suite that pytest runs."""

import random
from collections.abc import Sequence
from contextlib import ExitStack
from typing import NamedTuple

import msgspec

from epgate.cases.case import Case, CaseFolder
from epgate.cases.read import read_case
from epgate.common.errors import BuildError, FileError
from epgate.common.machine import usable_cores
from epgate.common.progress import Progress
from epgate.common.vocabulary import SPEED, Level, Outcome
from epgate.engine import repeat
from epgate.engine.build_probe import PlannedBuild
from epgate.engine.checking import Checker, CheckResult
from epgate.engine.gathering import ResultsBuilder
from epgate.engine.plan import Plan
from epgate.engine.suites import load_suite
from epgate.guest.adapters.onnxruntime import CPU_PROVIDER
from epgate.judging.speed import ROUNDS
from epgate.judging.verdict import Verdict
from epgate.results.schema import Results, Row
from epgate.triage.speed.cases import is_of_the_set
from epgate.triage.speed.enlarging import Enlarger
from epgate.triage.speed.timing import Stopwatch
from epgate.triage.speed.trial import Trial
from epgate.triage.speed.workloads import Workload, workloads_of

_MOST_CONFIRMED = 200
"""Cases, the largest differences first and slowdowns before speed-ups. That bounds the time of the check."""


class _Entry(NamedTuple):
    """One case at one level."""

    folder: CaseFolder
    level: Level | None
    checked: Sequence[CheckResult]
    """Of each side, with its one row of the check `outputs`."""
    trial: Trial | None


class SpeedCheck:
    """Times the cases of a plan. The sides are kept apart by their place, since they may have one name."""

    def __init__(self, plan: Plan, base: PlannedBuild, candidate: PlannedBuild) -> None:
        self._plan, self._sides = plan, (base, candidate)
        self._checkers, self._outputs = (Checker(plan), Checker(plan)), load_suite("outputs")
        self._stopwatch = Stopwatch([base.installation, candidate.installation], plan.timeout)
        self._enlarger = Enlarger(self._stopwatch.runners[0])
        self._with_threads = usable_cores() > 1 and all(side.record.provider == CPU_PROVIDER for side in self._sides)
        self._gathered, self._is_complete = ResultsBuilder(plan), False
        self._entries: list[_Entry] = []
        self.rows: tuple[list[Row], list[Row]] = ([], [])
        """Of the base, and of the candidate."""

    def run(self, progress: Progress) -> None:
        try:
            with ExitStack() as stack:
                for each in (*self._checkers, self._stopwatch):
                    stack.callback(each.close)
                with progress("Timing") as advance:
                    for done, folder in enumerate(self._plan.cases):
                        advance(done, len(self._plan.cases))
                        self._screen(folder)
                self._confirm(progress)
                self._weigh()
        except KeyboardInterrupt:
            self._gathered.note_interrupt()
        except (BuildError, FileError) as error:
            self._gathered.note_problem(str(error))
        else:
            self._is_complete = True
            if not any(entry.trial and entry.trial.is_timed for entry in self._entries):
                self._gathered.note_problem("no case could be timed on both builds")
        for entry in self._entries:
            self._make_rows(entry)

    def results(self) -> Results:
        return self._gathered.results(complete=self._is_complete)

    def _screen(self, folder: CaseFolder) -> None:
        """Checks the outputs first, since the time of a wrong answer, or of another provider's, says nothing."""
        pair = zip(self._checkers, self._sides, strict=True)
        found = [checker.check("outputs", self._outputs, folder, planned) for checker, planned in pair]
        by_level = [{row.level: row for row in result.rows} for result in found]
        # A lane without levels has one row, which stands against the other's highest.
        highest = [list(rows)[-1] for rows in by_level]
        pairs = [(level, level) for level in by_level[0]] if highest[0] == highest[1] else [(highest[0], highest[1])]
        for levels in pairs if not found[1].case.refused else ():
            checked = [
                msgspec.structs.replace(found[side], rows=[by_level[side][at]]) for side, at in enumerate(levels)
            ]
            level, trial = levels[0] or levels[1], None
            if all(each.rows[0].outcome is Outcome.PASS for each in checked):
                trial = Trial(level, self._stopwatch)
                trial.screen(self._workloads_of(read_case(folder)))
            self._entries.append(_Entry(folder, level, checked, trial))

    def _confirm(self, progress: Progress) -> None:
        suspects = [(entry.folder, entry.trial) for entry in self._entries if entry.trial and entry.trial.suspects]
        suspects.sort(key=lambda each: max((m.side, m.screened.ratio) for m in each[1].suspects), reverse=True)
        del suspects[_MOST_CONFIRMED:]
        for number in range(ROUNDS):
            suspects = [(folder, trial) for folder, trial in suspects if any(m.is_open for m in trial.suspects)]
            random.Random(number).shuffle(suspects)  # or each would find its memory where it did the last time
            self._stopwatch.close()
            with progress(f"Confirming, round {number + 1} of {ROUNDS}") as advance:
                for done, (folder, trial) in enumerate(suspects):
                    advance(done, len(suspects))
                    trial.play_a_round(self._workloads_of(read_case(folder)))

    def _weigh(self) -> None:
        """The cases of the corpus are too small for their memory to show."""
        for entry in self._entries:
            if entry.trial and entry.trial.is_timed and not entry.folder.corpus:
                entry.trial.weigh(read_case(entry.folder))

    def _workloads_of(self, case: Case) -> list[Workload]:
        return workloads_of(case, self._enlarger, with_threads=self._with_threads)

    def _make_rows(self, entry: _Entry) -> None:
        verdicts = (
            entry.trial.verdicts()
            if entry.trial
            else (Verdict(Outcome.PASS, "not timed, since the other side failed"),) * 2
        )
        for side, checked in enumerate(entry.checked):
            [row] = checked.rows
            row = self._with_verdict(row, verdicts[side], entry) if row.outcome is Outcome.PASS else row
            self.rows[side].append(msgspec.structs.replace(row, check=SPEED, level=entry.level))
            self._gathered.add(msgspec.structs.replace(checked, rows=self.rows[side][-1:]))

    def _with_verdict(self, row: Row, verdict: Verdict, entry: _Entry) -> Row:
        fails = verdict.outcome.is_failure
        return msgspec.structs.replace(
            row,
            outcome=verdict.outcome,
            detail=verdict.detail,
            failure=verdict.failure,
            time_ratio=verdict.time_ratio,
            known=None,
            regression=fails,
            repeat=self._repeat(entry.folder, entry.level) if fails else None,
        )

    def _repeat(self, folder: CaseFolder, level: Level | None) -> str:
        path = folder.name if is_of_the_set(folder) else repeat.as_typed(folder, self._plan)
        options = ["--check", SPEED, *(["--level", level] if level and level is not Level.ALL else [])]
        return repeat.command(self._plan, "compare", *(side.record.build for side in self._sides), path, *options)
