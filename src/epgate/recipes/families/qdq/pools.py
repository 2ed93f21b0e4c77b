"""Pools of dequantized values, where a zero point is left out."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.data import integers
from epgate.recipes.recipe import Recipe
from epgate.recipes.sketch import sketch


def recipes() -> Iterator[Recipe]:
    yield sketch(
        "quantized-averagepool-without-zero-point",
        "The QuantizeLinear after an AveragePool omits its zero point.",
        """x = DequantizeLinear(x_q, scale, zero)
           pooled = AveragePool <count_include_pad = 1, kernel_shape = [2, 3]> (x)
           y = QuantizeLinear(pooled, scale)""",
        {"x_q": np.array([[[[10, 20, 40], [8, 102, 60]]]], np.uint8)},
        scale=0.25,
        zero=np.uint8(4),
    )
    yield sketch(
        "maxpool-of-int16-without-zero-point",
        "A MaxPool reads int16 values that are dequantized with no zero point.",
        "x = DequantizeLinear(x_q, scale)  y = MaxPool <kernel_shape = [2, 3]> (x)",
        {"x_q": integers(1, 1, 2, 3, low=-999, high=999, dtype=np.int16)},
        opset=21,
        scale=0.03125,
    )
