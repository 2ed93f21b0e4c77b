"""Weights that stay in their files until something reads them."""

from collections.abc import Collection
from pathlib import Path

import onnx

from epgate.model.edits import copy_of
from epgate.tensors.values import Array


def mapped(tensor: onnx.TensorProto, file: Path, offset: int, length: int) -> Array:
    """An external tensor as a read-only array that is mapped from its file."""
    import onnx_ir as ir  # which is slow to load

    element_type, shape = ir.DataType(tensor.data_type), ir.Shape(tensor.dims)
    return ir.ExternalTensor(file, offset, length, element_type, shape=shape, name=tensor.name).numpy()


def with_weights_as_inputs(model: onnx.ModelProto, names: Collection[str]) -> onnx.ModelProto:
    """The model with these initializers turned into inputs, for tools that would otherwise read their files."""
    if not (weights := [tensor for tensor in model.graph.initializer if tensor.name in names]):
        return model
    copy, declared = copy_of(model), {value.name for value in model.graph.input}
    del copy.graph.initializer[:]
    copy.graph.initializer.extend(tensor for tensor in model.graph.initializer if tensor.name not in names)
    for tensor in (tensor for tensor in weights if tensor.name not in declared):
        copy.graph.input.append(onnx.helper.make_tensor_value_info(tensor.name, tensor.data_type, tensor.dims))
    return copy
