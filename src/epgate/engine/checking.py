"""Puts one check to one case on one build, and makes rows of the verdicts."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import msgspec
from msgspec.structs import replace

from epgate.cases import digest
from epgate.cases.case import Case, CaseFolder
from epgate.cases.outline import outline_of
from epgate.common.errors import BuildError, FileError
from epgate.common.vocabulary import MODES, Level, Outcome
from epgate.engine import repeat
from epgate.engine.build_probe import PlannedBuild
from epgate.engine.fingerprints import fingerprints
from epgate.engine.flaky import CheckCall, FlakeDetector
from epgate.engine.plan import Plan
from epgate.engine.suites import Suite
from epgate.judging.evidence import FailureEvidence
from epgate.judging.placement import subject_of
from epgate.judging.verdict import Slot, Verdict, Verdicts
from epgate.known.issue import Platform
from epgate.known.matching import KnownIssues
from epgate.results.schema import CaseRecord, Row
from epgate.runner import Runner

if TYPE_CHECKING:
    from epgate.engine.survey import Survey


class CheckResult(msgspec.Struct):
    """What one check found of one case on one build."""

    case: CaseRecord
    rows: list[Row]
    evidence: dict[str, FailureEvidence] = {}


class Checker:
    """One per process that runs items. Items come build by build, so it keeps a single worker alive."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self._known = KnownIssues(plan.issues)
        self._detector: FlakeDetector | None = None
        self._second_runner: Runner | None = None
        self._survey: Survey | None = None
        self._dead_builds: dict[str, str] = {}

    def check(self, check: str, suite: Suite, folder: CaseFolder, planned: PlannedBuild) -> CheckResult:
        """Runs the suite on the case, and again where it fails in a way that no known issue covers."""
        try:
            case = self.plan.read(folder)
        except FileError as error:
            levels = self.plan.levels if planned.installation.lane.capabilities.levels else [None]
            slots = [Slot(Level.ALL)] if check == MODES else map(Slot, levels)
            rows = [self._row(check, folder, planned, slot, Verdict(Outcome.INVALID, str(error))) for slot in slots]
            return CheckResult(CaseRecord(corpus=_corpus_of(folder)), rows)
        verdicts = self._run(CheckCall(check, suite, folder), case, planned)
        if not verdicts.recorded:
            return CheckResult(CaseRecord(), [])
        result = self._unassessed(check, case, planned, verdicts)
        rows = self._assessed(result.rows, case, planned)
        if suspects := [_slot_of(row) for row in rows if row.regression and row.outcome.is_failure]:
            rows = self._assessed(self._run_again(result.rows, case, planned, verdicts, suspects), case, planned)
        if self.plan.records and check == "outputs":
            rows = self._with_fingerprints(rows, case, planned, verdicts)
        record = self._surveyed(result.case, case, planned, verdicts) if self.plan.surveys else result.case
        return replace(result, case=record, rows=rows)

    def assess(self, check: str, case: Case, planned: PlannedBuild, verdicts: Verdicts) -> CheckResult:
        """Makes rows of verdicts that were reached elsewhere, and holds them against the known issues."""
        result = self._unassessed(check, case, planned, verdicts)
        return replace(result, rows=self._assessed(result.rows, case, planned))

    def close(self) -> None:
        if self._detector:
            self._detector.runner.close()
        if self._second_runner:
            self._second_runner.close()
        self._second_runner = None

    def _run(self, call: CheckCall, case: Case, planned: PlannedBuild) -> Verdicts:
        label = planned.installation.label
        if label in self._dead_builds:
            raise BuildError(self._dead_builds[label])
        if self._detector is None or self._detector.runner.installation is not planned.installation:
            self.close()
            self._detector = FlakeDetector(self.plan.runner_for(planned))
        try:
            return self._detector.run(call, case)
        except BuildError as error:
            self._dead_builds[label] = str(error)
            raise

    def _with_fingerprints(
        self, rows: Sequence[Row], case: Case, planned: PlannedBuild, verdicts: Verdicts
    ) -> list[Row]:
        self._second_runner = self._second_runner or self.plan.runner_for(planned)
        found = fingerprints(case, verdicts, self._second_runner)
        return [replace(row, fingerprint=found.get(_slot_of(row))) for row in rows]

    def _surveyed(self, record: CaseRecord, case: Case, planned: PlannedBuild, verdicts: Verdicts) -> CaseRecord:
        from epgate.engine.survey import Survey  # it imports ONNX, which a run does without

        assert self._detector
        if self._survey is None or self._survey.runner is not self._detector.runner:
            self._survey = Survey(self._detector.runner, planned.record)
        return self._survey.added_to(record, case, verdicts)

    def _unassessed(self, check: str, case: Case, planned: PlannedBuild, verdicts: Verdicts) -> CheckResult:
        has_failed = any(v.outcome is not Outcome.PASS and not v.too_new for v in verdicts.recorded.values())
        result = CheckResult(_record(case, with_graph=has_failed), [])
        can_fall_back = planned.installation.lane.capabilities.fallback
        subject = subject_of(case, result.case.about) if can_fall_back and case.folder.corpus else ""
        for slot, verdict in verdicts.recorded.items():
            row = self._row(check, case.folder, planned, slot, verdict)
            row = replace(row, subject=subject) if subject else row
            if verdict.evidence:
                found = verdict.evidence()
                result.evidence[key := found.key()] = found
                row = replace(row, evidence=key)
            result.rows.append(row)
        return result

    def _assessed(self, rows: Sequence[Row], case: Case, planned: PlannedBuild) -> list[Row]:
        allow_fallback = self.plan.allow_fallback or case.metadata.allow_fallback
        corpus, platform = _corpus_of(case.folder), self._platform(planned)
        assessed = self._known.assess(
            rows, corpus, platform, allow_fallback=allow_fallback, allow_unsupported=self.plan.allow_unsupported
        )
        return [repeat.with_commands(row, case.folder, self.plan) for row in assessed]

    def _platform(self, planned: PlannedBuild) -> Platform:
        return Platform.of(planned.record, self.plan.machine.cpu_features)

    def _run_again(
        self, rows: Sequence[Row], case: Case, planned: PlannedBuild, first: Verdicts, suspects: Sequence[Slot]
    ) -> list[Row]:
        """The rows, once the failures in the slots `suspects` have been run again."""
        assert self._detector
        entries = self._known.about(rows[0], _corpus_of(case.folder), self._platform(planned))
        is_known_flaky = any(entry.outcome is Outcome.FLAKY for _, entry in entries)
        flakes = self._detector.review(case, first, suspects, is_known_flaky=is_known_flaky)
        if flakes is None:
            return [replace(row, unconfirmed=_slot_of(row) in suspects) for row in rows]

        def as_flaky(row: Row) -> Row:
            folders, checks = [call.folder for call in flakes.after], [call.check for call in flakes.after]
            in_order = repeat.run_in_order_command(
                self.plan, [*folders, case.folder], row.build, [*checks, row.check], has_levels=bool(row.level)
            )
            return replace(
                row,
                outcome=Outcome.FLAKY,
                first=row.outcome,
                detail=_at_its_origin(flakes.details[_slot_of(row)], case.folder),
                after=tuple(dict.fromkeys(folder.name for folder in folders)),
                repeat=in_order if folders else row.repeat,
            )

        return [as_flaky(row) if _slot_of(row) in flakes.details else row for row in rows]

    def _row(self, check: str, folder: CaseFolder, planned: PlannedBuild, slot: Slot, verdict: Verdict) -> Row:
        failure = verdict.failure
        return Row(
            case=folder.name,
            path=str(folder.origin or folder.path),
            build=planned.installation.label,
            check=check,
            level=slot.level,
            mode=slot.mode,
            outcome=verdict.outcome,
            expected=False,
            detail=_at_its_origin(verdict.detail, folder),
            too_new=verdict.too_new,
            off_provider=verdict.off_provider,
            failure=failure and replace(failure, message=_at_its_origin(failure.message, folder)),
        )


def _slot_of(row: Row) -> Slot:
    return Slot(row.level, row.mode)


def _corpus_of(folder: CaseFolder) -> str | None:
    return str(folder.corpus) if folder.corpus else None


def _at_its_origin(text: str, folder: CaseFolder) -> str:
    return text.replace(str(folder.path), str(folder.origin)) if folder.origin else text


def _record(case: Case, *, with_graph: bool) -> CaseRecord:
    stated = case.metadata
    return CaseRecord(
        digest=digest.digest_of(case),
        digest_version=digest.VERSION,
        corpus=_corpus_of(case.folder),
        purpose=stated.purpose,
        about=stated.about or tuple(sorted({node.op_type for node in case.model.graph.node})),
        upstream=stated.upstream,
        fixed_by=stated.fixed_by,
        guards=stated.guards,
        goldens="" if stated.goldens == "reference" else stated.goldens,
        refused=stated.refused,
        generated=case.folder.generated,
        graph=outline_of(case.model.graph) if with_graph else None,
    )
