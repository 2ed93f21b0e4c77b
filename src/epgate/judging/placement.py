"""Where a case's nodes ran. A provider that hands its nodes to the CPU would pass any test of outputs."""

from collections.abc import Sequence

from epgate.builds.lanes import Lane
from epgate.cases.case import Case
from epgate.cases.metadata import Metadata, PlacementContract
from epgate.common.versions import in_range
from epgate.model.graph import ops_in
from epgate.runtime.answers import Placement
from epgate.runtime.failure import Failure, Kind
from epgate.tensors.proto import TensorProto

# What ORT itself puts between a provider's nodes and the CPU's.
_GLUE = frozenset({"Cast", "MemcpyFromHost", "MemcpyToHost", "ReorderInput", "ReorderOutput", "Transpose"})


def placement_contracts(metadata: Metadata, lane: Lane) -> list[PlacementContract]:
    return [c for c in metadata.placement if lane.answers_to(c.lane) and in_range(lane.version, c.versions)]


def subject_of(case: Case, about: Sequence[str]) -> str:
    """As in `Gather+Shape float`: the ops that a case is about, and the type of its first input, or else output."""
    graph = case.model.graph
    code = next((value.type.tensor_type.elem_type for value in (*graph.input, *graph.output)), 0)
    return f"{'+'.join(sorted(about))} {TensorProto.DataType.Name(code).lower()}"


def idleness_in(placement: Placement | None, case: Case) -> Failure | None:
    """The failure of a provider that ran nothing, or only what ORT added."""
    if placement is None or placement.here - (_GLUE - ops_in(case.model.graph)):
        return None
    return Failure(Kind.IDLE, f"no node ran on {placement.provider}")


def fallback_in(placement: Placement | None, case: Case) -> Failure | None:
    """Why a run says nothing about the provider under test, if it does not."""
    if placement is None:
        return None
    if idleness := idleness_in(placement, case):
        return idleness
    left = {op: where for op in case.metadata.about if (where := _where_else(op, placement, case))}
    return Failure(Kind.FALLBACK, "; ".join(left.values()), op=next(iter(left))) if left else None


def was_taken(op: str, placement: Placement | None, case: Case) -> bool:
    """Whether the provider ran the op: under its name, or in a partition that it compiled and that nothing else ran."""
    if placement is None:
        return True
    has_compiled = bool(placement.here - ops_in(case.model.graph) - _GLUE)
    return (op in placement.here or has_compiled) and not _where_else(op, placement, case)


def breaches(contract: PlacementContract, placement: Placement | None, case: Case) -> list[str]:
    ops = ops_in(case.model.graph)
    found = [f"the model has no {op}" for op in (*contract.on, *contract.off) if op not in ops]
    if placement is None:
        return [*found, *(f"{op} ran on the provider, which takes every node" for op in contract.off)]
    if contract.on and (idleness := idleness_in(placement, case)):
        found.append(idleness.message)
    else:
        found += filter(None, (_where_else(op, placement, case) for op in contract.on if op in ops))
    # A compiled partition does not name its ops, so an op is off the provider only if it was seen elsewhere.
    for op in contract.off:
        if op in placement.here or (placement.here and op not in placement.elsewhere):
            found.append(f"{op} was not kept off {placement.provider}")
    return found


def _where_else(op: str, placement: Placement, case: Case) -> str | None:
    if op not in ops_in(case.model.graph):
        return f"{op} is not in the model"
    if op in placement.elsewhere:
        return f"{op} ran on {placement.elsewhere[op]}"
    # An op that is nowhere to be seen was compiled or fused. If another provider ran a fused node, it may be in that.
    fused = sorted(placement.elsewhere.keys() - ops_in(case.model.graph) - _GLUE)
    if fused and op not in placement.here:
        return f"{op} may be in {fused[0]}, which ran on {placement.elsewhere[fused[0]]}"
    return None
