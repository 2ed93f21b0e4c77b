"""MaxPool, AveragePool and LpPool."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from epgate.reference.registry import Call, Dissent, op
from epgate.tensors.values import Array


@dataclass(frozen=True)
class Sweep:
    """The windows along one spatial axis."""

    length: int
    before: int
    after: int
    windows: Sequence[range]
    """Positions in the input. Under `ceil_mode` the last window may reach beyond the padding."""

    def pixels(self, window: range) -> list[int]:
        return [at for at in window if 0 <= at < self.length]

    def pixels_and_pads(self, window: range) -> int:
        return sum(at < self.length + self.after for at in window)


def sweeps(shape: Sequence[int], attributes: Mapping[str, Any]) -> Iterator[Sweep]:
    """`shape` is that of the input, with its batch and channels."""
    rank, auto_pad = len(shape) - 2, attributes.get("auto_pad", "NOTSET")
    strides, dilations = (attributes.get(name, [1] * rank) for name in ("strides", "dilations"))
    pads = attributes.get("pads", [0] * 2 * rank)
    axes = zip(shape[2:], attributes["kernel_shape"], strides, dilations, pads[:rank], pads[rank:], strict=True)
    for length, kernel, stride, dilation, *stated in axes:
        span, (before, after) = (kernel - 1) * dilation + 1, stated
        if auto_pad.startswith("SAME"):
            count = math.ceil(length / stride)
            total = max((count - 1) * stride + span - length, 0)
            before = (total + (auto_pad == "SAME_LOWER")) // 2
            after = total - before
        elif attributes.get("ceil_mode"):
            count = math.ceil((length + before + after - span) / stride) + 1
            count -= (count - 1) * stride - before >= length  # a window that starts in the padding is ignored
        else:
            count = (length + before + after - span) // stride + 1
        starts = (number * stride - before for number in range(count))
        yield Sweep(length, before, after, [range(start, start + span, dilation) for start in starts])


def _is_not_plain(call: Call) -> bool:
    return bool(call.attributes.get("ceil_mode")) or call.attributes.get("auto_pad", "NOTSET") != "NOTSET"


def _is_padded(call: Call) -> bool:
    return any(call.attributes.get("pads", ()))


_MISPLACES = Dissent("Under ceil_mode or auto_pad, the stock op may misplace or miscount its windows.", _is_not_plain)


@op("AveragePool", dissents=[_MISPLACES])
def average_pool(x: Array, *, count_include_pad: int = 0, **attributes: Any) -> Array:
    """A window is a box, so its mean is taken one axis at a time. What lies beyond the padding is never counted."""
    y = x.astype(np.float64)
    for axis, sweep in enumerate(sweeps(x.shape, attributes), 2):
        source = np.moveaxis(y, axis, 0)
        means = np.empty((len(sweep.windows), *source.shape[1:]))
        for position, window in enumerate(sweep.windows):
            pixels = sweep.pixels(window)
            count = sweep.pixels_and_pads(window) if count_include_pad else len(pixels)
            means[position] = source[pixels].sum(0) / count
        y = np.moveaxis(means, 0, axis)
    return y.astype(x.dtype)


@op(
    "MaxPool",
    dissents=[
        _MISPLACES,
        Dissent("At a stride of 1, the stock op may pair the pads wrongly, or raise.", _is_padded),
        Dissent(
            "At a stride of 1, the stock op counts its indices along the rows of the output.",
            lambda call: call.output_count > 1 and {*(call.attributes.get("strides") or [1])} == {1},
        ),
    ],
)
def max_pool(x: Array, *, storage_order: int = 0, output_count: int, **attributes: Any) -> tuple[Array, ...]:
    """The largest pixel of each window and, of equal ones, the index of the first. Padding is no pixel."""
    along = list(sweeps(x.shape, attributes))
    y = x
    for axis, sweep in enumerate(along, 2):
        source = np.moveaxis(y, axis, 0)
        peaks = np.empty((len(sweep.windows), *source.shape[1:]), x.dtype)
        for position, window in enumerate(sweep.windows):
            peaks[position] = np.fmax.reduce(source[sweep.pixels(window)])
        y = np.moveaxis(peaks, 0, axis)
    return (y, _indices(x, y, along, storage_order)) if output_count > 1 else (y,)


def _indices(x: Array, y: Array, along: Sequence[Sweep], storage_order: int) -> Array:
    """They count through the whole input. `storage_order` turns only the spatial axes round."""
    area = math.prod(x.shape[2:])
    places = np.arange(area).reshape(x.shape[2:], order="F" if storage_order else "C")
    planes = area * np.arange(math.prod(x.shape[:2])).reshape(x.shape[:2])
    pixels, peaks = (np.moveaxis(value, (0, 1), (-2, -1)) for value in (x, y))
    indices = np.empty(peaks.shape, np.int64)
    for position in itertools.product(*map(range, y.shape[2:])):
        box = np.ix_(*(sweep.pixels(sweep.windows[at]) for sweep, at in zip(along, position, strict=True)))
        window = pixels[box].reshape(places[box].size, *planes.shape)
        indices[position] = planes + places[box].ravel()[(window == peaks[position]).argmax(0)]
    return np.moveaxis(indices, (-2, -1), (0, 1))


@op("LpPool", dissents=[_MISPLACES, Dissent("The stock op scales a padded window up.", _is_padded)])
def lp_pool(x: Array, *, p: int = 2, **attributes: Any) -> Array:
    """The p-norm of each window."""
    y = np.abs(x.astype(np.float64)) ** p
    for axis, sweep in enumerate(sweeps(x.shape, attributes), 2):
        y = np.stack([y.take(sweep.pixels(window), axis).sum(axis) for window in sweep.windows], axis)
    return np.asarray(y ** (1 / p)).astype(x.dtype)
