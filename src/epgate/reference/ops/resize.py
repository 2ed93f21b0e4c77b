"""Resize, one axis at a time."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

import numpy as np

from epgate.reference.ops.resize_geometry import HALF, Extent, extents
from epgate.reference.registry import Call, Dissent, op
from epgate.reference.size_limit import check_size
from epgate.reference.stock import is_float
from epgate.tensors.values import Array

_ROUNDINGS: dict[str, Callable[[Fraction], int]] = {
    "round_prefer_floor": lambda x: math.ceil(x - HALF),
    "round_prefer_ceil": lambda x: math.floor(x + HALF),
    "floor": math.floor,
    "ceil": math.ceil,
}


@dataclass(frozen=True)
class _Filter:
    """The weight of an input pixel by its distance from the coordinate. It is zero from `radius` on."""

    radius: int
    weight: Callable[[Fraction], Fraction]


@lru_cache(maxsize=32)
def _filter(mode: str, a: Fraction) -> _Filter:
    def cubic(d: Fraction) -> Fraction:
        return (a + 2) * d**3 - (a + 3) * d**2 + 1 if d <= 1 else a * (d**3 - 5 * d**2 + 8 * d - 4)

    return {"linear": _Filter(1, lambda d: 1 - d), "cubic": _Filter(2, cubic)}[mode]


@lru_cache(maxsize=4096)  # fractions are slow, and a hunt asks for the same ones again and again
def _weights(at: Fraction, extent: Extent, kernel: _Filter, antialias: int, exclude_outside: int) -> dict[int, float]:
    """The input pixels that make one output pixel. Some may lie outside the input."""
    stretch = max(Fraction(1), 1 / extent.scale) if antialias else Fraction(1)
    reach = kernel.radius * stretch
    weights = {
        pixel: kernel.weight(abs(pixel - at) / stretch)
        for pixel in range(math.floor(at - reach) + 1, math.ceil(at + reach))
        if 0 <= pixel < extent.original or not exclude_outside
    }
    total = sum(weights.values()) or 1
    return {pixel: float(weight / total) for pixel, weight in weights.items() if weight}


def _blend(x: Array, axis: int, rows: Sequence[dict[int, float]]) -> Array:
    """Weighted sums along an axis, in a fixed order. A pixel outside the input repeats the edge."""
    source = np.moveaxis(x, axis, 0)
    blended = np.zeros((len(rows), *source.shape[1:]))
    for position, weights in enumerate(rows):
        for pixel, weight in weights.items():
            blended[position] += weight * source[min(max(pixel, 0), len(source) - 1)]
    return np.moveaxis(blended, 0, axis)


# Exact coordinates are slow on a long signal, which `add` evaluates many times over. So these two keep their answers.
@lru_cache(maxsize=16)
def _nearest_pixels(extent: Extent, rule: str, rounding: str) -> Array:
    return np.array([_ROUNDINGS[rounding](at) for at in extent.coordinates(rule)], np.intp)


@lru_cache(maxsize=16)
def _each_weights(
    extent: Extent, rule: str, mode: str, cubic: float, antialias: int, exclude_outside: int
) -> list[dict[int, float]]:
    kernel = _filter(mode, Fraction(cubic))
    return [_weights(at, extent, kernel, antialias, exclude_outside) for at in extent.coordinates(rule)]


def _rounded(y: Array, dtype: np.dtype[np.generic]) -> Array:
    """The spec does not say how a weighted sum becomes an integer. This takes the nearest one that the type has."""
    if dtype.kind in "iu":
        limits = np.iinfo(dtype.name)
        y = np.clip(np.rint(y), limits.min, limits.max)
    return y.astype(dtype)


def _rule(call: Call) -> str:
    return str(call.attributes.get("coordinate_transformation_mode", "half_pixel"))


def _copies_non_finite(call: Call) -> bool:
    x = call.inputs[0]
    return call.attributes.get("mode", "nearest") == "nearest" and is_float(x) and not np.isfinite(x).all()


def _has_inexact_tie(call: Call) -> bool:
    """Whether a nearest Resize divides by a scale that no float holds, to land right where its rounding changes."""
    if call.attributes.get("mode", "nearest") != "nearest" or call.opset < 11:
        return False
    threshold = HALF if call.attributes.get("nearest_mode", "round").startswith("round") else 0
    axes, policy = call.attributes.get("axes"), call.attributes.get("keep_aspect_ratio_policy", "stretch")
    return any(
        extent.scale != float(extent.scale) and any(at % 1 == threshold for at in extent.coordinates(_rule(call)))
        for extent in extents(call.inputs[0].shape, call.input(1), call.input(2), call.input(3), axes, policy)
    )


@op(
    "Resize",
    dissents=[
        Dissent("The stock op takes the scales of opset 10 for a roi.", lambda call: call.opset == 10),
        Dissent(
            "The stock op lacks tf_half_pixel_for_nn, which opset 11 has.",
            lambda call: _rule(call) == "tf_half_pixel_for_nn",
        ),
        Dissent("The stock op rounds the scale, which tips a coordinate off an exact tie.", _has_inexact_tie),
        Dissent("The stock op weighs the farther pixel by 0, so its NaN or infinity spreads.", _copies_non_finite),
    ],
)
def resize(
    x: Array,
    roi: Array | None = None,
    scales: Array | None = None,
    sizes: Array | None = None,
    *,
    mode: str = "nearest",
    coordinate_transformation_mode: str = "half_pixel",
    nearest_mode: str = "round_prefer_floor",
    cubic_coeff_a: float = -0.75,
    exclude_outside: int = 0,
    extrapolation_value: float = 0.0,
    antialias: int = 0,
    axes: Sequence[int] | None = None,
    keep_aspect_ratio_policy: str = "stretch",
    opset: int,
) -> Array:
    """Each output pixel is the input pixel nearest to its coordinate, or a weighted average of those around it."""
    rule = coordinate_transformation_mode
    if opset == 10:  # It has no roi and names no rules. These are those of Upsample, which it replaced.
        roi, scales, rule, nearest_mode = None, roi, "asymmetric", "floor"
    named = extents(
        x.shape, roi if rule == "tf_crop_and_resize" else None, scales, sizes, axes, keep_aspect_ratio_policy
    )
    check_size(extent.resized for extent in named)

    y = x if mode == "nearest" else x.astype(np.float64)
    for extent in named:
        if mode == "nearest":
            y = y.take(_nearest_pixels(extent, rule, nearest_mode), extent.axis, mode="clip")
        else:
            y = _blend(
                y, extent.axis, _each_weights(extent, rule, mode, float(cubic_coeff_a), antialias, exclude_outside)
            )

    if rule == "tf_crop_and_resize":
        for extent in named:
            outside = [not 0 <= at <= extent.original - 1 for at in extent.coordinates(rule)]
            np.moveaxis(y, extent.axis, 0)[outside] = extrapolation_value
    return y if mode == "nearest" else _rounded(y, x.dtype)


@op(
    "Upsample",
    dissents=[
        Dissent("The stock op lacks linear mode.", lambda call: call.attributes.get("mode") == "linear"),
        Dissent("The stock op lacks the attribute `scales` of opset 7.", lambda call: call.opset < 9),
    ],
)
def upsample(x: Array, scales: Array | Sequence[float], *, mode: str = "nearest") -> Array:
    """Resize of opset 10 is this op under a new name, which may also shrink."""
    scales = np.asarray(scales, np.float32)
    return resize(x, np.asarray(scales), mode=mode, opset=10)
