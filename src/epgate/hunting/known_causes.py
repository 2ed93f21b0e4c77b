"""Holds a finding against the known issues. They name cases, so it is held against the causes of those cases."""

from collections.abc import Sequence
from functools import cached_property

import msgspec

from epgate.cases.case import Case, CaseFolder
from epgate.cases.model_file import graphs_in
from epgate.cases.read import read_case
from epgate.errors import FileError
from epgate.hunting.cause import Cause, family_of
from epgate.hunting.oracles import Failure
from epgate.known.issue import KnownIssue, Setting
from epgate.triage.lab import Lab
from epgate.triage.locate import locate
from epgate.triage.truth import NoTruthError, true_values
from epgate.vocabulary import Level, Outcome


class KnownCase(msgspec.Struct, frozen=True):
    issue: str
    folder: CaseFolder
    outcome: Outcome
    level: Level
    """The lowest at which it fails."""


def known_cases(issues: Sequence[KnownIssue], cases: Sequence[CaseFolder], setting: Setting) -> list[KnownCase]:
    found = []
    for issue in (issue for issue in issues if issue.has_reason):
        own = [case for case in cases if issue.corpus in (None, str(case.corpus))]
        for expected in issue.expectations:
            if expected.check == "outputs" and expected.outcome.is_failure and expected.applies_to(setting):
                level = min(expected.levels, key=list(Level).index)
                named = (case for case in own if expected.names(case.name, None if issue.corpus else str(case.path)))
                found += [KnownCase(issue.id, case, expected.outcome, level) for case in named]
    return found


class KnownCauses:
    def __init__(self, lab: Lab, known: Sequence[KnownCase]) -> None:
        self._lab, self._known = lab, known
        self._failures: dict[int, Failure | None] = {}
        self._ops: dict[int, str] = {}

    def issue_of(self, cause: Cause, optimizers: Sequence[str]) -> str | None:
        """The known issue whose case fails most alike on this build: at the same op, or cured by the same optimizer."""
        alike = []
        cure = [name for name in self._lab.optimizers if family_of(name) in map(family_of, optimizers)]
        for number, (known, case) in enumerate(self._cases):
            ops = {node.op_type for graph in graphs_in(case.model.graph) for node in graph.node}
            if known.outcome is not cause.outcome or (cause.head[1] and cause.op not in ops):
                continue
            if number not in self._failures:
                self._failures[number] = self._failure(known, case)
            failure = self._failures[number]
            if failure is None or not (theirs := Cause.of(failure, cause.optimizer, cause.op)).is_like(cause):
                continue
            if cure:
                is_same = failure.level is not Level.NONE and self._lab.passes(case, failure.level, cure)
            else:
                is_same = cause.outcome is Outcome.ERROR or self._begins_at(number, failure) == cause.op
            if is_same:
                alike.append((len({*theirs.traits} ^ {*cause.traits}), known.issue))
        return min(alike)[1] if alike else None

    def _begins_at(self, number: int, failure: Failure) -> str:
        if number not in self._ops:
            try:
                case = self._lab.whole(failure.case)
                site = locate(self._lab, case, failure.level, (), true_values(case, self._lab.timeout))
            except (NoTruthError, FileError):
                site = None
            self._ops[number] = site.node.op_type if site else ""
        return self._ops[number]

    @cached_property
    def _cases(self) -> list[tuple[KnownCase, Case]]:
        cases = []
        for known in self._known:
            try:
                cases.append((known, read_case(known.folder)))
            except FileError:  # it excuses nothing, and the gate reports it
                continue
        return cases

    def _failure(self, known: KnownCase, case: Case) -> Failure | None:
        levels = self._lab.build.levels
        for level in levels[levels.index(known.level) if known.level in levels else 0 :]:
            if (verdict := self._lab.verdict(case, level)).outcome is known.outcome:
                return Failure(case, level, verdict)
        return None
