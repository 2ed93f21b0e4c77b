"""What values an input may take, judged by the nodes that read it and by its name."""

import contextlib
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

import onnx

from epgate.model.graph import graphs_in

Shape = Sequence[int]

# These hand on the values of their first input.
_VALUE_PRESERVING = (
    *("Cast", "Concat", "Expand", "Flatten", "Identity"),
    *("Reshape", "Slice", "Squeeze", "Transpose", "Unsqueeze"),
)
_LARGEST_SHAPE_TENSOR = 64


@dataclass(frozen=True)
class Role:
    meaning: str
    ends: tuple[float, float] | None = None
    """Values are drawn between these, both included."""
    values: Sequence[float] = ()
    """Or they are these, repeated as needed. An input of unstated length gets as many as there are."""


_BY_POSITION = {
    ("ConstantOfShape", 0): Role("a shape", (2, 4)),
    ("CumSum", 1): Role("an axis", values=[0]),
    ("Div", 1): Role("a divisor", (1, 4)),
    ("Mod", 1): Role("a divisor", (1, 4)),
    ("Log", 0): Role("positive", (0.1, 2)),
    ("Pow", 0): Role("positive", (0.1, 2)),
    ("Reciprocal", 0): Role("positive", (0.1, 2)),
    ("Sqrt", 0): Role("positive", (0.1, 2)),
    ("BatchNormalization", 4): Role("a variance", (0.1, 2)),
    ("QuantizeLinear", 1): Role("a scale", (0.01, 0.1)),
    ("DequantizeLinear", 1): Role("a scale", (0.01, 0.1)),
    ("Loop", 0): Role("a trip count", values=[3]),
    ("Loop", 1): Role("a loop's condition", values=[1]),
    ("NonMaxSuppression", 2): Role("a count", values=[10]),
    ("NonMaxSuppression", 3): Role("a threshold", values=[0.5]),
    ("OneHot", 1): Role("a depth", values=[10]),
    ("Pad", 1): Role("pads", (0, 1)),
    ("Range", 0): Role("a start", values=[0]),
    ("Range", 1): Role("a limit", (4, 8)),
    ("Range", 2): Role("a step", values=[1]),
    ("Slice", 1): Role("starts", values=[0]),
    ("Slice", 2): Role("ends", (1, 4)),
    ("Slice", 4): Role("steps", values=[1]),
    ("Tile", 1): Role("repeats", (1, 3)),
    ("TopK", 1): Role("a count", values=[1]),
}


class Roles:
    """Finds the roles of the inputs of one model, at one shape for each input."""

    def __init__(self, model: onnx.ModelProto, shapes: Mapping[str, Shape]) -> None:
        self._inputs, self._shapes = shapes, _all_shapes(model, shapes)
        self._declared = {value.name: value.type for value in model.graph.input}
        self._readers: dict[str, list[tuple[onnx.NodeProto, int]]] = {}
        for node in (node for graph in graphs_in(model.graph) for node in graph.node):
            for position, name in enumerate(node.input):
                self._readers.setdefault(name, []).append((node, position))

    def of(self, name: str, length: int | None, *, is_float: bool) -> Role | None:
        """Finds an input's role. `length` is that of its last axis, if the model or the user states it."""
        roles = [role for node, position in self._uses(name) if (role := self._role(node, position, length))]
        words = name.lower()
        if not is_float and (size := self._length_beside(name)):
            return Role("a length", values=[size])
        if indices := [role.ends[1] for role in roles if role.meaning == "indices" and role.ends]:
            if "position" in words and length:
                return Role("positions", values=[k % (min(indices) + 1) for k in range(length)])
            if "mask" not in words:
                return Role("indices", (0, min(indices)))
        if "mask" in words:
            return Role("a mask", values=[1])
        if "position" in words and length and not is_float:
            return Role("positions", values=range(length))
        return roles[0] if roles else None

    def _length_beside(self, name: str) -> int | None:
        """For an input such as `input_lengths`, the length of the input whose name is most like its own."""
        if not re.search(r"(?i)(^|_)(len|lens|length|lengths)$", name):
            return None
        others = [other for other, shape in self._inputs.items() if len(shape) > 1 and other != name]
        beside = max(others, key=lambda other: SequenceMatcher(None, other, name).ratio(), default=None)
        if beside is None:
            return None
        shape, dims = self._inputs[beside], self._declared[beside].tensor_type.shape.dim
        axes = [axis for axis, dim in enumerate(dims) if not dim.dim_value > 0 and "batch" not in dim.dim_param.lower()]
        is_time_first = any(node.op_type in ("GRU", "LSTM", "RNN") for node, _ in self._readers.get(beside, ()))
        return shape[0 if is_time_first else max(axes, default=0) or 1]

    def _uses(self, name: str) -> Iterator[tuple[onnx.NodeProto, int]]:
        names = [name]
        for each in names:
            for node, position in self._readers.get(each, ()):
                if node.op_type in _VALUE_PRESERVING and (position == 0 or node.op_type == "Concat"):
                    names += [output for output in node.output if output not in names]
                else:
                    yield node, position

    def _role(self, node: onnx.NodeProto, position: int, length: int | None) -> Role | None:
        data = self._shapes.get(node.input[0])
        match node.op_type, position:
            case "Gather" | "GatherElements" | "ScatterElements" | "GatherBlockQuantized", 1:
                axis = next(
                    (attribute.i for attribute in node.attribute if attribute.name in ("axis", "gather_axis")), 0
                )
                return _indices(data[axis] if data and -len(data) <= axis < len(data) else 1)
            case "GatherND" | "ScatterND", 1:
                return _indices(min(data[: length or 1]) if data else 1)
            case "RoiAlign", 2:
                return _indices(data[0] if data else 1)
            case "EmbedLayerNormalization" | "QEmbedLayerNormalization", 0 | 1:
                table = [*node.input, ""][2 if position == 0 else 4] if len(node.input) > 3 else ""
                return _indices((self._shapes.get(table) or [1])[0])
        return _geometry(node, position, length, data) or _BY_POSITION.get((node.op_type, position))


