"""ConvTranspose: each input pixel adds a weighted copy of the kernel to the output."""

import math
from collections.abc import Sequence

import numpy as np

from epgate.reference.registry import Dissent, op
from epgate.reference.size_limit import check_size
from epgate.tensors.values import Array

_MIXES_UP_GROUPS = Dissent(
    "With groups, the stock op takes the wrong weights and biases, and reads the first image alone.",
    lambda call: call.attributes.get("group", 1) > 1,
)
_IGNORES_OUTPUT_SHAPE = Dissent(
    "Without auto_pad, the stock op does not derive the pads from output_shape.",
    lambda call: "output_shape" in call.attributes and not call.attributes.get("auto_pad", "").startswith("SAME"),
)


@op("ConvTranspose", dissents=[_MIXES_UP_GROUPS, _IGNORES_OUTPUT_SHAPE])
def conv_transpose(
    x: Array,
    w: Array,
    bias: Array | None = None,
    *,
    auto_pad: str = "NOTSET",
    dilations: Sequence[int] = (),
    group: int = 1,
    kernel_shape: Sequence[int] = (),
    output_padding: Sequence[int] = (),
    output_shape: Sequence[int] = (),
    pads: Sequence[int] = (),
    strides: Sequence[int] = (),
) -> Array:
    """The sum of all the copies, less the pads. `kernel_shape` only repeats the shape of the weights."""
    rank = x.ndim - 2
    strides = strides or [1] * rank
    whole = _overlaid(x, w, group, strides, dilations or [1] * rank)
    lengths = np.add(whole.shape[2:], output_padding or 0)
    if not output_shape and auto_pad.startswith("SAME"):
        output_shape = np.multiply(x.shape[2:], strides).tolist()
    if output_shape:
        total = lengths - output_shape[-rank:]
        # An output that is longer than the copies reach is filled at its end.
        before = np.maximum(total // 2 if auto_pad == "SAME_UPPER" else total - total // 2, 0)
        ends = before + output_shape[-rank:]
    else:
        before, after = np.reshape(pads or [0] * 2 * rank, (2, rank))
        ends = lengths - after
    check_size([*whole.shape[:2], *ends])
    filled = np.pad(whole, [(0, 0), (0, 0), *((0, more) for more in np.maximum(ends - whole.shape[2:], 0))])
    y = filled[:, :, *map(slice, before, ends)]
    return np.asarray(y if bias is None else y + bias.astype(np.float64).reshape(-1, *[1] * rank)).astype(x.dtype)


def _overlaid(x: Array, w: Array, group: int, strides: Sequence[int], dilations: Sequence[int]) -> Array:
    """The copies of the kernel, added up one tap at a time."""
    (batch, channels, *image), (_, filters, *kernel) = x.shape, w.shape
    spans = [(length - 1) * stride + 1 for length, stride in zip(image, strides, strict=True)]
    lengths = [span + (size - 1) * dilation for span, size, dilation in zip(spans, kernel, dilations, strict=True)]
    check_size([batch, group * filters, *lengths])
    y = np.zeros((batch, group * filters, *lengths))
    pixels = x.astype(np.float64).reshape(batch, group, channels // group, math.prod(image))
    for tap in np.ndindex(*kernel):
        weights = w[:, :, *tap].astype(np.float64).reshape(group, channels // group, filters)
        starts = np.multiply(tap, dilations)
        y[:, :, *map(slice, starts, starts + spans, strides)] += (weights.mT @ pixels).reshape(*y.shape[:2], *image)
    return y
