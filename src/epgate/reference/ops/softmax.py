"""Softmax, LogSoftmax and Hardmax, whose `axis` changed its meaning at opset 13."""

import math

import numpy as np

from epgate.reference.registry import Dissent, op
from epgate.tensors.values import Array

_ONE_AXIS = Dissent("The stock op takes one axis below opset 13 too.", lambda call: call.opset < 13)


def _shifted(x: Array, axis: int | None, opset: int) -> tuple[Array, Array]:
    """`x` less its peak, and the sum of its exponentials. Below opset 13 a row has every axis from `axis` on."""
    first = range(x.ndim)[(1 if opset < 13 else -1) if axis is None else axis]
    axes = tuple(range(first, x.ndim)) if opset < 13 else first
    wide = x.astype(np.float64)
    shifted = wide - wide.max(axes, keepdims=True, initial=-np.inf)
    return shifted, np.exp(shifted).sum(axes, keepdims=True)


@op("Softmax", dissents=[_ONE_AXIS])
def softmax(x: Array, *, axis: int | None = None, opset: int) -> Array:
    shifted, total = _shifted(x, axis, opset)
    return np.asarray(np.exp(shifted) / total, x.dtype)


@op("LogSoftmax", dissents=[_ONE_AXIS])
def log_softmax(x: Array, *, axis: int | None = None, opset: int) -> Array:
    shifted, total = _shifted(x, axis, opset)
    return np.asarray(shifted - np.log(total), x.dtype)


@op("Hardmax", dissents=[_ONE_AXIS])
def hardmax(x: Array, *, axis: int | None = None, opset: int) -> Array:
    """1 at the first peak of each row, and 0 elsewhere."""
    first = range(x.ndim)[(1 if opset < 13 else -1) if axis is None else axis]
    rows = x.reshape(*x.shape[:first], math.prod(x.shape[first:])) if opset < 13 else x
    y = np.zeros_like(rows)
    if rows.size:
        np.put_along_axis(y, rows.argmax(first, keepdims=True), 1, first)
    return y.reshape(x.shape)
