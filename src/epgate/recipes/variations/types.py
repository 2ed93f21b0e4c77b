"""The element type, and the opset."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import numpy.typing as npt
import onnx
from onnx import helper, numpy_helper

from epgate.model.graph import graphs_in
from epgate.recipes.recipe import Recipe, Variation
from epgate.tensors.values import Array

_SHORT_TYPE_NAMES = {"float16": "fp16", "float64": "fp64"}


def in_type(dtype: npt.DTypeLike, *, keep: Sequence[str] = ()) -> Variation:
    """Every float32 input, constant and Cast takes another type, but for the values named in `keep`."""
    target = np.dtype(dtype)

    def convert(name: str, value: Array) -> Array:
        return value.astype(target) if value.dtype == np.float32 and name not in keep else value

    def apply(recipe: Recipe) -> Recipe:
        for graph in graphs_in(recipe.graph):
            _retype(graph, target, keep)
        feeds = [{name: convert(name, value) for name, value in feed.items()} for feed in recipe.feeds]
        return replace(recipe, feeds=tuple(feeds))

    return Variation(_SHORT_TYPE_NAMES.get(target.name, target.name), f"the data is {target.name}", apply)


def at_opset(opset: int) -> Variation:
    """The same graph under another opset. Kernels and rewrites are registered per opset, and get left behind."""
    return Variation(f"opset{opset}", f"the opset is {opset}", lambda recipe: replace(recipe, opset=opset))


def _retype(graph: onnx.GraphProto, target: np.dtype[np.generic], keep: Sequence[str]) -> None:
    element_type = helper.np_dtype_to_tensor_dtype(target)
    tensors = [tensor for tensor in graph.initializer if tensor.name not in keep]
    for node in graph.node:
        for attribute in node.attribute if node.output[0] not in keep else ():
            if attribute.HasField("t"):
                tensors.append(attribute.t)
            elif node.op_type == "Cast" and attribute.name == "to" and attribute.i == onnx.TensorProto.FLOAT:
                attribute.i = element_type
    for tensor in tensors:
        if tensor.data_type == onnx.TensorProto.FLOAT:
            tensor.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(tensor).astype(target), tensor.name))
    for value in (*graph.input, *graph.output, *graph.value_info):
        if value.type.tensor_type.elem_type == onnx.TensorProto.FLOAT and value.name not in keep:
            value.type.tensor_type.elem_type = element_type
