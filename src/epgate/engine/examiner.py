"""Puts one check to one case on one build, and makes rows of the verdicts."""

from collections.abc import Callable
from typing import TypeAlias

import msgspec

from epgate.cases.case import Case, CaseFolder
from epgate.cases.digest import digest_of
from epgate.cases.outline import outline_of
from epgate.cases.read import read_case
from epgate.engine.plan import Plan, PlannedBuild
from epgate.errors import BuildError, FileError
from epgate.judging.evidence import FailureEvidence
from epgate.judging.verdict import Verdict, Verdicts
from epgate.known.issue import Setting
from epgate.known.ledger import Ledger
from epgate.reports import shell
from epgate.results.schema import CaseRecord, Row
from epgate.vocabulary import DEFAULT_TIMEOUT, Level, Outcome
from epgate.worker.build import Build

Suite: TypeAlias = Callable[[Case, Build, Verdicts], None]


class Examination(msgspec.Struct):
    """What one pytest item found."""

    case: CaseRecord
    rows: list[Row]
    evidence: dict[str, FailureEvidence] = {}


class Examiner:
    """One per process that runs items. Items come build by build, so it keeps a single worker alive."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self._ledger = Ledger(plan.issues)
        self._build: Build | None = None
        self._dead_builds: dict[str, str] = {}

    def examine(self, check: str, suite: Suite, folder: CaseFolder, planned: PlannedBuild) -> Examination:
        corpus = str(folder.corpus) if folder.corpus else None
        verdicts, allow_fallback = Verdicts(), self.plan.allow_fallback
        try:
            case = read_case(folder)
        except FileError as error:
            record = CaseRecord(corpus=corpus)
            for level in self.plan.levels if planned.installation.lane.has_levels else [None]:
                verdicts.record(level, Verdict(Outcome.INVALID, str(error)))
        else:
            record = _record(case, corpus)
            allow_fallback |= case.metadata.allow_fallback
            case = case.on(planned.installation.lane.least_tolerance)
            self._run(suite, case, planned, verdicts)
            if any(v.outcome is not Outcome.PASS and not v.too_new for v in verdicts.by_level.values()):
                record = msgspec.structs.replace(record, graph=outline_of(case.model.graph))
        rows = [self._row(check, folder, planned, level, verdict) for level, verdict in verdicts.by_level.items()]
        evidence = {}
        for number, verdict in enumerate(verdicts.by_level.values()):
            if verdict.evidence:
                found = verdict.evidence()
                evidence[key := found.key()] = found
                rows[number] = msgspec.structs.replace(rows[number], evidence=key)
        setting = Setting.of(planned.record, self.plan.machine.cpu_features)
        return Examination(record, self._ledger.assess(rows, corpus, setting, allow_fallback=allow_fallback), evidence)

    def close(self) -> None:
        if self._build:
            self._build.close()

    def _run(self, suite: Suite, case: Case, planned: PlannedBuild, verdicts: Verdicts) -> None:
        label = planned.installation.label
        if label in self._dead_builds:
            raise BuildError(self._dead_builds[label])
        if self._build is None or self._build.installation is not planned.installation:
            self.close()
            self._build = Build(planned.installation, self.plan.levels, self.plan.timeout)
        try:
            suite(case, self._build, verdicts)
        except BuildError as error:
            self._dead_builds[label] = str(error)
            raise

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
            detail=verdict.detail.replace(str(folder.path), str(folder.origin)) if folder.origin else verdict.detail,
            too_new=verdict.too_new,
            off_provider=verdict.off_provider,
            repeat=repeat,
        )

    def _repeat(self, check: str, folder: CaseFolder, build: str, level: Level | None) -> str:
        here, there = self.plan.here, folder.origin or folder.path
        path = str(there.relative_to(here) if here in there.parents else there)
        words = ["epgate", "run", f"./{path}" if path.startswith(("-", "~")) else path, "--build", build]
        words += ["--check", check] if check != "outputs" else []
        words += ["--level", level] if level else []
        words += ["--timeout", f"{self.plan.timeout:g}"] if self.plan.timeout != DEFAULT_TIMEOUT else []
        words += self.plan.repeated_options
        return shell.join(words)


def _record(case: Case, corpus: str | None) -> CaseRecord:
    stated = case.metadata
    ops = stated.about or tuple(sorted({node.op_type for node in case.model.graph.node}))
    return CaseRecord(digest_of(case), corpus, stated.purpose, ops, stated.upstream, stated.fixed_by, stated.guards)
