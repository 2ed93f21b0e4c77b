"""Saved models in whose subgraphs a name must not come twice."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.data import floats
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
