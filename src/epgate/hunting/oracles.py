"""Puts one graph to a build, and decides whether what comes back is a failure worth a look."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cache
from pathlib import Path

import msgspec
import numpy as np

from epgate.builds.resolve import Installation
from epgate.cases.case import Case, CaseFolder
from epgate.common.vocabulary import Level, Outcome
from epgate.guest.protocol import Settings
from epgate.hunting.rounding import is_off_by_a_step, with_room_for_rounding
from epgate.judging.outputs import judge_outputs
from epgate.judging.placement import idleness_in
from epgate.judging.verdict import Symptom, Verdict
from epgate.recipes.space.graphs import Graph, plain
from epgate.recipes.space.validity import suits_16_bits
from epgate.runner import Runner
from epgate.runtime.answers import Run
from epgate.runtime.optimizers import fired_in, logs_names
from epgate.tensors.values import Value

_TIPPED = 0.1
"""Of the largest sum: how far one may move when levels that go into it tip over."""


class Quarry(msgspec.Struct, frozen=True):
    """What is hunted on."""

    build: Installation
    witness: Installation | None
    """It must pass what the build fails: the base of `--against`, or else the CPU beside a provider."""
    is_against: bool
    timeout: float


class Excuse(StrEnum):
    """Why a failure is no finding."""

    UNSUPPORTED = "the build lacks a kernel"
    INHERITED = "its recipe fails as it stands, which is the gate's to judge"
    SHARED = "the other build fails too"
    DOUBTFUL = "nothing shows that the model is valid"
    ROUNDING = "rounding could explain it"
    UNREPEATED = "it did not repeat in a fresh worker"


@dataclass(frozen=True)
class Failure:
    case: Case
    level: Level | None
    """The lowest."""
    verdict: Verdict

    @property
    def symptom(self) -> Symptom:
        return self.verdict.symptom(self.case.model)


@dataclass(frozen=True)
class Observation:
    really_ran: bool
    reached: frozenset[str]
    """The optimizers that fired or, on another provider, the ops that it took."""
    result: Failure | Excuse | None


class Oracles:
    def __init__(self, quarry: Quarry) -> None:
        self.quarry = quarry
        self.runner = Runner(quarry.build, quarry.timeout)
        self.witness = Runner(quarry.witness, quarry.timeout) if quarry.witness else None
        self._lane = quarry.build.lane
        self._is_ort_on_the_cpu = self._lane.capabilities.levels and not self._lane.capabilities.fallback
        self._is_coarse = self._lane.tolerance is not None
        self._levels = list(self.runner.levels)
        self._fails_as_it_stands = cache(self._recipe_fails)

    def observe(self, graph: Graph) -> Observation:
        """The highest level comes first. If it passes, a lower one can differ only if an optimizer fired.

        Even then it seldom does, so graphs take turns at trying one of them.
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
        failing = ((level, v) for level, v in verdicts.items() if v.outcome not in (Outcome.PASS, Outcome.FALLBACK))
        lowest = next(failing, None)
        return Observation(really_ran, reached, lowest and self._weighed(graph, Failure(case, *lowest)))

    def case_of(self, graph: Graph) -> Case:
        cooked = graph.cooked
        case = Case(CaseFolder(graph.origin, Path()), Path(), cooked.model, cooked.data_sets, cooked.metadata)
        return case.edited(cooked.model)

    def beyond_rounding(self, case: Case, level: Level | None) -> Case | None:
        """The case with room for rounding, if its values are wrong even so."""
        roomy = with_room_for_rounding(case, is_coarse=self._is_coarse)
        if roomy is None:
            return None
        run = self.runner.run_once(roomy, Settings(level))
        if self._is_coarse:
            run = with_tipped_sums_forgiven(roomy, run)
        is_wrong = judge_outputs(run, roomy).outcome is Outcome.WRONG and not is_off_by_a_step(roomy, run)
        return roomy if is_wrong else None

    def restart(self) -> None:
        """The next run gets a fresh worker."""
        for runner in filter(None, (self.runner, self.witness)):
            runner.worker.renew()

    def _up_to_a_hang(self, case: Case) -> Iterator[tuple[Level | None, Verdict]]:
        """The verdicts below the highest level."""
        for level in self._levels[:-1]:
            yield level, (verdict := self.runner.judge(case, Settings(level)))
            if verdict.outcome is Outcome.TIMEOUT:
                return

    def _weighed(self, graph: Graph, failure: Failure) -> Failure | Excuse:
        outcome = failure.verdict.outcome
        if outcome is Outcome.INVALID:
            return Excuse.DOUBTFUL
        if outcome is Outcome.UNSUPPORTED and not self.quarry.is_against:
            return Excuse.UNSUPPORTED
        if not self.quarry.is_against and any(map(self._fails_as_it_stands, graph.recipes)):
            return Excuse.INHERITED
        if outcome is Outcome.WRONG:
            if self._is_coarse and not suits_16_bits(graph.cooked.values):
                return Excuse.ROUNDING
            if (roomy := self.beyond_rounding(failure.case, failure.level)) is None:
                return Excuse.ROUNDING
            failure = Failure(roomy, failure.level, self.runner.judge(roomy, Settings(failure.level)))
        if self.witness:
            passes = self.witness.passes(failure.case, Settings(failure.level or Level.NONE))
            return failure if passes else Excuse.SHARED
        return failure if failure.level is not Level.NONE or _is_surely_valid(graph, outcome) else Excuse.DOUBTFUL

    def _recipe_fails(self, name: str) -> bool:
        graph = plain(name)
        case = self.case_of(graph) if graph else None
        levels = self._levels[-1:] if self._lane.capabilities.fallback else self._levels
        return case is not None and any(self.runner.judge(case, Settings(level)).outcome.is_failure for level in levels)

    def _taken(self, graph: Graph, run: Run) -> Iterator[str]:
        if not run.fault and not idleness_in(run.placement, self.case_of(graph)):
            elsewhere = run.placement.elsewhere if run.placement else {}
            yield from {node.op_type for node in graph.cooked.model.graph.node} - {"Constant", *elsewhere}


