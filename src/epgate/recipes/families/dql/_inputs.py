"""Inputs that every correct implementation quantizes and multiplies alike."""

import numpy as np
import numpy.typing as npt

from epgate.recipes.data import Draw, floats, integers
from epgate.tensors.values import Array

M, K, N = 3, 7, 5
"""The rows, the inner dimension and the columns of a product."""


def activations(*shape: int, zero_point: int = 93, step: float = 0.0173) -> Draw:
    """Floats that quantize with this zero point and this scale. None is within an eighth of a step of a tie."""

    def make(random: np.random.RandomState) -> Array:
        levels = random.randint(1, 255, shape, dtype=np.int64) + random.randint(-3, 4, shape, dtype=np.int64) / 8
        ends = random.permutation(levels.size)[:2]
        levels.flat[ends] = (0, 255)
        return np.asarray((levels - zero_point) * step, np.float32)

    return Draw(make)


def runs(*shape: int) -> tuple[dict[str, Draw], ...]:
    """Two data sets of `x`. The second has a narrower range and another zero point, so stale ones show."""
    return {"x": activations(*shape)}, {"x": activations(*shape, zero_point=170, step=0.0061)}


def quantized(*shape: int, dtype: npt.DTypeLike = np.uint8) -> Draw:
    """int8 stays within 7 bits, so that two products with uint8 add up in 16 bits, as AVX2 does it."""
    low, high = (0, 255) if np.dtype(dtype) == np.uint8 else (-64, 63)
    return integers(*shape, low=low, high=high, dtype=dtype)


def zero_points(*shape: int, dtype: npt.DTypeLike = np.uint8) -> Draw:
    """Never 0 or 128, which a kernel could assume."""
    low, high = (70, 127) if np.dtype(dtype) == np.uint8 else (-30, -1)
    return integers(*shape, low=low, high=high, dtype=dtype)


def scales(*shape: int) -> Draw:
    return floats(*shape, low=0.002, high=0.01)
