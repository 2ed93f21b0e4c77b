"""Ops that combine a line of values, with one edge value at each place of the line in turn."""

import math
from collections.abc import Iterator
from itertools import product

import numpy as np

from epgate.recipes.grids.draws import activations, int64s, weights
from epgate.recipes.grids.edges._values import FLOATS, edges, is_number
from epgate.recipes.grids.graphs import call, grid_case
from epgate.recipes.recipe import Recipe
from epgate.tensors.values import Array

_LINE = 35


def _diagonals(odd: Array, usual: Array) -> Array:
    """For each pair, a square of the usual value with the odd one on its diagonal: once in each row and column."""
    return np.where(np.eye(_LINE, dtype=bool), odd[:, None, None], usual[:, None, None])


def _neighbours(dtype: str, largest: bool) -> Array:
    """Each edge among copies of the next one. The spec orders neither NaN nor the two zeros."""
    values = np.unique(edges(dtype, is_number) + np.array(0, dtype))
    return _diagonals(values[1:], values[:-1]) if largest else _diagonals(values[:-1], values[1:])


def _extremes() -> Iterator[Recipe]:
    for (end, largest), dtype in product((("Max", True), ("Min", False)), (*FLOATS, "int8", "uint8", "int32", "int64")):
        feed = {"x": _neighbours(dtype, largest)}
        what = f"each edge of {dtype} from the next one, at every place of a line"
        axes = {"rows": [2], "columns": [1], "squares": [1, 2], "stack": [0]}
        yield grid_case(
            f"reduce{end}-{dtype}",
            f"Reduce{end} tells {what}.",
            {name: call(f"Reduce{end}", "x", axes=along) for name, along in axes.items()},
            feed,
            rtol=0,
            atol=0,
        )
        yield grid_case(
            f"arg{end}-{dtype}",
            f"Arg{end} tells {what}.",
            {
                "rows": call(f"Arg{end}", "x", axis=2),
                "columns": call(f"Arg{end}", "x", axis=1),
                "rows_last": call(f"Arg{end}", "x", axis=2, select_last_index=1),
            },
            feed,
        )
        if dtype not in ("int8", "uint8", "float16"):
            yield grid_case(
                f"topk-{end}-{dtype}",
                f"TopK for the {'largest' if largest else 'smallest'} values tells {what}.",
                {f"values{k}, indices{k}": call("TopK", "x", f"k{k}", largest=int(largest)) for k in (1, 3, 20)},
                feed,
                constants={f"k{k}": int64s(k) for k in (1, 3, 20)},
                rtol=0,
                atol=0,
            )


def _pools() -> Iterator[Recipe]:
    for dtype in ("float32", "float64", "int8", "uint8"):
        yield grid_case(
            f"maxpool-{dtype}",
            f"MaxPool tells each edge of {dtype} from the next one, and its padding never wins, even over the lowest.",
            {"y": call("MaxPool", "x", kernel_shape=[3, 3], strides=[2, 2], pads=[1, 1, 1, 1])},
            {"x": _neighbours(dtype, True)[None, :, :9]},
            rtol=0,
            atol=0,
        )


def _sums() -> Iterator[Recipe]:
    """Each sum is exact in any order."""
    for dtype in ("float32", "float64", "int32", "int64"):
        if dtype in FLOATS:
            tiny = float(np.finfo(dtype).smallest_subnormal)
            odd, usual = np.array([(math.nan, 1), (math.inf, -1), (-math.inf, 1), (3 * tiny, 0), (0, tiny)], dtype).T
        else:
            odd = edges(dtype)[2:-2]
            usual = np.ones_like(odd)
        x = _diagonals(odd, usual)
        for op in ("ReduceSum", "ReduceL1", "ReduceProd", "CumSum"):
            axes = {"rows": 2, "columns": 1}
            fed_axis = op in ("ReduceSum", "CumSum")
            yield grid_case(
                f"{op}-{dtype}",
                f"{op} keeps an edge of {dtype} at every place of a line.",
                {
                    name: call(op, "x", f"{name}_axis") if fed_axis else call(op, "x", axes=[axis])
                    for name, axis in axes.items()
                },
                {"x": x},
                constants={f"{name}_axis": axis if op == "CumSum" else [axis] for name, axis in axes.items()},
                rtol=0,
                atol=0,
            )


def _masks() -> Iterator[Recipe]:
    for op, dtype in product(("Softmax", "LogSoftmax", "ReduceLogSumExp"), ("float32", "float64")):
        lowest = float(np.finfo(dtype).min)
        pairs = [(-math.inf, 1), (1, -math.inf), (0, lowest), (lowest, 0), (1e4, -1e4), (-1e4, -1e4)]
        yield grid_case(
            f"{op}-{dtype}",
            f"{op} takes lines of {dtype} that are masked by minus infinity or the lowest value, or lie far from zero.",
            {
                name: call(op, "x", axes=[axis]) if op.startswith("Reduce") else call(op, "x", axis=axis)
                for name, axis in (("rows", 2), ("columns", 1))
            },
            {"x": _diagonals(*np.array(pairs, dtype).T)},
        )


def _products() -> Iterator[Recipe]:
    """A kernel that pads a tile with zeros, or reads beyond a row, would spread these values to other outputs."""
    for name, value in (("nan", math.nan), ("infinity", math.inf)):
        x = activations(2 * _LINE, _LINE).sample(name)
        x[::2][np.diag_indices(_LINE)] = value
        yield grid_case(
            f"matmul-{name}",
            f"A {name} at each place of every other row stays in that row of a MatMul, packed or not.",
            {"packed": call("MatMul", "x", "w"), "plain": call("MatMul", "x", "v")},
            {"x": x, "v": weights(_LINE, 19)},
            constants={"w": weights(_LINE, 19)},
        )


def recipes() -> Iterator[Recipe]:
    yield from _extremes()
    yield from _pools()
    yield from _sums()
    yield from _masks()
    yield from _products()
