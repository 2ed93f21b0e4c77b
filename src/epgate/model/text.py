"""A graph as lines of text."""

from collections.abc import Iterator, Sequence
from typing import Any

from epgate.tensors.decode import small_values
from epgate.tensors.proto import GraphProto, NodeProto, TensorProto, ValueInfoProto

_VALUES_SHOWN = 8


def graph_lines(graph: GraphProto) -> Iterator[str]:
    """The inputs, constants, nodes and outputs, for people to read. Long constants and subgraphs are abridged."""
    from_outside = {tensor.name for tensor in graph.initializer}
    yield from (f"input {_declaration(value)}" for value in graph.input if value.name not in from_outside)
    yield from (f"const {tensor.name}: {tensor_text(tensor)}" for tensor in graph.initializer)
    yield from map(node_line, graph.node)
    yield from (f"output {_declaration(value)}" for value in graph.output)


def node_line(node: NodeProto) -> str:
    """`y = com.microsoft.FastGelu(x, bias)`."""
    op = f"{node.domain}.{node.op_type}" if node.domain else node.op_type
    attributes = ", ".join(f"{a.name}={attribute_text(a)}" for a in sorted(node.attribute, key=lambda a: a.name))
    inputs = ", ".join(name or '""' for name in node.input)
    return f"{', '.join(filter(None, node.output))} = {op}{f'<{attributes}>' if attributes else ''}({inputs})"


def attribute_text(attribute: Any) -> str:
    if attribute.HasField("g"):
        return f"{{{_listed([node.op_type for node in attribute.g.node])}}}"
    if attribute.HasField("t"):
        return tensor_text(attribute.t)
    for field in ("i", "f", "s"):
        if attribute.HasField(field):
            return _listed([getattr(attribute, field)])
    return f"[{_listed(attribute.ints or attribute.floats or attribute.strings)}]"


def _listed(values: Sequence[Any]) -> str:
    def word(value: Any) -> str:
        if isinstance(value, bytes):
            return repr(value[:80].decode(errors="replace"))
        return f"{value:.7g}" if isinstance(value, float) else str(value)

    return ", ".join(map(word, values[:_VALUES_SHOWN])) + (", ..." if len(values) > _VALUES_SHOWN else "")


def tensor_text(tensor: TensorProto) -> str:
    values = small_values(tensor, _VALUES_SHOWN)
    shape = f"{_type_name(tensor.data_type)}[{','.join(map(str, tensor.dims))}]"
    return f"{shape} {{{_listed(values)}}}" if values else shape


def _declaration(value: ValueInfoProto) -> str:
    return f"{value.name}: {type_text(value)}"


def type_text(value: ValueInfoProto) -> str:
    if not value.type.HasField("tensor_type"):
        return str(value.type.WhichOneof("value") or "unknown").removesuffix("_type")
    tensor = value.type.tensor_type
    dims = [str(dim.dim_value) if dim.HasField("dim_value") else dim.dim_param or "?" for dim in tensor.shape.dim]
    return f"{_type_name(tensor.elem_type)}[{','.join(dims) if tensor.HasField('shape') else '...'}]"


def _type_name(element_type: int) -> str:
    known = element_type in TensorProto.DataType.values()
    return str(TensorProto.DataType.Name(element_type)).lower() if known else f"type {element_type}"
