"""Gathers what the checks of a plan found into its results."""

import time
from datetime import UTC, datetime

import msgspec

from epgate import __version__
from epgate.builds.lanes import DEFAULT_LANE
from epgate.engine.build_probe import PlannedBuild
from epgate.engine.checking import CheckResult
from epgate.engine.plan import Plan
from epgate.judging.evidence import FailureEvidence
from epgate.results.schema import BuildRecord, CaseRecord, Corpus, IssueRecord, Results, Row, add_cases, in_order

_SHARED = ("case", "path", "build", "check", "mode", "detail", "known", "failure", "fingerprint")


class ResultsBuilder:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._started, self._clock = datetime.now(UTC), time.monotonic()
        self._cases: dict[str, CaseRecord] = {}
        self._evidence: dict[str, FailureEvidence] = {}
        self._shared: dict[object, object] = {}
        self.rows: list[Row] = []
        self.problems: dict[str, None] = {}
        self.interrupted = False

    def add(self, result: CheckResult) -> None:
        for row in result.rows:  # a range of releases has a million, so those that are alike share their parts
            for part in _SHARED:
                value = getattr(row, part)
                msgspec.structs.force_setattr(row, part, self._shared.setdefault(value, value))
        self.rows += result.rows
        add_cases(self._cases, {row.case: result.case for row in result.rows[:1]})
        self._evidence |= result.evidence

    def note_problem(self, problem: str) -> None:
        self.problems[problem] = None

    def note_interrupt(self) -> None:
        self.interrupted = True
        self.note_problem("interrupted")

    def results(self, *, complete: bool) -> Results:
        plan, known = self._plan, {row.known for row in self.rows}
        builds = [_record_of(build, plan) for build in plan.builds]
        return Results(
            epgate=__version__,
            started=self._started.isoformat(timespec="seconds"),
            seconds=round(time.monotonic() - self._clock, 2),
            complete=complete,
            interrupted=self.interrupted,
            strict=plan.strict,
            quick=plan.quick,
            quick_on=[build.record.build for build in plan.builds if plan.leaves_out(build.installation.lane)],
            config=plan.config,
            from_corpus=plan.from_corpus,
            named_checks=plan.named_checks,
            named_modes=plan.named_modes,
            problems=list(self.problems),
            machine=plan.machine,
            builds=builds,
            shard=plan.shard and msgspec.structs.replace(plan.shard, rows=len(self.rows)),
            corpus=Corpus.of(self._cases),
            known_issues={
                i.id: IssueRecord(i.reason, i.upstream, i.fixed_by, i.kind, i.introduced_by)
                for i in plan.issues
                if i.id in known
            },
            evidence=dict(sorted(self._evidence.items())),
            results=in_order(self.rows, builds),
        )


def _record_of(build: PlannedBuild, plan: Plan) -> BuildRecord:
    lane = build.installation.lane
    default, spoken_of = plan.default_of(lane), {each.lane for issue in plan.issues for each in issue.expectations}
    is_new = lane.capabilities.fallback and spoken_of.isdisjoint({lane.name, *lane.extends} - {DEFAULT_LANE})
    return msgspec.structs.replace(build.record, selection=default.reason if default else "", is_new=is_new)
