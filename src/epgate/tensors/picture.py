"""Small pictures of where a tensor is wrong. However large it is, every wrong value leaves a mark."""

from itertools import pairwise
from math import prod
from typing import Annotated

import msgspec
import numpy as np

from epgate.common.described import doc
from epgate.tensors.values import Array

_SIDE = 64
_BRIGHTEST = 252
_NAN, _MINUS_INFINITY, _INFINITY = 253, 254, 255
_WRONG_ELSEWHERE, _LEAST_WRONG, _MOST_WRONG = 1, 2, 255


class Plane(msgspec.Struct, frozen=True):
    """One byte a pixel, row by row. A pixel stands for a block of `step` by `step` values."""

    width: Annotated[int, doc("The pixels in a row.")]
    step: Annotated[tuple[int, int], doc("The height and width of the block that a pixel stands for.")]
    pixels: Annotated[bytes, doc("The pixels, in Base64.")]


class Picture(msgspec.Struct, frozen=True, omit_defaults=True):
    """The plane through the worst value. A block shows its worst value, and else its first."""

    at: Annotated[tuple[int | None, ...], doc("Its index on each axis, and null for the axes that it spans.")]
    low: Annotated[str, doc("The value of the pixel 0.")]
    high: Annotated[str, doc("The value of the pixel 252.")]
    golden: Annotated[Plane, doc("0 to 252 run from `low` to `high`. 253 is NaN, 254 is -inf and 255 is inf.")]
    actual: Annotated[Plane, doc("The build's values, on the scale of `golden`.")]
    difference: Annotated[Plane | None, doc("0 is right, 1 wrong in another plane, 2 to 255 the error.")] = None


class Spread(msgspec.Struct, frozen=True):
    """How many values are wrong at each `step` indices of one axis."""

    size: Annotated[int, doc("The length of the axis.")]
    step: Annotated[int, doc("How many indices one count covers.")]
    wrong: Annotated[tuple[int, ...], doc("The counts.")]


