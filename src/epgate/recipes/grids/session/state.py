"""Constants that one run of a session must leave as they are for the next."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.data import floats
from epgate.recipes.recipe import Recipe
from epgate.recipes.sketch import sketch
from epgate.recipes.variations import in_type


def recipes() -> Iterator[Recipe]:
    training = sketch(
        "batch-norm-training",
        "A BatchNormalization in training starts each run from the same constant statistics.",
        """y, new_mean, new_variance = BatchNormalization <training_mode = 1, momentum = 0.5>
            (x, scale, bias, mean, variance)
        total = Add(new_mean, new_variance)""",
        {"x": floats(4, 3)},
        opset=14,
        outputs="y, total",
        **{name: floats(3, low=0.5, high=2.5) for name in ("scale", "bias", "mean", "variance")},
    )
    yield training
    yield training.vary(in_type(np.float16)).stating(rtol=1e-2, atol=1e-2)
