"""Which calls of Resize have one answer. The README of the family `resize` lists the questions that have two."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from epgate.reference.ops.resize import resize
from epgate.reference.ops.resize_geometry import Extent, extents
from epgate.tensors.values import Array

_CROP = "tf_crop_and_resize"


def has_one_answer(inputs: Sequence[Any], attributes: Mapping[str, Any]) -> bool:
    stated = dict(attributes)
    data = inputs[0]
    roi, scales, sizes = (None if value is None or not value.size else value for value in inputs[1:4])
    if is_opset_10 := inputs[2] is None and inputs[3] is None:
        roi, scales = None, roi
        stated |= {"coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}
    if not _is_well_formed(data.ndim, stated.get("axes", range(data.ndim)), roi, scales, sizes):
        return False
    rule, blends = (
        stated.get("coordinate_transformation_mode", "half_pixel"),
        stated.get("mode", "nearest") != "nearest",
    )
    policy = stated.get("keep_aspect_ratio_policy", "stretch")
    for extent in extents(data.shape, roi if rule == _CROP else None, scales, sizes, stated.get("axes"), policy):
        is_filtered = blends and bool(stated.get("antialias")) and extent.scale < 1
        if _is_open(extent, rule, is_filtered=is_filtered, has_scales=scales is not None):
            return False
        if is_opset_10 and not blends and extent.scale < 1 and any(at % 1 for at in extent.coordinates(rule)):
            return False
    is_rounded = blends and data.dtype.kind in "iu"
    return not is_rounded or _fits(resize(data.astype(float), roi, scales, sizes, **stated, opset=19), data.dtype)


def _is_well_formed(
    rank: int, axes: Sequence[int], roi: Array | None, scales: Array | None, sizes: Array | None
) -> bool:
    (target,) = (value for value in (scales, sizes) if value is not None)
    fits = target.shape == (len(axes),) and (roi is None or roi.shape == (2 * len(axes),))
    return fits and len({axis % rank for axis in axes}) == len(axes) and bool(np.all(target > 0))


def _is_open(extent: Extent, rule: str, *, is_filtered: bool, has_scales: bool) -> bool:
    is_cropped = extent.start != 0 or extent.end != 1
    if (rule == "align_corners" and extent.resized == 1 < extent.original) or (is_cropped and is_filtered):
        return True
    if not has_scales:  # only a policy can make the scale differ from the ratio of the lengths
        needs_scale = is_filtered or rule not in ("align_corners", _CROP)
        return needs_scale and extent.original > 1 and extent.original * extent.scale != extent.resized
    may_be_a_copy = extent.scale != 1 and extent.resized == extent.original > 1
    in_float32 = math.floor(np.float32(extent.original) * np.float32(float(extent.scale)))
    return is_cropped or may_be_a_copy or in_float32 != extent.resized


def _fits(blended: Array, dtype: np.dtype[np.generic]) -> bool:
    """The type holds every blend, so it matters neither how one is rounded nor whether it saturates."""
    limits = np.iinfo(dtype.name)
    return bool(np.allclose(blended, np.clip(np.rint(blended), limits.min, limits.max), rtol=0, atol=1e-9))
