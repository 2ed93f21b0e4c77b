"""Ops on quantized tensors. Each dequantizes its operands, works in float64, and quantizes the result."""

from collections.abc import Callable
from typing import Any

import numpy as np

from epgate.reference.ops.activations import activated
from epgate.reference.ops.contrib_attention import projecting_attention
from epgate.reference.ops.conv import along_channels, convolved
from epgate.reference.ops.fused import fused_matmul
from epgate.reference.ops.pool import average_pool
from epgate.reference.ops.softmax import softmax
from epgate.reference.registry import MICROSOFT, Dissent, op
from epgate.tensors.values import Array


def real(x: Array, scale: Array, zero: Array | None, axis: int = -1) -> Array:
    """The numbers that a quantized tensor stands for. A vector of parameters lies along `axis`."""

    def spread(parameter: Array) -> Array:
        shape = [-1, *[1] * (x.ndim - 1 - axis % x.ndim)] if parameter.size > 1 else []
        return parameter.astype(np.float64).reshape(shape)

    return np.asarray((x.astype(np.float64) - (0 if zero is None else spread(zero))) * spread(scale))


def _quantized(y: Array, scale: Array, zero: Array | None, dtype: np.dtype[Any]) -> Array:
    dtype = dtype if zero is None else zero.dtype
    steps = np.rint(y / scale.item()) + (0 if zero is None else zero.item())
    return np.asarray(np.clip(steps, np.iinfo(dtype).min, np.iinfo(dtype).max)).astype(dtype)


def _register_binary(name: str, function: np.ufunc) -> None:
    @op(name, domain=MICROSOFT)
    def binary(
        a: Array,
        a_scale: Array,
        a_zero: Array | None,
        b: Array,
        b_scale: Array,
        b_zero: Array | None,
        scale: Array,
        zero: Array | None = None,
    ) -> Array:
        return _quantized(function(_whole(a, a_scale, a_zero), _whole(b, b_scale, b_zero)), scale, zero, a.dtype)


def _whole(x: Array, scale: Array, zero: Array | None) -> Array:
    """`real`, for a tensor of any rank that has one scale."""
    return real(x.reshape(-1), scale, zero).reshape(x.shape)


_register_binary("QLinearAdd", np.add)
_register_binary("QLinearMul", np.multiply)


def _register_unary(name: str) -> Callable[[Callable[..., Array]], Callable[..., Array]]:
    """Makes the quantized op of a function of floats."""

    def register(function: Callable[..., Array]) -> Callable[..., Array]:
        @op(name, domain=MICROSOFT)
        def unary(
            x: Array, x_scale: Array, x_zero: Array | None, scale: Array, zero: Array | None = None, **stated: Any
        ) -> Array:
            return _quantized(function(_whole(x, x_scale, x_zero), **stated), scale, zero, x.dtype)

        return function

    return register


@_register_unary("QLinearLeakyRelu")
def _leaky_relu(x: Array, *, alpha: float = 0.01) -> Array:
    return activated("LeakyRelu", x, alpha)


@_register_unary("QLinearSigmoid")
def _sigmoid(x: Array) -> Array:
    return activated("Sigmoid", x)


@_register_unary("QLinearSoftmax")
def _softmax(x: Array, *, opset: int, axis: int = -1) -> Array:
    """Here `opset` is an attribute, which says what `axis` means."""
    return softmax(x, axis=axis, opset=opset)


@_register_unary("QLinearAveragePool")
def _average_pool(x: Array, *, channels_last: int = 0, **geometry: Any) -> Array:
    at = -1 if channels_last else 1
    return np.moveaxis(average_pool(np.moveaxis(x, at, 1), **geometry), 1, at)


@_register_unary("QLinearGlobalAveragePool")
def _global_average_pool(x: Array, *, channels_last: int = 0) -> Array:
    return np.asarray(x.mean(tuple(range(2 - channels_last, x.ndim - channels_last)), keepdims=True))


@op("QLinearConcat", domain=MICROSOFT)
def qlinear_concat(scale: Array, zero: Array, *triples: Array, axis: int) -> Array:
    parts = [_whole(*triples[at : at + 3]) for at in range(0, len(triples), 3)]
    return _quantized(np.concatenate(parts, axis), scale, zero, zero.dtype)


@op("QLinearWhere", domain=MICROSOFT)
def qlinear_where(condition: Array, *operands: Array) -> Array:
    x, y, (scale, zero) = _whole(*operands[:3]), _whole(*operands[3:6]), operands[6:]
    return _quantized(np.where(condition, x, y), scale, zero, zero.dtype)


@op(
    "QLinearConv",
    dissents=[
        Dissent("The stock op has a scale for each filter only in images.", lambda call: call.inputs[0].ndim != 4)
    ],
)
@op("QLinearConv", domain=MICROSOFT)
def qlinear_conv(
    x: Array,
    x_scale: Array,
    x_zero: Array,
    w: Array,
    w_scale: Array,
    w_zero: Array,
    scale: Array,
    zero: Array,
    bias: Array | None = None,
    *,
    channels_last: int = 0,
    **geometry: Any,
) -> Array:
    """The bias has the product of the two scales. The weights keep their layout whatever `channels_last` says."""
    at = -1 if channels_last else 1
    y = convolved(np.moveaxis(real(x, x_scale, x_zero), at, 1), real(w, w_scale, w_zero, axis=0), **geometry)
    if bias is not None:
        y = y + along_channels(bias * w_scale.astype(np.float64) * x_scale.item(), y.ndim)
    return _quantized(np.moveaxis(y, 1, at), scale, zero, x.dtype)


@op("QGemm", domain=MICROSOFT)
def qgemm(
    a: Array,
    a_scale: Array,
    a_zero: Array,
    b: Array,
    b_scale: Array,
    b_zero: Array,
    c: Array | None = None,
    scale: Array | None = None,
    zero: Array | None = None,
    *,
    alpha: float = 1,
    **flags: int,
) -> Array:
    """C has the scale of the product, `alpha` included. Without a scale of its own, the result is float32."""
    columns = 0 if flags.get("transB") else 1
    y = fused_matmul(real(a, a_scale, a_zero), real(b, b_scale, b_zero, columns), alpha=alpha, **flags)
    if c is not None:
        y = y + c * (float(alpha) * a_scale.item()) * b_scale.astype(np.float64)
    return y.astype(np.float32) if scale is None else _quantized(y, scale, zero, a.dtype)


@op("QAttention", domain=MICROSOFT)
def qattention(
    x: Array,
    weights: Array,
    bias: Array,
    x_scale: Array,
    w_scale: Array,
    mask: Array | None = None,
    x_zero: Array | None = None,
    w_zero: Array | None = None,
    past: Array | None = None,
    **stated: Any,
) -> tuple[Array, ...]:
    """Only the projection is quantized."""
    outputs = projecting_attention(real(x, x_scale, x_zero), real(weights, w_scale, w_zero), bias, mask, past, **stated)
    return tuple(value.astype(bias.dtype) for value in outputs)
