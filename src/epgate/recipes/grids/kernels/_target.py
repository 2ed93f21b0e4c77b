"""What a table of forms is written with: one op in one version and one choice of types."""

import itertools
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import ml_dtypes
import numpy as np
from onnx import helper

from epgate.recipes.data import Draw, flags, floats, integers
from epgate.recipes.grids.draws import anything
from epgate.recipes.grids.graphs import Attribute, call
from epgate.runtime.kernels import ONNX
from epgate.tensors.values import Array

Choices: TypeAlias = dict[str, Any]
"""The values that each attribute is to take."""


@dataclass(frozen=True)
class Form:
    """One case of a kernel: nodes side by side, each named for what it tests, and the data sets that they share."""

    name: str
    """Empty for the plain form, which a table gives first."""
    what: str
    """As in "Gather is right along each axis"."""
    outputs: Mapping[str, str]
    feeds: Sequence[Mapping[str, Any]]
    """Each value is a `Data`, as is each of the constants."""
    constants: Mapping[str, Any] = field(default_factory=dict)
    before: str = ""
    """Nodes whose outputs the others read."""
    tolerance: float | tuple[float, float] | None = None
    """In place of that of its type: one number for both, or `rtol` and `atol`."""
    types: Mapping[str, str] = field(default_factory=dict)
    """Of the inputs and outputs that are no tensors."""


@dataclass(frozen=True)
class Target:
    domain: str
    op: str
    opset: int
    types: Mapping[str, str]
    """NumPy's name for the type of each constraint that the table varies."""

    @property
    def dtype(self) -> str:
        """The type of the table's first constraint."""
        return next(iter(self.types.values()), "float32")

    @property
    def other(self) -> str:
        """The type of its last."""
        return [*self.types.values()][-1]

    @property
    def is_float(self) -> bool:
        return "float" in self.dtype

    @property
    def is_base(self) -> bool:
        """Large forms are for float32 alone, since the way in which a kernel splits its work is the same for all."""
        return self.dtype == "float32"

    def call(self, *inputs: str, **attributes: Attribute) -> str:
        return call(self.op if self.domain == ONNX else f"{self.domain}.{self.op}", *inputs, **attributes)

    def each(self, *inputs: str, gives: Sequence[str] = ("y",), **choices: Sequence[Attribute]) -> dict[str, str]:
        """A node for each combination of the attributes' values. Its outputs are named for those that vary."""
        nodes = {}
        for values in itertools.product(*choices.values()):
            attributes = dict(zip(choices, values, strict=True))
            words = [f"{name}_{_word(value)}" for name, value in attributes.items() if len(choices[name]) > 1]
            nodes[", ".join("_".join([output, *words]) for output in gives)] = self.call(*inputs, **attributes)
        return nodes

    def since(self, opset: int, *values: Attribute) -> list[Attribute]:
        """The values, if this version of the op has them."""
        return list(values) if self.opset >= opset else []

    def numbers(self, *shape: int, low: float = -2, high: float = 2, dtype: str = "") -> Draw:
        """Values to compute with. Integers lie within the type, and within four times the bounds."""
        return numbers(dtype or self.dtype, *shape, low=low, high=high)

    def anything(self, *shape: int) -> Draw:
        """Values to move or to compare."""
        is_narrow = np.dtype(numpy_type(self.dtype)).kind == "V" or self.dtype.startswith("float8")
        return self.numbers(*shape) if is_narrow else anything(self.dtype, *shape)

    def array(self, values: object, dtype: str = "") -> Array:
        with np.errstate(over="ignore"):  # a value for the wider types is an infinity in float16
            return np.array(values, numpy_type(dtype or self.dtype))


def numbers(dtype: str, *shape: int, low: float = -2, high: float = 2) -> Draw:
    if dtype == "bool":
        return flags(*shape)
    if dtype == "string":
        return anything(dtype, *shape)
    if "float" in dtype:
        return floats(*shape, low=low, high=high, dtype=dtype)
    limits = ml_dtypes.iinfo(dtype)
    return integers(*shape, low=max(round(4 * low), limits.min), high=min(round(4 * high), limits.max), dtype=dtype)


def numpy_type(dtype: str) -> str:
    return "object" if dtype == "string" else dtype


def type_code(dtype: str) -> int:
    """The number by which an attribute names a type."""
    return int(helper.np_dtype_to_tensor_dtype(np.dtype(numpy_type(dtype))))


def _word(value: Attribute) -> str:
    return "default" if value is None else re.sub(r"\W+", "_", str(value).replace("-", "m")).strip("_").lower()
