"""Shrinks a failing case for as long as it shows the same failure."""

import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

import msgspec
import onnx

from epgate.cases.case import Case
from epgate.cases.metadata import Metadata
from epgate.cases.model_file import checker_objection
from epgate.cases.weights import editable, weights_of
from epgate.common.errors import EpgateError
from epgate.common.vocabulary import Level, Outcome
from epgate.guest.protocol import Settings
from epgate.judging.verdict import Symptom
from epgate.model.graph import ancestors, ops_in, reads, sinks
from epgate.runner import Runner
from epgate.triage.ddmin import minimise
from epgate.triage.explain.blame import blame, without
from epgate.triage.explain.locate import locate
from epgate.triage.reduce.edits import Edit, ShrinkPolicy, bypasses, plainer_nodes, smaller_tensors
from epgate.triage.reduce.evaluated import EvaluatedModel
from epgate.triage.reference_values import NoReferenceError, reference_values
from epgate.triage.trusted_build import Trusted


@dataclass(frozen=True)
class Invariant:
    """What a smaller case must keep."""

    settings: Settings
    symptom: Symptom
    optimizers: Sequence[str]
    """With these switched off, it passes."""
    op: str = ""
    tensor: str = ""
    """With no optimizer to blame, the op where it begins and an output of that node, which stays in the graph."""


class NotReducibleError(EpgateError):
    """The case does not fail, or does not pass, where a reduction needs it to."""


class _OutOfTimeError(Exception):
    pass


