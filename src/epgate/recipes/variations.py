"""Variations: changes that are written once, and applied to any recipe with `Recipe.vary`."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np
import numpy.typing as npt
import onnx
from onnx import helper, numpy_helper

from epgate.cases.model_file import graphs_in
from epgate.recipes.recipe import Recipe, Variation
from epgate.tensors.values import Array

_SHORT_TYPE_NAMES = {"float16": "fp16", "float64": "fp64"}


def constant(*names: str) -> Variation:
    """Inputs become initializers, with the values of the first data set. Most rewrites need that to fire."""

    def apply(recipe: Recipe) -> Recipe:
        for name in names:
            recipe.graph.input.remove(_named(recipe.graph.input, name))
            recipe.graph.initializer.append(numpy_helper.from_array(recipe.feeds[0][name], name))
        feeds = [{key: value for key, value in feed.items() if key not in names} for feed in recipe.feeds]
        return replace(recipe, feeds=tuple(feeds))

    return Variation(f"constant-{_slug(names)}", _are(names, "an initializer", "initializers"), apply)


def fed(*names: str) -> Variation:
    """Initializers become inputs, so that no rewrite may rely on their values."""

    def apply(recipe: Recipe) -> Recipe:
        values: dict[str, Array] = {}
        for name in names:
            tensor = _named(recipe.graph.initializer, name)
            values[name] = numpy_helper.to_array(tensor)
            recipe.graph.initializer.remove(tensor)
            recipe.graph.input.add(name=name)
        return replace(recipe, feeds=tuple({**feed, **values} for feed in recipe.feeds))

    return Variation(f"fed-{_slug(names)}", _are(names, "fed at run time", "fed at run time"), apply)


def tapped(*names: str) -> Variation:
    """Intermediates become graph outputs too, so that a fusion must keep them."""

    def apply(recipe: Recipe) -> Recipe:
        for name in names:
            recipe.graph.output.add(name=name)
        return recipe

    return Variation(f"tapped-{_slug(names)}", _are(names, "a graph output too", "graph outputs too"), apply)


def second_reader(name: str, op: str = "Abs") -> Variation:
    """An intermediate gets another consumer, so that a fusion must keep it."""

    def apply(recipe: Recipe) -> Recipe:
        recipe.graph.node.append(helper.make_node(op, [name], [f"{name}_read"]))
        recipe.graph.output.add(name=f"{name}_read")
        return recipe

    return Variation(f"shared-{_slug([name])}", f"`{name}` has a second reader", apply)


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


Named = TypeVar("Named", onnx.ValueInfoProto, onnx.TensorProto)


def _named(values: Iterable[Named], name: str) -> Named:
    for value in values:
        if value.name == name:
            return value
    raise ValueError(f"the variation names {name!r}, which the graph does not have in that role")


def _slug(names: Sequence[str]) -> str:
    return "-".join(names).replace("_", "-").lower()


def _are(names: Sequence[str], one: str, several: str) -> str:
    quoted = [f"`{name}`" for name in names]
    return f"{quoted[0]} is {one}" if len(names) == 1 else f"{', '.join(quoted[:-1])} and {quoted[-1]} are {several}"
