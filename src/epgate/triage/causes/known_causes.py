"""Holds a finding against the known issues. They name cases, so it is held against the causes of those cases."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import cache

import msgspec

from epgate.cases.case import Case, CaseFolder
from epgate.cases.read import read_case
from epgate.common.errors import FileError
from epgate.common.vocabulary import MODES as MODES_CHECK
from epgate.common.vocabulary import Level, Outcome
from epgate.guest.protocol import Settings
from epgate.known.issue import KnownIssue, Platform
from epgate.known.trigger import holds
from epgate.model.graph import ops_in
from epgate.runner import Runner
from epgate.runtime.messages import wording_of
from epgate.runtime.modes import MODES
from epgate.runtime.optimizers import PREPARERS
from epgate.triage.causes.facts import facts_of
from epgate.triage.causes.fingerprint import FailedRun, Fingerprint, circumstances_of, family_of
from epgate.triage.explain.blame import blame
from epgate.triage.reduce.reducer import NotReducibleError, Reducer

_SECONDS_TO_REDUCE = 10
_REDUCTIONS_FOR_AN_ISSUE = 2
_INTERCHANGEABLE = (Outcome.WRONG, Outcome.ERROR)
"""A wrong shape is an error in the node that reads it, and a lost value is junk in a branch."""


class KnownCase(msgspec.Struct, frozen=True):
    issue: str
    folder: CaseFolder
    outcome: Outcome
    level: Level
    """The lowest at which it fails."""
    message: str = ""
    mode: str | None = None
    triggers: tuple[str, ...] = ()


def known_cases(issues: Sequence[KnownIssue], cases: Sequence[CaseFolder], platform: Platform) -> list[KnownCase]:
    found = []
    families: dict[str, list[CaseFolder]] = {}
    for case in cases:
        families.setdefault(case.name.partition("/")[0], []).append(case)
    for issue in (issue for issue in issues if issue.has_reason):
        for expected in issue.expectations:
            if not (
                expected.check in ("outputs", MODES_CHECK)
                and expected.outcome.is_failure
                and expected.applies_to(platform)
            ):
                continue
            level = min(expected.levels, key=list(Level).index)
            near = (own for name, own in families.items() if not issue.corpus or expected.may_name_one_of(name))
            own = (case for members in near for case in members if issue.corpus in (None, str(case.corpus)))
            named = (case for case in own if expected.names(case.name, None if issue.corpus else str(case.path)))
            modes = (expected.modes or MODES) if expected.check == MODES_CHECK else [None]
            found += [
                KnownCase(issue.id, case, expected.outcome, level, expected.message, mode, issue.triggers)
                for case in named
                for mode in modes
            ]
    return found


class KnownCauses:
    """Matches findings to known issues. In doubt a finding is new, since a new bug that passes for known is lost."""

    def __init__(self, runner: Runner, known: Sequence[KnownCase]) -> None:
        self._runner, self._known = runner, known
        self.failure_of, self._reduced = cache(self._run), cache(self._reduce)
        self._case = cache(_readable)

    def issue_of(
        self, failure: FailedRun, optimizers: Sequence[str], op: str, others: Sequence[str] = ()
    ) -> str | None:
        """The known issue of a reduced failure: by its triggers if it has some, and else by likeness to its cases.

        `others` cure it too, each alone. One may have the fault, and `optimizers` only lead to it.
        """
        cause = Fingerprint.of(failure, optimizers[-1] if optimizers else "", op)
        facts = facts_of(failure, [*optimizers, *(name for name in others if name not in PREPARERS)], op)
        return self._triggered(cause.outcome, facts) or self._most_alike(cause, optimizers)

    def _triggered(self, outcome: Outcome, facts: Collection[str]) -> str | None:
        """The issue with a trigger that holds, if the build still has it. Only a crash stands for a crash."""
        triggers = {each.issue: each.triggers for each in self._known}
        issues = {issue for issue, own in triggers.items() if any(holds(trigger, facts) for trigger in own)}
        outcomes = _INTERCHANGEABLE if outcome in _INTERCHANGEABLE else (outcome,)
        cases = (n for n, each in enumerate(self._known) if each.issue in issues and each.outcome in outcomes)
        return next((self._known[number].issue for number in cases if self.failure_of(number)), None)

    def _most_alike(self, cause: Fingerprint, optimizers: Sequence[str]) -> str | None:
        """The issue with a case that fails alike on this build, and needs nothing that the finding lacks."""
        is_error = cause.outcome is Outcome.ERROR
        # Where the CPU runs the optimizer's graph, that only led the provider to a fault of its own.
        is_refusal = is_error and self._runner.lane.capabilities.fallback
        blamed = set() if is_refusal else set(map(family_of, optimizers))
        cure = [name for name in self._runner.optimizers if family_of(name) in blamed]
        alike = sorted(self._alike(cause, bool(cure)), key=lambda each: _distance(each[2], cause))
        is_telling = cause.is_telling and len({self._known[number].issue for number, _, _ in alike}) == 1
        reductions: Counter[str] = Counter()
        for number, failure, theirs in alike:
            issue = self._known[number].issue
            if is_error and self._known[number].mode:  # an optimizer only led the mode to its own fault
                return issue
            if not is_refusal and not self._has_the_cure(failure, cure):
                continue
            if is_error and (cure or is_telling or theirs.circumstances):
                return issue
            if cure and _marks(theirs) <= _marks(cause):
                return issue
            reductions[issue] += 1
            if reductions[issue] <= _REDUCTIONS_FOR_AN_ISSUE and self._needs_no_more(number, cause):
                return issue
        return None

    def _has_the_cure(self, failure: FailedRun, cure: Sequence[str]) -> bool:
        """Whether the finding's optimizers cure a known case too or, if the finding has none, no optimizer does."""
        if failure.settings.level in (None, Level.NONE):
            return not cure
        if cure:
            return self._runner.passes(failure.case, failure.settings._replace(disabled=cure))
        return not blame(self._runner, failure.case, [failure.settings]).cure

    def _alike(self, cause: Fingerprint, has_cure: bool) -> Iterator[tuple[int, FailedRun, Fingerprint]]:
        """The known cases that have the finding's symptom before they are reduced. Tests that need no run are first."""
        is_error = cause.outcome is Outcome.ERROR
        for number, known in enumerate(self._known):
            if known.triggers or known.outcome is not cause.outcome:
                continue
            if known.mode and f"mode {known.mode}" not in cause.circumstances:
                continue
            if is_error and not _may_say(cause.detail, known.message, but_for_a_word=has_cure):
                continue
            if (case := self._case(known.folder)) is None:
                continue
            circumstances = circumstances_of(case, known.mode)
            lacking = circumstances - {*cause.circumstances}
            # Odd data may be in a data set that the failure does not need, which a reduction will show.
            if (lacking and not has_cure) if is_error else lacking - {"empty", "extreme"}:
                continue
            if cause.head[1] and cause.op not in ops_in(case.model.graph) and not (is_error and circumstances):
                continue
            if (failure := self.failure_of(number)) is None:
                continue
            theirs = Fingerprint.of(failure, cause.optimizer, cause.op)
            if cause.reads_like(theirs, share_a_cure=has_cure) and _could_shrink_to(theirs, cause):
                yield number, failure, theirs

    def _needs_no_more(self, number: int, cause: Fingerprint) -> bool:
        """Whether a known case, once it is reduced as the finding was, has no trait that the finding lacks."""
        if (reduced := self._reduced(number)) is None:
            return False
        failure, op = reduced
        theirs = Fingerprint.of(failure, cause.optimizer, op)
        return theirs.op == cause.op and bool(cause.op or cause.traits) and _marks(theirs) <= _marks(cause)

    def _reduce(self, number: int) -> tuple[FailedRun, str] | None:
        if (failure := self.failure_of(number)) is None:
            return None
        try:
            reducer = Reducer(self._runner, failure.case, failure.settings)
        except NotReducibleError:
            return None
        if failure.verdict.outcome is not Outcome.ERROR:  # of which only the op is wanted
            reducer.reduce(_SECONDS_TO_REDUCE)
        return replace(failure, case=reducer.as_case(reducer.best)), reducer.invariant.op

    def _run(self, number: int) -> FailedRun | None:
        known = self._known[number]
        if (case := self._case(known.folder)) is None:
            return None
        levels = self._runner.levels
        lowest = levels.index(known.level) if known.level in levels else 0
        for settings in MODES[known.mode].settings if known.mode else map(Settings, levels[lowest:]):
            if (verdict := self._runner.judge(case, settings)).outcome is known.outcome:
                return FailedRun(case, settings, verdict)
        return None


@cache
def _may_say(detail: str, message: str, *, but_for_a_word: bool) -> bool:
    if message in detail or wording_of(message) in wording_of(detail):
        return True
    return but_for_a_word and sum(word not in detail for word in message.split()) == 1


def _readable(folder: CaseFolder) -> Case | None:
    try:
        return read_case(folder)
    except FileError:  # it excuses nothing, and the gate reports it
        return None


def _marks(cause: Fingerprint) -> set[str]:
    return {*cause.traits, *cause.parts, *cause.circumstances}


def _distance(theirs: Fingerprint, ours: Fingerprint) -> int:
    return len(_marks(theirs) ^ _marks(ours))


def _could_shrink_to(theirs: Fingerprint, ours: Fingerprint) -> bool:
    """Whether a known case has the finding's traits. A finding with no kernel to blame may have spare ops too."""
    return {*ours.traits} <= {*theirs.traits} or (not ours.op and {*theirs.traits} <= {*ours.traits})
