"""The Resizes of everyday models: static NCHW shapes and constant parameters, which most providers take."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.data import floats
from epgate.recipes.families.resize._single import single
from epgate.recipes.recipe import Recipe
from epgate.recipes.variations import after_conv, at_opset, before_conv, in_type

_IMAGE = floats(1, 3, 4, 6)


def recipes() -> Iterator[Recipe]:
    doubled = single(
        "plain-linear-doubled",
        "A linear Resize doubles an image.",
        floats(1, 3, 3, 4),
        scales=[1, 1, 2, 2],
        mode="linear",
    )
    yield doubled
    for variation in (
        at_opset(18),
        at_opset(19),
        in_type(np.float16, keep=["scales"]),
        after_conv("x", 4),
        before_conv("y", 2),
    ):
        yield doubled.vary(variation)
    for rule in ("align_corners", "asymmetric", "pytorch_half_pixel"):
        yield single(
            f"plain-linear-{rule.replace('_', '-')}",
            f"A linear Resize enlarges an image to given sizes by {rule}.",
            floats(1, 3, 3, 4),
            sizes=[1, 3, 6, 8],
            mode="linear",
            rule=rule,
        )
    for mode in ("nearest", "linear"):
        yield single(
            f"plain-{mode}-halved",
            f"A {mode} Resize halves an image.",
            _IMAGE,
            scales=[1, 1, 0.5, 0.5],
            mode=mode,
            rule="half_pixel" if mode == "linear" else "asymmetric",
        )
    yield single(
        "plain-nearest-sizes",
        "A nearest Resize enlarges an image to given sizes, as PyTorch exports it.",
        floats(1, 3, 2, 3),
        sizes=[1, 3, 4, 6],
        rule="asymmetric",
        nearest_mode="floor",
    )
    yield single(
        "plain-cubic-doubled", "A cubic Resize doubles an image.", floats(1, 3, 3, 4), scales=[1, 1, 2, 2], mode="cubic"
    )