def spreads(shape: tuple[int, ...], wrong: Array) -> tuple[Spread, ...]:
    found = []
    for axis, size in enumerate(shape):
        step = _step(size)
        counts = np.bincount(_coordinates(wrong, shape, axis) // step, minlength=-(-size // step))
        found.append(Spread(size, step, tuple(counts.tolist())))
    return tuple(found)


def picture_of_errors(actual: Array, golden: Array, wrong: Array, badness: Array) -> Picture:
    """`wrong` holds flat positions, and `badness` ranks them."""
    shape, axes = golden.shape, plane_axes(golden.shape)
    worst = np.unravel_index(wrong[np.argmax(badness)], shape)
    at = tuple(None if axis in axes else int(index) for axis, index in enumerate(worst))
    whole = _plane(golden, at), _plane(actual, at)
    down, across = map(_step, whole[0].shape)
    expected, got = (plane[::down, ::across].copy() for plane in whole)

    spanned = [np.zeros_like(wrong)] * (2 - len(axes)) + [_coordinates(wrong, shape, axis) for axis in axes]
    rows, columns = spanned
    blocks = rows // down * expected.shape[1] + columns // across
    errors = np.zeros(expected.size, np.uint8)
    errors[blocks] = _WRONG_ELSEWHERE

    in_plane = np.ones(wrong.size, bool)
    for axis, index in enumerate(at):
        if index is not None:
            in_plane &= _coordinates(wrong, shape, axis) == index
    worst_of_block = np.full(expected.size, -np.inf)
    np.maximum.at(worst_of_block, blocks[in_plane], badness[in_plane])
    candidates = np.flatnonzero(in_plane & (badness == worst_of_block[blocks]))
    marked, first = np.unique(blocks[candidates], return_index=True)
    shown = candidates[first]
    for small, plane in zip((expected, got), whole, strict=True):
        small.reshape(-1)[marked] = plane[rows[shown], columns[shown]]
    errors[marked] = _error_shades(got.reshape(-1)[marked], expected.reshape(-1)[marked])
    difference = Plane(expected.shape[1], (down, across), errors.tobytes())
    return _picture(at, (expected, (down, across)), (got, (down, across)), difference)


def picture_of_both(actual: Array, golden: Array) -> Picture | None:
    """The first plane of two tensors that cannot be compared value by value."""
    if actual.ndim != golden.ndim or not actual.size or not golden.size:
        return None
    axes = plane_axes(tuple(map(max, actual.shape, golden.shape)))
    at = tuple(None if axis in axes else 0 for axis in range(golden.ndim))

    def thinned(tensor: Array) -> tuple[Array, tuple[int, int]]:
        plane = _plane(tensor, at)
        down, across = map(_step, plane.shape)
        return plane[::down, ::across], (down, across)

    return _picture(at, thinned(golden), thinned(actual), None)


def plane_axes(shape: tuple[int, ...]) -> tuple[int, ...]:
    """The two neighbouring axes that make the largest, squarest plane: H and W, whether channels come first or last."""
    axes = [axis for axis, size in enumerate(shape) if size > 1]
    if len(shape) > 3 and len(axes) > 2 and axes[0] == 0:
        del axes[0]
    if len(axes) < 2:
        return tuple(axes)

    def merit(pair: tuple[int, int]) -> tuple[float, int]:
        short, long = sorted(shape[axis] for axis in pair)
        return short * short / long, pair[0]

    return max(pairwise(axes), key=merit)


def _step(size: int) -> int:
    return -(-size // _SIDE)


def _coordinates(positions: Array, shape: tuple[int, ...], axis: int) -> Array:
    coordinates: Array = positions // prod(shape[axis + 1 :]) % shape[axis]
    return coordinates


def _plane(tensor: Array, at: tuple[int | None, ...]) -> Array:
    plane: Array = np.atleast_2d(tensor[(*(slice(None) if index is None else index for index in at), ...)])
    return plane


def _numbers(values: Array) -> Array:
    """Complex values are shown by their magnitude, and strings by their length."""
    if values.dtype.kind in "OUS":
        return np.array([len(value) for value in values.flat], np.float64).reshape(values.shape)
    with np.errstate(all="ignore"):
        return (np.abs(values) if values.dtype.kind == "c" else values).astype(np.float64)


def _error_shades(got: Array, expected: Array) -> Array:
    with np.errstate(all="ignore"):
        errors = np.abs(_numbers(got) - _numbers(expected))
        finite = np.isfinite(errors)
        largest = errors[finite].max(initial=0)
        shares = np.where(finite & (largest > 0), errors / largest, 1)
    shades: Array = np.rint(_LEAST_WRONG + shares * (_MOST_WRONG - _LEAST_WRONG))
    return shades


def _picture(
    at: tuple[int | None, ...],
    golden: tuple[Array, tuple[int, int]],
    actual: tuple[Array, tuple[int, int]],
    difference: Plane | None,
) -> Picture:
    """The golden sets the scale, so that one wild value does not flatten both images. A flat golden cannot."""
    expected, got = _numbers(golden[0]), _numbers(actual[0])
    scale = expected[np.isfinite(expected)]
    if not scale.size or scale.min() == scale.max():
        scale = np.append(scale, got[np.isfinite(got)])
    low, high = (scale.min(), scale.max()) if scale.size else (0.0, 0.0)

    def shaded(values: Array, step: tuple[int, int]) -> Plane:
        with np.errstate(all="ignore"):
            shares = np.nan_to_num((values / 2 - low / 2) / (high / 2 - low / 2), nan=0.5).clip(0, 1)
        special = [np.isnan(values), values == -np.inf, values == np.inf]
        shades = np.select(special, [_NAN, _MINUS_INFINITY, _INFINITY], np.rint(shares * _BRIGHTEST))
        return Plane(values.shape[1], step, shades.astype(np.uint8).tobytes())

    return Picture(at, f"{low:.6g}", f"{high:.6g}", shaded(expected, golden[1]), shaded(got, actual[1]), difference)
