"""Dimensions: what the model declares, how large the data is, and how axes are counted."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import onnx
from onnx import helper, numpy_helper

from epgate.model.graph import graphs_in
from epgate.recipes.build_case import tensors_of
from epgate.recipes.recipe import Recipe, Variation
from epgate.recipes.variations.edits import are, named, slug
from epgate.tensors.values import Array

_COUNTS_IN_THE_OUTPUT = ("Unsqueeze", "OneHot")
_AXES_INPUT = {"Slice": 3, "Pad": 3, "Squeeze": 1, "Unsqueeze": 1, "CumSum": 1}


def static() -> Variation:
    """Only the data sets that have the first one's shapes stay, so shape inference knows every size."""

    def apply(recipe: Recipe) -> Recipe:
        shapes = {name: value.shape for name, value in recipe.feeds[0].items()}
        for declared in recipe.graph.input:
            declared.ClearField("type")
        feeds = [feed for feed in recipe.feeds if all(shapes.get(n) == value.shape for n, value in feed.items())]
        return replace(recipe, feeds=tuple(feeds))

    return Variation("static", "every dimension is static", apply)


def symbolic(*names: str, axes: Sequence[int] | None = None) -> Variation:
    """Inputs declare symbols for their dimensions, all or those of `axes`, so no rewrite may rely on a size."""

    def apply(recipe: Recipe) -> Recipe:
        for name in names:
            first = recipe.feeds[0][name]
            chosen = range(first.ndim) if axes is None else [axis % first.ndim for axis in axes]
            sizes = zip(*(feed[name].shape for feed in recipe.feeds), strict=True)
            dims = [
                each[0]
                if axis not in chosen and len(set(each)) == 1
                else f"d{first.ndim - axis}_{'_'.join(map(str, each))}"
                for axis, each in enumerate(sizes)
            ]
            declared = helper.make_tensor_type_proto(helper.np_dtype_to_tensor_dtype(first.dtype), dims)
            named(recipe.graph.input, name).type.CopyFrom(declared)
        return recipe

    which = "every dimension" if axes is None else f"the dimensions {list(axes)}"
    return Variation(f"symbolic-{slug(names)}", are(names, f"symbolic in {which}", f"symbolic in {which}"), apply)


def empty(*names: str, axis: int = 0) -> Variation:
    """A run in the middle has no elements along an axis, and the runs around it have."""

    def apply(recipe: Recipe) -> Recipe:
        first, *rest = recipe.feeds
        emptied = {**first, **{name: first[name].take([], axis) for name in names}}
        return replace(recipe, feeds=(first, emptied, *(rest[:1] or [first])))

    return Variation(f"empty-{slug(names)}", f"in one run {are(names, 'empty', 'empty')} along axis {axis}", apply)


def size_one(*names: str, axis: int = 0) -> Variation:
    """Inputs or constants keep only their first slice along an axis, and broadcast."""
    clause = f"{are(names, 'of size 1', 'of size 1')} along axis {axis}"
    return _reshaping(f"unit-{slug(names)}", clause, names, lambda value: value.take([0], axis))


def scalar(*names: str) -> Variation:
    """Inputs or constants keep only their first element, at rank 0."""
    return _reshaping(
        f"scalar-{slug(names)}", are(names, "a scalar", "scalars"), names, lambda v: np.asarray(v.flat[0])
    )


def at_rank(rank: int, *names: str) -> Variation:
    """Inputs or constants gain leading axes of size 1. By broadcasting, so may the result, which a fusion forgets."""
    clause = are(names, f"of rank {rank}", f"of rank {rank}")
    return _reshaping(f"rank{rank}-{slug(names)}", clause, names, lambda v: v.reshape((1,) * (rank - v.ndim) + v.shape))


def negative_axes() -> Variation:
    """Every `axis` and `axes` of the main graph, as an attribute or a constant input, counts from the back."""

    def apply(recipe: Recipe) -> Recipe:
        tensors, before = tensors_of(recipe), recipe.graph.SerializeToString()
        for node in recipe.graph.node:
            counted = node.output[0] if node.op_type in _COUNTS_IN_THE_OUTPUT else next(iter(node.input), "")
            if isinstance(value := tensors.get(counted), np.ndarray):
                _count_from_the_back(node, value.ndim, recipe.graph)
        if recipe.graph.SerializeToString() == before:
            raise ValueError("the graph states no axis that could be negative")
        return recipe

    return Variation("negative-axes", "axes count from the back", apply)


def _count_from_the_back(node: onnx.NodeProto, rank: int, graph: onnx.GraphProto) -> None:
    for attribute in node.attribute:
        if attribute.name == "axis" and 0 <= attribute.i < rank:
            attribute.i -= rank
        elif attribute.name == "axes":
            attribute.ints[:] = [axis % rank - rank for axis in attribute.ints]
    position = 1 if node.op_type.startswith("Reduce") else _AXES_INPUT.get(node.op_type, len(node.input))
    for tensor in [tensor for tensor in graph.initializer if tensor.name in node.input[position : position + 1]]:
        # A constant of its own, since the same one may serve a node of another rank, or as a size.
        node.input[position] = f"{node.output[0]}_axes"
        axes = np.asarray(numpy_helper.to_array(tensor) % rank - rank)
        graph.initializer.append(numpy_helper.from_array(axes, node.input[position]))
        if not any(tensor.name in other.input for inner in graphs_in(graph) for other in inner.node):
            graph.initializer.remove(tensor)


def _reshaping(suffix: str, clause: str, names: Sequence[str], change: Callable[[Array], Array]) -> Variation:
    def apply(recipe: Recipe) -> Recipe:
        for name in names:
            if name in recipe.feeds[0]:
                named(recipe.graph.input, name).ClearField("type")
            else:
                tensor = named(recipe.graph.initializer, name)
                tensor.CopyFrom(numpy_helper.from_array(change(numpy_helper.to_array(tensor)), name))
        feeds = [{name: change(v) if name in names else v for name, v in feed.items()} for feed in recipe.feeds]
        return replace(recipe, feeds=tuple(feeds))

    return Variation(suffix, clause, apply)
