"""A Where of dequantized values, which becomes a QLinearWhere."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.data import flags
from epgate.recipes.families.qdq._units import Grid, activation, result, unit
from epgate.recipes.recipe import Recipe
from epgate.recipes.variations import fed, in_branch


def recipes() -> Iterator[Recipe]:
    yield unit(
        "qdq-where",
        "The zero point of a choice need not be a constant where that of the result is one.",
        "r = Where(mask, a, b)",
        result(),
        inputs={"mask": flags(2, 3)},
        a=activation(2, 3),
        b=activation(3),
    ).vary(fed("a_zero"))
    yield unit(
        "qdq-where-of-requantized-and-float",
        "A Where chooses between a float constant and a value that was quantized a second time.",
        """step = Constant <value = float {0.0625}> ()  zero = Constant <value = uint8 {0}> ()
        levels = QuantizeLinear(a, step, zero)  again = DequantizeLinear(levels, step, zero)
        r = Where(mask, again, b)""",
        result(),
        inputs={"mask": flags(2, 3)},
        a=activation(2, 3, grid=Grid(np.uint8, 1 / 16, 121)),
        b=-9.0,
    ).vary(in_branch())
