"""RoiAlign. Where the spec is silent, it follows the convention of the Mask R-CNN implementations."""

import math

import numpy as np

from epgate.reference.registry import Dissent, op
from epgate.tensors.values import Array

_FIRST_OPSET_WITH_SHIFT = 16

_DISSENTS = (
    Dissent(
        "Before opset 16 there is no half-pixel shift, but the stock op applies the default of opset 16.",
        lambda call: call.opset < _FIRST_OPSET_WITH_SHIFT,
    ),
    Dissent(
        "In max mode the stock op does not interpolate: it takes the largest of the four weighted neighbours.",
        lambda call: call.attributes.get("mode") == "max",
    ),
)


@op("RoiAlign", dissents=_DISSENTS)
def roi_align(
    x: Array,
    rois: Array,
    batch_indices: Array,
    *,
    coordinate_transformation_mode: str = "half_pixel",
    mode: str = "avg",
    output_height: int = 1,
    output_width: int = 1,
    sampling_ratio: int = 0,
    spatial_scale: float = 1.0,
    opset: int,
) -> Array:
    """Cuts each region into bins, and pools a grid of bilinear samples in each bin."""
    shifted = opset >= _FIRST_OPSET_WITH_SHIFT and coordinate_transformation_mode == "half_pixel"
    pool = np.max if mode == "max" else np.mean
    regions = rois.astype(np.float64) * float(spatial_scale) - (0.5 if shifted else 0)
    least_size = 0 if shifted else 1

    y = np.zeros((len(rois), x.shape[1], output_height, output_width))
    for number, (left, top, right, bottom) in enumerate(regions):
        rows = _sample_points(top, max(bottom - top, least_size), output_height, sampling_ratio)
        columns = _sample_points(left, max(right - left, least_size), output_width, sampling_ratio)
        if rows.size and columns.size:
            image = x[batch_indices[number]].astype(np.float64)
            samples = _interpolate(_interpolate(image, columns, axis=2), rows, axis=1)
            y[number] = pool(samples, axis=(2, 4))
    return y.astype(x.dtype)


def _sample_points(start: float, size: float, bins: int, sampling_ratio: int) -> Array:
    """Coordinates as [bin, sample]: the centres of equal parts of each bin."""
    samples = sampling_ratio if sampling_ratio > 0 else math.ceil(size / bins)
    return start + (np.arange(bins)[:, None] + (np.arange(samples) + 0.5) / samples) * size / bins


def _interpolate(x: Array, points: Array, axis: int) -> Array:
    """Replaces an axis by those of `points`. The edge pixels reach one pixel further; beyond that all is zero."""
    length = x.shape[axis]
    near = np.clip(points, 0, length - 1)
    below = np.floor(near).astype(np.int64)
    above = np.minimum(below + 1, length - 1)
    along_axis = (*points.shape, *[1] * (x.ndim - axis - 1))
    weight = (near - below).reshape(along_axis)
    inside = ((points >= -1) & (points <= length)).reshape(along_axis)
    return np.where(inside, x.take(below, axis) * (1 - weight) + x.take(above, axis) * weight, 0)
