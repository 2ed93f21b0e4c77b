"""DynamicQuantizeLinear, the integer products that read it, and ONNX Runtime's contrib ops that join the two."""

from collections.abc import Sequence

import numpy as np

from epgate.reference.ops.quantize import quantize_linear
from epgate.reference.registry import MICROSOFT, Call, Dissent, op
from epgate.tensors.values import Array

_QMAX = 255


def _centred(values: Array, zero_point: Array | None, *, axis: int) -> Array:
    """values - zero_point, exactly. A vector of zero points lies along `axis`; any other shape broadcasts."""
    if zero_point is None:
        return values.astype(np.int64)
    if zero_point.ndim == 1 and values.ndim > 1:
        zero_point = zero_point.reshape([-1] + [1] * (values.ndim - 1 - axis % values.ndim))
    return np.asarray(values.astype(np.int64) - zero_point)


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
    return np.asarray(_centred(a, a_zero_point, axis=-2) @ _centred(b, b_zero_point, axis=-1)).astype(np.int32)


def _same_padding(size: int, span: int, stride: int, *, upper: bool) -> tuple[int, int]:
    """What makes the output ceil(size / stride) long. SAME_UPPER puts the odd one at the end."""
    total = max(0, (-(-size // stride) - 1) * stride + span - size)
    less, more = total // 2, total - total // 2
    return (less, more) if upper else (more, less)


@op("ConvInteger")
def conv_integer(
    x: Array,
    w: Array,
    x_zero_point: Array | None = None,
    w_zero_point: Array | None = None,
    *,
    auto_pad: str = "NOTSET",
    dilations: Sequence[int] = (),
    group: int = 1,
    kernel_shape: Sequence[int] = (),
    pads: Sequence[int] = (),
    strides: Sequence[int] = (),
) -> Array:
    """Conv, less the zero points: one for x, and one in all or for each filter of w. Padding adds nothing to a sum."""
    rank = x.ndim - 2
    dilations, strides, pads = dilations or [1] * rank, strides or [1] * rank, pads or [0] * 2 * rank
    spans = [(size - 1) * dilation + 1 for size, dilation in zip(kernel_shape or w.shape[2:], dilations, strict=True)]
    padding = list(zip(pads[:rank], pads[rank:], strict=True))
    if auto_pad.startswith("SAME"):
        axes = zip(x.shape[2:], spans, strides, strict=True)
        padding = [_same_padding(*axis, upper=auto_pad == "SAME_UPPER") for axis in axes]

    padded = np.pad(_centred(x, x_zero_point, axis=1), [(0, 0), (0, 0), *padding])
    every_window = np.lib.stride_tricks.sliding_window_view(padded, tuple(spans), tuple(range(2, x.ndim)))
    windows = every_window[tuple(slice(None, None, step) for step in (1, 1, *strides, *dilations))]
    filters = _centred(w, w_zero_point, axis=0)
    channel_and_taps = ([1, *range(-rank, 0)], [1, *range(-rank, 0)])
    groups = zip(np.split(windows, group, axis=1), np.split(filters, group), strict=True)
    channels_last = np.concatenate([np.tensordot(*pair, channel_and_taps) for pair in groups], axis=-1)
    return np.moveaxis(channels_last, -1, 1).astype(np.int32)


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