def _geometry(node: onnx.NodeProto, position: int, length: int | None, data: Shape | None) -> Role | None:
    """Finds the role of a shape, sizes, pads or axes. `data` is the shape of the node's first input."""
    is_known = data is not None and min(data, default=0) >= 0
    match node.op_type, position:
        case "Reshape", 1 if data and is_known:
            return Role("a shape", values=_regrouped(data, length or len(data)))
        case "Reshape", 1:
            return Role("a shape", values=[1] * ((length or 1) - 1) + [-1])
        case "Expand", 1:
            wider = [2] * (length or 0) + [2 if size == 1 else abs(size) for size in data or [-1]]
            return Role("a shape", values=wider[-(length or len(wider)) :])
        case "Resize" | "Upsample", 1 | 2 | 3 if data and (position > 1 or len(node.input) == 2):
            scales = [2 if axis >= min(2, len(data) - 1) else 1 for axis in range(len(data))]
            sizes = [abs(size) * scale for size, scale in zip(data, scales, strict=True)]
            meaning, values = ("sizes", sizes) if position == 3 else ("scales", scales)
            return Role(meaning, values=values[-(length or len(data)) :])
        case "Pad", 1 if data and not length:
            return Role("pads", values=[0, 1] * len(data))
        case "Tile", 1 if data and not length:
            return Role("repeats", values=[2] * len(data))
        case ("Slice", 3) | ("Unsqueeze", 1):
            return Role("axes", values=range(length or 1))
        case op, 1 if op.startswith("Reduce"):
            return Role("axes", values=range(length or 1))
    return None


def _indices(size: int) -> Role:
    return Role("indices", (0, max(size, 1) - 1))


def _regrouped(shape: Shape, rank: int) -> list[int]:
    """Returns another shape of as many elements."""
    padded = [*[1] * (rank - len(shape)), *reversed(shape)]
    return [*padded[: rank - 1], math.prod(padded[rank - 1 :])]


def _all_shapes(model: onnx.ModelProto, inputs: Mapping[str, Shape]) -> dict[str, Shape]:
    """Infers the shapes of all values; an unknown size is -1. Weights stand in as inputs, so that none is copied."""
    graph = onnx.GraphProto(node=model.graph.node)
    types = {value.name: value.type.tensor_type.elem_type for value in model.graph.input}
    shapes = {**{t.name: list(t.dims) for each in graphs_in(model.graph) for t in each.initializer}, **inputs}
    for tensor in model.graph.initializer:
        if math.prod(tensor.dims) <= _LARGEST_SHAPE_TENSOR:
            graph.initializer.append(tensor)
        else:
            types[tensor.name] = tensor.data_type
    graph.input.extend(onnx.helper.make_tensor_value_info(name, kind, shapes.get(name)) for name, kind in types.items())
    light = onnx.ModelProto(ir_version=max(model.ir_version, 4), opset_import=model.opset_import, graph=graph)
    with contextlib.suppress(onnx.shape_inference.InferenceError, onnx.checker.ValidationError, ValueError):
        light = onnx.shape_inference.infer_shapes(light, data_prop=True)
    for value in light.graph.value_info:
        if value.type.tensor_type.HasField("shape"):
            dims = value.type.tensor_type.shape.dim
            shapes.setdefault(value.name, [dim.dim_value if dim.HasField("dim_value") else -1 for dim in dims])
    return shapes
