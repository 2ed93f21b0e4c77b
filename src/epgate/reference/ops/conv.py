"""The sums of a convolution, which the ops that have one inside share."""

import math
from collections.abc import Sequence

import numpy as np

from epgate.tensors.values import Array

_MOST_VALUES_COPIED = 2**21


def _same_padding(size: int, span: int, stride: int, *, upper: bool) -> tuple[int, int]:
    """What makes the output ceil(size / stride) long. SAME_UPPER puts the odd one at the end."""
    total = max(0, (-(-size // stride) - 1) * stride + span - size)
    less, more = total // 2, total - total // 2
    return (less, more) if upper else (more, less)


def convolved(
    x: Array,
    w: Array,
    *,
    auto_pad: str = "NOTSET",
    dilations: Sequence[int] = (),
    group: int = 1,
    kernel_shape: Sequence[int] = (),
    pads: Sequence[int] = (),
    strides: Sequence[int] = (),
) -> Array:
    """Conv without a bias, in the type of its operands."""
    rank = x.ndim - 2
    dilations, strides, pads = dilations or [1] * rank, strides or [1] * rank, pads or [0] * 2 * rank
    spans = [(size - 1) * dilation + 1 for size, dilation in zip(kernel_shape or w.shape[2:], dilations, strict=True)]
    padding = list(zip(pads[:rank], pads[rank:], strict=True))
    if auto_pad.startswith("SAME"):
        axes = zip(x.shape[2:], spans, strides, strict=True)
        padding = [_same_padding(*axis, upper=auto_pad == "SAME_UPPER") for axis in axes]

    padded = np.pad(x, [(0, 0), (0, 0), *padding])
    every_window = np.lib.stride_tricks.sliding_window_view(padded, tuple(spans), tuple(range(2, x.ndim)))
    windows = every_window[tuple(slice(None, None, step) for step in (1, 1, *strides, *dilations))]
    if group == 1 and windows.size > _MOST_VALUES_COPIED:
        return _tap_by_tap(windows, w)
    channel_and_taps = ([1, *range(-rank, 0)], [1, *range(-rank, 0)])
    groups = zip(np.split(windows, group, axis=1), np.split(w, group), strict=True)
    channels_last = np.concatenate([np.tensordot(*pair, channel_and_taps) for pair in groups], axis=-1)
    return np.moveaxis(channels_last, -1, 1)


def _tap_by_tap(windows: Array, w: Array) -> Array:
    """The same sums, with no copy of every window at once."""
    (batch, channels, *image), taps = windows.shape[: w.ndim], np.ascontiguousarray(np.moveaxis(w, (0, 1), (-2, -1)))
    sums = np.zeros((batch, len(w), math.prod(image)), np.result_type(windows, w))
    for tap in np.ndindex(*w.shape[2:]):
        sums += taps[tap] @ windows[..., *tap].reshape(batch, channels, -1)
    return sums.reshape(batch, len(w), *image)


def along_channels(vector: Array, rank: int) -> Array:
    """A value for each channel, shaped to broadcast against a tensor of this rank."""
    return vector.reshape(-1, *[1] * (rank - 2))
