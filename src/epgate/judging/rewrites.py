"""Holds an optimized graph against a case's contracts."""

from collections import Counter
from functools import partial

from epgate.builds.lanes import Lane
from epgate.cases.case import Case
from epgate.cases.metadata import Metadata
from epgate.common.vocabulary import Level
from epgate.judging.evidence import evidence_of_graph
from epgate.judging.faults import judge_fault
from epgate.judging.verdict import PASS, Verdict
from epgate.model.graph import graphs_in
from epgate.runtime.answers import Optimized
from epgate.runtime.failure import Failure, Kind

_OPS_SHOWN = 12


def rewrite_contracts(metadata: Metadata, lane: Lane) -> dict[Level | None, dict[str, int]]:
    """At each level that a case has a contract for on this lane, how many nodes of each op are wanted."""
    wanted: dict[Level | None, dict[str, int]] = {}
    if not lane.capabilities.graphs:
        return wanted
    for contract in metadata.rewrites:
        levels = contract.levels if lane.capabilities.levels else [None]
        for level in levels if lane.answers_to(contract.lane) else ():
            wanted.setdefault(level, {}).update(contract.ops)
    return wanted


def judge_rewrites(optimized: Optimized, wanted: dict[str, int], case: Case) -> Verdict:
    """Nodes in the bodies of If and Loop count too. An op may be named with its domain: `com.microsoft.Gelu`."""
    if optimized.fault:
        return judge_fault(optimized.fault, case)
    nodes = [node for graph in graphs_in(optimized.graph) for node in graph.node]
    breaches = []
    for ops, number in wanted.items():
        names = {name.strip() for name in ops.split("|")}
        found = sum(node.op_type in names or f"{node.domain or 'ai.onnx'}.{node.op_type}" in names for node in nodes)
        if found != number:
            breaches.append(f"has {found} {ops}, expected {number}")
    if not breaches:
        return PASS
    census = Counter(node.op_type for node in nodes).most_common(_OPS_SHOWN)
    listed = ", ".join(op if number == 1 else f"{number} {op}" for op, number in census) or "no node"
    detail = f"the optimized graph {'; '.join(breaches)} (it is {listed})"
    return Verdict.of(
        Failure(Kind.CONTRACT, detail, breaches=tuple(breaches)), evidence=partial(evidence_of_graph, optimized.graph)
    )
