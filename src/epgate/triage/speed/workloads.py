"""What is timed of a case."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import onnx

from epgate.cases.case import Case, DataSet
from epgate.model.edits import copy_of
from epgate.model.graph import ancestors, reads
from epgate.tensors.values import describe, tensors_in
from epgate.triage.speed.enlarging import Enlarger

SMALL_FAMILIES = ("kernels", "optimizers")
_MOST_NODES = 4


class Workload(NamedTuple):
    make: Callable[[], Case]
    """The case that is timed. It is the same each time, and too large to keep."""
    threads: int = 1
    is_enlarged: bool = False


def workloads_of(case: Case, enlarger: Enlarger, *, with_threads: bool) -> list[Workload]:
    """A user's case is timed as it is. Nodes that stand side by side are timed apart, or one would hide among many."""
    if not case.folder.corpus:
        return [Workload(lambda: case, threads) for threads in ((1, 2) if with_threads else (1,))]
    largest = max(case.data_sets, key=lambda each: sum(tensor.size for tensor in tensors_in(each.inputs)))
    case, family = case.edited(case.model, [largest]), case.folder.name.partition("/")[0]
    if family not in SMALL_FAMILIES:
        return [Workload(lambda: case)]
    parts = list(_parts_of(case)) if family == "kernels" else [lambda: case]
    return [Workload(partial(lambda part: enlarger.enlarged(part()), part), is_enlarged=True) for part in parts]


def label_of(timed: Case) -> str:
    """Says what an enlarged workload is, since its case does not."""
    values = [value for value in timed.data_sets[0].inputs.values() if getattr(value, "size", 1) > 1]
    return f"`{timed.model.graph.output[0].name}` of {', '.join(map(describe, values[:3])) or 'constants'}"


def _parts_of(case: Case) -> Iterator[Callable[[], Case]]:
    """Some nodes, spread over all, and one for each type of result."""
    graph = case.model.graph
    types = {output.name: output.type.tensor_type.elem_type for output in graph.output}
    nodes = [node for node in graph.node if not types.keys().isdisjoint(node.output)]
    by_type = {next(types[name] for name in node.output if name in types): at for at, node in enumerate(nodes)}
    spread = {at * len(nodes) // _MOST_NODES for at in range(_MOST_NODES)}
    return (partial(_alone, case, nodes[at]) for at in sorted({*spread, *by_type.values()}))


def _alone(case: Case, node: onnx.NodeProto) -> Case:
    model = copy_of(case.model)
    graph, needed = model.graph, ancestors(case.model.graph.node, filter(None, node.output))
    names = {*node.output, *(name for each in needed for name in reads(each))}
    del graph.node[:]
    graph.node.extend(needed)
    for key in ("input", "output", "initializer"):
        graph.ClearField(key)
        getattr(graph, key).extend(value for value in getattr(case.model.graph, key) if value.name in names)
    inputs = {name: value for name, value in case.data_sets[0].inputs.items() if name in names}
    return case.edited(model, [DataSet(case.data_sets[0].name, inputs, {})])
