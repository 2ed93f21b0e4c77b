"""Spelled-out norms whose scale or bias broadcasts the result to a larger shape, which no fused kernel can give."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.data import floats
from epgate.recipes.families.layernorm._forms import LAYER_NORM, RMS_NORM
from epgate.recipes.recipe import Recipe
from epgate.recipes.sketch import sketch
from epgate.recipes.variations import fed, symbolic

_REPORT = "https://github.com/onnx/onnx/issues/8203"


def _after_a_cast() -> Iterator[Recipe]:
    yield sketch(
        "layernorm-after-cast-from-fp64",
        "A spelled-out layer normalization is float32, although a Cast before it reads float64.",
        """narrow = Cast <to = 1> (x)  mean = ReduceMean <axes = [-1]> (narrow)  centred = Sub(narrow, mean)
        squares = Pow(centred, two)  variance = ReduceMean <axes = [-1]> (squares)  padded = Add(variance, epsilon)
        root = Sqrt(padded)  normal = Div(centred, root)  scaled = Mul(normal, scale)  y = Add(scaled, bias)""",
        {"x": floats(2, 4, dtype=np.float64)},
        two=2.0,
        epsilon=0.125,
        scale=floats(4),
        bias=floats(4),
    )


def recipes() -> Iterator[Recipe]:
    column = (
        RMS_NORM.but(x=floats(5, 1), scale=floats(4), y="Mul(scale, normalized)")
        .case("widened-column", "A scale on the left widens the RMS norm of a column to a matrix.")
        .stating(upstream=(_REPORT,))
    )
    yield column
    yield column.vary(fed("scale"), symbolic("x", "scale"))
    yield RMS_NORM.but(x=floats(1, 8), scale=floats(3, 8)).case(
        "widened-rows", "A matrix of scales repeats the RMS norm of one row."
    )
    yield RMS_NORM.but(x=floats(2, 1, 8), scale=floats(3, 1)).case(
        "widened-middle", "A column of scales widens an axis that an RMS norm does not reduce."
    )
    yield LAYER_NORM.but(x=floats(1, 8), bias=floats(3, 8)).case(
        "widened-by-bias", "A matrix of biases repeats the layer norm of one row."
    )
    yield from _after_a_cast()
