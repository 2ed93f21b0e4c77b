"""QuantizeLinear and DequantizeLinear, per tensor, per axis and per block."""

import ml_dtypes
import numpy as np
from onnx.helper import tensor_dtype_to_np_dtype

from epgate.reference.registry import MICROSOFT, Call, Dissent, op
from epgate.tensors.values import Array


def _spread(parameter: Array, x: Array, axis: int, block_size: int) -> Array:
    """A scale or a zero point, shaped to broadcast against `x`."""
    if block_size:
        return np.repeat(parameter, block_size, axis).take(range(x.shape[axis]), axis)
    if parameter.size == 1:
        return parameter.reshape(())
    shape = [1] * x.ndim
    shape[axis] = -1
    return parameter.reshape(shape)


def _leaves_int32(call: Call) -> bool:
    x, scale = (np.abs(value.astype(np.float64)) for value in call.inputs[:2])
    return bool(x.max(initial=0) >= 2**31 * scale.min())


@op("QuantizeLinear", domain=MICROSOFT)
@op("QuantizeLinear", dissents=[Dissent("The stock op casts to int32 before it saturates.", _leaves_int32)])
def quantize_linear(
    x: Array,
    scale: Array,
    zero_point: Array | None = None,
    *,
    axis: int = 1,
    block_size: int = 0,
    output_dtype: int = 0,
    saturate: int = 1,
) -> Array:
    """saturate(round(x / scale) + zero_point). The division is in the scale's type, and float8 rounds as in Cast."""
    if zero_point is None:
        zero_point = np.zeros(scale.shape, tensor_dtype_to_np_dtype(output_dtype) if output_dtype else np.uint8)
    quotient = np.asarray(x.astype(scale.dtype) / _spread(scale, x, axis, block_size), np.float64)
    if "float" in zero_point.dtype.name:
        largest = float(ml_dtypes.finfo(zero_point.dtype).max) if saturate else np.inf
        return np.asarray(np.clip(quotient, -largest, largest)).astype(zero_point.dtype)
    steps = np.rint(quotient)
    shifted = steps + _spread(zero_point, x, axis, block_size).astype(np.float64)
    limits = ml_dtypes.iinfo(zero_point.dtype)
    return np.asarray(np.clip(shifted, limits.min, limits.max)).astype(np.int64).astype(zero_point.dtype)


@op("DequantizeLinear", domain=MICROSOFT)
@op("DequantizeLinear", dissents=[Dissent("The stock op exists only from opset 19.", lambda call: call.opset < 19)])
def dequantize_linear(
    x: Array, scale: Array, zero_point: Array | None = None, *, axis: int = 1, block_size: int = 0
) -> Array:
    """(x - zero_point) * scale, in the scale's type."""
    zero = 0 if zero_point is None else _spread(zero_point, x, axis, block_size).astype(np.float64)
    product = (x.astype(np.float64) - zero) * _spread(scale, x, axis, block_size).astype(np.float64)
    return np.asarray(product).astype(scale.dtype)
