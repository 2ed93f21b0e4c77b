"""Values in memory."""

from typing import Any, TypeAlias

import numpy.typing as npt

Array: TypeAlias = npt.NDArray[Any]

Value: TypeAlias = "Array | list[Value] | dict[Any, Value] | None"
"""A tensor, a sequence, a map, or an optional that holds nothing. Strings are arrays of `str` objects."""


def type_name(array: Array) -> str:
    """The element type as NumPy names it, or `string`."""
    return "string" if array.dtype.kind in "OUS" else array.dtype.name


def describe(value: Value) -> str:
    """The type and shape in a few characters: `float32[2,3]`."""
    if value is None:
        return "an empty optional"
    if isinstance(value, list):
        return f"a sequence of {len(value)}"
    if isinstance(value, dict):
        return f"a map of {len(value)}"
    return f"{type_name(value)}[{','.join(map(str, value.shape))}]"
