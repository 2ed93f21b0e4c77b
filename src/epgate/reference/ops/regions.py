"""Ops that cut regions out of images."""

import math
from collections.abc import Sequence

import numpy as np

from epgate.reference.registry import MICROSOFT, Dissent, op
from epgate.tensors.values import Array


@op("Crop")
def crop(x: Array, *, border: Sequence[int], scale: Sequence[int] = ()) -> Array:
    """Drops the left, top, right and bottom border or, with `scale`, keeps that size from the first two on."""
    left, top, right, bottom = border
    height, width = scale or (x.shape[2] - top - bottom, x.shape[3] - left - right)
    return x[:, :, top : top + height, left : left + width]


@op("ImageScaler")
def image_scaler(x: Array, *, bias: Sequence[float], scale: float = 1) -> Array:
    return np.asarray(float(scale) * x.astype(np.float64) + np.reshape(bias, (-1, 1, 1))).astype(x.dtype)


@op("MaxRoiPool", dissents=[Dissent("ONNX has no stock op.", lambda call: True)])
def max_roi_pool(x: Array, rois: Array, *, pooled_shape: Sequence[int], spatial_scale: float = 1) -> Array:
    """As in Fast R-CNN: corners are rounded to pixels, and belong to the region. A bin outside the image gives 0."""

    def bins(first: int, last: int, count: int) -> list[slice]:
        size = max(last - first + 1, 1)
        edges = ((at * size // count, -(-(at + 1) * size // count)) for at in range(count))
        return [slice(max(first + start, 0), max(first + end, 0)) for start, end in edges]

    y = np.zeros((len(rois), x.shape[1], *pooled_shape), x.dtype)
    for pooled, (image, *corners) in zip(y, rois.tolist(), strict=True):
        left, top, right, bottom = (math.floor(corner * spatial_scale + 0.5) for corner in corners)
        rows, columns = bins(top, bottom, pooled_shape[0]), bins(left, right, pooled_shape[1])
        for row, column in np.ndindex(*pooled_shape):
            if (pixels := x[int(image), :, rows[row], columns[column]]).size:
                pooled[:, row, column] = pixels.max((1, 2))
    return y


@op("CropAndResize", domain=MICROSOFT)
def crop_and_resize(
    x: Array, boxes: Array, images: Array, size: Array, *, mode: str = "bilinear", extrapolation_value: float = 0
) -> Array:
    """A box is y1, x1, y2, x2, where 1 is the last pixel. The first and the last sample lie on its edges."""

    def along(first: float, last: float, count: int, length: int) -> tuple[Array, Array]:
        """The weight of each pixel in each sample, and which samples lie inside."""
        places = (np.linspace(first, last, count) if count > 1 else np.array([(first + last) / 2])) * (length - 1)
        centres = places if mode == "bilinear" else np.floor(places + 0.5)
        return np.maximum(1 - np.abs(centres[:, None] - np.arange(length)), 0), (places >= 0) & (places <= length - 1)

    y = np.empty((len(boxes), x.shape[1], *size.tolist()), x.dtype)
    for number, (top, left, bottom, right) in enumerate(boxes.tolist()):
        rows, has_row = along(top, bottom, size[0], x.shape[2])
        columns, has_column = along(left, right, size[1], x.shape[3])
        y[number] = np.where(np.outer(has_row, has_column), rows @ x[images[number]] @ columns.T, extrapolation_value)
    return y
