"""Edits of a graph. Those that return a model leave the one that they are given as it was."""

from collections.abc import Iterable, Sequence
from copy import deepcopy as copy_of

from epgate.model.graph import nodes_in, reads
from epgate.tensors.proto import GraphProto, ModelProto, NodeProto, ValueInfoProto

__all__ = ["bypassed", "copy_of", "part_of", "rename_reads", "undeclare_outputs", "with_nodes"]

_FIRST_IR_WITH_PLAIN_INITIALIZERS = 4


def rename_reads(graph: GraphProto, old: str, new: str) -> None:
    """Makes every node that reads `old`, in subgraphs too, read `new`."""
    for node in nodes_in(graph):
        node.input[:] = [new if name == old else name for name in node.input]


def undeclare_outputs(graph: GraphProto) -> None:
    """Removes the declared types of computed tensors, which an edit could make false."""
    del graph.value_info[:]
    for output in graph.output:
        if output.type.HasField("tensor_type"):
            output.ClearField("type")


def bypassed(model: ModelProto, position: int, source: str) -> ModelProto:
    """The model without one node, whose readers get `source` in place of its output."""
    edited = copy_of(model)
    rename_reads(edited.graph, edited.graph.node.pop(position).output[0], source)
    return edited


def with_nodes(model: ModelProto, nodes: Iterable[NodeProto], outputs: Iterable[str]) -> ModelProto:
    """The model with other nodes and outputs. It keeps all of its inputs, so the same data can be fed."""
    edited = copy_of(model)
    declared = {value.name: value for value in (*model.graph.value_info, *model.graph.output)}
    del edited.graph.node[:], edited.graph.output[:]
    edited.graph.node.extend(nodes)
    edited.graph.output.extend(declared.get(name) or ValueInfoProto(name=name) for name in outputs)
    return edited


def part_of(model: ModelProto, nodes: Sequence[NodeProto], outputs: Sequence[str]) -> ModelProto:
    """Some nodes, with just the inputs and constants that they read. The caller supplies what other nodes gave them."""
    source, made = model.graph, {name for node in nodes for name in node.output}
    wanted = {*outputs, *(name for node in nodes for name in reads(node))}
    declared = {value.name: value for value in source.output}
    graph = GraphProto(
        name=source.name or "main",
        node=nodes,
        input=[value for value in source.input if value.name in wanted],
        output=[declared.get(name) or ValueInfoProto(name=name) for name in outputs],
        initializer=[tensor for tensor in source.initializer if tensor.name in wanted],
        sparse_initializer=[sparse for sparse in source.sparse_initializer if sparse.values.name in wanted],
        value_info=[value for value in source.value_info if value.name in made and value.name not in outputs],
    )
    calls_a_function = {node.domain for node in nodes_in(graph)} & {function.domain for function in model.functions}
    return ModelProto(
        ir_version=max(model.ir_version, _FIRST_IR_WITH_PLAIN_INITIALIZERS),
        opset_import=model.opset_import,
        graph=graph,
        functions=model.functions if calls_a_function else [],
    )
