"""How long each axis of a Resize becomes, and where its pixels come from.

Everything here is a fraction, so a coordinate that is halfway between two pixels on paper is exactly halfway.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from epgate.tensors.values import Array

HALF = Fraction(1, 2)


@dataclass(frozen=True)
class Extent:
    """One axis that a Resize names."""

    axis: int
    original: int
    resized: int
    scale: Fraction
    start: Fraction
    end: Fraction

    def coordinates(self, rule: str) -> list[Fraction]:
        """The place in the input of each output pixel, under a `coordinate_transformation_mode`."""
        return [self._coordinate(x, rule) for x in range(self.resized)]

    def _coordinate(self, x: int, rule: str) -> Fraction:
        last = self.original - 1
        match rule:
            case "half_pixel":
                return (x + HALF) / self.scale - HALF
            case "half_pixel_symmetric":
                adjustment = self.resized / (self.original * self.scale)
                return self.original * HALF * (1 - adjustment) + (x + HALF) / self.scale - HALF
            case "pytorch_half_pixel":
                return (x + HALF) / self.scale - HALF if self.resized > 1 else Fraction(0)
            case "align_corners":
                return Fraction(x * last, self.resized - 1) if self.resized > 1 else Fraction(0)
            case "asymmetric":
                return x / self.scale
            case "tf_half_pixel_for_nn":
                return (x + HALF) / self.scale
            case "tf_crop_and_resize":
                along = Fraction(x, self.resized - 1) if self.resized > 1 else HALF
                return (self.start + along * (self.end - self.start)) * last
        raise ValueError(f"Resize has no coordinate_transformation_mode {rule!r}")


def extents(
    shape: Sequence[int],
    roi: Array | None,
    scales: Array | None,
    sizes: Array | None,
    axes: Sequence[int] | None,
    policy: str,
) -> list[Extent]:
    """An empty `roi`, `scales` or `sizes` counts as omitted, which is how opset 11 omits them."""
    named = [range(len(shape))[axis] for axis in (range(len(shape)) if axes is None else axes)]
    lengths = [shape[axis] for axis in named]
    factors, targets = _fractions(scales), _fractions(sizes)
    if bool(factors) == bool(targets):
        raise ValueError("Resize takes either scales or sizes")
    if factors:
        # The spec's formula also multiplies by the width of the roi. ONNX's own shape inference does not.
        resized = [math.floor(length * factor) for length, factor in zip(lengths, factors, strict=True)]
    else:
        factors = [target / length if length else Fraction(1) for target, length in zip(targets, lengths, strict=True)]
        if policy != "stretch":
            factors = [{"not_larger": min, "not_smaller": max}[policy](factors)] * len(named)
        resized = [math.floor(length * factor + HALF) for length, factor in zip(lengths, factors, strict=True)]
    box = _fractions(roi) or [Fraction(0)] * len(named) + [Fraction(1)] * len(named)
    return [Extent(*fields) for fields in zip(named, lengths, resized, factors, box, box[len(named) :], strict=False)]


def _fractions(tensor: Array | None) -> list[Fraction]:
    return [] if tensor is None else [Fraction(value) for value in tensor.tolist()]
