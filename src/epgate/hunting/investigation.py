"""The work of one hunting process: trying graphs, and reducing a failure to a finding."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import msgspec
import numpy as np

from epgate.cases.case import Case
from epgate.cases.metadata import Metadata
from epgate.cases.write import case_files
from epgate.common.vocabulary import Outcome
from epgate.guest.protocol import Settings
from epgate.hunting.drift import Drift
from epgate.hunting.oracles import Dismissal, HuntTarget, Oracles
from epgate.model.text import graph_lines
from epgate.recipes.space.context import Move
from epgate.recipes.space.graphs import Graph, Space, replayed
from epgate.recipes.space.validity import is_defined
from epgate.results.hunt import HuntFinding
from epgate.triage.causes.fingerprint import FailedRun, Fingerprint
from epgate.triage.causes.known_causes import KnownCase, KnownCauses
from epgate.triage.ddmin import minimise
from epgate.triage.explain.blame import Blame, blame
from epgate.triage.explain.locate import locate
from epgate.triage.reduce.evaluated import EvaluatedModel
from epgate.triage.reduce.reducer import NotReducibleError, Reducer

_GRAPHS_FOR_A_WORKER = 3000  # so that a runtime's leaks do not add up
_SECONDS_TO_REDUCE = 10


@dataclass(frozen=True)
class GraphResult:
    """What came of trying one graph."""

    name: str
    really_ran: bool
    reached: frozenset[str]
    features: frozenset[int]
    """Hashes of each optimizer or op that it reached, paired with each property of the graph."""
    dismissal: Dismissal | None
    rough_signature: tuple[str, ...] | None
    """What is known of the cause of a failure before it is reduced. None if the graph gave no finding."""


@dataclass(frozen=True)
class ReducedFinding:
    cause: Fingerprint
    finding: HuntFinding
    files: dict[str, bytes]


class Investigator:
    def __init__(self, target: HuntTarget, origins: Sequence[str], known: Sequence[KnownCase]) -> None:
        self._space = Space(origins)
        self._oracles = Oracles(target)
        self._runner = self._oracles.runner
        self._known = KnownCauses(self._runner, known)
        self._tried = 0

    def try_graphs(self, names: Sequence[str]) -> list[GraphResult]:
        """Runs the graph of each name. Names that give no graph are left out."""
        return [self._try(name, graph) for name in names if (graph := self._space.graph(name))]

    def investigate(self, name: str) -> ReducedFinding | Dismissal:
        """Repeats a failure in a fresh worker, reduces it, and finds the optimizer or op behind it."""
        graph = self._space.graph(name)
        self._oracles.restart()
        first = graph and self._oracles.observe(graph).result
        if graph and isinstance(first, Drift):
            return self._written(name, graph, first.cause, first.case, first.settings, first.case.metadata)
        if graph is None or not isinstance(first, FailedRun):
            return Dismissal.UNREPEATED
        if first.verdict.outcome is Outcome.TIMEOUT:  # of which every experiment is a long wait
            return self._finding(name, graph, first, Blame(), "", first.case.metadata)
        graph, failure = self._with_fewest_moves(graph, first)
        try:
            reducer = Reducer(self._runner, failure.case, failure.settings, self._oracles.witness_of(failure))
        except NotReducibleError:
            return Dismissal.UNREPEATED
        reducer.insist_on(lambda smaller: self._is_still_a_finding(reducer, smaller))
        reducer.reduce(_SECONDS_TO_REDUCE)
        case, kept = reducer.as_case(reducer.best), reducer.invariant
        self._oracles.restart()
        failure = FailedRun(case, kept.settings, self._runner.judge(case, kept.settings))
        if failure.symptom != kept.symptom:
            return Dismissal.UNREPEATED
        blamed = blame(self._runner, case, [kept.settings])
        return self._finding(
            name, graph, failure, blamed if blamed.cure else Blame(kept.optimizers), kept.op, reducer.metadata("")
        )

    def _finding(
        self, name: str, graph: Graph, failure: FailedRun, blamed: Blame, op: str, metadata: Metadata
    ) -> ReducedFinding:
        optimizers = blamed.cure
        cause = Fingerprint.of(failure, optimizers[-1] if optimizers else "", op)
        reduced = self._written(name, graph, cause, failure.case, failure.settings, metadata, optimizers)
        reduced.finding.known = self._known.issue_of(failure, optimizers, op, blamed.others)
        return reduced

    def _written(
        self,
        name: str,
        graph: Graph,
        cause: Fingerprint,
        case: Case,
        settings: Settings,
        metadata: Metadata,
        optimizers: Sequence[str] = (),
    ) -> ReducedFinding:
        finding = HuntFinding(
            name=cause.name,
            known=None,
            optimizers=list(optimizers),
            op=cause.op,
            level=settings.level,
            mode=settings.mode,
            outcome=cause.outcome,
            detail=cause.detail,
            cause=msgspec.to_builtins(cause),
            graph=name,
            story=graph.story,
            model=list(graph_lines(case.model.graph)),
        )
        made = "Made" if cause.outcome is Outcome.TIMEOUT else "Reduced"
        purpose = f"{finding.title} on {self._runner.installation.label}. {made} from {graph.story}."
        metadata = msgspec.structs.replace(metadata, purpose=purpose, about=(), rewrites=(), placement=(), profiles={})
        return ReducedFinding(cause, finding, case_files(case.model, case.data_sets, metadata))

    def _is_still_a_finding(self, reducer: Reducer, evaluated: EvaluatedModel) -> bool:
        if not is_defined(evaluated.model.graph, evaluated.values):
            return False
        case, settings, outcome = (
            reducer.as_case(evaluated),
            reducer.invariant.settings,
            reducer.invariant.symptom.outcome,
        )
        if not self._oracles.is_held_against_it(case, settings, outcome):
            return False
        return outcome is not Outcome.WRONG or self._oracles.beyond_rounding(case, settings) is not None

    def _try(self, name: str, graph: Graph) -> GraphResult:
        self._tried += 1
        if not self._tried % _GRAPHS_FOR_A_WORKER:
            self._oracles.restart()
        seen = self._oracles.observe(graph)
        features = frozenset(
            zlib.crc32(f"{what} {how}".encode()) for what in seen.reached for how in _ways(graph, seen.reached)
        )
        dismissal = seen.result if isinstance(seen.result, Dismissal) else None
        rough_signature = self._rough_signature(graph, seen.result) if isinstance(seen.result, FailedRun) else None
        if isinstance(seen.result, Drift):
            rough_signature = seen.result.cause.head
        return GraphResult(name, seen.really_ran, seen.reached, features, dismissal, rough_signature)

    def _rough_signature(self, graph: Graph, failure: FailedRun) -> tuple[str, ...]:
        if failure.verdict.outcome is Outcome.TIMEOUT:
            return (Outcome.TIMEOUT, graph.origin)
        cure = blame(self._runner, failure.case, [failure.settings]).cure
        origin = None
        if not cure or failure.verdict.outcome is Outcome.WRONG:
            origin = locate(self._runner, failure.case, failure.settings, [dict(v) for v in graph.built.values])
        op = origin.node.op_type if origin else ""
        cause = Fingerprint.of(failure, cure[-1] if cure else "", op)
        return (*cause.head, op if cure else "", *(() if cure else cause.traits))

    def _with_fewest_moves(self, graph: Graph, failure: FailedRun) -> tuple[Graph, FailedRun]:
        """Drops the moves that the failure does not need. `reduce` cannot undo an If, or another type or opset."""
        best = graph, failure

        def still_fails(moves: list[Move]) -> bool:
            nonlocal best
            fewer = replayed(graph.origin, moves)
            found = fewer and self._oracles.observe(fewer).result
            is_alike = isinstance(found, FailedRun) and found.settings == failure.settings
            if fewer and isinstance(found, FailedRun) and is_alike and found.symptom == failure.symptom:
                best = fewer, found
            return best[0] is fewer

        minimise(graph.moves, still_fails)
        return best


def _ways(graph: Graph, reached: frozenset[str]) -> Iterator[object]:
    """The circumstances under which an optimizer fired, or a provider took an op. There are only so many."""
    nodes = graph.built.model.graph.node
    yield from reached
    yield from {node.op_type for node in nodes}
    yield from {attribute.name for node in nodes for attribute in node.attribute}
    yield from (move.kind for move in graph.moves)
    yield graph.recipe.opset
    for value in graph.recipe.feeds[0].values():
        yield from (np.dtype(value.dtype).name, f"rank {value.ndim}")
