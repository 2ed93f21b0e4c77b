"""Runs one graph on a build, and decides whether a failure is a finding."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cache
from pathlib import Path

import msgspec

from epgate.builds.resolve import Installation
from epgate.cases.case import Case, CaseFolder
from epgate.common.vocabulary import Level, Outcome
from epgate.guest.protocol import Settings
from epgate.hunting.drift import Drift, NoDrift, drift_of, with_fewest_nodes
from epgate.judging.outputs import judge_outputs
from epgate.judging.placement import idleness_in
from epgate.judging.verdict import Verdict
from epgate.recipes.space.graphs import Graph, plain
from epgate.recipes.space.origins import is_committed
from epgate.recipes.space.validity import suits_16_bits
from epgate.reference.rounding.allowance import is_off_by_a_step, with_rounding_allowed, with_tipped_sums_forgiven
from epgate.runner import Runner
from epgate.runtime.answers import Run
from epgate.runtime.modes import MODES
from epgate.runtime.optimizers import fired_in, logs_names
from epgate.runtime.traits import Traits
from epgate.triage.causes.fingerprint import FailedRun
from epgate.triage.compare.worse import is_graver

_ONE_IN = 3
"""Of so many graphs that pass, one is tried in a mode too."""


class HuntTarget(msgspec.Struct, frozen=True):
    """The build that is searched for bugs, and the one that is held against it."""

    build: Installation
    witness: Installation | None
    """It must pass what the build fails: the base of `--against`, or else the CPU beside a provider."""
    is_against: bool
    timeout: float
    require_identical: bool = False


class Dismissal(StrEnum):
    """Why a failure is no finding."""

    UNSUPPORTED = "the build lacks a kernel"
    INHERITED = "its recipe fails as it stands, which is the gate's to judge"
    SHARED = "the other build fails too"
    DOUBTFUL = "nothing shows that the model is valid"
    ROUNDING = "rounding could explain it"
    NOT_COMPARED = "it cannot be told whether it drifts"
    UNREPEATED = "it did not repeat in a fresh worker"


@dataclass(frozen=True)
class Observation:
    really_ran: bool
    reached: frozenset[str]
    """The optimizers that fired or, on another provider, the ops that it took."""
    result: FailedRun | Drift | Dismissal | None


class Oracles:
    def __init__(self, target: HuntTarget) -> None:
        self.target = target
        self.runner = Runner(target.build, target.timeout)
        self.witness = Runner(target.witness, target.timeout) if target.witness else None
        self._lane = target.build.lane
        self._is_ort_on_the_cpu = self._lane.capabilities.levels and not self._lane.capabilities.fallback
        self._is_coarse = self._lane.tolerance is not None
        self._levels = list(self.runner.levels)
        self._fails_as_it_stands = cache(self._recipe_fails)

    def observe(self, graph: Graph) -> Observation:
        """Runs the graph at the highest level, and at the lower ones if it fails there.

        After a pass, a lower level seldom differs and only if an optimizer fired, so graphs take turns at trying one.
        """
        case = self.case_of(graph)
        top = self.runner.run_once(case, Settings(self._levels[-1], log=self._lane.capabilities.levels))
        verdicts = {top.level: judge_outputs(top, case)}
        fired = fired_in(top.log)
        passed = verdicts[top.level].outcome in (Outcome.PASS, Outcome.FALLBACK)
        if passed and self._is_ort_on_the_cpu and (fired or not logs_names(self._lane.version)):
            lower = self._levels[case.model.ByteSize() % (len(self._levels) - 1)]
            passed = self.runner.passes(case, Settings(lower))
        if not passed:
            verdicts = dict(self._up_to_a_hang(case)) | verdicts
        reached = frozenset(fired if self._is_ort_on_the_cpu else self._taken(graph, top))
        really_ran = any(verdict.outcome.really_ran and not verdict.off_provider for verdict in verdicts.values())
        failing = (
            (Settings(level), v) for level, v in verdicts.items() if v.outcome not in (Outcome.PASS, Outcome.FALLBACK)
        )
        if lowest := next(failing, None) or self._failure_in_a_mode(case):
            result = self._kept_or_dismissed(graph, FailedRun(case, *lowest))
            is_uncompared = self.target.require_identical and isinstance(result, Dismissal)
            return Observation(really_ran and not is_uncompared, reached, result)
        if not (self.target.require_identical and self.witness):
            return Observation(really_ran, reached, None)
        drift = drift_of(case, Settings(top.level), self.witness, self.runner)
        if isinstance(drift, Drift):
            return Observation(really_ran, reached, with_fewest_nodes(drift, graph, self.witness, self.runner))
        is_compared = drift is NoDrift.IDENTICAL
        return Observation(is_compared, reached, None if is_compared else Dismissal.NOT_COMPARED)

    def witness_of(self, failure: FailedRun) -> Runner | None:
        """The witness, if it passes the case."""
        return (
            self.witness
            if self.witness and self.witness.passes(failure.case, _with_a_level(failure.settings))
            else None
        )

    def is_held_against_it(self, case: Case, settings: Settings, outcome: Outcome) -> bool:
        """Whether the witness passes the case or, as a base, fails it in a way that is less grave."""
        if not self.witness:
            return True
        theirs = self.witness.judge(case, _with_a_level(settings)).outcome
        return theirs in (Outcome.PASS, Outcome.FALLBACK) or (self.target.is_against and is_graver(theirs, outcome))

    def case_of(self, graph: Graph) -> Case:
        built = graph.built
        case = Case(CaseFolder(graph.origin, Path()), Path(), built.model, built.data_sets, built.metadata)
        return case.edited(built.model)

    def beyond_rounding(self, case: Case, settings: Settings) -> Case | None:
        """The case with a tolerance for any rounding, if its values are wrong even so."""
        lenient = with_rounding_allowed(case, is_coarse=self._is_coarse)
        if lenient is None:
            return None
        run = self.runner.run_once(lenient, settings)
        if self._is_coarse:
            run = replace(run, outputs=with_tipped_sums_forgiven(lenient, run.outputs))
        is_wrong = judge_outputs(run, lenient).outcome is Outcome.WRONG
        is_beyond = is_wrong and not is_off_by_a_step(lenient, run.outputs, self.runner.tolerance_of(lenient))
        return lenient if is_beyond else None

    def restart(self) -> None:
        """Gives the next run a fresh worker."""
        for runner in filter(None, (self.runner, self.witness)):
            runner.worker.renew()

    def _failure_in_a_mode(self, case: Case) -> tuple[Settings, Verdict] | None:
        """Graphs take turns at the modes, which a plain run of the gate tries on the CPU alone too."""
        turn = zlib.crc32(case.model.SerializeToString()) % (_ONE_IN * len(MODES))
        if turn >= len(MODES) or not self._is_ort_on_the_cpu:
            return None
        mode = list(MODES.values())[turn]
        lanes = (runner.lane for runner in (self.runner, self.witness) if runner)
        if not (all(map(mode.suits, lanes)) and mode.takes(Traits(case))):
            return None
        verdict = self.runner.judge(case, settings := mode.settings[-1]._replace(repeat_for=0))
        return (settings, verdict) if verdict.outcome.is_failure else None

    def _up_to_a_hang(self, case: Case) -> Iterator[tuple[Level | None, Verdict]]:
        """The verdicts below the highest level, as far as the first timeout."""
        for level in self._levels[:-1]:
            yield level, (verdict := self.runner.judge(case, Settings(level)))
            if verdict.outcome is Outcome.TIMEOUT:
                return

    def _kept_or_dismissed(self, graph: Graph, failure: FailedRun) -> FailedRun | Dismissal:
        outcome = failure.verdict.outcome
        if outcome is Outcome.INVALID:
            return Dismissal.DOUBTFUL
        if outcome is Outcome.UNSUPPORTED and not self.target.is_against:
            return Dismissal.UNSUPPORTED
        if not self.target.is_against and any(map(self._fails_as_it_stands, graph.recipes)):
            return Dismissal.INHERITED
        if outcome is Outcome.WRONG:
            if failure.case.metadata.session and not (graph.is_sound or self.witness):
                return Dismissal.ROUNDING  # an entry may allow an approximation, which only the recipe's values escape
            if self._is_coarse and not suits_16_bits(graph.built.values):
                return Dismissal.ROUNDING
            if (lenient := self.beyond_rounding(failure.case, failure.settings)) is None:
                return Dismissal.ROUNDING
            failure = FailedRun(lenient, failure.settings, self.runner.judge(lenient, failure.settings))
        case, settings = failure.case, failure.settings
        if self.witness_of(failure):
            return failure
        if not self.is_held_against_it(case, settings, outcome):
            return Dismissal.SHARED
        has_passed = settings.level not in (None, Level.NONE)
        if settings.mode:  # before which an invalid node may have passed only since it was folded away
            has_passed = self.runner.passes(case, Settings(Level.NONE))
        return failure if has_passed or _is_surely_valid(graph, outcome) else Dismissal.DOUBTFUL

    def _recipe_fails(self, name: str) -> bool:
        graph = plain(name)
        case = self.case_of(graph) if graph else None
        levels = self._levels[-1:] if self._lane.capabilities.fallback else self._levels
        return case is not None and any(self.runner.judge(case, Settings(level)).outcome.is_failure for level in levels)

    def _taken(self, graph: Graph, run: Run) -> Iterator[str]:
        if not run.fault and not idleness_in(run.placement, self.case_of(graph)):
            elsewhere = run.placement.elsewhere if run.placement else {}
            yield from {node.op_type for node in graph.built.model.graph.node} - {"Constant", *elsewhere}


def _with_a_level(settings: Settings) -> Settings:
    return settings._replace(level=settings.level or Level.NONE)


def _is_surely_valid(graph: Graph, outcome: Outcome) -> bool:
    """Whether a graph that no run has passed is valid. The checker knows no contrib op, and misses faults in others."""
    is_standard = not any(opset.domain for opset in graph.built.model.opset_import)
    return graph.is_sound or (is_standard and is_committed(graph.origin) and outcome is not Outcome.ERROR)
