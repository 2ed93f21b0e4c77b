"""A graph in few enough words to keep in a results file, and to draw."""

from typing import Annotated

import msgspec

from epgate.common.described import doc
from epgate.model.graph import reads
from epgate.model.text import attribute_text, tensor_text, type_text
from epgate.tensors.proto import GraphProto, NodeProto

_MOST_NODES = 150
_MOST_NAMES = 40
_LONGEST_TEXT = 200


class OutlineNode(msgspec.Struct, frozen=True, omit_defaults=True):
    """A node of a graph."""

    op: Annotated[str, doc("The operator, after its domain if it has one.")]
    inputs: Annotated[tuple[str, ...], doc("The names that it or its bodies read.")]
    outputs: Annotated[tuple[str, ...], doc("The names that it writes.")]
    attributes: Annotated[tuple[str, ...], doc("Each as `name=value`.")] = ()


class Outline(msgspec.Struct, frozen=True, omit_defaults=True):
    """`inputs`, `constants` and `outputs` map a name to its type and shape, and a short constant to its values too."""

    inputs: Annotated[dict[str, str], doc("The type and shape of each input, by name.")]
    constants: Annotated[dict[str, str], doc("Each constant's type and shape, and a short one's values.")]
    nodes: Annotated[tuple[OutlineNode, ...], doc("The nodes, in order.")]
    outputs: Annotated[dict[str, str], doc("The type and shape of each output, by name.")]
    omitted: Annotated[int, doc("How many nodes come before `nodes`, in a graph too large to keep whole.")] = 0


def outline_of(graph: GraphProto) -> Outline:
    nodes = tuple(map(_node, graph.node[-_MOST_NODES:]))
    outputs = {_short(value.name): _short(type_text(value)) for value in graph.output[:_MOST_NAMES]}
    read = {name for node in nodes for name in node.inputs} | outputs.keys()
    constants = {name: _short(tensor_text(t)) for t in graph.initializer if (name := _short(t.name)) in read}
    fed = read - constants.keys()
    inputs = {name: _short(type_text(value)) for value in graph.input if (name := _short(value.name)) in fed}
    return Outline(inputs, constants, nodes, outputs, len(graph.node) - len(nodes))


def _node(node: NodeProto) -> OutlineNode:
    attributes = sorted(node.attribute[:_MOST_NAMES], key=lambda attribute: str(attribute.name))
    return OutlineNode(
        op=_short(f"{node.domain}.{node.op_type}" if node.domain else node.op_type),
        inputs=tuple(map(_short, reads(node)[:_MOST_NAMES])),
        outputs=tuple(_short(name) for name in node.output[:_MOST_NAMES] if name),
        attributes=tuple(_short(f"{attribute.name}={attribute_text(attribute)}") for attribute in attributes),
    )


def _short(text: str | bytes) -> str:
    """Cuts the middle out of a long name. Protobuf gives bytes for a name that is not UTF-8."""
    text = text.decode(errors="backslashreplace") if isinstance(text, bytes) else text
    half = _LONGEST_TEXT // 2
    return text if len(text) <= _LONGEST_TEXT else f"{text[:half]}...{text[-half:]}"


def canonical(outline: Outline) -> Outline:
    """Renames the inner values and sorts the nodes, since an optimizer's names and order differ between runs."""
    makers = {name: node for node in outline.nodes for name in node.outputs}
    ordered: dict[OutlineNode, None] = {}
    seen = set()

    def visit(node: OutlineNode | None) -> None:
        if node and node not in seen:
            seen.add(node)
            for name in node.inputs:
                visit(makers.get(name))
            ordered[node] = None

    for node in (*map(makers.get, outline.outputs), *outline.nodes):
        visit(node)
    names = {name: name for name in (*outline.inputs, *outline.outputs)}

    def renamed(old: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(names.setdefault(name, f"%{len(names)}") for name in old)

    nodes = tuple(OutlineNode(n.op, renamed(n.inputs), renamed(n.outputs), n.attributes) for n in ordered)
    constants = {new: outline.constants[old] for old, new in names.items() if old in outline.constants}
    return msgspec.structs.replace(outline, nodes=nodes, constants=constants)
