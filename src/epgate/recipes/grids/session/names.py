"""Saved models in whose subgraphs a name must not come twice."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.data import floats
from epgate.recipes.grids.draws import steps
from epgate.recipes.recipe import Recipe
from epgate.recipes.sketch import sketch
from epgate.recipes.variations import in_branch, in_loop, read_in_branch


def recipes() -> Iterator[Recipe]:
    halves = {name: floats(2, 3, dtype=np.float16) for name in "ab"}
    product = sketch("product-fp16", "A float16 product is made between Casts.", "y = Mul(a, b)", halves)
    yield product.vary(read_in_branch("y"))
    pool = sketch(
        "maxpool-int8",
        "The branch that is not taken gives a constant.",
        "y = MaxPool <kernel_shape = [2, 2], strides = [2, 2]> (x)",
        {"x": np.arange(-6, 6, dtype=np.int8).reshape(1, 1, 3, 4)},
        opset=21,
    )
    yield pool.vary(in_branch(), in_loop())
    yield sketch(
        "conv-in-branch-and-after",
        "Convs in a branch and after it are each blocked, between nodes that reorder their data.",
        """chosen = If(taken) <
            then_branch = one () => (b) <float[2, 2, 1, 1] w = {0.5, -1, 2, 0.25}> { a = Conv(x, w)  b = Sub(x, a) },
            else_branch = other () => (c) { c = Neg(x) }
        >
        y = Conv(chosen, v, bias)""",
        {"x": floats(1, 2, 2, 3), "taken": True},
        bias=floats(2),
        v=steps(2, 2, 1, 1, most=4, step=2**-4),
    )
