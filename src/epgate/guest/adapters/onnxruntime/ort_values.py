"""Passes to and from ONNX Runtime what NumPy cannot hold: narrow types such as bfloat16, and sparse tensors."""

from __future__ import annotations

import contextlib
import ctypes
import math
import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import onnxruntime as ort

from ... import wire
from .. import FaultError
from . import carriers

BEYOND_NUMPY = re.compile(r"bfloat16|float[468]e|int[24]\)|sparse_tensor", re.IGNORECASE)
"""Finds in a type, as ONNX Runtime writes it, what `run` cannot be trusted with: it gives float8 as uint8."""

_NUMPY_NAMES = {name.replace("_", ""): name for name in wire.NARROW_BITS}
_NUMPY_NAMES.update(float4e2m1="float4_e2m1fn", float8e8m0="float8_e8m0fnu")
_NUMPY_NAMES.update(float6e2m3="float6_e2m3fn", float6e3m2="float6_e3m2fn")


def run(session: Any, inputs: dict[str, Any]) -> list[Any]:
    """One run of the model as it is, with every value as an `OrtValue`."""
    declared = {each.name: each.type for each in (*session.get_inputs(), *session.get_overridable_initializers())}
    fed = {}
    for name, value in inputs.items():
        if value is not None:
            with _or_unsupported(f"take the input {name!r}, of type {declared.get(name)}"):
                fed[name] = _to_runtime(value, _without_optional(declared[name]))
    outputs = []
    for each, value in zip(session.get_outputs(), session.run_with_ort_values(None, fed)):
        with _or_unsupported(f"give the output {each.name!r}, of type {each.type}"):
            outputs.append(_from_runtime(value, _without_optional(each.type)))
    return outputs


def made_dense(sparse: Any) -> Any:
    """Its type is marked, so that it cannot pass for a dense output."""
    values, shape = sparse.values(), tuple(sparse.dense_shape())
    dense = np.full(shape, "" if values.dtype.kind in "OU" else 0, object if values.dtype.kind == "U" else values.dtype)
    if values.size:
        indices = (sparse.as_coo_view() if hasattr(sparse, "as_coo_view") else sparse.get_coo_data()).indices()
        places = indices.ravel() if indices.size == values.size else np.ravel_multi_index(tuple(indices.T), shape)
        dense.flat[places] = values
    return wire.marked_sparse(dense)


@contextlib.contextmanager
def _or_unsupported(what: str) -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:
        raise FaultError("no-kernel", f"this build's Python API cannot {what}: {error}") from None


def _without_optional(declared: str) -> str:
    declared = declared.lower()
    return declared[len("optional(") : -1] if declared.startswith("optional(") else declared


def _element_of(declared: str) -> str:
    return declared.rpartition("(")[2].rstrip(")")


def _to_runtime(value: Any, declared: str) -> Any:
    element = carriers.ELEMENT_TYPES[_element_of(declared)]
    if isinstance(value, dict):
        raise TypeError("it makes no OrtValue of a map, and another input or output needs them")
    if isinstance(value, list):
        tensors = {f"t{k}": carriers.tensor(f"t{k}", element, x.shape, _data_of(x)) for k, x in enumerate(value)}
        return _carried_in(carriers.giving_a_sequence(declared, tensors))
    if wire.is_sparse(value):
        return _sparse(value)
    if value.dtype.kind != "O" and not wire.narrow_type(value):
        return ort.OrtValue.ortvalue_from_numpy(value)
    data = _data_of(value)
    if isinstance(data, bytes):
        with contextlib.suppress(RuntimeError, TypeError):  # older releases take only a NumPy type here
            made = ort.OrtValue.ortvalue_from_shape_and_type(list(value.shape), element)
            if made.data_type().lower() == declared:
                if data:
                    ctypes.memmove(made.data_ptr(), data, len(data))
                return made
    return _carried_in(carriers.giving_a_tensor(declared, carriers.tensor(carriers.VALUE, element, value.shape, data)))


def _sparse(dense: Any) -> Any:
    places = np.flatnonzero(dense)
    indices = np.stack(np.unravel_index(places, dense.shape), axis=1) if dense.ndim == 2 else places
    values, cpu = dense.ravel()[places], ort.OrtDevice.make("cpu", 0)
    sparse = ort.SparseTensor.sparse_coo_from_numpy(list(dense.shape), values, indices.astype(np.int64), cpu)
    made = ort.OrtValue.ort_value_from_sparse_tensor(sparse)
    made.borrowed = values, indices
    return made


def _from_runtime(value: Any, declared: str) -> Any:
    if not value.has_value():
        return None
    if value.is_sparse_tensor():
        return made_dense(value.as_sparse_tensor())
    if not value.is_tensor():
        if BEYOND_NUMPY.search(declared):
            raise TypeError("it shows the bytes of a tensor, but not those of a sequence")
        return _carrier(carriers.passing_through(declared)).run(None, {carriers.VALUE: value})[0]
    name = _NUMPY_NAMES.get(_element_of(value.data_type().lower()))
    if name is None:
        return value.numpy().copy()
    shape, bits = tuple(value.shape()), wire.NARROW_BITS[name]
    count = math.prod(shape)
    data = np.frombuffer(ctypes.string_at(value.data_ptr(), -(-count * bits // 8)) if count else b"", np.uint8)
    if bits < 8:
        spread = np.unpackbits(data, count=count * bits, bitorder="little").reshape(count, bits)
        data = np.packbits(spread, axis=1, bitorder="little").ravel()
    return data.view(wire.dtype_named(name)).reshape(shape)


def _data_of(array: Any) -> bytes | list[bytes]:
    """As ONNX stores it: types below a byte are packed, with the first value in the lowest bits."""
    if array.dtype.kind == "O":
        return [text.encode() for text in array.flat]
    bits = wire.NARROW_BITS.get(wire.narrow_type(array), 8)
    if bits >= 8:
        return bytes(array.tobytes())
    spread = np.unpackbits(array.reshape(-1, 1).view(np.uint8), axis=1, count=bits, bitorder="little")
    return np.packbits(spread, bitorder="little").tobytes()


def _carried_in(model: bytes) -> Any:
    carrier = _carrier(model)
    made = carrier.run_with_ort_values(None, {})[0]
    made.borrowed = carrier  # whose memory it may be
    return made


def _carrier(model: bytes) -> Any:
    settings = ort.SessionOptions()
    settings.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
    settings.intra_op_num_threads = 1
    return ort.InferenceSession(model, settings, providers=["CPUExecutionProvider"])
