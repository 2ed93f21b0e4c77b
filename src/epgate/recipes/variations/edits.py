"""What variations share: edits to a graph, and the words for their names."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

import numpy as np
import onnx

from epgate.model.edits import rename_reads
from epgate.model.graph import nodes_in
from epgate.recipes.build_case import tensors_of
from epgate.recipes.recipe import Recipe
from epgate.tensors.values import Array

Named = TypeVar("Named", onnx.ValueInfoProto, onnx.TensorProto)


def named(values: Iterable[Named], name: str) -> Named:
    for value in values:
        if value.name == name:
            return value
    raise ValueError(f"the variation names {name!r}, which the graph does not have in that role")


def array_of(recipe: Recipe, name: str) -> Array:
    """A value of the main graph, as the first data set makes it."""
    value = tensors_of(recipe).get(name)
    if not isinstance(value, np.ndarray):
        raise ValueError(f"the variation names {name!r}, which is no tensor of the graph")
    return value


def insert_before(graph: onnx.GraphProto, name: str, text: str) -> None:
    """Puts nodes between an input or a constant and its readers. In the text, `$` is the value, `$new` the result."""
    fresh = _unused(graph, f"{name}_in")
    rename_reads(graph, name, fresh)
    for position, node in enumerate(_nodes(text, name, fresh, fresh)):
        graph.node.insert(position, node)


def insert_after(graph: onnx.GraphProto, name: str, text: str) -> None:
    """Puts nodes between a node's output and whatever reads it, which sees their result under the old name."""
    fresh = _unused(graph, f"{name}_out")
    position = next((at for at, node in enumerate(graph.node) if name in node.output), None)
    if position is None:
        raise ValueError(f"the variation names {name!r}, which no node of the graph computes")
    graph.node[position].output[:] = [fresh if output == name else output for output in graph.node[position].output]
    for offset, node in enumerate(_nodes(text, fresh, name, fresh), 1):
        graph.node.insert(position + offset, node)


def _unused(graph: onnx.GraphProto, name: str) -> str:
    taken = {output for node in nodes_in(graph) for output in node.output}
    return next(n for n in (name, *(f"{name}{k}" for k in range(2, len(taken) + 3))) if n not in taken)


def _nodes(text: str, old: str, new: str, prefix: str) -> Iterable[onnx.NodeProto]:
    """Parses nodes. `$` becomes `old`, `$new` becomes `new`, and any other `$word` gets the prefix."""
    nodes = list(onnx.parser.parse_graph(f"g () => () {{ {text.replace('$', '_')} }}").node)
    for names in (names for node in nodes for names in (node.input, node.output)):
        names[:] = [{"_": old, "_new": new}.get(name, prefix + name) for name in names]
    return nodes


def slug(names: Sequence[str]) -> str:
    return "-".join(names).replace("_", "-").lower()


def are(names: Sequence[str], one: str, several: str) -> str:
    quoted = [f"`{name}`" for name in names]
    return f"{quoted[0]} is {one}" if len(names) == 1 else f"{', '.join(quoted[:-1])} and {quoted[-1]} are {several}"
