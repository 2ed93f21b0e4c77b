"""Turns the bytes of a `.pb` file into a value. Every fault is a `ValueError` that says what is wrong."""

import math
from typing import Any

import numpy as np
from google.protobuf.message import DecodeError

from epgate.tensors.proto import TensorProto, TypeProto
from epgate.tensors.values import Array, Value

_PLAIN_DTYPES: dict[int, np.dtype[Any]] = {
    TensorProto.FLOAT: np.dtype("<f4"),
    TensorProto.DOUBLE: np.dtype("<f8"),
    TensorProto.FLOAT16: np.dtype("<f2"),
    TensorProto.INT8: np.dtype("i1"),
    TensorProto.INT16: np.dtype("<i2"),
    TensorProto.INT32: np.dtype("<i4"),
    TensorProto.INT64: np.dtype("<i8"),
    TensorProto.UINT8: np.dtype("u1"),
    TensorProto.UINT16: np.dtype("<u2"),
    TensorProto.UINT32: np.dtype("<u4"),
    TensorProto.UINT64: np.dtype("<u8"),
    TensorProto.BOOL: np.dtype("?"),
}


_WORTH_NOT_COPYING = 2**20
_RAW_DATA = 9 << 3 | 2  # the field's number, and that a length follows


def dtype_of(element_type: int) -> np.dtype[Any]:
    """The NumPy type of one of ONNX's element types."""
    if element_type in _PLAIN_DTYPES:
        return _PLAIN_DTYPES[element_type]
    if element_type == TensorProto.STRING:
        return np.dtype(object)
    from onnx.helper import tensor_dtype_to_np_dtype

    try:
        return np.dtype(tensor_dtype_to_np_dtype(element_type))
    except KeyError:
        raise ValueError(f"has the element type {element_type}, which ONNX does not define") from None


def name_in(content: bytes) -> str:
    """The name that the file gives its value, whatever kind of value that is; empty if it gives none."""
    # Field 1 is the name of a sequence, a map or an optional, and is followed by a varint element type.
    # A tensor begins with its dimensions or its element type, or with packed dimensions and then its name.
    try:
        tensor, data = _parsed(content)
    except DecodeError:
        tensor, data = TensorProto(), None
    if tensor.name or not content.startswith(b"\n") or data is not None or tensor.HasField("raw_data"):
        return str(tensor.name)
    import onnx

    try:
        name = onnx.OptionalProto.FromString(content[: 2 + content[1]]).name
    except (DecodeError, IndexError):
        return ""
    return name if isinstance(name, str) and name.isprintable() else ""


def decode(content: bytes, declared: TypeProto) -> Value:
    """The value in a file, read as the kind of value that the model declares."""
    kind = declared.WhichOneof("value")
    try:
        if kind in ("sequence_type", "map_type", "optional_type"):
            return _container(content, kind)
        return _array(*_parsed(content))
    except DecodeError:
        raise ValueError("is truncated, or is not an ONNX value") from None


def small_values(tensor: TensorProto, most: int) -> list[Any]:
    """The values of a tensor that has few, and else none."""
    try:
        return list(_array(tensor).ravel().tolist()) if math.prod(tensor.dims) <= most else []
    except ValueError:
        return []


def _parsed(content: bytes) -> tuple[TensorProto, memoryview | None]:
    """Protobuf would copy the raw data of a large tensor twice, so that is cut out and left where it is."""
    position = 0
    while len(content) >= _WORTH_NOT_COPYING and position < len(content):
        start = position
        key, position = _varint(content, position)
        if key & 7 not in (0, 2):  # no field of a tensor with raw data
            break
        number, position = _varint(content, position)
        if key == _RAW_DATA and position + number <= len(content):
            header = TensorProto.FromString(content[:start] + content[position + number :])
            if header.data_type in _PLAIN_DTYPES and not header.HasField("raw_data"):
                return header, memoryview(content)[position : position + number]
        if start > _WORTH_NOT_COPYING // 16:
            break
        position += number if key & 7 else 0
    return TensorProto.FromString(content), None


def _varint(content: bytes, position: int) -> tuple[int, int]:
    number = 0
    for index, byte in enumerate(content[position : position + 10]):
        number |= (byte & 127) << 7 * index
        if byte < 128:
            return number, position + index + 1
    raise DecodeError


def _array(tensor: TensorProto, raw: memoryview | None = None) -> Array:
    if not tensor.data_type:
        raise ValueError("holds no tensor")
    if tensor.data_location == TensorProto.EXTERNAL:
        raise ValueError("keeps its data in another file, which only a model may do")
    shape = tuple(tensor.dims)
    if any(size < 0 for size in shape):
        raise ValueError(f"has a negative dimension in {list(shape)}")
    dtype = dtype_of(tensor.data_type)
    if tensor.data_type in _PLAIN_DTYPES and (raw is not None or tensor.HasField("raw_data")):
        data, needed = tensor.raw_data if raw is None else raw, math.prod(shape) * dtype.itemsize
        if len(data) != needed:
            raise ValueError(f"has {len(data):,} bytes of data, but {dtype.name}{list(shape)} needs {needed:,}")
        return np.frombuffer(data, dtype).reshape(shape)
    try:
        if tensor.data_type == TensorProto.STRING:
            return np.array([text.decode() for text in tensor.string_data], object).reshape(shape)
        from onnx.numpy_helper import to_array

        return to_array(tensor)
    except (ValueError, TypeError, MemoryError) as error:
        raise ValueError(f"has data that does not make {dtype.name}{list(shape)}: {error}") from None


def _container(content: bytes, kind: str) -> Value:
    import onnx

    if kind == "sequence_type":
        return _sequence(onnx.SequenceProto.FromString(content))
    if kind == "map_type":
        return _map(onnx.MapProto.FromString(content))
    optional = onnx.OptionalProto.FromString(content)
    if optional.HasField("tensor_value"):
        return _array(optional.tensor_value)
    if optional.HasField("sequence_value"):
        return _sequence(optional.sequence_value)
    return _map(optional.map_value) if optional.HasField("map_value") else None


def _sequence(sequence: Any) -> list[Value]:
    return [
        *map(_array, sequence.tensor_values),
        *map(_sequence, sequence.sequence_values),
        *map(_map, sequence.map_values),
    ]


def _map(mapping: Any) -> dict[Any, Value]:
    keys = [key.decode() for key in mapping.string_keys] or list(mapping.keys)
    values = _sequence(mapping.values)
    if len(keys) != len(values):
        raise ValueError(f"is a map of {len(keys)} keys and {len(values)} values")
    return dict(zip(keys, values, strict=True))
