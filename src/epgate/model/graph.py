"""What a graph holds, and what reads what in it."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain

from epgate.tensors.proto import GraphProto, ModelProto, NodeProto

_READ_ONLY_A_SHAPE = ("ConstantOfShape", "EyeLike", "Shape", "Size")


def graphs_in(graph: GraphProto) -> Iterator[GraphProto]:
    """The graph, and the bodies of its control-flow nodes at any depth."""
    yield graph
    for node in graph.node:
        for attribute in node.attribute:
            if attribute.HasField("g"):
                yield from graphs_in(attribute.g)


def nodes_in(graph: GraphProto) -> Iterator[NodeProto]:
    return (node for each in graphs_in(graph) for node in each.node)


def nodes_of(model: ModelProto) -> Iterator[NodeProto]:
    """The model's nodes, with those of subgraphs and functions."""
    return chain(nodes_in(model.graph), *(nodes_in(GraphProto(node=each.node)) for each in model.functions))


def ops_in(graph: GraphProto) -> set[str]:
    return {node.op_type for node in nodes_in(graph)}


def reads(node: NodeProto) -> list[str]:
    """A node's inputs, and what its bodies take from the graph around them."""
    names = [name for name in node.input if name]
    for body in (attribute.g for attribute in node.attribute if attribute.HasField("g")):
        own = {value.name for value in body.input} | {tensor.name for tensor in body.initializer}
        own |= {name for inner in body.node for name in inner.output}
        wanted = [*(name for inner in body.node for name in reads(inner)), *(value.name for value in body.output)]
        names += [name for name in wanted if name not in own]
    return names


def ancestors(nodes: Sequence[NodeProto], names: Iterable[str]) -> list[NodeProto]:
    """The nodes that it takes to compute these values, in their order."""
    wanted, found = set(names), []
    for node in reversed(nodes):
        if not wanted.isdisjoint(node.output):
            found.append(node)
            wanted.update(reads(node))
    return found[::-1]


def sinks(nodes: Sequence[NodeProto], also: Collection[str] = ()) -> list[str]:
    """The values that the nodes compute and do not read, and those of `also` that they compute."""
    read = {name for node in nodes for name in reads(node)}
    return [name for node in nodes for name in node.output if name and (name not in read or name in also)]


def descendants(nodes: Sequence[NodeProto], names: Iterable[str]) -> set[str]:
    """These values, and every value that depends on one of them."""
    found = set(names)
    for node in nodes:
        if not found.isdisjoint(reads(node)):
            found.update(filter(None, node.output))
    return found


def computed_from(graph: GraphProto, names: Iterable[str]) -> set[str]:
    """These values, and every value that depends on their elements and not only on their shapes."""
    return descendants([node for node in graph.node if node.op_type not in _READ_ONLY_A_SHAPE], names)


def variables_in(graph: GraphProto) -> set[str]:
    """The values that are no constants."""
    return descendants(list(graph.node), {value.name for value in graph.input} - {t.name for t in graph.initializer})
