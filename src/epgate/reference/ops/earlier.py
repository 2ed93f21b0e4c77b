"""Ops that ONNX has since taken up in another form, and contrib ops that are one call of NumPy."""

from typing import Any

import numpy as np
from onnx import helper

from epgate.reference.ops.data_dependent import unique
from epgate.reference.ops.indexing import pad, slice_of
from epgate.reference.ops.shape import range_of
from epgate.reference.registry import MICROSOFT, Dissent, op
from epgate.reference.stock import run_stock_in_float64
from epgate.tensors.values import Array

op("DynamicSlice")(slice_of)
op("Pad", domain=MICROSOFT)(pad)


@op("SampleOp", domain=MICROSOFT)
def sample(x: Array) -> Array:
    return x


@op("Scatter", dissents=[Dissent("ONNX has no stock op.", lambda call: True)])
def scatter(data: Array, indices: Array, updates: Array, *, axis: int = 0) -> Array:
    """ScatterElements without a reduction."""
    places, y = np.indices(indices.shape), data.copy()
    places[axis] = indices
    y[*places] = updates
    return y


@op("Range", domain=MICROSOFT)
def contrib_range(start: Array, limit: Array, delta: Array | None = None) -> Array:
    return range_of(start, limit, np.ones((), start.dtype) if delta is None else delta)


@op("GatherND", domain=MICROSOFT)
def contrib_gather_nd(data: Array, indices: Array) -> Array:
    return np.asarray(data[*np.moveaxis(indices, -1, 0)], data.dtype)


@op("Trilu", domain=MICROSOFT)
def contrib_trilu(x: Array, k: Array | None = None, *, upper: int = 1) -> Array:
    return (np.triu if upper else np.tril)(x, 0 if k is None else k.item())


@op("GridSample", domain=MICROSOFT)
def contrib_grid_sample(x: Array, grid: Array, *, mode: str = "bilinear", **stated: Any) -> Array:
    """The standard op, with the names that its modes had in opset 16."""
    node = helper.make_node("GridSample", ["x", "grid"], ["y"], mode=mode.removeprefix("bi"), **stated)
    return np.asarray(run_stock_in_float64(node, 20, [x, grid])[0])


@op("Unique", domain=MICROSOFT)
def contrib_unique(x: Array) -> tuple[Array, Array, Array]:
    """The values in the order of their first occurrence, the place of each input among them, and their counts."""
    values, _, inverse, counts = unique(x, sorted=0)
    return values, inverse, counts


@op("ExpandDims", domain=MICROSOFT)
def expand_dims(x: Array, axis: Array) -> Array:
    return np.expand_dims(x, axis.item())


@op("UnfoldTensor", domain=MICROSOFT)
def unfold(x: Array, *, size: int, dim: int = -1, step: int = 1) -> Array:
    """Every `step`th window along `dim`. The new last axis runs through a window."""
    windows = np.lib.stride_tricks.sliding_window_view(x, size, dim)
    return windows.take(range(0, x.shape[dim] - size + 1, step), dim % x.ndim)


@op("Inverse", domain=MICROSOFT)
def inverse(x: Array) -> Array:
    return np.linalg.inv(x.astype(np.float64)).astype(x.dtype)


@op("CDist", domain=MICROSOFT)
def distances(a: Array, b: Array, *, metric: str = "sqeuclidean") -> Array:
    """From each row of `a` to each row of `b`. Of the metrics that the schema lists, ORT has these two."""
    squares = np.square(a[:, None].astype(np.float64) - b).sum(-1)
    return np.asarray({"sqeuclidean": squares, "euclidean": np.sqrt(squares)}[metric]).astype(a.dtype)


@op("MatMulInteger16", domain=MICROSOFT)
def matmul_integer_16(a: Array, b: Array) -> Array:
    return np.asarray(a.astype(np.int64) @ b).astype(np.int32)
