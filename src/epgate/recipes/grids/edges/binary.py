"""Ops of two inputs, on every pair of edge values. The spec does not say what an integer overflow gives."""

import math
from collections.abc import Iterator
from itertools import product

import numpy as np

from epgate.recipes.grids.edges._values import FLOATS, edges, is_number, rotations, showing_signs, width
from epgate.recipes.grids.graphs import call, grid_case
from epgate.recipes.recipe import Recipe
from epgate.tensors.values import Array

_WIDE = ("int32", "int64", "uint32", "uint64")
_OUTPUTS = ("rows", "scalar_right", "scalar_left")


def _pairs(op: str, left: Array, right: Array, variant: str = "", opset: int = 13, **attributes: str | int) -> Recipe:
    """A kernel has three loops: for two rows, and for a scalar on either side. Each meets each pair in every lane."""
    dtype = left.dtype.name
    operands = (("x", "y"), ("x", "each_y"), ("each_x", "y"))
    name = f"{op} {variant}".strip()
    return grid_case(
        f"{name}-{dtype}",
        f"{name} is right for each pair of edges of {dtype} in every lane, as rows and with a scalar on either side.",
        {output: call(op, *pair, **attributes) for output, pair in zip(_OUTPUTS, operands, strict=True)},
        {
            "x": rotations(left, width(dtype))[:, None],
            "y": rotations(right, width(dtype))[None],
            "each_x": left[:, None, None],
            "each_y": right[None, :, None],
        },
        opset=opset,
        rtol=0,
        atol=0,
    )


def _floats() -> Iterator[Recipe]:
    """IEEE 754 fixes each sum, product and quotient to the bit. ONNX leaves Min and Max of NaN open."""
    for dtype in FLOATS:
        values, numbers = edges(dtype), edges(dtype, is_number)
        for op in ("Add", "Sub", "Mul", "Div"):
            yield showing_signs(_pairs(op, values, values), *_OUTPUTS)
        yield _pairs("Mod", values, values, "fmod", fmod=1)
        yield _pairs("Sum", values, values)
        yield _pairs("Min", numbers, numbers)
        yield _pairs("Max", numbers, numbers)


def _powers() -> Iterator[Recipe]:
    """Squares and cubes have paths of their own."""
    for dtype in FLOATS:
        exponents = np.array([-math.inf, -2, -1, 0, 0.5, 1, 2, 3, math.inf, math.nan], dtype)
        limits = np.finfo(dtype)
        bases = edges(dtype, lambda value: not 3 < abs(value) < math.inf)  # the inverse of the largest is on a limit
        tolerance = {"rtol": 4 * float(limits.eps), "atol": 4 * float(limits.smallest_subnormal)}
        yield _pairs("Pow", bases, exponents).stating(**tolerance)
    for dtype, bases_of_type, powers in (
        ("int32", [-1289, -3, 0, 1, 2, 1289], [1, 2, 3]),
        ("int64", [-55001, -3, 0, 1, 2, 55001], [1, 2, 3, 4]),
    ):
        yield _pairs("Pow", np.array(bases_of_type, dtype), np.array(powers, dtype))


def _comparisons() -> Iterator[Recipe]:
    for op, dtype in product(("Equal", "Less", "Greater", "LessOrEqual", "GreaterOrEqual"), (*FLOATS, *_WIDE, "int8")):
        if dtype in ("float32", "float16", "int32", "int64") or op in ("Equal", "Less", "GreaterOrEqual"):
            yield _pairs(op, edges(dtype), edges(dtype))


def _arithmetic(dtype: str) -> Iterator[Recipe]:
    limits, opset = np.iinfo(dtype), 13 if dtype in _WIDE else 14
    values = edges(dtype)
    halves = edges(dtype, lambda value: limits.min // 2 <= value <= limits.max // 2)
    yield _pairs("Add", halves, halves, opset=opset)
    yield _pairs("Sub", halves if limits.min else values[values > halves[-1]], halves, opset=opset)
    factors = np.array([factor for factor in (-3, -1, 0, 1, 3) if factor >= limits.min], dtype)
    yield _pairs("Mul", np.unique(np.concatenate([halves // 2, values // 4])), factors, opset=opset)
    divisors = edges(dtype, lambda value: value not in (0, -1))
    yield _pairs("Div", values, divisors, opset=opset)
    yield _pairs("Mod", values, divisors)
    yield _pairs("Mod", values, divisors, "fmod", fmod=1)
    yield _pairs("Min", values, values)
    yield _pairs("Max", values, values)


def _bits() -> Iterator[Recipe]:
    for op, dtype in product(("BitwiseAnd", "BitwiseOr", "BitwiseXor"), ("uint8", "int32", "int64")):
        yield _pairs(op, edges(dtype), edges(dtype), opset=18)
    for direction, dtype in product(("LEFT", "RIGHT"), ("uint8", "uint32", "uint64")):
        bits = np.iinfo(dtype).bits
        amounts = np.array([0, 1, bits // 2 - 1, bits // 2, bits - 1], dtype)
        yield _pairs("BitShift", edges(dtype), amounts, direction.lower(), direction=direction)


def recipes() -> Iterator[Recipe]:
    yield from _floats()
    yield from _powers()
    yield from _comparisons()
    for dtype in (*_WIDE, "int8", "uint8"):
        yield from _arithmetic(dtype)
    yield from _bits()
