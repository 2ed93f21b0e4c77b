"""NonMaxSuppression with as many boxes as a detector proposes."""

import math
from collections.abc import Iterator
from itertools import product

import numpy as np

from epgate.recipes.data import Draw, integers
from epgate.recipes.grids.draws import int64s, shuffled
from epgate.recipes.grids.graphs import call, grid_case
from epgate.recipes.recipe import Recipe
from epgate.tensors.values import Array

# Boxes have whole sides of at most 32, so an overlap is a fraction whose denominator is below 2,048. Each of those
# is at least 2^-14 from these thresholds.
_THRESHOLDS = {"strict": 0.25 + 2**-14, "lenient": 0.5 + 2**-14}


def _boxes(images: int, count: int, centred: int) -> Draw:
    def make(random: np.random.RandomState) -> Array:
        centres = integers(images, count, 2, low=16, high=64).make(random)
        halves = integers(images, count, 2, low=4, high=16).make(random)
        parts = (centres, 2 * halves) if centred else (centres - halves, centres + halves)
        return np.concatenate(parts, axis=-1).astype(np.float32)

    return Draw(make)


def _scores(*shape: int) -> Draw:
    """No two are equal, since the spec does not order equal ones."""
    count = math.prod(shape)
    return Draw(lambda random: ((shuffled(count).make(random) + 0.25) / count).astype(np.float32).reshape(shape))


def recipes() -> Iterator[Recipe]:
    for centred, (images, classes, count, limit) in product(
        (0, 1), ((1, 1, 1100, 300), (3, 2, 130, 200), (1, 80, 67, 3))
    ):
        form = "centres" if centred else "corners"
        yield grid_case(
            f"large-nms-{form}-{count}-boxes",
            f"NonMaxSuppression keeps up to {limit} of {count} boxes by their {form}, for scores of "
            f"{[images, classes, count]}.",
            {
                name: call(
                    "NonMaxSuppression", "boxes", "scores", "limit", f"{name}_iou", "floor", center_point_box=centred
                )
                for name in _THRESHOLDS
            },
            {"boxes": _boxes(images, count, centred), "scores": _scores(images, classes, count)},
            constants={"limit": int64s(limit), "floor": [0.25], **{f"{k}_iou": [v] for k, v in _THRESHOLDS.items()}},
        )
