"""DynamicQuantizeLinear, the integer products that read it, and ONNX Runtime's contrib ops that join the two."""

from typing import Any

import numpy as np

from epgate.reference.ops.conv import convolved
from epgate.reference.ops.quantize import quantize_linear
from epgate.reference.registry import MICROSOFT, Call, Dissent, op
from epgate.tensors.values import Array

_QMAX = 255


def _centred(values: Array, zero_point: Array | None, *, axis: int) -> Array:
    """values - zero_point. A vector of zero points lies along `axis`; any other shape broadcasts.

    Sums of such products are exact in float64, which NumPy multiplies many times faster than integers.
    """
    if zero_point is None:
        return values.astype(np.float64)
    if zero_point.ndim == 1 and values.ndim > 1:
        zero_point = zero_point.reshape([-1] + [1] * (values.ndim - 1 - axis % values.ndim))
    return np.asarray(values.astype(np.float64) - zero_point.astype(np.float64))


def _as_int32(sums: Array) -> Array:
    return np.asarray(sums).astype(np.int64).astype(np.int32)


def _has_zero_point_vector(call: Call, position: int) -> bool:
    zero_point = call.input(position)
    return zero_point is not None and zero_point.ndim == 1 and zero_point.size > 1


@op(
    "DynamicQuantizeLinear",
    dissents=[Dissent("The stock op raises on an empty tensor.", lambda call: call.inputs[0].size == 0)],
)
def dynamic_quantize_linear(x: Array) -> tuple[Array, Array, Array]:
    """Spreads the range of x, widened to include 0, over 0 to 255. The spec's function works in float32."""
    low, high = x.min(initial=0), x.max(initial=0)
    scale = np.asarray((high - low) / np.float32(_QMAX) if high > low else 1, np.float32)
    zero_point = np.asarray(np.rint(np.clip(-low / scale, 0, _QMAX)), np.uint8)
    return quantize_linear(x, scale, zero_point), scale, zero_point


@op(
    "MatMulInteger",
    dissents=[
        Dissent(
            "The stock op lays a vector of zero points for the rows of A along its columns.",
            lambda call: _has_zero_point_vector(call, 2),
        )
    ],
)
def matmul_integer(a: Array, b: Array, a_zero_point: Array | None = None, b_zero_point: Array | None = None) -> Array:
    """numpy.matmul, less the zero points: one in all, or one for each row of A and each column of B."""
    return _as_int32(_centred(a, a_zero_point, axis=-2) @ _centred(b, b_zero_point, axis=-1))


@op("ConvInteger")
def conv_integer(
    x: Array, w: Array, x_zero_point: Array | None = None, w_zero_point: Array | None = None, **geometry: Any
) -> Array:
    """Conv, less the zero points: one for x, and one in all or for each filter of w. Padding adds nothing to a sum."""
    return _as_int32(convolved(_centred(x, x_zero_point, axis=1), _centred(w, w_zero_point, axis=0), **geometry))


@op("MatMulIntegerToFloat", domain=MICROSOFT)
def matmul_integer_to_float(
    a: Array,
    b: Array,
    a_scale: Array,
    b_scale: Array,
    a_zero_point: Array | None = None,
    b_zero_point: Array | None = None,
    bias: Array | None = None,
) -> Array:
    """The product of the dequantized matrices, plus the bias. B may have a scale and a zero point for each column."""
    if a_scale.size > 1 or (a_zero_point is not None and a_zero_point.size > 1):
        raise NotImplementedError("MatMulIntegerToFloat has a reference only for one scale and zero point of A")
    scale = a_scale.astype(np.float64).item() * b_scale.astype(np.float64)
    addend = 0 if bias is None else bias.astype(np.float64)
    return np.asarray(matmul_integer(a, b, a_zero_point, b_zero_point) * scale + addend).astype(a_scale.dtype)


@op("DynamicQuantizeMatMul", domain=MICROSOFT)
def dynamic_quantize_matmul(
    a: Array, b: Array, b_scale: Array, b_zero_point: Array | None = None, bias: Array | None = None
) -> Array:
    """DynamicQuantizeLinear of A, then MatMulIntegerToFloat."""
    quantized, a_scale, a_zero_point = dynamic_quantize_linear(a)
    return matmul_integer_to_float(quantized, b, a_scale, b_scale, a_zero_point, b_zero_point, bias)
