"""Ops of one input. The spec does not say what Relu, Sign and their like give for NaN, so they get none."""

import math
from collections.abc import Callable, Iterator
from itertools import product

import numpy as np

from epgate.recipes.grids.edges._values import FLOATS, edges, in_every_lane, is_number, showing_signs
from epgate.recipes.grids.graphs import call, grid_case
from epgate.recipes.recipe import Recipe
from epgate.tensors.values import Array

_SINCE = {"HardSwish": 14, "BitwiseNot": 18}


def _unary(
    op: str, values: Array, what: str, opset: int = 13, rtol: float | None = None, atol: float | None = None
) -> Recipe:
    return grid_case(
        f"{op}-{values.dtype}",
        f"{op} is right for {what} of {values.dtype} in every lane.",
        {"y": call(op, "x")},
        *({"x": x} for x in in_every_lane(values)),
        opset=_SINCE.get(op, opset),
        rtol=rtol,
        atol=atol,
    )


def _exact() -> Iterator[Recipe]:
    for op, dtype in product(("Neg", "Abs", "Floor", "Ceil", "Round"), FLOATS):
        # Halves, the last number before a half, and the numbers around the first that has no fraction.
        whole = 2.0 ** np.finfo(dtype).nmant
        halves = np.array([0.5, 0.5 - float(np.finfo(dtype).epsneg) / 2, 1.5, whole - 0.5, whole + 1], dtype)
        values = edges(dtype) if op in ("Neg", "Abs") else np.concatenate([edges(dtype), halves, -halves])
        yield showing_signs(_unary(op, values, "the edges", rtol=0, atol=0), "y")
    for op, dtype in product(("Sqrt", "Reciprocal"), FLOATS):
        # Vector code may refine an estimate, and so be off by a few units in the last place.
        limits = np.finfo(dtype)
        rtol, atol = 4 * float(limits.eps), 4 * float(limits.smallest_subnormal)
        yield showing_signs(_unary(op, edges(dtype), "the edges", rtol=rtol, atol=atol), "y")
    for op, dtype in product(("Relu", "Sign"), FLOATS):
        yield _unary(op, edges(dtype, is_number), "the edges", rtol=0, atol=0)
    for dtype in FLOATS:
        yield _unary("IsNaN", edges(dtype), "the edges")
        yield _unary("IsInf", edges(dtype), "the edges", opset=20 if dtype == "float16" else 13)


def _integers() -> Iterator[Recipe]:
    """The lowest integer has no negation."""
    for op, dtype in product(("Abs", "Neg"), ("int8", "int32", "int64")):
        yield _unary(op, edges(dtype)[1:], "the edges")
    for op, dtype in (
        *product(("Sign", "BitwiseNot"), ("int8", "int32", "int64", "uint64")),
        *(("Abs", "uint8"), ("Abs", "uint64")),
    ):
        yield _unary(op, edges(dtype), "the edges")
    for dtype in ("int8", "int32"):
        yield _unary("Relu", edges(dtype), "the edges", opset=14)


def _functions() -> Iterator[Recipe]:
    """Beyond the edges, these get arguments at which an exponential inside them overflows or vanishes."""
    far = [-1e4, -104, -89, -20, 20, 80, 89, 1e4]
    rows: tuple[tuple[tuple[str, ...], tuple[str, ...], Callable[[float], bool]], ...] = (
        (("Exp", "Log", "Tanh", "Sigmoid"), FLOATS, lambda _: True),
        (("Erf", "Softplus", "Atan", "Asinh", "Asin", "Acos", "Acosh", "Atanh"), ("float32",), lambda _: True),
        (("Sin",), ("float32", "float64"), lambda _: True),
        (("Cos", "Tan"), ("float32",), lambda _: True),
        (("Elu", "Celu", "LeakyRelu", "HardSigmoid", "ThresholdedRelu"), ("float32",), is_number),
        (("Softsign", "HardSwish"), ("float32",), math.isfinite),
    )
    for ops, dtypes, keep in rows:
        for op, dtype in product(ops, dtypes):
            yield _unary(op, np.concatenate([edges(dtype, keep), np.array(far, dtype)]), "the edges and far arguments")


def recipes() -> Iterator[Recipe]:
    yield from _exact()
    yield from _integers()
    yield from _functions()
