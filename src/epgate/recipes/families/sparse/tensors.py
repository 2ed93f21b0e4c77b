"""The text syntax has no sparse tensors, so each recipe has a dense initializer `w` that is then stored sparsely."""

from collections.abc import Iterator
from typing import Literal

import numpy as np
import onnx
from onnx import helper, numpy_helper

from epgate.recipes.data import Data, flags, floats, integers
from epgate.recipes.recipe import Recipe, Variation, recipe
from epgate.recipes.variations import in_branch, in_type, tapped
from epgate.recipes.variations.edits import named

_Indices = Literal["linear", "coordinates", "no"]

_MATRIX: list[list[float]] = [[0, 1.5, 0, 0], [0, 0, 0, 0], [-2, 0, 0, 0.25]]


def _take_sparse(graph: onnx.GraphProto, indices: _Indices) -> onnx.SparseTensorProto:
    tensor = named(graph.initializer, "w")
    graph.initializer.remove(tensor)
    dense = numpy_helper.to_array(tensor)
    sparse = onnx.SparseTensorProto(values=numpy_helper.from_array(dense[dense.astype(bool)], "w"), dims=dense.shape)
    if indices != "no":
        places = np.flatnonzero(dense) if indices == "linear" else np.argwhere(dense)
        sparse.indices.CopyFrom(numpy_helper.from_array(places.astype(np.int64)))
    return sparse


def _constant(indices: _Indices = "linear") -> Variation:
    def apply(made: Recipe) -> Recipe:
        made.graph.node.insert(
            0, helper.make_node("Constant", [], ["w"], sparse_value=_take_sparse(made.graph, indices))
        )
        return made.stating(about=("Constant",))

    return Variation(f"constant-{indices}-indices", f"`w` is a sparse Constant with {indices} indices", apply)


def _initializer(indices: _Indices = "linear") -> Variation:
    def apply(made: Recipe) -> Recipe:
        made.graph.sparse_initializer.append(_take_sparse(made.graph, indices))
        return made

    return Variation(f"initializer-{indices}-indices", f"`w` is a sparse initializer with {indices} indices", apply)


def _reading(name: str, purpose: str, node: str, x: Data, w: Data) -> Recipe:
    op = node.partition("(")[0].rpartition(".")[2]
    graph = f"(x) => (y) {{ y = {node} }}"
    return recipe(name, purpose, graph, {"x": x}, {"x": x}, constants={"w": w}, opset=11, about=[op])


def _layouts() -> Iterator[Recipe]:
    matrix = _reading("matrix", "Each stored value lands in its place.", "Add(x, w)", floats(3, 4), _MATRIX)
    yield matrix.vary(_constant())
    yield matrix.vary(_constant("coordinates"))
    yield matrix.vary(_constant(), tapped("w"))
    yield matrix.vary(_constant(), in_branch())
    yield matrix.vary(in_type(np.float16), _constant())
    cube = np.zeros((2, 3, 24), np.float32)
    cube[0, 0, 0], cube[0, 2, 5], cube[1, 0, 23], cube[1, 2, 23] = 1, 2, 3, 4
    yield _reading(
        "rank3", "The first and last places of three unequal axes are reached.", "Add(x, w)", floats(24), cube
    ).vary(_constant("coordinates"))
    zeros = _reading(
        "all-zero", "A tensor with no stored values is zeros.", "Add(x, w)", floats(4), np.zeros((3, 4), np.float32)
    )
    yield zeros.vary(_constant())
    yield zeros.vary(_constant("no")).stating(upstream=("https://github.com/microsoft/onnxruntime/pull/27323",))


def _types() -> Iterator[Recipe]:
    yield _reading(
        "int64", "Values of eight bytes are copied whole.", "Add(x, w)", integers(4, low=0, high=9), [0, 2**40, 0, -3]
    ).vary(_constant())
    yield _reading(
        "bool", "Values of one byte are copied alone.", "Xor(x, w)", flags(2, 5), [False, True, False, False, True]
    ).vary(_constant())
    yield _reading(
        "strings", "A string that is not stored is empty.", "Gather(w, x)", [3, 0, 1], ["", "elm", "", "fir"]
    ).vary(_constant())


def _initializers() -> Iterator[Recipe]:
    """ONNX's checker lets no standard op read a sparse initializer, so a contrib op does."""
    bias = _reading(
        "bias", "A kernel gets a sparse bias as a dense one.", "com.microsoft.BiasGelu(x, w)", floats(2, 4), _MATRIX[2]
    )
    yield bias.vary(_initializer())
    yield bias.vary(_initializer("coordinates"), in_branch())


def recipes() -> Iterator[Recipe]:
    for group in (_layouts, _types, _initializers):
        yield from group()
