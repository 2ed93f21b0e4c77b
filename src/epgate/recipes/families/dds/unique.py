"""Unique alone: both orders, slices along an axis, types, and each set of optional outputs."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.data import Data, integers
from epgate.recipes.recipe import Recipe, recipe
from epgate.recipes.variations import constant, in_type

_REPEATS = [4.0, -1.5, 4.0, 7.0, 0.0, -1.5, 4.0, -3.0]
_ROWS = [[2.0, 1.0, 5.0], [1.0, 9.0, 0.0], [2.0, 1.0, 5.0], [2.0, 1.0, -4.0], [1.0, 9.0, 0.0], [2.0, 0.0, 8.0]]


def _unique(
    name: str, purpose: str, *inputs: Data, attributes: str = "", outputs: str = "y, first, inverse, counts"
) -> Recipe:
    graph = f"""(x) => ({outputs.replace(" ,", "")}) {{
        {outputs} = Unique {attributes} (x)
    }}"""
    return recipe(f"unique-{name}", f"Unique {purpose}.", graph, *({"x": x} for x in inputs), about=["Unique"])


def _elements() -> Iterator[Recipe]:
    runs = (_REPEATS, [2.5] * 8, [8.0, 7.0, 6.0, 5.0, 1.0, 2.0, 3.0, 4.0])
    ascending = _unique("sorted", "sorts by default, whether some, all or none of the values repeat", *runs)
    yield ascending
    yield ascending.vary(in_type(np.float64))
    yield _unique("unsorted", "numbers the values by their first occurrence", *runs, attributes="<sorted = 0>")
    yield _unique(
        "flattened",
        "flattens its input when there is no axis, and its inverse indices too",
        *(integers(2, 3, 2, low=-high, high=high) for high in (1, 5)),
    )
    yield _unique("empty", "gives four empty outputs for an empty input, and goes on", _REPEATS, [], [3.0])
    yield _unique(
        "close-floats",
        "tells apart neighbouring floats, and sorts the infinities to the ends",
        [1 + 2**-23, np.inf, 1.0, -np.inf, 1 - 2**-24, np.inf, 1.0],
    )
    yield _unique("int64-high-bits", "compares all 64 bits", [2**53 + 1, 2**53, 2**32, 0, -(2**63), 2**63 - 1, 2**53])
    yield _unique("int8", "sorts bytes as signed", np.array([127, -128, 0, -1, 127, -1, 1], np.int8))
    yield _unique("int32", "takes int32, the usual type of labels", integers(9, low=-2, high=3, dtype=np.int32))
    yield _unique("strings", "sorts a string after its prefix", ["ab", "b", "", "a", "ab", "abc", "b"], ["x"] * 7)


def _slices() -> Iterator[Recipe]:
    yield _unique(
        "rows", "sorts rows by the first element in which they differ", _ROWS, _ROWS[:1] * 6, attributes="<axis = 0>"
    )
    yield _unique(
        "columns-unsorted",
        "keeps columns in their order, along a negative axis",
        *(np.array(rows, np.float32).T.copy() for rows in (_ROWS, _ROWS[::-1])),
        attributes="<axis = -1, sorted = 0>",
    )
    planes = np.array([[[1, 2], [3, 4]], [[1, 2], [0, 9]], [[1, 1], [7, 7]]], np.int64)
    yield _unique(
        "middle-axis",
        "compares slices that are not contiguous, in row-major order",
        *(np.stack(list(planes[order]), 1) for order in ([0, 1, 0, 2, 1], [1, 0, 0, 0, 1])),
        attributes="<axis = 1>",
    )
    yield _unique(
        "string-rows",
        "compares rows of strings word by word, not joined",
        [["ab", "c"], ["a", "bc"], ["ab", "c"], ["", "abc"]],
        attributes="<axis = 0>",
    )
    yield _unique(
        "vector-along-axis", "takes slices of a vector, which are scalars", _REPEATS, [1.0], attributes="<axis = -1>"
    )
    yield _unique(
        "no-rows",
        "keeps the row length when there is no row",
        _ROWS,
        np.zeros((0, 3), np.float32),
        attributes="<axis = 0>",
    )


def _optional_outputs() -> Iterator[Recipe]:
    runs = (_REPEATS, _REPEATS[:3])
    yield _unique("values-only", "works with none of its optional outputs", *runs, outputs="y")
    yield _unique(
        "inverse-only",
        "gives the inverse indices after omitted first indices",
        *runs,
        attributes="<sorted = 0>",
        outputs="y, , inverse",
    )
    counts = _unique("counts-only", "gives the counts after two omitted outputs", _REPEATS, outputs="y, , , counts")
    yield counts
    yield counts.vary(constant("x")).stating(
        fixed_by=(27620,), upstream=("https://github.com/microsoft/onnxruntime/pull/27620",)
    )


def recipes() -> Iterator[Recipe]:
    yield from _elements()
    yield from _slices()
    yield from _optional_outputs()
