"""Contracts for the optimizers that only prepare a graph for others, or choose its layout and its Casts."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.data import Data, floats
from epgate.recipes.grids.draws import steps
from epgate.recipes.grids.kernels._target import numbers
from epgate.recipes.grids.optimizers._small import small
from epgate.recipes.recipe import Recipe

_VALUES: dict[str, Data] = {
    "x": steps(2, 4, most=30, step=2**-4),
    "levels": numbers("uint8", 2, 4),
    "flag": [[True, False, False, True]],
    "step": 2.0**-4,
    "zero": np.uint8(4),
    "signed_zero": np.int8(0),
    "sizes": [4, 2],
    "fill": 0.5,
    "w": numbers("int8", 4, 4),
    "pixels": numbers("uint8", 1, 4, 3, 3),
    "filters": numbers("int8", 4, 4, 1, 1),
    "image": floats(1, 16, 3, 3),
    "wide": steps(16, 16, 1, 1, most=2, step=2**-3),
    "half": floats(2, 4, dtype=np.float16),
    "slope": floats(4, dtype=np.float16),
}


def _pair(y: str, x: str, zero: str = "zero") -> str:
    return f"{y}_levels = QuantizeLinear({x}, step, {zero})  {y} = DequantizeLinear({y}_levels, step, {zero})"


def _case(name: str, purpose: str, inputs: str, nodes: str) -> Recipe:
    return small(name, purpose, f"({inputs}) => (y) {{ {nodes} }}", 13, **_VALUES)


def recipes() -> Iterator[Recipe]:
    real = "d = DequantizeLinear(levels, step, zero)"
    yield _case(
        "dequantize-for-each-reader",
        "Each reader of a DequantizeLinear gets its own, so that each can be fused with it.",
        "levels",
        f"{real}  a = Neg(d)  b = Abs(d)  y = Mul(a, b)",
    ).rewritten({"DequantizeLinear": 2}, until="basic")
    yield _case(
        "equal-pairs",
        "Of two equal QDQ pairs in a row, one is removed.",
        "x",
        f"n = Neg(x) {_pair('a', 'n')} {_pair('b', 'a')}  y = Neg(b)",
    ).rewritten({"QuantizeLinear": 1})
    yield _case(
        "pair-after-reshape",
        "A Reshape after a DequantizeLinear gets a QDQ pair, so that it can run on the levels.",
        "levels",
        f"{real}  r = Reshape(d, sizes)  y = Neg(r)",
    ).rewritten({"QuantizeLinear": 1}, until="basic")
    yield _case(
        "where-with-quantized-constant",
        "The constant side of a Where gets a DequantizeLinear too, so that the Where can be fused.",
        "levels, flag",
        f"{real}  chosen = Where(flag, d, fill)  y = QuantizeLinear(chosen, step, zero)",
    ).rewritten({"DequantizeLinear": 2}, until="basic")
    yield _case(
        "signed-product",
        "A product of int8 activations becomes an integer one, on x86 by way of uint8.",
        "x",
        f"""{_pair("a", "x", "signed_zero")}  b = DequantizeLinear(w, step, signed_zero)  c = MatMul(a, b)
            {_pair("y", "c", "signed_zero")}""",
    ).rewritten({"QLinearMatMul": 1}, since="extended")
    yield _case(
        "conv-in-blocks", "On x86, a Conv of 16 channels runs in the blocked layout.", "image", "y = Conv(image, wide)"
    ).rewritten({"com.microsoft.nchwc.Conv": 1}, since="all")
    yield _case(
        "quantized-conv-channels-last",
        "A QLinearConv runs with its channels last, between two Transposes.",
        "pixels",
        "y = QLinearConv(pixels, step, zero, filters, step, signed_zero, step, zero)",
    ).rewritten({"Transpose": 2}, since="all")
    yield _case(
        "halves-share-casts",
        "Float16 ops without kernels run in float32, with no Cast between two of them.",
        "half",
        "a = Softsign(half)  y = Softplus(a)",
    ).rewritten({"Cast": 2}, since="none")
    yield _case(
        "half-constant-is-widened",
        "The float16 constant of an op that runs in float32 is converted once, at load.",
        "half",
        "y = PRelu(half, slope)",
    ).rewritten({"Cast": 2}, since="all")
