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
