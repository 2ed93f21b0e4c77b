"""Inputs for recipes. Random ones are the same on every machine and in every NumPy release."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias, cast

import numpy as np
import numpy.typing as npt

from epgate.tensors.values import Array


@dataclass(frozen=True)
class Draw:
    """A random tensor that is not drawn yet. A recipe seeds it with the names of the case and of the tensor."""

    # Only the legacy generator promises the same stream in every release.
    make: Callable[[np.random.RandomState], Array]

    def sample(self, seed: str) -> Array:
        return self.make(np.random.RandomState(zlib.crc32(seed.encode())))


Data: TypeAlias = Draw | npt.ArrayLike | dict[Any, Any]
"""Python's floats become float32, and its integers int64. Arrays keep their type."""


def floats(*shape: int, low: float = -2, high: float = 2, dtype: npt.DTypeLike = np.float32) -> Draw:
    """Floats on 1,024 even steps from `low` up to `high`. With the default ends, float16 holds each exactly."""
    return Draw(lambda random: np.asarray(low + (high - low) * _steps(random, 0, 1023, shape) / 1024).astype(dtype))


def integers(*shape: int, low: int, high: int, dtype: npt.DTypeLike = np.int64) -> Draw:
    """Integers from `low` to `high`, both included."""
    return Draw(lambda random: _steps(random, low, high, shape).astype(dtype))


def flags(*shape: int, share: float = 0.5) -> Draw:
    """Booleans, each true with the probability `share`."""
    return Draw(lambda random: np.asarray(_steps(random, 0, 1023, shape) < 1024 * share))


def as_array(data: Data, seed: str) -> Array:
    if isinstance(data, Draw):
        data = data.sample(seed)
    if isinstance(data, dict):
        return cast(Array, data)  # a map, which only an input that the graph types can take
    array = np.asarray(data)
    if array.dtype.kind == "U":
        return array.astype(object)
    is_plain_python = not isinstance(data, np.ndarray | np.generic)
    return array.astype(np.float32) if is_plain_python and array.dtype == np.float64 else array


def _steps(random: np.random.RandomState, low: int, high: int, shape: tuple[int, ...]) -> Array:
    return np.asarray(random.randint(low, high + 1, shape, dtype=np.int64))
