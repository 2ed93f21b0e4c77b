"""Fills in the types that a graph leaves out, from the values that it takes and gives."""

from collections.abc import Mapping, Sequence

import numpy as np
import onnx
from onnx import helper, numpy_helper

from epgate.tensors.values import Array, Value


def declare_inputs(graph: onnx.GraphProto, feeds: Sequence[Mapping[str, Array]]) -> None:
    """Types each untyped input. Axes that go through the same sizes, counted from the end, share a symbol."""
    symbols: dict[tuple[int, tuple[int, ...]], str] = {}
    for declared in graph.input:
        if declared.HasField("type"):
            continue
        values = [feed[declared.name] for feed in feeds if declared.name in feed]
        values += [numpy_helper.to_array(default) for default in graph.initializer if default.name == declared.name]
        if not values:
            raise ValueError(f"no data set feeds the input {declared.name!r}")
        dims = [
            sizes[0] if len(set(sizes)) == 1 else symbols.setdefault((axis, sizes), f"N{len(symbols)}")
            for axis, sizes in enumerate(zip(*(value.shape for value in values), strict=True), -values[0].ndim)
        ]
        declared.type.CopyFrom(helper.make_tensor_type_proto(_element_type(values[0]), dims))


def declare_outputs(model: onnx.ModelProto, goldens: Sequence[Mapping[str, Value]]) -> None:
    """Types each untyped output as exporters do: its goldens' type and rank, and the sizes that ONNX can infer."""
    inferred = {output.name: output.type for output in onnx.shape_inference.infer_shapes(model).graph.output}
    for declared in model.graph.output:
        if declared.HasField("type"):
            continue
        values = [golden[declared.name] for golden in goldens]
        tensors = [value for value in values if isinstance(value, np.ndarray)]
        if len(tensors) < len(values) or len({tensor.ndim for tensor in tensors}) > 1:
            raise ValueError(f"the output {declared.name!r} is not a tensor of one rank, so the graph must type it")
        known = inferred[declared.name].tensor_type.shape.dim
        dims = [_size(dim) for dim in known] if known else [None] * tensors[0].ndim
        declared.type.CopyFrom(helper.make_tensor_type_proto(_element_type(tensors[0]), dims))


def with_inferred_shapes(model: onnx.ModelProto) -> onnx.ModelProto:
    """The model with each tensor's shape declared, and a name for each size that is not known. Or else as it is."""
    try:
        return onnx.shape_inference.infer_shapes(model)
    except (onnx.shape_inference.InferenceError, onnx.checker.ValidationError):
        return model


def rank_of(name: str, value: Array) -> onnx.ValueInfoProto:
    """Declares a tensor's type and rank, and none of its sizes."""
    return helper.make_tensor_value_info(name, _element_type(value), [None] * value.ndim)


def contradiction(declared: onnx.ValueInfoProto, value: Value) -> str | None:
    """Says how a value departs from the type that the model declares for it, if it does."""
    if not isinstance(value, np.ndarray):
        return None
    tensor = declared.type.tensor_type
    sizes = [_size(dim) for dim in tensor.shape.dim]
    fits = len(sizes) == value.ndim and all(
        size == got for size, got in zip(sizes, value.shape, strict=True) if isinstance(size, int)
    )
    if fits and tensor.elem_type == _element_type(value):
        return None
    return f"{helper.printable_value_info(declared)} is given {value.dtype}{list(value.shape)}"


def _element_type(value: Array) -> int:
    return int(helper.np_dtype_to_tensor_dtype(value.dtype))


def _size(dim: onnx.TensorShapeProto.Dimension) -> int | str | None:
    if dim.HasField("dim_value"):
        return int(dim.dim_value)
    return dim.dim_param if dim.dim_param and not dim.dim_param.startswith("unk__") else None
