"""Turns the bytes of a `.pb` file into a value. Every fault is a `ValueError` that says what is wrong."""

import math
from collections.abc import Callable, Sequence
from typing import Any, cast

import numpy as np
from google.protobuf.message import DecodeError

from epgate.guest.wire import marked_sparse
from epgate.tensors.proto import TensorProto, TypeProto
from epgate.tensors.values import Array, Value, describe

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

TENSOR_LIMIT = 2**31
"""The bytes of one value, which is also the most that protobuf can hold."""
TOO_LARGE = "which is beyond the limit of 2 GiB"
TOO_DEEP = "is nested beyond the limit, which is 31 graphs, sequences or maps inside one another"
_MOST_AXES = 32  # a worker may have NumPy 1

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
        length, start = _varint(content, 1)
        name = onnx.OptionalProto.FromString(content[: start + length]).name
        if not (isinstance(name, str) and name.isprintable()):  # a sparse tensor has the name of its values
            name = onnx.SparseTensorProto.FromString(content).values.name
    except DecodeError:
        return ""
    return name if isinstance(name, str) and name.isprintable() else ""


def decode(content: bytes, declared: TypeProto) -> Value:
    """The value in a file, read as the kind of value that the model declares."""
    try:
        if declared.WhichOneof("value") in (None, "tensor_type"):
            return _as_declared(_array(*_parsed(content)), declared)
        return _container(content, declared)
    except DecodeError as error:
        raise ValueError(TOO_DEEP if is_too_deep(error) else "is truncated, or is not an ONNX value") from None


def is_too_deep(error: DecodeError) -> bool:
    """Protobuf gives up at 100 messages inside one another, in a runtime as it does here."""
    return "depth" in str(error).lower() or "nesting" in str(error)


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
    shape, dtype = _checked_shape(tensor.dims), dtype_of(tensor.data_type)
    if tensor.data_type in _PLAIN_DTYPES and (raw is not None or tensor.HasField("raw_data")):
        data, needed = tensor.raw_data if raw is None else raw, math.prod(shape) * dtype.itemsize
        if len(data) != needed:
            raise ValueError(f"has {len(data):,} bytes of data, but {dtype.name}{list(shape)} needs {needed:,}")
        return np.frombuffer(data, dtype).reshape(shape)
    _check_size(shape, dtype)
    try:
        if tensor.data_type == TensorProto.STRING:
            return np.array([text.decode() for text in tensor.string_data], object).reshape(shape)
        from onnx.numpy_helper import to_array

        return to_array(tensor)
    except (ValueError, TypeError, MemoryError) as error:
        raise ValueError(f"has data that does not make {dtype.name}{list(shape)}: {error}") from None


def _checked_shape(dims: Sequence[int]) -> tuple[int, ...]:
    if len(dims) > _MOST_AXES:
        raise ValueError(f"has {len(dims):,} axes, which is beyond the limit of {_MOST_AXES}")
    shape = tuple(dims)
    if any(size < 0 for size in shape):
        raise ValueError(f"has a negative dimension in {list(shape)}")
    return shape


def _check_size(shape: tuple[int, ...], dtype: np.dtype[Any]) -> None:
    if math.prod(shape) * dtype.itemsize > TENSOR_LIMIT:
        raise ValueError(f"claims to be {dtype.name}{list(shape)}, {TOO_LARGE}")


def _as_declared(array: Array, declared: TypeProto) -> Array:
    """Up to 1.17, ONNX's own tests hold a bfloat16 as its bits in a uint16, and other tools do so with float8."""
    if array.dtype.kind == "u" and declared.tensor_type.elem_type >= TensorProto.BFLOAT16:
        dtype = dtype_of(declared.tensor_type.elem_type)
        if dtype.itemsize == array.dtype.itemsize and dtype.name.startswith(("bfloat16", "float8")):
            return array.view(dtype)
    return array


def _container(content: bytes, declared: TypeProto) -> Value:
    import onnx
    from google.protobuf.unknown_fields import UnknownFieldSet

    kind = str(declared.WhichOneof("value")).removesuffix("_type")
    if kind not in _READERS:
        raise ValueError(f"is for a value of the kind {kind}, which no file can hold")
    try:
        message = getattr(onnx, f"{kind.title().replace('_', '')}Proto").FromString(content)
    except DecodeError as error:
        if is_too_deep(error) or not (value := _parsed(content))[0].data_type:
            raise
    else:
        # Any message parses as any other, and a tensor would else be read as an empty sequence or optional.
        if not len(UnknownFieldSet(message)):
            return _READERS[kind](message, declared)
        value = _parsed(content)
    if kind == "sparse_tensor":
        return cast(Array, marked_sparse(_array(*value)))
    if declared.optional_type.elem_type.HasField("tensor_type"):
        return _as_declared(_array(*value), declared.optional_type.elem_type)
    raise ValueError(f"holds {describe(_array(*value))}, but the model declares a value of the kind {kind}")


def _tensor(tensor: TensorProto, declared: TypeProto) -> Array:
    return _as_declared(_array(tensor), declared)


def dense_values(sparse: Any) -> Array:
    """An index is a place in row-major order, or a row of coordinates. The rest is zero, or the empty string."""
    values, shape = _array(sparse.values).ravel(), _checked_shape(sparse.dims)
    _check_size(shape, values.dtype)
    dense = np.full(shape, "" if values.dtype.kind == "O" else 0, values.dtype)
    if values.size:
        indices = _array(sparse.indices)
        coordinates = tuple(np.atleast_2d(indices).T.astype(np.int64))
        places = indices if indices.ndim == 1 else np.ravel_multi_index(coordinates, shape)
        if places.dtype.kind != "i" or places.size != values.size or places.min() < 0 or places.max() >= dense.size:
            raise ValueError(f"has indices that do not place {values.size} values in {list(shape)}")
        dense.flat[places] = values
    return dense


def _sequence_of(sequence: Any, element: TypeProto) -> list[Value]:
    return [read(each, element) for kind, read in _READERS.items() for each in getattr(sequence, f"{kind}_values")]


def _sequence(sequence: Any, declared: TypeProto) -> list[Value]:
    return _sequence_of(sequence, declared.sequence_type.elem_type)


def _map(mapping: Any, declared: TypeProto) -> dict[Any, Value]:
    keys = [key.decode() for key in mapping.string_keys] or list(mapping.keys)
    values = _sequence_of(mapping.values, declared.map_type.value_type)
    if len(keys) != len(values):
        raise ValueError(f"is a map of {len(keys)} keys and {len(values)} values")
    if len(set(keys)) != len(keys):
        raise ValueError("is a map that has a key twice")
    if declared.map_type.value_type.tensor_type.elem_type == TensorProto.FLOAT:
        # A runtime gives these as Python floats, which ONNX's `from_dict` then stores as doubles.
        values = [v.astype(np.float32) if isinstance(v, np.ndarray) and v.dtype == np.float64 else v for v in values]
    return dict(zip(keys, values, strict=True))


def _optional(optional: Any, declared: TypeProto) -> Value:
    for kind, read in _READERS.items():
        if optional.HasField(f"{kind}_value"):
            return read(getattr(optional, f"{kind}_value"), declared.optional_type.elem_type)
    return None


_READERS: dict[str, Callable[[Any, TypeProto], Value]] = {
    "tensor": _tensor,
    "sparse_tensor": lambda sparse, _: marked_sparse(dense_values(sparse)),
    "sequence": _sequence,
    "map": _map,
    "optional": _optional,
}
