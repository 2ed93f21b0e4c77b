"""Values to and from the C API's `OrtValue`."""

from __future__ import annotations

import ctypes
import math
from ctypes import c_char, c_int64
from typing import Any

import numpy as np

from .... import wire
from .. import packing
from .library import Handle, Library, pointers

TENSOR, SEQUENCE, MAP, SPARSE, OPTIONAL = 1, 2, 3, 5, 6
_DEVICE_ALLOCATOR = _DEFAULT_MEMORY = _COO_INDICES = 0
_TYPE_NUMBERS = {**packing.TYPE_NUMBERS, "uint2": 24, "int2": 25, "float8_e8m0fnu": 26}  # in another order than ONNX's
_TYPE_NAMES = {number: name for name, number in _TYPE_NUMBERS.items()}


class Values:
    def __init__(self, library: Library) -> None:
        self._c = library
        self.allocator = library.get("GetAllocatorWithDefaultOptions")
        self.memory = library.get("CreateCpuMemoryInfo", _DEVICE_ALLOCATOR, _DEFAULT_MEMORY)

    def to_runtime(self, value: Any) -> Handle:
        if isinstance(value, dict):
            keys = np.array(list(value), object if isinstance(next(iter(value)), str) else np.int64)
            return self._of_parts(MAP, [keys, np.stack(list(value.values()))])
        if isinstance(value, list):
            return self._of_parts(SEQUENCE, value)
        if wire.is_sparse(value):
            return self._sparse(value)
        c, name = self._c, packing.type_name(value)
        form = _dims(value.shape), value.ndim, _TYPE_NUMBERS[name]
        if value.dtype.kind == "O":
            made = c.own("Value", c.get("CreateTensorAsOrtValue", self.allocator, *form))
            for position, text in enumerate(each.encode() for each in value.flat):
                ctypes.memmove(c.get("GetResizedStringTensorElementBuffer", made, position, len(text)), text, len(text))
            return made
        data = np.frombuffer(packing.data_of(value), np.uint8).copy() if packing.is_packed(name) else value
        return c.own(
            "Value", c.get("CreateTensorWithDataAsOrtValue", self.memory, data.ctypes.data, data.nbytes, *form), data
        )

    def from_runtime(self, address: int) -> Any:
        """Takes the value over. A tensor stays in the runtime's memory, as it does for a caller in C."""
        c = self._c
        value = c.own("Value", address)
        if not (address and c.get("HasValue", value)):
            return None
        kind = c.get("GetValueType", value)
        if kind in (SEQUENCE, MAP):
            parts = [
                self.from_runtime(c.get("GetValue", value, at, self.allocator))
                for at in range(c.get("GetValueCount", value))
            ]
            return parts if kind == SEQUENCE else dict(zip(parts[0].tolist(), parts[1]))
        name, shape = self._form(c.get("GetTensorTypeAndShape", value))
        if kind == SPARSE:
            return self._dense(value, name, shape)
        if name == "object":
            return np.array([self._string(value, at) for at in range(math.prod(shape))], object).reshape(shape)
        return _array_at(c.get("GetTensorMutableData", value), name, shape, value)

    def _of_parts(self, kind: int, parts: list[Any]) -> Handle:
        made = list(map(self.to_runtime, parts))
        return self._c.own("Value", self._c.get("CreateValue", pointers(made), len(made), kind), made)

    def _sparse(self, dense: Any) -> Handle:
        c, (values, indices), number = (
            self._c,
            packing.coordinates_of(dense),
            _TYPE_NUMBERS[packing.type_name(dense)],
        )
        made = c.own(
            "Value", c.get("CreateSparseTensorAsOrtValue", self.allocator, _dims(dense.shape), dense.ndim, number)
        )
        c.call(
            "FillSparseTensorCoo",
            made,
            self.memory,
            _dims(values.shape),
            1,
            values.ctypes.data,
            indices.ctypes.data,
            indices.size,
        )
        return made

    def _dense(self, value: Handle, name: str, shape: list[int]) -> Any:
        c = self._c
        _, count = self._form(c.get("GetSparseTensorValuesTypeAndShape", value))
        values, indices = _array_at(c.get("GetSparseTensorValues", value), name, count, value), None
        if values.size:
            form = self._form(c.get("GetSparseTensorIndicesTypeShape", value, _COO_INDICES))
            address = c.get("GetSparseTensorIndices", value, _COO_INDICES, ctypes.byref(ctypes.c_size_t()))
            indices = _array_at(address, *form, value)
        return packing.dense_from(values, indices, shape)

    def _form(self, address: int) -> tuple[str, list[int]]:
        c, info = self._c, self._c.own("TensorTypeAndShapeInfo", address)
        dims = _dims([0] * c.get("GetDimensionsCount", info))
        c.call("GetDimensions", info, dims, len(dims))
        return _TYPE_NAMES[c.get("GetTensorElementType", info)], list(dims)

    def _string(self, value: Handle, position: int) -> str:
        text = (c_char * self._c.get("GetStringTensorElementLength", value, position))()
        self._c.call("GetStringTensorElement", value, len(text), position, text)
        return text.raw.decode()


def _dims(shape: Any) -> Any:
    return (c_int64 * len(shape))(*shape)


def _array_at(address: int, name: str, shape: list[int], owner: Handle) -> Any:
    if not (size := packing.size_in_bytes(name, shape)):
        return packing.array_from(b"", name, shape)
    buffer: Any = (c_char * size).from_address(address)
    buffer.owner = owner
    return packing.array_from(buffer, name, shape)
