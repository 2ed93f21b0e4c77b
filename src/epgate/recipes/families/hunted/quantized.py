"""Quantized graphs on which a hunt saw a release fail."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.data import flags
from epgate.recipes.families.qdq._units import Grid, activation, bias, per_axis, result, unit, weights
from epgate.recipes.recipe import Recipe
from epgate.recipes.variations import fed, read_in_branch


def _integer_forms() -> Iterator[Recipe]:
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
        "qdq-conv-per-channel-result-no-zero-point",
        "The result of a Conv may have a scale for each channel and no zero point.",
        "r = Conv(x, w)",
        Grid(np.uint8, [201 / 2048, 301 / 2048], None),
        x=activation(1, 2, 3, 3),
        w=weights(2, 2, 1, 1),
    )
    yield unit(
        "qdq-gemm-bias-scale-per-row",
        "The scales of a bias may equal those of the product's columns, and yet lie along its rows.",
        "y = Gemm(a, w, c)",
        None,
        a=activation(3, 3),
        w=weights(3, 3, grid=per_axis(1)),
        c=bias(3, 1, scale=[1 / 2048, 1 / 1024, 1 / 512]),
    )


def _propagation() -> Iterator[Recipe]:
    yield unit(
        "qdq-unsqueeze",
        "A pair that is copied past an Unsqueeze reaches every reader of its result.",
        "moved = Unsqueeze(x, axes)  y = Neg(moved)",
        None,
        x=activation(2, 3),
        axes=[1],
    ).vary(read_in_branch("moved"))


def recipes() -> Iterator[Recipe]:
    yield from _integer_forms()
    yield from _propagation()
