"""NonZero, Unique and Compress: the values of the input decide how long the output is."""

from typing import Any

import numpy as np

from epgate.reference.registry import Dissent, op
from epgate.tensors.values import Array


@op("NonZero")
def non_zero(x: Array) -> Array:
    """One column of coordinates per element that is not zero, in row-major order. A scalar has no coordinates."""
    return np.argwhere(x).T.astype(np.int64, order="C")


@op("Compress")
def compress(x: Array, condition: Array, *, axis: int | None = None) -> Array:
    """The slices where the condition is true. Those beyond its end are dropped."""
    return np.asarray(x.take(np.flatnonzero(condition), axis))


_REFUSES_SLICES_OF_STRINGS = Dissent(
    "The stock op raises on strings when it is given an axis.",
    lambda call: call.inputs[0].dtype == object and "axis" in call.attributes,
)


@op("Unique", dissents=[_REFUSES_SLICES_OF_STRINGS])
def unique(x: Array, *, axis: int | None = None, **attributes: int) -> tuple[Array, Array, Array, Array]:
    """The distinct slices, where each first occurs, which of them each slice is, and how often each occurs."""
    if axis is None:
        x, axis = x.ravel(), 0
    occurrences: dict[tuple[Any, ...], list[int]] = {}
    for position in range(x.shape[axis]):
        occurrences.setdefault(tuple(x.take([position], axis).ravel().tolist()), []).append(position)
    distinct = sorted(occurrences, key=_nan_last) if attributes.get("sorted", 1) else list(occurrences)

    first = np.array([occurrences[values][0] for values in distinct], np.int64)
    counts = np.array([len(occurrences[values]) for values in distinct], np.int64)
    inverse = np.empty(x.shape[axis], np.int64)
    for number, values in enumerate(distinct):
        inverse[occurrences[values]] = number
    return x.take(first, axis), first, inverse, counts


def _nan_last(values: tuple[Any, ...]) -> list[tuple[bool, Any]]:
    """The spec gives NaN no place, but it must not disturb the order of the other values."""
    return [(value != value, value) for value in values]