def _is_surely_valid(graph: Graph, outcome: Outcome) -> bool:
    """No run has given the goldens. A runtime may refuse an invalid model, and the checker knows no contrib op."""
    is_standard = not any(opset.domain for opset in graph.cooked.model.opset_import)
    return graph.is_sound or (is_standard and outcome is not Outcome.ERROR)


def with_tipped_sums_forgiven(case: Case, run: Run) -> Run:
    """A float that is computed in 16 bits may be quantized to the next level, which moves the integer sums over it."""
    computed: set[str] = set()
    tipped: set[str] = set()
    for node in case.model.graph.node:
        is_quantizer = node.op_type in ("QuantizeLinear", "DynamicQuantizeLinear")
        if tipped.intersection(node.input) or (is_quantizer and node.input[0] in computed):
            tipped.update(filter(None, node.output))
        computed.update(node.output)

    def forgiven(name: str, golden: Value, actual: Value) -> Value:
        if not (name in tipped and isinstance(golden, np.ndarray) and isinstance(actual, np.ndarray)):
            return actual
        if golden.dtype != np.int32 or (actual.shape, actual.dtype) != (golden.shape, golden.dtype):
            return actual
        sums = golden.astype(float)
        return golden if (np.abs(actual - sums) <= _TIPPED * np.abs(sums).max(initial=0)).all() else actual

    outputs = [
        [forgiven(*golden, actual) for golden, actual in zip(each.goldens.items(), actuals, strict=True)]
        if len(actuals) == len(each.goldens)
        else actuals
        for each, actuals in zip(case.data_sets, run.outputs, strict=False)
    ]
    return replace(run, outputs=outputs)
