"""Ops that select elements along axes, or add some."""

from typing import Literal

import numpy as np

from epgate.reference.ops.shape import Integers, as_ints
from epgate.reference.registry import Call, Dissent, op
from epgate.reference.size_limit import check_size
from epgate.tensors.values import Array


@op("Gather")
def gather(data: Array, indices: Array, *, axis: int = 0) -> Array:
    """The axes of `indices` take the place of `axis`. A negative index counts from the back."""
    return np.asarray(np.take(data, indices, axis), data.dtype)


@op("Concat")
def concat(*inputs: Array, axis: int) -> Array:
    """The inputs, one after another along `axis`."""
    return np.concatenate(inputs, axis)


def _starts_backward_before_the_axis(call: Call) -> bool:
    if (steps := call.input(4)) is None:
        return False
    data, starts, _, axes, _ = call.inputs
    dims = data.shape if axes is None else [data.shape[axis] for axis in axes]
    return any(step < 0 and start < -dim for start, step, dim in zip(starts, steps, dims, strict=False))


_START_IS_NOT_CLAMPED = Dissent(
    "The spec clamps the start of a backward slice to the first element. The stock op, like NumPy, selects nothing.",
    _starts_backward_before_the_axis,
)


@op("Slice", dissents=[_START_IS_NOT_CLAMPED])
def slice_of(
    data: Array, starts: Integers, ends: Integers, axes: Integers | None = None, steps: Integers | None = None
) -> Array:
    """On each of `axes`, the elements from a start up to an end. By default the leading axes, in steps of 1."""
    count = len(as_ints(starts))
    axes = range(count) if axes is None else axes
    steps = [1] * count if steps is None else steps
    for start, end, axis, step in zip(*map(as_ints, (starts, ends, axes, steps)), strict=True):
        data = data.take(np.array(_positions(start, end, step, data.shape[axis]), np.int64), axis)
    return data


def _positions(start: int, end: int, step: int, dim: int) -> range:
    """A negative bound counts from the back. How both are then clamped depends on the direction."""
    start, end = (bound + dim if bound < 0 else bound for bound in (start, end))
    if step > 0:
        return range(min(max(start, 0), dim), min(max(end, 0), dim), step)
    return range(min(max(start, 0), dim - 1), min(max(end, -1), dim - 1), step)


_PADS_STRINGS_WITH_ZERO = Dissent(
    "The stock op pads strings with the number 0, where the spec's default is the empty string.",
    lambda call: call.inputs[0].dtype == object and call.input(2) is None,
)


@op("Pad", dissents=[_PADS_STRINGS_WITH_ZERO])
def pad(
    data: Array,
    pads: Integers,
    value: Array | float | None = None,
    axes: Integers | None = None,
    *,
    mode: Literal["constant", "reflect", "edge", "wrap"] = "constant",
) -> Array:
    """`pads` holds every axis's count at the beginning, then every count at the end. A negative one removes."""
    widths = np.zeros((data.ndim, 2), np.int64)
    widths[list(range(data.ndim)) if axes is None else as_ints(axes)] = np.reshape(pads, (2, -1)).T
    added, removed = np.maximum(widths, 0), np.maximum(-widths, 0)
    if not widths.any():
        return data
    check_size(size + sum(more) for size, more in zip(data.shape, added.tolist(), strict=True))
    if mode != "constant":
        # The spec does not say whether removed elements are still mirrored. Here, as in the stock op, they are not.
        return np.asarray(np.pad(_crop(data, removed), added, mode))
    if value is None:
        value = np.array("" if data.dtype == object else 0, data.dtype)
    return _crop(np.pad(data, added, constant_values=np.asarray(value, data.dtype).reshape(())), removed)


def _crop(data: Array, widths: Array) -> Array:
    return data[tuple(slice(begin, dim - end) for dim, (begin, end) in zip(data.shape, widths, strict=True))]


_REFUSES_NO_ELEMENTS = Dissent(
    "The stock op refuses a K of 0, which a count made at run time can be. The output's shape leaves one answer.",
    lambda call: (k := call.input(1)) is not None and k.item() == 0,
)


@op("TopK", dissents=[_REFUSES_NO_ELEMENTS])
def top_k(x: Array, k: Array | int, *, axis: int = -1, largest: int = 1, sorted: int = 1) -> tuple[Array, Array]:
    """The k largest or smallest elements and their indices, always sorted. Of equal ones, the lower index is first."""
    # Ranks can be negated, which unsigned values and the lowest integer cannot.
    ranks = np.unique(x, return_inverse=True)[1].reshape(x.shape)
    order = np.argsort(-ranks if largest else ranks, axis, kind="stable")
    indices = order.take(np.arange(np.asarray(k).item()), axis).astype(np.int64)
    return np.take_along_axis(x, indices, axis), indices