class Reducer:
    """`best` is at every moment a case that shows the bug, so an interruption loses nothing."""

    def __init__(
        self,
        runner: Runner,
        case: Case,
        settings: Settings,
        witness: Runner | None = None,
        *,
        trusted: Trusted = lambda _: None,
    ) -> None:
        """`witness` is a build that passes the case, and must go on passing it."""
        self._runner, self._case, self._witness = runner, editable(case), witness
        if not self._is_witnessed(self._case, settings):
            raise NotReducibleError(f"{case.folder.name} does not pass on {witness and witness.installation.label}")
        symptom = runner.symptom(self._case, settings)
        if not symptom.outcome.is_failure and symptom.outcome is not Outcome.UNSUPPORTED:
            raise NotReducibleError(f"{case.folder.name} failed and then did not, so no experiment on it would hold")
        self.limit = ""
        """Why only nodes that no output needs can go, if that is so."""
        try:
            values, self._lender = reference_values(self._case, runner.timeout, trusted)
        except NoReferenceError as error:
            values, self._lender, self.limit = None, None, str(error)
        goldens = [data_set.goldens for data_set in case.data_sets]
        self.best = EvaluatedModel(
            self._case.model,
            [data_set.inputs for data_set in case.data_sets],
            values or goldens,
            weights_of(self._case),
            self._lender and self._lender.again,
        )
        if values and case.clamps_to_pixels:  # any tensor may become an output, and the reference clamps none
            self._case = replace(self._case, data_sets=tuple(self.best.data_sets()), clamps_to_pixels=False)
        self.invariant = Invariant(settings, symptom, blame(runner, self._case, [settings]).cure)
        if not self.invariant.optimizers and (origin := locate(runner, self._case, settings, values)):
            own = (node for node in self.best.nodes if {*node.output} & {*origin.node.output} - {""})
            if node := next(own, None):
                self.invariant = replace(self.invariant, op=node.op_type, tensor=next(filter(None, node.output)))
        self._must_be_valid = not self._checker_objects(self.best)
        self._holds: Callable[[EvaluatedModel], bool] = lambda _: True
        self._deadline = float("inf")
        self._report: Callable[[EvaluatedModel], None] = lambda _: None

    def insist_on(self, holds: Callable[[EvaluatedModel], bool]) -> None:
        """Adds a condition that every smaller case must meet."""
        self._holds = holds

    def reduce(self, seconds: float, report: Callable[[EvaluatedModel], None] | None = None) -> bool:
        """Shrinks `best` until nothing more can go. Returns False if the time ran out first."""
        self._deadline, self._report = time.monotonic() + seconds, report or self._report
        try:
            while True:
                before = self.best
                self._drop_data_sets()
                self._drop_outputs()
                self._drop_nodes()
                if not self.limit:
                    for edits in (bypasses, plainer_nodes) if self.policy is not ShrinkPolicy.CAREFUL else ():
                        self._edit(edits)
                    self._edit(lambda best: smaller_tensors(best, self.policy))
                if self.best is before:
                    return True
        except _OutOfTimeError:
            return False

    @property
    def policy(self) -> ShrinkPolicy:
        if self._witness or self.invariant.settings.level not in (None, Level.NONE):
            return ShrinkPolicy.FREE
        return ShrinkPolicy.MODERATE if self.invariant.symptom.outcome is Outcome.WRONG else ShrinkPolicy.CAREFUL

    def metadata(self, purpose: str) -> Metadata:
        """The reduced case's metadata, without contracts and profiles, which speak of the graph as it was."""
        stated = self._case.metadata
        source, left = (
            stated.goldens if self.limit else "reference",
            {n for node in self.best.nodes for n in node.output},
        )
        lent = self._lender.lent if self._lender else stated.borrowed if self.limit else {}
        if (borrowed := {name: op for name, op in lent.items() if name in left}) and self._lender:
            source = self._lender.runner.installation.label
        changes = {
            "purpose": purpose,
            "goldens": source,
            "borrowed": borrowed,
            "rewrites": (),
            "placement": (),
            "profiles": {},
        }
        modes = stated.modes or self.invariant.settings.mode is not None
        return msgspec.structs.replace(self.as_case(self.best).metadata, modes=modes, **changes)

    def as_case(self, evaluated: EvaluatedModel) -> Case:
        ops = ops_in(evaluated.model.graph)
        stated = self._case.metadata
        tolerances = {name: own for name, own in stated.tolerances.items() if name in evaluated.outputs}
        about = tuple(op for op in stated.about if op in ops)
        metadata = msgspec.structs.replace(stated, about=about, tolerances=tolerances)
        return replace(self._case.edited(evaluated.model, evaluated.data_sets()), metadata=metadata)

    def _take(self, candidate: EvaluatedModel | None) -> bool:
        if time.monotonic() > self._deadline:
            raise _OutOfTimeError
        self._report(self.best)
        if candidate is None or not self._keeps_the_invariant(candidate):
            return False
        self.best = candidate
        return True

    def _keeps_the_invariant(self, evaluated: EvaluatedModel) -> bool:
        kept, case, runner = self.invariant, self.as_case(evaluated), self._runner
        if kept.tensor and not any(kept.tensor in node.output for node in evaluated.nodes):
            return False
        if case.largest_golden_if_zeros_pass() or runner.symptom(case, kept.settings) != kept.symptom:
            return False
        if kept.settings.mode and not runner.passes(case, Settings(kept.settings.level)):
            return False
        if kept.optimizers and not runner.passes(case, without(kept.settings, kept.optimizers)):
            return False
        if kept.settings.level not in (None, Level.NONE) and not runner.passes(case, Settings(Level.NONE)):
            return False
        return (
            not (self._must_be_valid and self._checker_objects(evaluated))
            and self._is_witnessed(case, kept.settings)
            and self._holds(evaluated)
        )

    def _checker_objects(self, evaluated: EvaluatedModel) -> bool:
        return bool(checker_objection(evaluated.model))

    def _is_witnessed(self, case: Case, settings: Settings) -> bool:
        return not self._witness or self._witness.passes(case, settings._replace(level=settings.level or Level.NONE))

    def _drop_data_sets(self) -> None:
        start = self.best
        minimise(range(len(start.feeds)), lambda kept: bool(kept) and self._take(start.with_data_sets(kept)))

    def _drop_outputs(self) -> None:
        start = self.best
        if len(live := ancestors(start.nodes, start.outputs)) < len(start.nodes):
            self._take(start.cut(live, start.outputs))
        minimise(start.outputs, lambda kept: self._take(start.cut(ancestors(start.nodes, kept), kept)))

    def _drop_nodes(self) -> None:
        start = self.best
        alone = [node for node in start.nodes if self.invariant.tensor and self.invariant.tensor in node.output]
        if self.limit or (alone and len(start.nodes) > 1 and self._take_part(start, alone, thorough=True)):
            return
        minimise(start.nodes, lambda kept: self._take_part(start, kept, thorough=False))
        start = self.best
        minimise(start.nodes, lambda kept: self._take_part(start, kept, thorough=True))

    def _take_part(self, start: EvaluatedModel, nodes: Sequence[onnx.NodeProto], *, thorough: bool) -> bool:
        """Tries these nodes alone and, if `thorough`, with static shapes or with outputs in place of lost readers."""
        ends = sinks(nodes, start.outputs)
        if self._take(start.cut(nodes, ends)):
            return True
        if not thorough:
            return False
        kept = set(map(id, nodes))
        read_by_the_rest = {name for node in start.nodes if id(node) not in kept for name in reads(node)}
        exposed = sinks(nodes, {*start.outputs, *read_by_the_rest})
        return (exposed != ends and self._take(start.cut(nodes, exposed))) or self._take(
            start.cut(nodes, ends, static=True)
        )

    def _edit(self, edits: Callable[[EvaluatedModel], Iterable[Edit]]) -> None:
        while any(self._take(self.best.edited(*edit, self._runner.timeout)) for edit in edits(self.best)):
            pass
