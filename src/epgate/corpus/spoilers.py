"""Ways to spoil a case as a real bug would. Each edits a copy of the model or the data, if it finds what it needs."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import onnx
from onnx import helper

from epgate.cases.case import Case
from epgate.model.graph import graphs_in
from epgate.recipes.variations.edits import insert_after
from epgate.tensors.values import Value

Edit = Callable[[onnx.NodeProto, onnx.GraphProto, Mapping[str, onnx.TypeProto.Tensor]], bool]
"""Spoils one node, given its graph and the types of the values, and says whether it could."""

_BIAS_INPUT = {
    **dict.fromkeys(("Conv", "Gemm", "LayerNormalization"), 2),
    "FastGelu": 1,
    "SkipSimplifiedLayerNormalization": 3,
    "SkipLayerNormalization": 4,
    "DynamicQuantizeMatMul": 4,
    "MatMulIntegerToFloat": 6,
}
_ZERO_POINT_INPUT = {
    **dict.fromkeys(("ConvInteger", "DequantizeLinear", "MatMulInteger"), 2),
    "DynamicQuantizeMatMul": 3,
    "MatMulIntegerToFloat": 4,
}


@dataclass(frozen=True)
class Spoiler:
    name: str
    apply: Callable[[Case], Case | None]


def _on_nodes(name: str, *edits: Edit) -> Spoiler:
    """Spoils every node that it can, as a faulty kernel would."""

    def apply(case: Case) -> Case | None:
        model = onnx.shape_inference.infer_shapes(case.model)
        graphs = list(graphs_in(model.graph))
        types = {v.name: v.type.tensor_type for g in graphs for v in (*g.input, *g.value_info, *g.output)}
        for tensor in (tensor for graph in graphs for tensor in graph.initializer):
            types[tensor.name] = helper.make_tensor_type_proto(tensor.data_type, tensor.dims).tensor_type
        spoiled = [edit(node, graph, types) for graph in graphs for node in list(graph.node) for edit in edits]
        return case.edited(model) if any(spoiled) else None

    return Spoiler(name, apply)


def _attribute(ops: Sequence[str], name: str, usual: str | int, other: str | int) -> Edit:
    """A node that has the `usual` value, or states none, gets the `other`. Any other node gets the usual one."""

    def edit(node: onnx.NodeProto, *_: object) -> bool:
        if node.op_type not in ops or node.domain:
            return False
        stated = next((attribute for attribute in node.attribute if attribute.name == name), None)
        is_usual = stated is None or stated == helper.make_attribute(name, usual)
        if stated is not None:
            node.attribute.remove(stated)
        node.attribute.append(helper.make_attribute(name, other if is_usual else usual))
        return True

    return edit


def _then(ops: Sequence[str], text: str, output: int = 0) -> Edit:
    """Nodes follow an output. `TYPE` in their text is its element type."""

    def edit(node: onnx.NodeProto, graph: onnx.GraphProto, types: Mapping[str, onnx.TypeProto.Tensor]) -> bool:
        name = node.output[output] if node.op_type in ops and output < len(node.output) else ""
        if name in types:
            insert_after(graph, name, text.replace("TYPE", str(types[name].elem_type)))
        return name in types

    return edit


def _by(op: str, operand: str) -> str:
    """Arithmetic in double, which every type can be cast to."""
    return f"""$k = Constant <value = double {{{operand}}}> ()  $wide = Cast <to = 11> ($)  $moved = {op}($wide, $k)
               $new = Cast <to = TYPE> ($moved)"""


def _tanh_for_erf(node: onnx.NodeProto, graph: onnx.GraphProto, types: Mapping[str, onnx.TypeProto.Tensor]) -> bool:
    if node.domain and node.op_type in ("Gelu", "BiasGelu"):
        node.op_type = "FastGelu"
        return True
    if node.op_type != "Erf" or node.output[0] not in types:
        return False
    node.op_type = "Identity"
    approximation = """$u = Cast <to = 1> ($)  $a = Constant <value = float {1.1283792}> ()
        $b = Constant <value = float {0.1009109}> ()  $uu = Mul($u, $u)  $buu = Mul($b, $uu)  $sum = Add($a, $buu)
        $arg = Mul($u, $sum)  $f = Tanh($arg)  $new = Cast <to = TYPE> ($f)"""
    return _then(["Identity"], approximation)(node, graph, types)


def _drop_bias(node: onnx.NodeProto, _: onnx.GraphProto, types: Mapping[str, onnx.TypeProto.Tensor]) -> bool:
    position = _BIAS_INPUT.get(node.op_type)
    if node.op_type == "BiasGelu":
        node.op_type, position = "Gelu", 1
    elif node.op_type == "Add" and all(name in types for name in node.input):
        ranks = [len(types[name].shape.dim) for name in node.input]
        if min(ranks) == 1 < max(ranks):
            node.input[:] = sorted(node.input, key=lambda name: -len(types[name].shape.dim))
            node.op_type, position = "Identity", 1
    if position is None or not any(node.input[position:]):
        return False
    del node.input[position:]
    return True


def _move_zero_point(node: onnx.NodeProto, graph: onnx.GraphProto, types: Mapping[str, onnx.TypeProto.Tensor]) -> bool:
    position = _ZERO_POINT_INPUT.get(node.op_type, len(node.input))
    if position >= len(node.input) or node.input[position] not in types:
        return False
    copy = f"{node.output[0]}_zero_point"
    identity = helper.make_node("Identity", [node.input[position]], [copy])
    moved_types = {copy: types[node.input[position]]}
    node.input[position] = copy
    graph.node.insert(list(graph.node).index(node), identity)
    return _then(["Identity"], _by("Add", "1.0"))(identity, graph, moved_types)


def _zero_goldens(case: Case) -> Case | None:
    def zeroed(goldens: dict[str, Value]) -> dict[str, Value]:
        return {name: np.zeros_like(v) if isinstance(v, np.ndarray) else v for name, v in goldens.items()}

    return replace(case, data_sets=tuple(replace(each, goldens=zeroed(each.goldens)) for each in case.data_sets))


def _stale_inputs(case: Case) -> Case | None:
    first = case.data_sets[0]
    stale = tuple(replace(each, inputs=first.inputs) for each in case.data_sets)
    return replace(case, data_sets=stale) if len(stale) > 1 else None


SPOILERS = (
    Spoiler("goldens of zeros", _zero_goldens),
    Spoiler("the first run's inputs kept", _stale_inputs),
    _on_nodes("tanh for erf", _tanh_for_erf, _attribute(["Gelu"], "approximate", "none", "tanh")),
    _on_nodes("a dropped bias", _drop_bias),
    _on_nodes("a zero point off by one", _move_zero_point, _then(["DynamicQuantizeLinear"], _by("Add", "1.0"), 2)),
    _on_nodes("a range of 256 for 255", _then(["DynamicQuantizeLinear"], _by("Mul", "0.99609375"), 1)),
    _on_nodes(
        "half-pixel for asymmetric",
        _attribute(["Resize"], "coordinate_transformation_mode", "half_pixel", "asymmetric"),
        _attribute(["RoiAlign"], "coordinate_transformation_mode", "half_pixel", "output_half_pixel"),
    ),
    _on_nodes("nearest for linear", _attribute(["Resize"], "mode", "nearest", "linear")),
    _on_nodes("an index off by one", _then(["NonZero", "Range", "ArgMax"], _by("Add", "1.0"))),
    _on_nodes("corners for centres", _attribute(["NonMaxSuppression"], "center_point_box", 0, 1)),
    _on_nodes("the wrong order", _attribute(["Unique"], "sorted", 1, 0), _attribute(["TopK"], "largest", 1, 0)),
    _on_nodes("edges for padding", _attribute(["Pad"], "mode", "constant", "edge")),
)
