"""Puts one check to one case on one build, and makes rows of the verdicts."""

from collections.abc import Sequence

import msgspec

from epgate.cases.case import Case, CaseFolder
from epgate.cases.digest import digest_of
from epgate.cases.outline import outline_of
from epgate.cases.read import read_case
from epgate.common.errors import BuildError, FileError
from epgate.common.vocabulary import DEFAULT_TIMEOUT, Level, Outcome
from epgate.engine.flaky import CheckCall, FlakeDetector
from epgate.engine.flaky import Suite as Suite
from epgate.engine.plan import Plan, PlannedBuild
from epgate.judging.evidence import FailureEvidence
from epgate.judging.verdict import Verdict, Verdicts
from epgate.known.issue import Platform
from epgate.known.matching import KnownIssues
from epgate.reports import shell
from epgate.results.schema import CaseRecord, Row
from epgate.runtime.worker import Build


class CheckResult(msgspec.Struct):
    """What one pytest item found."""

    case: CaseRecord
    rows: list[Row]
    evidence: dict[str, FailureEvidence] = {}


class Checker:
    """One per process that runs items. Items come build by build, so it keeps a single worker alive."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self._ledger = KnownIssues(plan.issues)
        self._inquest: FlakeDetector | None = None
        self._dead_builds: dict[str, str] = {}

    def examine(
        self, check: str, suite: Suite, folder: CaseFolder, planned: PlannedBuild, *, can_repeat: bool = True
    ) -> CheckResult:
        """`can_repeat` is false for a suite that only hands over verdicts, and so cannot run the case again."""
        corpus = str(folder.corpus) if folder.corpus else None
        verdicts, allow_fallback = Verdicts(), self.plan.allow_fallback
        try:
            case = read_case(folder)
        except FileError as error:
            record, can_repeat = CaseRecord(corpus=corpus), False
            for level in self.plan.levels if planned.installation.lane.has_levels else [None]:
                verdicts.record(level, Verdict(Outcome.INVALID, str(error)))
        else:
            record = _record(case, corpus)
            allow_fallback |= case.metadata.allow_fallback
            case = case.on(planned.installation.lane.least_tolerance)
            self._run(CheckCall(check, suite, folder), case, planned, verdicts)
            if any(v.outcome is not Outcome.PASS and not v.too_new for v in verdicts.by_level.values()):
                record = msgspec.structs.replace(record, graph=outline_of(case.model.graph))
        setting = Platform.of(planned.record, self.plan.machine.cpu_features)

        def assessed(rows: Sequence[Row]) -> list[Row]:
            return self._ledger.assess(rows, corpus, setting, allow_fallback=allow_fallback)

        rows = [self._row(check, folder, planned, level, verdict) for level, verdict in verdicts.by_level.items()]
        evidence = {}
        for number, verdict in enumerate(verdicts.by_level.values()):
            if verdict.evidence:
                found = verdict.evidence()
                evidence[key := found.key()] = found
                rows[number] = msgspec.structs.replace(rows[number], evidence=key)
        judged = assessed(rows)
        if can_repeat and (suspects := [r.level for r in judged if r.regression and r.outcome.is_failure]):
            entries = self._ledger.about(rows[0], corpus, setting)
            is_known_flaky = any(entry.outcome is Outcome.FLAKY for _, entry in entries)
            judged = assessed(self._reviewed(rows, case, verdicts, suspects, is_known_flaky=is_known_flaky))
        return CheckResult(record, judged, evidence)

    def close(self) -> None:
        if self._inquest:
            self._inquest.build.close()

    def _run(self, question: CheckCall, case: Case, planned: PlannedBuild, verdicts: Verdicts) -> None:
        label = planned.installation.label
        if label in self._dead_builds:
            raise BuildError(self._dead_builds[label])
        if self._inquest is None or self._inquest.build.installation is not planned.installation:
            self.close()
            self._inquest = FlakeDetector(
                Build(planned.installation, self.plan.levels, self.plan.timeout), self.plan.timeout
            )
        try:
            self._inquest.ask(question, case, verdicts)
        except BuildError as error:
            self._dead_builds[label] = str(error)
            raise

    def _reviewed(
        self,
        rows: Sequence[Row],
        case: Case,
        first: Verdicts,
        suspects: Sequence[Level | None],
        *,
        is_known_flaky: bool,
    ) -> list[Row]:
        """The rows, once the failures that no known issue covers have been run again."""
        assert self._inquest
        finding = self._inquest.review(case, first, suspects, is_known_flaky=is_known_flaky)
        if finding is None:
            return [msgspec.structs.replace(row, unconfirmed=row.level in suspects) for row in rows]

        def as_flaky(row: Row) -> Row:
            return msgspec.structs.replace(
                row,
                outcome=Outcome.FLAKY,
                first=row.outcome,
                detail=_at_its_origin(finding.flaky[row.level].detail, case.folder),
                after=tuple(dict.fromkeys(question.folder.name for question in finding.after)),
                repeat=self._repeat_after(finding.after, row, case.folder) if finding.after else row.repeat,
            )

        return [as_flaky(row) if row.level in finding.flaky else row for row in rows]

    def _row(self, check: str, folder: CaseFolder, planned: PlannedBuild, level: Level | None, verdict: Verdict) -> Row:
        label = planned.installation.label
        repeat = self._repeat(check, folder, label, level) if verdict.outcome.is_failure else None
        return Row(
            case=folder.name,
            path=str(folder.origin or folder.path),
            build=label,
            check=check,
            level=level,
            outcome=verdict.outcome,
            expected=False,
            detail=_at_its_origin(verdict.detail, folder),
            too_new=verdict.too_new,
            off_provider=verdict.off_provider,
            repeat=repeat,
        )

    def _repeat(self, check: str, folder: CaseFolder, build: str, level: Level | None) -> str:
        words = ["--check", check] if check != "outputs" else []
        return self._command([folder], build, [*words, *(["--level", level] if level else [])])

    def _repeat_after(self, earlier: Sequence[CheckCall], row: Row, folder: CaseFolder) -> str:
        """In one worker, in the same order, and at all the levels of this run, since any may have done the harm."""
        checks = dict.fromkeys([*(question.check for question in earlier), row.check])
        levels = self.plan.levels if row.level and len(self.plan.levels) < len(Level) else []
        words = [f"--check={check}" for check in checks] + [f"--level={level}" for level in levels]
        return self._command([*(question.folder for question in earlier), folder], row.build, [*words, "-n", "0"])

    def _command(self, folders: Sequence[CaseFolder], build: str, options: Sequence[str]) -> str:
        words = ["epgate", "run", *dict.fromkeys(map(self._as_typed, folders)), "--build", build, *options]
        words += ["--timeout", f"{self.plan.timeout:g}"] if self.plan.timeout != DEFAULT_TIMEOUT else []
        return shell.join([*words, *self.plan.repeated_options])

    def _as_typed(self, folder: CaseFolder) -> str:
        here, there = self.plan.here, folder.origin or folder.path
        path = str(there.relative_to(here) if here in there.parents else there)
        return f"./{path}" if path.startswith(("-", "~")) else path


def _at_its_origin(detail: str, folder: CaseFolder) -> str:
    return detail.replace(str(folder.path), str(folder.origin)) if folder.origin else detail


def _record(case: Case, corpus: str | None) -> CaseRecord:
    stated = case.metadata
    ops = stated.about or tuple(sorted({node.op_type for node in case.model.graph.node}))
    return CaseRecord(digest_of(case), corpus, stated.purpose, ops, stated.upstream, stated.fixed_by, stated.guards)
