"""Values in memory."""

from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np
import numpy.typing as npt

from epgate.guest.wire import is_sparse

Array: TypeAlias = npt.NDArray[Any]

Value: TypeAlias = "Array | list[Value] | dict[Any, Value] | None"
"""A tensor, a sequence, a map, or an optional that holds nothing. Strings are arrays of `str` objects."""


def tensors_in(value: Value) -> Iterator[Array]:
    """The tensors of a value, at any depth."""
    if isinstance(value, list | dict):
        for element in value.values() if isinstance(value, dict) else value:
            yield from tensors_in(element)
    elif value is not None:
        yield np.asarray(value)


def type_name(array: Array) -> str:
    """The element type as NumPy names it, or `string`, after `sparse` for a tensor that is."""
    return ("sparse " if is_sparse(array) else "") + ("string" if array.dtype.kind in "OUS" else array.dtype.name)


def describe(value: Value) -> str:
    """The type and shape in a few characters: `float32[2,3]`."""
    if value is None:
        return "an empty optional"
    if isinstance(value, list):
        return f"a sequence of {len(value)}"
    if isinstance(value, dict):
        return f"a map of {len(value)}"
    return f"{type_name(value)}[{','.join(map(str, value.shape))}]"
