"""The check `speed`. It needs both builds at once and the machine to itself, so it is no suite that pytest runs."""

import hashlib
import time
from collections.abc import Sequence
from contextlib import ExitStack
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from epgate import __version__
from epgate.cases.case import Case, CaseFolder
from epgate.cases.read import read_case
from epgate.common.errors import BuildError, FileError
from epgate.common.progress import Advance
from epgate.common.vocabulary import DEFAULT_TIMEOUT, SPEED, Level, Outcome
from epgate.engine.checking import Checker
from epgate.engine.plan import Plan, PlannedBuild
from epgate.judging.evidence import FailureEvidence
from epgate.judging.outputs import judge_outputs
from epgate.judging.verdict import Verdict, Verdicts
from epgate.reports import shell
from epgate.results.schema import CaseRecord, Corpus, IssueRecord, Results, Row, add_cases
from epgate.runtime.worker import Build
from epgate.triage.speed.cases import is_of_the_set
from epgate.triage.speed.timing import Stopwatch


class SpeedCheck:
    """Times the cases of a plan. The sides are kept apart by their place, since they may have one name."""

    def __init__(self, plan: Plan, base: PlannedBuild, candidate: PlannedBuild) -> None:
        self._plan, self._sides = plan, (base, candidate)
        self._examiners = (Checker(plan), Checker(plan))
        self._stopwatch = Stopwatch([base.installation, candidate.installation], plan.timeout)
        self._cases: dict[str, CaseRecord] = {}
        self._evidence: dict[str, FailureEvidence] = {}
        self._problems: list[str] = []
        self._is_complete = False
        self._started, self._clock = datetime.now(UTC), time.monotonic()
        self.rows: tuple[list[Row], list[Row]] = ([], [])
        """Of the base, and of the candidate."""

    def run(self, advance: Advance) -> None:
        try:
            with ExitStack() as stack:
                for each in (*self._examiners, self._stopwatch):
                    stack.callback(each.close)
                for done, folder in enumerate(self._plan.cases):
                    advance(done, len(self._plan.cases))
                    self._examine(folder)
        except KeyboardInterrupt:
            self._problems.append("interrupted")
        except (BuildError, FileError) as error:
            self._problems.append(str(error))
        else:
            self._is_complete = True
            if not self._stopwatch.compared:
                self._problems.append("no case could be timed on both builds")

    def results(self, earlier: Results | None) -> Results:
        """What it found, added to the results of the other checks if there are any."""
        plan, rows = self._plan, [*self.rows[0], *self.rows[1]]
        earlier = earlier or Results(
            epgate=__version__,
            started=self._started.isoformat(timespec="seconds"),
            machine=plan.machine,
            builds=[build.record for build in plan.builds],
            results=[],
        )
        cases = dict(sorted(add_cases(dict(earlier.corpus.cases), self._cases).items()))
        digest = hashlib.sha256(msgspec.json.encode({name: case.digest for name, case in cases.items()}))
        known = {row.known for row in rows}
        issues = {i.id: IssueRecord(i.reason, i.upstream, i.fixed_by) for i in plan.issues if i.id in known}
        return msgspec.structs.replace(
            earlier,
            seconds=round(earlier.seconds + time.monotonic() - self._clock, 2),
            complete=earlier.complete and self._is_complete,
            problems=[*earlier.problems, *self._problems],
            corpus=Corpus(digest.hexdigest(), cases),
            known_issues=earlier.known_issues | issues,
            evidence=earlier.evidence | self._evidence,
            results=[*earlier.results, *rows],
        )

    def _examine(self, folder: CaseFolder) -> None:
        """The time of a wrong answer, or of another provider's, says nothing. So `outputs` is asked first."""
        screened = []
        for examiner, planned in zip(self._examiners, self._sides, strict=True):
            examination = examiner.examine("outputs", _gives_the_goldens, folder, planned)
            add_cases(self._cases, {folder.name: examination.case})
            self._evidence |= examination.evidence
            screened.append({row.level: row for row in examination.rows})
        # A lane without levels has one row, which stands against the other's highest.
        highest = [list(rows)[-1] for rows in screened]
        pairs = [(level, level) for level in screened[0]] if highest[0] == highest[1] else [(highest[0], highest[1])]
        for levels in pairs:
            rows = [screened[side][level] for side, level in enumerate(levels)]
            shared = levels[0] or levels[1]
            for side, row in enumerate(self._timed(folder, shared, rows)):
                self.rows[side].append(msgspec.structs.replace(row, check=SPEED, level=shared))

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
        repeat = self._repeat(folder, level) if fails else None
        return msgspec.structs.replace(
            row, outcome=verdict.outcome, detail=verdict.detail, known=None, regression=fails, repeat=repeat
        )

    def _repeat(self, folder: CaseFolder, level: Level | None) -> str:
        here, plan = Path.cwd(), self._plan
        path = str(folder.path.relative_to(here) if here in folder.path.parents else folder.path)
        path = folder.name if is_of_the_set(folder) else f"./{path}" if path.startswith(("-", "~")) else path
        words = ["epgate", "compare", *(side.record.build for side in self._sides), path, "--check", SPEED]
        words += ["--level", level] if level and level is not Level.ALL else []
        words += ["--timeout", f"{plan.timeout:g}"] if plan.timeout != DEFAULT_TIMEOUT else []
        return shell.join([*words, *plan.repeated_options])


def _gives_the_goldens(case: Case, build: Build, verdicts: Verdicts) -> None:
    for run in build.run(case):
        verdicts.record(run.level, judge_outputs(run, case))
