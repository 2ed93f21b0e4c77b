"""Where to cut a network, so that rounding neither adds up over its layers nor tips over a step inside one.

A cut lies before each layer with weights and before each op that rounds to a step. That is after a norm, an attention
or an activation, which is where a runtime's fusions end too.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import onnx
from onnx import TensorProto

from epgate.model.graph import computed_from, variables_in

WEIGHTED = frozenset(
    {
        *("Attention", "Conv", "ConvInteger", "ConvTranspose", "DynamicQuantizeLSTM", "DynamicQuantizeMatMul"),
        *("FusedConv", "FusedGemm", "FusedMatMul", "Gemm", "GRU", "LSTM", "MatMul", "MatMulBnb4", "MatMulInteger"),
        *("MatMulIntegerToFloat", "MatMulNBits", "QAttention", "RNN"),
    }
)
_STEPPED = frozenset(
    {
        *("ArgMax", "ArgMin", "Ceil", "DynamicQuantizeLinear", "Equal", "Floor", "Greater", "GreaterOrEqual", "Less"),
        *("LessOrEqual", "NonMaxSuppression", "NonZero", "Round", "Sign", "TopK"),
    }
)
_FLOATS = (TensorProto.FLOAT, TensorProto.DOUBLE, TensorProto.FLOAT16, TensorProto.BFLOAT16)
_FUSED_WITH_THEIR_READER = ("Cast", "DynamicQuantizeLinear", "Pad", "Transpose")


class Cut(NamedTuple):
    tensor: str
    fed_at: str = ""
    """The input of the QuantizeLinear before it. Both sides keep the pair, since a runtime fuses it into either."""
    scale: str = ""
    """The tensor that holds the size of its steps, if it is dequantized."""
    is_from_a_table: bool = False
    """It is a quantized Softmax, which an integer kernel looks up in a table of rounded values."""


def cuts_in(graph: onnx.GraphProto) -> list[Cut]:
    """The tensors at which segments may end, with the graph's outputs, in the order of the graph."""
    producers = {name: node for node in graph.node for name in node.output if name}
    readers: dict[str, list[onnx.NodeProto]] = {}
    for node in graph.node:
        for name in node.input:
            readers.setdefault(name, []).append(node)
    variables = variables_in(graph)
    data = computed_from(graph, variables - producers.keys())
    wanted = {value.name for value in graph.output}
    for node in graph.node:
        wanted.update(name for name in _tensors_to_cut(node, producers, readers, variables) if name in data)
    return [_cut_at(name, producers) for name in producers if name in wanted]


def _tensors_to_cut(
    node: onnx.NodeProto,
    producers: Mapping[str, onnx.NodeProto],
    readers: Mapping[str, Sequence[onnx.NodeProto]],
    variables: set[str],
) -> Iterator[str]:
    op = node.op_type
    if op == "DequantizeLinear":
        yield from node.output if _op_of(node.input[0], producers) == "QuantizeLinear" else ()
    elif op == "QuantizeLinear":
        if any(reader.op_type != "DequantizeLinear" for reader in readers.get(node.output[0], ())):
            yield node.output[0]
    elif op.startswith("QLinear") or op == "QGemm":
        yield node.output[0]
    elif op in _STEPPED or (op == "Cast" and any(a.name == "to" and a.i not in _FLOATS for a in node.attribute)):
        yield from node.input
    elif op in WEIGHTED and len(node.input) > 1 and node.input[1] not in variables:
        name = node.input[0]
        while (source := producers.get(name)) and source.op_type in _FUSED_WITH_THEIR_READER:
            name = source.input[0]
        yield name


def _cut_at(name: str, producers: Mapping[str, onnx.NodeProto]) -> Cut:
    node = producers[name]
    if node.op_type == "DequantizeLinear" and _op_of(node.input[0], producers) == "QuantizeLinear":
        unrounded = producers[node.input[0]].input[0]
        return Cut(name, unrounded, node.input[1], _op_of(unrounded, producers) == "Softmax")
    return Cut(name, is_from_a_table=node.op_type == "QLinearSoftmax")


def _op_of(name: str, producers: Mapping[str, onnx.NodeProto]) -> str:
    return producers[name].op_type if name in producers else ""
