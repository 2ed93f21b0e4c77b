"""Turns a value into the bytes of a `.pb` file."""

from typing import Any

import numpy as np
import onnx
from onnx import numpy_helper

from epgate.guest.wire import is_sparse
from epgate.tensors.values import Array, Value


def encode(name: str, value: Value, declared: onnx.TypeProto) -> bytes:
    """Only the declared type tells an optional that holds a value from that value. It may be empty."""
    message = _message(value, declared)
    (message.values if isinstance(message, onnx.SparseTensorProto) else message).name = name
    return bytes(message.SerializeToString(deterministic=True))


def _message(value: Value, declared: onnx.TypeProto) -> Any:
    if value is None or declared.HasField("optional_type"):
        return _optional(value, declared.optional_type.elem_type)
    if isinstance(value, np.ndarray):
        return _sparse(value) if is_sparse(value) else numpy_helper.from_array(value)
    if isinstance(value, list):
        return _sequence(value, declared.sequence_type.elem_type)
    if isinstance(value, dict):
        return _map(value, declared.map_type)
    raise TypeError(f"a {type(value).__name__} is no tensor, sequence, map or optional")


def _kind(message: Any, declared: onnx.TypeProto) -> str:
    """As sequences and optionals name their fields: `tensor`, `sparse_tensor`, `sequence`, `map` or `optional`."""
    if message is None:
        return (declared.WhichOneof("value") or "tensor_type").removesuffix("_type")
    return str(message.DESCRIPTOR.name).removesuffix("Proto").lower().replace("sparse", "sparse_")


def _optional(value: Value, declared: onnx.TypeProto) -> onnx.OptionalProto:
    inner = None if value is None else _message(value, declared)
    kind = _kind(inner, declared)
    fields: dict[str, Any] = {"elem_type": onnx.OptionalProto.DataType.Value(kind.upper()), f"{kind}_value": inner}
    return onnx.OptionalProto(**fields)


def _sequence(values: list[Value], declared: onnx.TypeProto) -> onnx.SequenceProto:
    elements = [_message(value, declared) for value in values]
    kinds = {_kind(element, declared) for element in elements or [None]}
    if len(kinds) > 1:
        raise TypeError(f"a sequence cannot mix {' and '.join(sorted(kinds))}")
    kind = kinds.pop()
    fields: dict[str, Any] = {"elem_type": onnx.SequenceProto.DataType.Value(kind.upper()), f"{kind}_values": elements}
    return onnx.SequenceProto(**fields)


def _map(mapping: dict[Any, Value], declared: onnx.TypeProto.Map) -> onnx.MapProto:
    values = _sequence(list(mapping.values()), declared.value_type)
    if any(isinstance(key, str) for key in mapping):
        keys = [key.encode() for key in mapping]
        return onnx.MapProto(key_type=onnx.TensorProto.STRING, string_keys=keys, values=values)
    return onnx.MapProto(key_type=declared.key_type or onnx.TensorProto.INT64, keys=list(mapping), values=values)


def _sparse(dense: Array) -> onnx.SparseTensorProto:
    places = np.flatnonzero(dense)
    values, indices = numpy_helper.from_array(dense.ravel()[places]), numpy_helper.from_array(places.astype(np.int64))
    return onnx.SparseTensorProto(values=values, indices=indices, dims=dense.shape)
