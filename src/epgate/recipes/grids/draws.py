"""Random tensors for large cases: of any type, and factors whose products add up exactly in any order."""

import numpy as np

from epgate.recipes.data import Draw, flags, floats, integers
from epgate.tensors.values import Array


def anything(dtype: str, *shape: int) -> Draw:
    """Values for an op that only moves or compares them. Integers use every bit of their type."""
    if dtype == "bool":
        return flags(*shape)
    if dtype == "string":
        words = np.array([f"{number}-" * (number % 9) for number in range(256)], object)
        return Draw(lambda random: words[integers(*shape, low=0, high=255).make(random)])
    if dtype.startswith("float"):
        return floats(*shape, dtype=dtype)
    limits = np.iinfo(dtype)
    return Draw(lambda random: random.randint(limits.min, limits.max + 1, shape, dtype=np.dtype(dtype)))


def steps(*shape: int, most: int, step: float, dtype: str = "float32") -> Draw:
    """Multiples of `step`, at most `most` steps from zero."""
    return Draw(lambda random: (step * integers(*shape, low=-most, high=most).make(random)).astype(dtype))


def activations(*shape: int, dtype: str = "float32") -> Draw:
    """The left factor of a product with `weights`. In 32 bits it has more digits than bfloat16 holds."""
    if dtype in ("float32", "float64"):
        return floats(*shape, dtype=dtype)
    return steps(*shape, most={"float16": 2, "int32": 2**10, "int64": 2**30}[dtype], step=1, dtype=dtype)


def weights(*shape: int, dtype: str = "float32") -> Draw:
    """Factors for `activations`. Any sum of up to 1,024 products and a bias is exact, so its order does not matter.

    In float32 a product is a multiple of 2^-15 and at most 2^-2, so that such a sum needs 24 bits. In float16 it is a
    whole number of at most 2, and the type holds those up to 2,048. Sums of int64 go beyond 53 bits.
    """
    if dtype in ("float32", "float64"):
        return steps(*shape, most=16, step=2**-7, dtype=dtype)
    return steps(*shape, most={"float16": 1, "int32": 2**10, "int64": 2**22}[dtype], step=1, dtype=dtype)


def shuffled(count: int, keep: int | None = None) -> Draw:
    """The first `keep` of the numbers below `count`, in a random order."""
    return Draw(lambda random: random.permutation(count)[:keep].astype(np.int64))


def positions(*shape: int, within: int, dtype: str = "int64") -> Draw:
    """Indices into an axis of the length `within`. Half of them count from the back."""
    return integers(*shape, low=-within, high=within - 1, dtype=dtype)


def int64s(*values: int) -> Array:
    return np.array(values, np.int64)
