"""Passes to and from ONNX Runtime what NumPy cannot hold: narrow types such as bfloat16, and sparse tensors."""

from __future__ import annotations

import contextlib
import ctypes
import re
from collections.abc import Iterator
from typing import Any

import onnxruntime as ort

from .... import wire
from ... import FaultError
from .. import carriers, packing

BEYOND_NUMPY = re.compile(r"bfloat16|float[468]e|int[24]\)|sparse_tensor", re.IGNORECASE)
"""Finds in a type, as ONNX Runtime writes it, what `run` cannot be trusted with: it gives float8 as uint8."""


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
    values = sparse.values()
    coordinates = values.size and (sparse.as_coo_view() if hasattr(sparse, "as_coo_view") else sparse.get_coo_data())
    return packing.dense_from(values, coordinates.indices() if values.size else None, tuple(sparse.dense_shape()))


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
    values, indices = packing.coordinates_of(dense)
    sparse = ort.SparseTensor.sparse_coo_from_numpy(list(dense.shape), values, indices, ort.OrtDevice.make("cpu", 0))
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
    name = packing.TYPE_NAMES[carriers.ELEMENT_TYPES[_element_of(value.data_type().lower())]]
    if name not in wire.NARROW_BITS:
        return value.numpy().copy()
    size = packing.size_in_bytes(name, value.shape())
    return packing.array_from(ctypes.string_at(value.data_ptr(), size) if size else b"", name, value.shape())


def _data_of(array: Any) -> bytes | list[bytes]:
    return [text.encode() for text in array.flat] if array.dtype.kind == "O" else packing.data_of(array)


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
