"""QuantizeLinear and DequantizeLinear by themselves."""

from collections.abc import Iterator

import ml_dtypes
import numpy as np

from epgate.recipes.data import Data, floats, integers
from epgate.recipes.families.qdq._units import S8, U8, Grid, activation, per_axis, unit
from epgate.recipes.recipe import Recipe
from epgate.recipes.sketch import sketch


def _round_trip(name: str, purpose: str, x: Data, grid: Grid, opset: int = 13) -> Recipe:
    nodes = f"q = {grid.call('QuantizeLinear', 'x', 'q')}  y = {grid.call('DequantizeLinear', 'q', 'q')}"
    return sketch(f"round-trip-{name}", purpose, nodes, {"x": x}, opset=opset, outputs="y", **grid.constants("q"))


def _in_blocks(dtype: type, axis: int, *shape: int) -> Grid:
    scales = (2.0 ** -integers(*shape, low=1, high=4).sample("scales")).astype(np.float32)
    return Grid(dtype, scales, integers(*shape, low=1, high=6).sample("zeros"), f"axis = {axis}, block_size = 4")


def _beside_float_ops() -> Iterator[Recipe]:
    yield sketch(
        "weights-with-fed-zero-point",
        "Constant weights are dequantized with a zero point that is fed, in the second run as in the first.",
        "w = DequantizeLinear(w_q, w_scale, w_zero)  y = MatMul(x, w)",
        {"x": floats(1, 1, low=1), "w_zero": np.uint8(60)},
        w_q=np.array([[101]], np.uint8),
        w_scale=0.015625,
    )
    yield sketch(
        "quantize-after-div-that-adds-axis",
        "A divisor of higher rank adds an axis, which the QuantizeLinear after it keeps.",
        "quotient = Div(x, divisor)  y = QuantizeLinear(quotient, scale, zero)",
        {"x": integers(1, 1, low=1, high=3, dtype=np.float32)},
        divisor=[[[0.5]]],
        scale=0.03125,
        zero=np.uint8(0),
    )
    yield sketch(
        "pair-saturates-between-float-ops",
        "A QDQ pair between two float ops clips what lies outside its range.",
        """sum = Add(a, b)  q = QuantizeLinear(sum, scale, zero)
           back = DequantizeLinear(q, scale, zero)  y = Relu(back)""",
        {"a": integers(2, 4, low=4, high=9, dtype=np.float32), "b": integers(2, 4, low=4, high=9, dtype=np.float32)},
        scale=0.0625,
        zero=np.int8(3),
    )
    yield sketch(
        "requantize-int8-to-uint8",
        "What is dequantized from int8 may be quantized to uint8.",
        "real = DequantizeLinear(x, x_scale, x_zero)  y = QuantizeLinear(real, y_scale, y_zero)",
        {"x": integers(2, 3, low=-50, high=50, dtype=np.int8)},
        x_scale=0.0625,
        x_zero=np.int8(3),
        y_scale=0.03125,
        y_zero=np.uint8(121),
    )
    yield sketch(
        "dequantize-fed-zero-point",
        "The zero point of a DequantizeLinear may be fed while its scale is constant.",
        "y = DequantizeLinear(x, scale, zero)",
        {"x": integers(2, 3, low=0, high=255, dtype=np.uint8), "zero": integers(low=1, high=255, dtype=np.uint8)},
        scale=0.0625,
    )
    yield sketch(
        "quantize-after-fed-pad",
        "A QuantizeLinear reads a Pad whose pads, and so whose shape, are known only at run time.",
        "padded = Pad(x, pads)  y = QuantizeLinear(padded, scale, zero)",
        {"x": integers(1, 2, 2, low=-9, high=9, dtype=np.float32), "pads": [0, 1, 0, 0, 0, 1]},
        scale=0.25,
        zero=np.int8(0),
    )


def recipes() -> Iterator[Recipe]:
    ties = (np.arange(-9, 10, dtype=np.float32) + 0.5) / 32
    yield _round_trip("ties", "A tie goes to the even step before an odd zero point is added.", ties, U8)
    yield _round_trip(
        "beyond-int32",
        "A quotient that int32 cannot hold saturates on its own side.",
        [1e12, -1e12, 3e8, -3e8, 1.0] * 3,
        S8,
    )
    yield _round_trip(
        "fp16-ties",
        "A float16 is rounded to the nearest step, and a tie to the even one.",
        ties.astype(np.float16),
        Grid(np.int8, np.float16(1 / 32), -7),
        19,
    )
    yield _round_trip(
        "int16-saturates",
        "int16 saturates at both ends, with a scale for each row.",
        floats(3, 7, low=-4096, high=4096),
        per_axis(0, [300, -500, 0], np.int16),
        21,
    )
    yield _round_trip(
        "int4-odd-rows",
        "Rows of an odd length share a byte of int4, but not a scale.",
        floats(3, 5, low=-0.25, high=0.25),
        per_axis(0, [1, -2, 3], ml_dtypes.int4),
        21,
    )
    yield _round_trip(
        "blocks-last-axis", "The last block of each row is short.", floats(3, 7), _in_blocks(np.int8, -1, 3, 2), 21
    )
    yield _round_trip(
        "uint4-blocks-first-axis",
        "Blocks of uint4 run down columns of an odd count.",
        floats(7, 3),
        _in_blocks(ml_dtypes.uint4, 0, 2, 3),
        21,
    )
    yield unit(
        "dequantize-per-axis-two-readers",
        "A DequantizeLinear that is copied for each reader keeps its axis.",
        "p = Abs(x)  n = Neg(x)  y = Add(p, n)",
        None,
        x=activation(3, 3, grid=per_axis(0)),
    )
    yield from _beside_float_ops()
