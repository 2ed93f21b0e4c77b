"""Tensors as ONNX Runtime holds them in memory, for the APIs that pass bytes."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ... import wire
from .carriers import ELEMENT_TYPES

_NUMPY_NAMES = {name.replace("_", ""): name for name in wire.NARROW_BITS}
_NUMPY_NAMES.update(float4e2m1="float4_e2m1fn", float8e8m0="float8_e8m0fnu")
_NUMPY_NAMES.update(float6e2m3="float6_e2m3fn", float6e3m2="float6_e3m2fn")
_NUMPY_NAMES.update(float="float32", double="float64", string="object")

TYPE_NAMES = {number: _NUMPY_NAMES.get(name, name) for name, number in ELEMENT_TYPES.items()}
"""NumPy's name for each of ONNX's element types."""
TYPE_NUMBERS = {name: number for number, name in TYPE_NAMES.items()}


def type_name(array: Any) -> str:
    return wire.narrow_type(array) or str(array.dtype.name)


def is_packed(name: str) -> bool:
    return wire.NARROW_BITS.get(name, 8) < 8


def data_of(array: Any) -> bytes:
    """Types below a byte are packed, with the first value in the lowest bits."""
    if not is_packed(type_name(array)):
        return bytes(array.tobytes())
    bits = wire.NARROW_BITS[type_name(array)]
    spread = np.unpackbits(array.reshape(-1, 1).view(np.uint8), axis=1, count=bits, bitorder="little")
    return np.packbits(spread, bitorder="little").tobytes()


def size_in_bytes(name: str, shape: Sequence[int]) -> int:
    bits = wire.NARROW_BITS.get(name) or 8 * np.dtype(name).itemsize
    return -(-math.prod(shape) * bits // 8)


def array_from(buffer: Any, name: str, shape: Sequence[int]) -> Any:
    """It shares the buffer's memory, unless the type is packed."""
    data = np.frombuffer(buffer, np.uint8)
    if is_packed(name):
        count, bits = math.prod(shape), wire.NARROW_BITS[name]
        spread = np.unpackbits(data, count=count * bits, bitorder="little").reshape(count, bits)
        data = np.packbits(spread, axis=1, bitorder="little").ravel()
    return data.view(wire.dtype_named(name)).reshape(shape)


def coordinates_of(dense: Any) -> tuple[Any, Any]:
    """The values and the indices of a sparse tensor."""
    places = np.flatnonzero(dense)
    indices = np.stack(np.unravel_index(places, dense.shape), axis=1) if dense.ndim == 2 else places
    return dense.ravel()[places], indices.astype(np.int64)


def dense_from(values: Any, indices: Any, shape: Sequence[int]) -> Any:
    """Its type is marked, so that it cannot pass for a dense output."""
    dense = np.full(shape, "" if values.dtype.kind in "OU" else 0, object if values.dtype.kind == "U" else values.dtype)
    if values.size:
        places = indices.ravel() if indices.size == values.size else np.ravel_multi_index(tuple(indices.T), shape)
        dense.flat[places] = values
    return wire.marked_sparse(dense)
