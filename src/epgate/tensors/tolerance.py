"""How far a float may lie from its golden: `|actual - golden| <= atol + rtol * |golden|`."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

_ONNX_RTOL, _ONNX_ATOL = 1e-3, 1e-7


@dataclass(frozen=True, slots=True)
class Tolerance:
    """A case's tolerance. What it leaves unsaid is ONNX's default, widened for types below 32 bits."""

    rtol: float | None = None
    atol: float | None = None
    at_least: tuple[float, float] = (0, 0)
    clamps_to_pixels: bool = False
    """Floats are clamped to [0, 255] before they are compared."""
    rms: float | None = None
    """The most that the root mean square of all errors may be. With it, quantized integers are judged as floats are."""
    is_unstable: bool = False
    """Rounding alone can change the shape or any value, so only the type and the rank are judged."""

    def widened(self, at_least: tuple[float, float]) -> "Tolerance":
        """With the `rtol` and `atol` of a lane that has less precision."""
        return self if at_least == self.at_least else replace(self, at_least=at_least)

    def bounds(self, dtype: np.dtype[Any]) -> tuple[float, float]:
        """`rtol` and `atol` for values of one type."""
        rtol, atol = (0, 0) if "int" in dtype.name else _defaults(dtype)
        rtol, atol = rtol if self.rtol is None else self.rtol, atol if self.atol is None else self.atol
        return max(rtol, self.at_least[0]), max(atol, self.at_least[1])


def _defaults(dtype: np.dtype[Any]) -> tuple[float, float]:
    if dtype.itemsize >= 4:
        return _ONNX_RTOL, _ONNX_ATOL
    if dtype == np.float16:
        step = float(np.finfo(dtype).eps)
    else:
        import ml_dtypes

        step = float(ml_dtypes.finfo(dtype).eps)
    # Four steps of a 16-bit type allow for a few roundings. In 8 bits and fewer, one step is already an eighth.
    return (4 * step, step) if dtype.itemsize == 2 else (min(step, 0.25), _ONNX_ATOL)
