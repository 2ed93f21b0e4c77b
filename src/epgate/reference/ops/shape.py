"""Ops that read a shape, give a tensor another one, or make a tensor from one.

A list of integers that was an attribute in old opsets and is an input in new ones has one name in both.
"""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import TypeAlias

import numpy as np

from epgate.reference.registry import Call, Dissent, op
from epgate.reference.size_limit import check_size
from epgate.tensors.values import Array

Integers: TypeAlias = Array | Sequence[int]


def as_ints(values: Integers) -> list[int]:
    """Python's integers, which cannot overflow."""
    return [int(value) for value in np.ravel(values)]


def _has_unsorted_axes_attribute(call: Call) -> bool:
    axes = list(call.attributes.get("axes", ()))
    return len(axes) > 1 and (min(axes) < 0 or axes != sorted(axes))


_ONE_AXIS_AT_A_TIME = Dissent(
    "Before opset 13 the stock op handles one axis after another, so that each shifts those that follow.",
    _has_unsorted_axes_attribute,
)


@op("Shape")
def shape_of(data: Array, *, start: int = 0, end: int | None = None) -> Array:
    """The dimensions from `start` up to `end`. Both count from the back if negative, and are clamped to the rank."""
    return np.array(data.shape[start:end], np.int64)


@op("Reshape")
def reshape(data: Array, shape: Integers, *, allowzero: int = 0) -> Array:
    """A 0 copies the input's dimension at that position, unless `allowzero` is set. A -1 takes what is left."""
    dims = [data.shape[axis] if dim == 0 and not allowzero else dim for axis, dim in enumerate(as_ints(shape))]
    return data.reshape(dims)


@op("Flatten", dissents=[Dissent("The stock op raises on an empty tensor.", lambda call: call.inputs[0].size == 0)])
def flatten(data: Array, *, axis: int = 1) -> Array:
    """A matrix whose rows are the axes before `axis`, and whose columns are the rest."""
    return data.reshape(math.prod(data.shape[:axis]), math.prod(data.shape[axis:]))


@op("Split")
def split_along(
    data: Array, split: Integers | None = None, *, axis: int = 0, num_outputs: int = 0, output_count: int
) -> tuple[Array, ...]:
    """Pieces of the given sizes, or else equal ones, of which the last may be smaller."""
    parts = num_outputs or output_count
    sizes = [math.ceil(data.shape[axis] / parts)] * parts if split is None else as_ints(split)
    return tuple(np.split(data, np.cumsum(sizes[:-1], dtype=np.int64), axis))


@op("Squeeze", dissents=[_ONE_AXIS_AT_A_TIME])
def squeeze(data: Array, axes: Integers | None = None) -> Array:
    """Removes the given axes, or else every axis of size 1."""
    return np.squeeze(data, None if axes is None else tuple(as_ints(axes)))


@op("Unsqueeze", dissents=[_ONE_AXIS_AT_A_TIME])
def unsqueeze(data: Array, axes: Integers) -> Array:
    """Inserts axes of size 1. They are positions in the output, in any order."""
    return np.expand_dims(data, tuple(as_ints(axes)))


@op("Expand")
def expand(data: Array, shape: Array) -> Array:
    """Broadcasts both ways, so a 1 in `shape` keeps the input's dimension."""
    sizes = np.broadcast_shapes(data.shape, tuple(as_ints(shape)))
    check_size(sizes)
    return np.broadcast_to(data, sizes).copy()


@op("Tile")
def tile(data: Array, repeats: Array) -> Array:
    """Copies of the input, side by side. There is one count for each axis."""
    if repeats.shape != (data.ndim,):
        raise ValueError(f"Tile needs {data.ndim} repeats, not {repeats.tolist()}")
    check_size(size * count for size, count in zip(data.shape, as_ints(repeats), strict=True))
    return np.tile(data, as_ints(repeats))


@op("ConstantOfShape")
def constant_of_shape(shape: Array, *, value: Array | None = None) -> Array:
    """The one element of `value` everywhere, or else a float32 zero."""
    element = np.zeros((), np.float32) if value is None else value.reshape(())
    check_size(as_ints(shape))
    return np.full(as_ints(shape), element, element.dtype)


@op("Range")
def range_of(start: Array, limit: Array, delta: Array, *, stash_type: int = 1) -> Array:
    """start + i * delta, for each i below ceil((limit - start) / delta). Integers are exact, and floats round once."""
    first, last, step = start.item(), limit.item(), delta.item()
    count = math.ceil(Fraction(last - first, step) if isinstance(step, int) else (last - first) / step)
    check_size([count])
    return np.array([first + i * step for i in range(count)], start.dtype)
