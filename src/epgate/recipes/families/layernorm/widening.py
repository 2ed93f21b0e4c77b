"""Spelled-out norms whose scale or bias broadcasts the result to a larger shape, which no fused kernel can give."""

from collections.abc import Iterator

from epgate.recipes.data import floats
from epgate.recipes.families.layernorm._forms import LAYER_NORM, RMS_NORM
from epgate.recipes.recipe import Recipe
from epgate.recipes.variations import fed, symbolic

_REPORT = "https://github.com/onnx/onnx/issues/8203"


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
