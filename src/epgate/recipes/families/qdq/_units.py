"""A QDQ unit: operands that are dequantized, float nodes, and a result that is quantized.

The scales of operands are powers of two, so the float arithmetic is exact. That of a result is an odd multiple of a
power of two that is smaller still, so no result is on a rounding tie, whichever way an integer kernel gets to it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import numpy.typing as npt

from epgate.recipes.data import Data, integers
from epgate.recipes.recipe import Recipe
from epgate.recipes.sketch import sketch

ISSUES = "https://github.com/microsoft/onnxruntime/issues"
PULLS = "https://github.com/microsoft/onnxruntime/pull"


@dataclass(frozen=True)
class Grid:
    """The parameters of a QuantizeLinear or a DequantizeLinear. A zero point of None is left out."""

    dtype: npt.DTypeLike
    scale: npt.ArrayLike
    zero: npt.ArrayLike | None
    attributes: str = ""
    domain: str = ""

    def constants(self, name: str) -> dict[str, Data]:
        zero = {} if self.zero is None else {f"{name}_zero": np.asarray(self.zero).astype(self.dtype)}
        return {f"{name}_scale": self.scale, **zero}

    def call(self, op: str, value: str, name: str) -> str:
        attributes = f" <{self.attributes}> " if self.attributes else ""
        return f"{self.domain}{op}{attributes}({', '.join([value, *self.constants(name)])})"


@dataclass(frozen=True)
class Operand:
    grid: Grid
    levels: Data
    constant: bool = False


CONTRIB = "com.microsoft."
U8 = Grid(np.uint8, 1 / 32, 121)
S8 = Grid(np.int8, 1 / 32, -7)
U16 = Grid(np.uint16, 1 / 32, 33000)
WEIGHTS = Grid(np.int8, 1 / 64, 0)


def result(dtype: npt.DTypeLike = np.uint8, steps: int = 201) -> Grid:
    """A scale of an odd number of `steps` of 1/2048, and a zero point near the middle."""
    return Grid(dtype, steps / 2048, 131 if np.dtype(dtype).kind == "u" else 5)


def result_per_axis(axis: int) -> Grid:
    return Grid(np.uint8, [201 / 2048, 301 / 2048, 151 / 2048], [131, 120, 140], f"axis = {axis}")


def per_axis(axis: int, zero: Sequence[int] | None = (0, 0, 0), dtype: npt.DTypeLike = np.int8) -> Grid:
    return Grid(dtype, [1 / 64, 1 / 32, 1 / 16], zero, f"axis = {axis}")


def activation(*shape: int, grid: Grid = U8) -> Operand:
    limits = np.iinfo(np.dtype(grid.dtype).name)
    return Operand(
        grid, integers(*shape, low=max(limits.min, -(2**15)), high=min(limits.max, 2**16 - 1), dtype=grid.dtype)
    )


def weights(*shape: int, grid: Grid = WEIGHTS) -> Operand:
    """Within 7 bits, so that two products add up in 16 bits, as AVX2 does it."""
    low, high = (0, 127) if np.dtype(grid.dtype).kind == "u" else (-64, 63)
    return Operand(grid, integers(*shape, low=low, high=high, dtype=grid.dtype), constant=True)


def bias(*shape: int, scale: npt.ArrayLike = 1 / 2048) -> Operand:
    """The default scale is the product of those of an activation and of weights, as a quantizer sets it."""
    grid = Grid(np.int32, scale, None, "axis = 0" if np.ndim(scale) else "")
    return Operand(grid, integers(*shape, low=-4000, high=4000, dtype=np.int32), constant=True)


def unit(
    name: str,
    purpose: str,
    nodes: str,
    into: Grid | None,
    *,
    opset: int = 13,
    inputs: Mapping[str, Data] | None = None,
    **values: Operand | Data,
) -> Recipe:
    """`nodes` compute `r`, which is quantized `into` the output `y`. With no grid for it, they compute `y`.

    An operand `x` is dequantized from `x_q` with `x_scale` and `x_zero`. Any other value is a constant as it is.
    """
    fed, constants, before = dict(inputs or {}), dict[str, Data](), []
    for key, value in values.items():
        if isinstance(value, Operand):
            (constants if value.constant else fed)[f"{key}_q"] = value.levels
            constants |= value.grid.constants(key)
            before.append(f"{key} = {value.grid.call('DequantizeLinear', f'{key}_q', key)}")
        else:
            constants[key] = value
    after = [f"y = {into.call('QuantizeLinear', 'r', 'y')}"] if into else []
    constants |= into.constants("y") if into else {}
    return sketch(name, purpose, "  ".join([*before, nodes, *after]), fed, opset=opset, outputs="y", **constants)
