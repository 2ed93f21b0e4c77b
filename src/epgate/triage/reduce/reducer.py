"""Shrinks a failing case for as long as it shows the same failure."""

import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

import msgspec
import onnx

from epgate.cases.case import Case
from epgate.cases.graph import ancestors, reads, sinks
from epgate.cases.metadata import Metadata
from epgate.cases.model_file import ops_in
from epgate.common.errors import EpgateError
from epgate.common.vocabulary import Level, Outcome
from epgate.guest.protocol import Settings
from epgate.judging.verdict import Symptom
from epgate.runner import Runner
from epgate.triage.ddmin import minimise
from epgate.triage.explain.blame import blame
from epgate.triage.explain.locate import locate
from epgate.triage.reduce.edits import Daring, Edit, bypasses, plainer_nodes, smaller_tensors
from epgate.triage.specimen import Specimen
from epgate.triage.truth import NoTruthError, true_values


@dataclass(frozen=True)
class Bug:
    """What a smaller case must keep."""

    level: Level | None
    symptom: Symptom
    optimizers: Sequence[str]
    """Without them it passes."""
    op: str = ""
    tensor: str = ""
    """With no optimizer to blame, the op where it begins and an output of that node, which stays in the graph."""


class _OutOfTimeError(Exception):
    pass


class Reducer:
    """`best` is at every moment a case that shows the bug, so an interruption loses nothing."""

    def __init__(self, runner: Runner, case: Case, level: Level | None, witness: Runner | None = None) -> None:
        """`witness` is a build that passes the case, and must go on passing it."""
        self._runner, self._case, self._witness = runner, case.whole(), witness
        if not self._is_witnessed(self._case, level):
            raise EpgateError(f"{case.folder.name} does not pass on {witness and witness.installation.label}")
        symptom = runner.symptom(self._case, Settings(level))
        if not symptom.outcome.is_failure and symptom.outcome is not Outcome.UNSUPPORTED:
            raise EpgateError(f"{case.folder.name} failed and then did not, so no experiment on it would hold")
        self.limit = ""
        """Why only nodes that no output needs can go, if that is so."""
        try:
            truth = true_values(self._case, runner.timeout)
        except NoTruthError as error:
            truth, self.limit = None, str(error)
        goldens = [data_set.goldens for data_set in case.data_sets]
        self.best = Specimen(self._case.model, [data_set.inputs for data_set in case.data_sets], truth or goldens)
        if truth and case.clamps_to_pixels:  # any tensor may become an output, and the reference clamps none
            self._case = replace(self._case, data_sets=tuple(self.best.data_sets()), clamps_to_pixels=False)
        self.bug = Bug(level, symptom, blame(runner, self._case, [level]).cure)
        if not self.bug.optimizers and (site := locate(runner, self._case, level, (), truth)):
            own = (node for node in self.best.nodes if {*node.output} & {*site.node.output} - {""})
            if node := next(own, None):
                self.bug = replace(self.bug, op=node.op_type, tensor=next(filter(None, node.output)))
        self._must_be_valid = not self._case.checker_objection()
        self._holds: Callable[[Specimen], bool] = lambda _: True
        self._deadline = float("inf")
        self._report: Callable[[Specimen], None] = lambda _: None

    def insist_on(self, holds: Callable[[Specimen], bool]) -> None:
        """One more condition on every smaller case."""
        self._holds = holds

    def reduce(self, seconds: float, report: Callable[[Specimen], None] | None = None) -> bool:
        """False if the time ran out first."""
        self._deadline, self._report = time.monotonic() + seconds, report or self._report
        try:
            while True:
                before = self.best
                self._drop_data_sets()
                self._drop_outputs()
                self._drop_nodes()
                if not self.limit:
                    for edits in (bypasses, plainer_nodes) if self.daring is not Daring.CAREFUL else ():
                        self._edit(edits)
                    self._edit(lambda best: smaller_tensors(best, self.daring))
                if self.best is before:
                    return True
        except _OutOfTimeError:
            return False

    @property
    def daring(self) -> Daring:
        if self._witness or self.bug.level not in (None, Level.NONE):
            return Daring.FREE
        return Daring.MODERATE if self.bug.symptom.outcome is Outcome.WRONG else Daring.CAREFUL

    def metadata(self, purpose: str) -> Metadata:
        """Contracts and profiles speak of the graph as it was, and go."""
        stated = self._case.metadata
        source = stated.goldens if self.limit else "reference"
        changes = {"purpose": purpose, "goldens": source, "rewrites": (), "placement": (), "profiles": {}}
        return msgspec.structs.replace(self.as_case(self.best).metadata, **changes)

    def as_case(self, specimen: Specimen) -> Case:
        ops = ops_in(specimen.model.graph)
        stated = self._case.metadata
        metadata = msgspec.structs.replace(stated, about=tuple(op for op in stated.about if op in ops))
        return replace(self._case.edited(specimen.model, specimen.data_sets()), metadata=metadata)

    def _take(self, candidate: Specimen | None) -> bool:
        if time.monotonic() > self._deadline:
            raise _OutOfTimeError
        self._report(self.best)
        if candidate is None or not self._shows_the_bug(candidate):
            return False
        self.best = candidate
        return True

    def _shows_the_bug(self, specimen: Specimen) -> bool:
        bug, case, runner = self.bug, self.as_case(specimen), self._runner
        if bug.tensor and not any(bug.tensor in node.output for node in specimen.nodes):
            return False
        if runner.symptom(case, Settings(bug.level)) != bug.symptom:
            return False
        if bug.optimizers and not runner.passes(case, Settings(bug.level, bug.optimizers)):
            return False
        if bug.level not in (None, Level.NONE) and not runner.passes(case, Settings(Level.NONE)):
            return False
        return (
            not (self._must_be_valid and case.checker_objection())
            and self._is_witnessed(case, bug.level)
            and self._holds(specimen)
        )

    def _is_witnessed(self, case: Case, level: Level | None) -> bool:
        return self._witness is None or self._witness.passes(case, Settings(level or Level.NONE))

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
        alone = [node for node in start.nodes if self.bug.tensor and self.bug.tensor in node.output]
        if self.limit or (alone and len(start.nodes) > 1 and self._take_part(start, alone, thorough=True)):
            return
        minimise(start.nodes, lambda kept: self._take_part(start, kept, thorough=False))
        start = self.best
        minimise(start.nodes, lambda kept: self._take_part(start, kept, thorough=True))

    def _take_part(self, start: Specimen, nodes: Sequence[onnx.NodeProto], *, thorough: bool) -> bool:
        """A bug may need a tensor to have a second reader, for which an output can stand in, or a static shape."""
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

    def _edit(self, edits: Callable[[Specimen], Iterable[Edit]]) -> None:
        def tidy(specimen: Specimen | None) -> Specimen | None:
            return specimen and specimen.cut(specimen.nodes, specimen.outputs)

        while any(self._take(tidy(Specimen.evaluated(*edit, self._runner.timeout))) for edit in edits(self.best)):
            pass
