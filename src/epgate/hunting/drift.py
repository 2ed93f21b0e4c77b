"""Finds the graphs that two builds both pass, with other bits or other ops in the optimized graph."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

import onnx

from epgate.cases.case import Case
from epgate.cases.weights import weights_of
from epgate.common.vocabulary import Outcome
from epgate.guest.protocol import Settings
from epgate.judging.outputs import judge_outputs
from epgate.model.graph import ops_in, sinks
from epgate.recipes.space.graphs import Graph
from epgate.runner import Runner
from epgate.tensors.distance import digest_of, distance
from epgate.tensors.proto import ModelProto
from epgate.triage.causes.fingerprint import Fingerprint
from epgate.triage.ddmin import minimise
from epgate.triage.reduce.evaluated import EvaluatedModel


@dataclass(frozen=True)
class Drift:
    case: Case
    settings: Settings
    what: str
    """`values` or `graph`."""
    detail: str

    @property
    def cause(self) -> Fingerprint:
        ops = ", ".join(sorted(ops_in(self.case.model.graph) - {"Constant"}))
        return Fingerprint("", ops, Outcome.PASS, self.what, detail=self.detail)


class NoDrift(Enum):
    IDENTICAL = auto()
    UNKNOWN = auto()
    """One of the builds does not pass the case, or differs from itself."""


def drift_of(case: Case, settings: Settings, base: Runner, candidate: Runner) -> Drift | NoDrift:
    """Runs the case on both builds, and compares the bits of the outputs and the ops of the optimized graphs."""
    runners = (base, candidate)
    asked = settings._replace(keeps_graph=all(runner.lane.capabilities.saving for runner in runners))
    old, new = runs = [runner.run_once(case, asked) for runner in runners]
    if any(judge_outputs(run, case).outcome is not Outcome.PASS for run in runs):
        return NoDrift.UNKNOWN
    if (bits := [digest_of(run.outputs) for run in runs])[0] != bits[1]:
        is_steady = bits == [digest_of(runner.run_once(case, settings).outputs) for runner in runners]
        moved = distance(old.outputs, new.outputs)
        detail = f"other bits, by up to {moved.largest:.3g} ({moved.ulps:.3g} ulps)"
        return Drift(case, settings, "values", detail) if is_steady else NoDrift.UNKNOWN
    was, now = (sorted(ops_in(ModelProto.FromString(run.optimized or b"").graph)) for run in runs)
    detail = f"the optimized graph has {', '.join(now)}, and had {', '.join(was)}"
    return Drift(case, settings, "graph", detail) if was != now else NoDrift.IDENTICAL


def with_fewest_nodes(drift: Drift, graph: Graph, base: Runner, candidate: Runner) -> Drift:
    feeds = [data_set.inputs for data_set in drift.case.data_sets]
    whole = EvaluatedModel(drift.case.model, feeds, [dict(each) for each in graph.built.values], weights_of(drift.case))
    best = drift

    def still_drifts(nodes: Sequence[onnx.NodeProto]) -> bool:
        nonlocal best
        part = whole.cut(nodes, sinks(nodes, whole.outputs))
        found = part and drift_of(drift.case.edited(part.model, part.data_sets()), drift.settings, base, candidate)
        if isinstance(found, Drift) and found.what == drift.what:
            best = found
        return best is found

    minimise(whole.nodes, still_drifts)
    return best
