"""Element-wise ops and reductions on tensors that are large enough to be split over threads."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from epgate.recipes.data import Draw, flags, floats, integers
from epgate.recipes.grids.draws import anything, int64s, steps
from epgate.recipes.grids.graphs import call, grid_case, label
from epgate.recipes.recipe import Recipe

_AXES = ((0,), (1,), (2,), (0, 1), (1, 2), (0, 2), (0, 1, 2))


def _positive(dtype: str, *shape: int) -> Draw:
    if dtype.startswith("float"):
        return floats(*shape, low=0.5, high=2.5, dtype=dtype)
    return integers(*shape, low=1, high=30000, dtype=dtype)


def _broadcasts() -> Iterator[Recipe]:
    """A kernel splits one long span, or else a list of short ones. It has three loops, for a scalar on either side."""
    rows = (
        *product(("Add", "Div", "Pow", "Max", "Less"), ["float32"]),
        *(("Mul", "float16"), ("Sub", "int32"), ("Mod", "int32"), ("Min", "int32"), ("Greater", "int64")),
    )
    for op, dtype in rows:
        yield grid_case(
            f"large-broadcast-{op}-{dtype}",
            f"{op} broadcasts a row, a column and a scalar over 40,501 values of {dtype}.",
            {
                "outer": call(op, "column", "row"),
                "by_row": call(op, "x", "row"),
                "by_scalar": call(op, "x", "scalar"),
                "alike": call(op, "x", "turned"),
            },
            {
                "x": _positive(dtype, 401, 101),
                "row": _positive(dtype, 101),
                "column": _positive(dtype, 401, 1),
                "scalar": _positive(dtype),
            },
            before="turned = Slice(x, last, first, axis, last)",
            constants={"last": int64s(-1), "first": int64s(-402), "axis": int64s(0)},
        )
    for dtype in ("float32", "int64", "uint8"):
        yield grid_case(
            f"large-broadcast-where-{dtype}",
            f"Where picks {dtype} values by a whole mask, and by one for the rows or the columns.",
            {
                "whole": call("Where", "mask", "x", "scalar"),
                "rows": call("Where", "of_rows", "row", "x"),
                "columns": call("Where", "of_columns", "scalar", "x"),
            },
            {
                "x": anything(dtype, 131, 101),
                "row": anything(dtype, 101),
                "scalar": anything(dtype),
                "mask": flags(131, 101),
                "of_rows": flags(131, 1),
                "of_columns": flags(101),
            },
        )


def _unary() -> Iterator[Recipe]:
    for op, length in (("Relu", 70001), ("Sigmoid", 40501), ("Tanh", 40501), ("Exp", 40501), ("Erf", 12301)):
        yield grid_case(
            f"large-unary-{op}",
            f"{op} reaches the last of {length:,} values.",
            {"y": call(op, "x")},
            {"x": floats(length, low=-8, high=8)},
        )
    for dtype in ("float32", "int8"):
        yield grid_case(
            f"large-clip-{dtype}",
            f"Clip bounds {dtype} values on both sides of a task's 16,384.",
            {"y": call("Clip", "x", "low", "high")},
            *({"x": steps(length, most=100, step=1, dtype=dtype)} for length in (16384, 32771)),
            constants={"low": np.array(-37, dtype), "high": np.array(64, dtype)},
        )


def _reductions() -> Iterator[Recipe]:
    """Sums of 35,175 eighths of at most 2, or of their squares, are exact in float32."""
    shape = (5, 67, 105)
    rows = (
        *product(("ReduceSum", "ReduceMax"), ("float32", "float64", "int32", "int64")),
        *product(("ReduceMean", "ReduceMin", "ReduceL1", "ReduceL2", "ReduceSumSquare"), ["float32"]),
        *(("ReduceMin", "uint8"), ("ReduceMax", "int8")),
    )
    for op, dtype in rows:
        step = 0.125 if dtype.startswith("float") else 1001
        picks = op in ("ReduceMax", "ReduceMin")
        yield grid_case(
            f"large-{op}-{dtype}",
            f"{op} reduces {dtype}{list(shape)} over each set of axes.",
            {
                label("over", axes): call(op, "x", label("axes", axes))
                if op == "ReduceSum"
                else call(op, "x", axes=axes)
                for axes in _AXES
            },
            {"x": anything(dtype, *shape) if picks else steps(*shape, most=16, step=step, dtype=dtype)},
            constants={label("axes", axes): int64s(*axes) for axes in _AXES},
        )
    for op, dtype in product(("ArgMax", "ArgMin"), ("float32", "int32")):
        yield grid_case(
            f"large-{op}-{dtype}",
            f"{op} finds the first and the last of equal {dtype} values along each axis of {list(shape)}.",
            {
                f"{end}_along{axis}": call(op, "x", axis=axis, select_last_index=last)
                for axis, (last, end) in product(range(3), enumerate(("first", "last")))
            },
            {"x": steps(*shape, most=20, step=1, dtype=dtype)},
        )


def _along_axes() -> Iterator[Recipe]:
    shape = (5, 19, 131)
    for op in ("Softmax", "LogSoftmax"):
        yield grid_case(
            f"large-{op}",
            f"{op} normalizes along each axis of {list(shape)}.",
            {f"axis{axis}": call(op, "x", axis=axis) for axis in range(3)},
            {"x": floats(*shape, low=-4, high=4)},
            atol=1e-5 if op == "LogSoftmax" else 1e-7,  # a probability here is often below 1e-4
        )
    for dtype in ("float32", "int64"):
        yield grid_case(
            f"large-cumsum-{dtype}",
            f"CumSum adds up {dtype}{list(shape)} forward and backward, along an outer axis and the last one.",
            {"forward": call("CumSum", "x", "axis"), "backward": call("CumSum", "x", "axis", reverse=1, exclusive=1)},
            *({"x": steps(*shape, most=1000, step=1, dtype=dtype), "axis": axis} for axis in (1, 2)),
        )


def recipes() -> Iterator[Recipe]:
    yield from _broadcasts()
    yield from _unary()
    yield from _reductions()
    yield from _along_axes()
