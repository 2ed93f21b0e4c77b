"""Graphs that the oneDNN provider gets wrong."""

from collections.abc import Iterator

from epgate.recipes.data import floats
from epgate.recipes.recipe import Recipe
from epgate.recipes.sketch import sketch
from epgate.recipes.variations import empty


def recipes() -> Iterator[Recipe]:
    yield sketch(
        "transpose-of-rank-16",
        "A Transpose takes a tensor of any rank.",
        "y = Transpose(x)",
        {"x": floats(2, *[1] * 14, 3)},
    )
    yield sketch("sum-of-scalars", "A Sum of scalars is a scalar.", "y = Sum(a, b)", {"a": floats(), "b": floats()})
    yield sketch(
        "bias-as-first-operand",
        "An Add broadcasts its first operand.",
        "y = Add(bias, x)",
        {"x": floats(3, 2, 1)},
        bias=[1.5],
    ).vary(empty("x"))
