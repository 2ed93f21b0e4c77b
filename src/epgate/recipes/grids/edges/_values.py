"""The values at the edges of each type, and layouts that put each of them into every lane of a vector."""

import math
from collections.abc import Callable

import numpy as np
from onnx import numpy_helper, parser

from epgate.recipes.recipe import Recipe
from epgate.tensors.values import Array

FLOATS = ("float16", "float32", "float64")
_VECTOR_BYTES = 64  # AVX-512, the widest


def edges(dtype: str, keep: Callable[[float], bool] = lambda _: True) -> Array:
    """The values of a type that `keep` accepts. Numbers are in ascending order, and NaN comes last."""
    values = _of_floats(dtype) if dtype in FLOATS else _of_integers(dtype)
    return np.array([value for value in values if keep(value)], dtype)


def is_number(value: float) -> bool:
    return not math.isnan(value)


def _of_floats(dtype: str) -> list[float]:
    limits = np.finfo(dtype)
    sizes = [float(size) for size in (0, limits.smallest_subnormal, limits.smallest_normal, 1, 2.5, limits.max, np.inf)]
    return [*(-size for size in reversed(sizes)), *sizes, math.nan]


def _of_integers(dtype: str) -> list[float]:
    """The limits, and neighbours that a narrower or a signed integer, a float32 or a float64 would confuse."""
    limits = np.iinfo(dtype)
    half = limits.max // 2 + 1
    powers = {8: (), 16: (7, 8), 32: (15, 24), 64: (31, 32, 53)}[limits.bits]
    inner = [value for power in powers for value in (2**power, 2**power + 1, -(2**power) - 1)]
    values = {limits.min, limits.min + 1, -1, 0, 1, 7, half - 1, half, limits.max - 1, limits.max, *inner}
    return sorted(value for value in values if limits.min <= value <= limits.max)


def width(dtype: str) -> int:
    """An odd length that holds two of the widest vectors and a tail."""
    return 2 * _VECTOR_BYTES // np.dtype(dtype).itemsize + 3


def rotations(values: Array, length: int) -> Array:
    """A row for each value, in which the values repeat from that one on. So each stands once in every column."""
    return values.take(np.add.outer(np.arange(len(values)), np.arange(length)), mode="wrap")


def in_every_lane(values: Array) -> list[Array]:
    """Inputs for an element-wise op: a long one with each value in every lane, then short ones that are all tail."""
    cycle = np.resize(values, len(values) | 1)  # an odd period meets every lane of a vector
    return [np.tile(cycle, width(values.dtype.name)), *np.resize(values, (math.ceil(len(values) / 3), 3))]


def showing_signs(case: Recipe, *outputs: str) -> Recipe:
    """The case with another output for each of these, which says where it is negative.

    The comparison takes -0 for 0. But y + 1 / y has the sign of y, and is never zero.
    """
    dtype = next(value.dtype for value in case.feeds[0].values() if value.dtype.kind == "f")
    case.graph.initializer.extend(
        numpy_helper.from_array(np.array(value, dtype), name) for name, value in (("one", 1), ("zero", 0))
    )
    for y in outputs:
        nodes = f"{y}_inverse = Div(one, {y})", f"{y}_away = Add({y}, {y}_inverse)", f"{y}_sign = Less({y}_away, zero)"
        case.graph.node.extend(map(parser.parse_node, nodes))
        case.graph.output.add(name=f"{y}_sign")
    return case
