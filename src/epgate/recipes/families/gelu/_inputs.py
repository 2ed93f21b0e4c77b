"""Inputs that tell one Gelu from another."""

import math
from collections.abc import Mapping

import numpy as np
import numpy.typing as npt

from epgate.recipes.data import Data, Draw, floats
from epgate.recipes.variations import in_type
from epgate.tensors.values import Array

HALF = in_type(np.float16)
DOUBLE = in_type(np.float64)
HIDDEN = 7

# The cube of 41 overflows float16. Far below -60, an error of one bit in tanh, times x, would pass any tolerance.
SATURATED = [-60.0, -41.0, -20.0, -10.0, -6.0, 6.0, 10.0, 20.0, 41.0, 300.0, 30000.0]
HALF_LIMIT = [32768.0, 40000.0, 65504.0] * 7  # twice any of them overflows float16
NOT_FINITE = [1.5, math.nan, -2.75, math.inf, 0.5] * 7  # more than two vector registers of AVX-512

_WIDEST_GAP = -2.6875  # where the tanh Gelu is 4.7e-4 from the erf one, and both are small


def curve(*shape: int, dtype: npt.DTypeLike = np.float32) -> Draw:
    """Values from -4 to 4, where Gelu bends. One of them tells its two formulas apart, however small the tensor."""

    def make(random: np.random.RandomState) -> Array:
        values = floats(*shape, low=-4, high=4, dtype=dtype).make(random)
        values.flat[:1] = _WIDEST_GAP
        return values

    return Draw(make)


def twice(*shape: int, **others: Data) -> tuple[Mapping[str, Data], ...]:
    """Two data sets, with other values of `x` in the same shape."""
    if not shape:
        return {"x": curve(), **others}, {"x": floats(), **others}
    return ({"x": curve(*shape), **others},) * 2
