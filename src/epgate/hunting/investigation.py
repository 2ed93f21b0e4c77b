"""The work of one hunting process: trying graphs, and running a failure down to a reduced case."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import msgspec
import numpy as np

from epgate.cases.graph import graph_lines
from epgate.cases.metadata import Metadata
from epgate.cases.select import name_filter
from epgate.cases.write import case_files
from epgate.common.errors import BuildError, EpgateError
from epgate.common.vocabulary import Outcome
from epgate.guest.protocol import Settings
from epgate.hunting.cause import Cause
from epgate.hunting.known_causes import KnownCase, KnownCauses
from epgate.hunting.oracles import Excuse, Failure, Oracles, Quarry
from epgate.recipes.space.graphs import Graph, Space, replayed
from epgate.recipes.space.site import Move
from epgate.recipes.space.validity import is_defined
from epgate.results.hunt import Catch
from epgate.triage.ddmin import minimise
from epgate.triage.explain.blame import blame
from epgate.triage.explain.locate import locate
from epgate.triage.reduce.reducer import Reducer
from epgate.triage.specimen import Specimen

_GRAPHS_FOR_A_WORKER = 3000  # so that a runtime's leaks do not add up
_SECONDS_TO_REDUCE = 10


@dataclass(frozen=True)
class Trial:
    name: str
    really_ran: bool
    reached: frozenset[str]
    features: frozenset[int]
    """The ways in which it reached them."""
    excuse: Excuse | None
    sighting: tuple[str, ...] | None
    """What is quickly known of the cause of a failure."""


@dataclass(frozen=True)
class Kill:
    cause: Cause
    catch: Catch
    files: dict[str, bytes]


class Tracker:
    def __init__(self, quarry: Quarry, keyword: str, known: Sequence[KnownCase]) -> None:
        self._space = Space(name_filter(keyword) if keyword.strip() else None)
        self._oracles = Oracles(quarry)
        self._runner = self._oracles.runner
        self._known = KnownCauses(self._runner, known)
        self._tried = 0

    def try_graphs(self, names: Sequence[str]) -> list[Trial]:
        """Names that give no graph are left out."""
        return [self._try(name, graph) for name in names if (graph := self._space.graph(name))]

    def run_down(self, name: str) -> Kill | Excuse:
        graph = self._space.graph(name)
        self._oracles.restart()
        if graph is None or not isinstance(first := self._oracles.observe(graph).result, Failure):
            return Excuse.UNREPEATED
        if first.verdict.outcome is Outcome.TIMEOUT:  # of which every experiment is a long wait
            return self._kill(name, graph, first, [], "", first.case.metadata)
        graph, failure = self._with_fewest_moves(graph, first)
        try:
            reducer = Reducer(self._runner, failure.case, failure.level, self._oracles.witness)
        except BuildError:
            raise
        except EpgateError:
            return Excuse.UNREPEATED
        reducer.insist_on(lambda smaller: self._is_a_fair_case(reducer, smaller))
        reducer.reduce(_SECONDS_TO_REDUCE)
        case, bug = reducer.as_case(reducer.best), reducer.bug
        self._oracles.restart()
        failure = Failure(case, bug.level, self._runner.judge(case, Settings(bug.level)))
        if failure.symptom != bug.symptom:
            return Excuse.UNREPEATED
        optimizers = list(blame(self._runner, case, [bug.level]).cure or bug.optimizers)
        return self._kill(name, graph, failure, optimizers, bug.op, reducer.metadata(""))

    def _kill(
        self, name: str, graph: Graph, failure: Failure, optimizers: list[str], op: str, metadata: Metadata
    ) -> Kill:
        cause, case = Cause.of(failure, optimizers[-1] if optimizers else "", op), failure.case
        catch = Catch(
            name=cause.name,
            known=self._known.issue_of(cause, optimizers),
            optimizers=optimizers,
            op=cause.op,
            level=failure.level,
            outcome=cause.outcome,
            detail=failure.verdict.detail,
            graph=name,
            story=graph.story,
            model=list(graph_lines(case.model.graph)),
        )
        made = "Made" if cause.outcome is Outcome.TIMEOUT else "Reduced"
        purpose = f"{catch.title} on {self._runner.installation.label}. {made} from {graph.story}."
        metadata = msgspec.structs.replace(metadata, purpose=purpose, about=(), rewrites=(), placement=(), profiles={})
        return Kill(cause, catch, case_files(case.model, case.data_sets, metadata))

    def _is_a_fair_case(self, reducer: Reducer, specimen: Specimen) -> bool:
        if not is_defined(specimen.model.graph, specimen.values):
            return False
        is_wrong = reducer.bug.symptom.outcome is Outcome.WRONG
        return not is_wrong or self._oracles.beyond_rounding(reducer.as_case(specimen), reducer.bug.level) is not None

    def _try(self, name: str, graph: Graph) -> Trial:
        self._tried += 1
        if not self._tried % _GRAPHS_FOR_A_WORKER:
            self._oracles.restart()
        seen = self._oracles.observe(graph)
        features = frozenset(
            zlib.crc32(f"{what} {how}".encode()) for what in seen.reached for how in _ways(graph, seen.reached)
        )
        excuse = seen.result if isinstance(seen.result, Excuse) else None
        sighting = self._sighting(graph, seen.result) if isinstance(seen.result, Failure) else None
        return Trial(name, seen.really_ran, seen.reached, features, excuse, sighting)

    def _sighting(self, graph: Graph, failure: Failure) -> tuple[str, ...]:
        if failure.verdict.outcome is Outcome.TIMEOUT:
            return (Outcome.TIMEOUT, graph.origin)
        cure = blame(self._runner, failure.case, [failure.level]).cure
        site = None
        if not cure or failure.verdict.outcome is Outcome.WRONG:
            site = locate(self._runner, failure.case, failure.level, (), [dict(v) for v in graph.cooked.values])
        op = site.node.op_type if site else ""
        cause = Cause.of(failure, cure[-1] if cure else "", op)
        return (*cause.head, op if cure else "", *(() if cure else cause.traits))

    def _with_fewest_moves(self, graph: Graph, failure: Failure) -> tuple[Graph, Failure]:
        """`reduce` cannot undo a move that wrapped the graph in an If, or gave it another type or opset."""
        best = graph, failure

        def still_fails(moves: list[Move]) -> bool:
            nonlocal best
            fewer = replayed(graph.origin, moves)
            found = fewer and self._oracles.observe(fewer).result
            if (
                fewer
                and isinstance(found, Failure)
                and (found.level, found.symptom) == (failure.level, failure.symptom)
            ):
                best = fewer, found
            return best[0] is fewer

        minimise(graph.moves, still_fails)
        return best


def _ways(graph: Graph, reached: frozenset[str]) -> Iterator[object]:
    """The circumstances under which an optimizer fired, or a provider took an op. There are only so many."""
    nodes = graph.cooked.model.graph.node
    yield from reached
    yield from {node.op_type for node in nodes}
    yield from {attribute.name for node in nodes for attribute in node.attribute}
    yield from (move.kind for move in graph.moves)
    yield graph.recipe.opset
    for value in graph.recipe.feeds[0].values():
        yield from (np.dtype(value.dtype).name, f"rank {value.ndim}")
