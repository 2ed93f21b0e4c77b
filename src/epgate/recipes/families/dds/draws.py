"""Random inputs that decide the size of an output, or that must be free of ties."""

import math

import numpy as np

from epgate.recipes.data import Data, Draw, integers
from epgate.tensors.values import Array

IOU_WITHOUT_TIES = 0.4142
"""Near the square root of 2, less 1, so that no ratio of two small whole areas comes within a rounding error."""

SWINGS = (3, 0, 7, 1)
"""Sizes for consecutive runs: some, none, more than ever before, and one, which broadcasts."""


def mask(*shape: int, count: int) -> Draw:
    """Booleans of which exactly `count` are true."""
    return Draw(lambda random: random.permutation(math.prod(shape)).reshape(shape) < count)


def sparse(*shape: int, count: int) -> Draw:
    """Floats of either sign, of which exactly `count` are not zero."""

    def make(random: np.random.RandomState) -> Array:
        values = integers(*shape, low=-8, high=7).make(random) + 0.5
        return np.where(mask(*shape, count=count).make(random), values, 0).astype(np.float32)

    return Draw(make)


def ranks(*shape: int) -> Draw:
    """Scores between 0 and 1, evenly spaced and shuffled. None equals another, or a dyadic threshold."""
    size = math.prod(shape)
    return Draw(lambda random: ((random.permutation(size).reshape(shape) + 1 / 3) / size).astype(np.float32))


def crowd(*shape: int, field: int = 8) -> Draw:
    """Boxes as two corners on whole coordinates from 0 to `field`, large enough for many to overlap."""

    def make(random: np.random.RandomState) -> Array:
        low = integers(*shape, 2, low=0, high=field // 2).make(random)
        size = integers(*shape, 2, low=field // 4, high=field // 2).make(random)
        return np.concatenate([low, low + size], -1).astype(np.float32)

    return Draw(make)


def floors(**inputs: Data) -> list[dict[str, Data]]:
    """Three data sets, whose score thresholds leave a few boxes, none, and many."""
    return [{**inputs, "floor": floor} for floor in (0.75, 1.0, 0.125)]
