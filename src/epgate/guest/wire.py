"""How messages and tensors cross the pipe: as built-in types, since the two sides may have different NumPys."""

from __future__ import annotations

import contextlib
import pickle
from typing import IO, Any

import numpy as np

from .protocol import MESSAGES

GREETING = b"epgate worker\n"
"""Whatever an interpreter prints before this line is not ours."""

LAST_WORDS_END = b"\0epgate\0"
"""On stderr, after all that a forked worker wrote before it died."""

STEP_FILE = "epgate-step"
"""In the worker's temporary folder: the step that it is at, for epgate to read if it dies."""

LARGE = 2**25
"""From so many bytes on, a tensor is not copied where that can be helped."""


NARROW_BITS = {
    "bfloat16": 16,
    **dict.fromkeys(["float8_e4m3fn", "float8_e4m3fnuz", "float8_e5m2", "float8_e5m2fnuz", "float8_e8m0fnu"], 8),
    **dict.fromkeys(["float6_e2m3fn", "float6_e3m2fn"], 6),
    **dict.fromkeys(["float4_e2m1fn", "int4", "uint4"], 4),
    **dict.fromkeys(["int2", "uint2"], 2),
}
"""The types that NumPy lacks, as ml_dtypes names them. On the wire and in an array, a value has at least a byte."""


class _MessagesOnly(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        """Pickle can call only what it finds here, so no message runs code."""
        if name not in MESSAGES:
            raise pickle.UnpicklingError(f"{module}.{name} is no message")
        return MESSAGES[name]


def send(pipe: IO[bytes], message: object) -> None:
    pickle.dump(message, pipe, protocol=5)
    pipe.flush()


def receive(pipe: IO[bytes]) -> Any:
    """The next message. Raises EOFError once the other side is gone."""
    try:
        return _MessagesOnly(pipe).load()
    except pickle.UnpicklingError:
        raise EOFError from None


def pack(value: Any) -> Any:
    """A tensor becomes its type, shape, data and whether it was sparse. Sequences and maps keep their form."""
    if value is None:
        return None
    if isinstance(value, list):
        return [pack(element) for element in value]
    if isinstance(value, dict):
        return {key: pack(element) for key, element in value.items()}
    # A runtime gives the values of a map as Python floats, which were float32.
    array = np.asarray(value, np.float32 if type(value) is float else None)
    if array.dtype.kind in "OU":
        return "object", array.shape, [str(text) for text in array.flat], is_sparse(array)
    data = array.tobytes() if array.nbytes < LARGE else pickle.PickleBuffer(array.reshape(-1).view(np.uint8).data)
    return narrow_type(array) or array.dtype.str, array.shape, data, is_sparse(array)


def size_of(packed: Any) -> int:
    """Its bytes, not counting strings."""
    if isinstance(packed, tuple):
        return 0 if packed[0] == "object" else memoryview(packed[2]).nbytes
    return sum(map(size_of, packed.values() if isinstance(packed, dict) else packed or ()))


def unpack(packed: Any) -> Any:
    if packed is None:
        return None
    if isinstance(packed, list):
        return [unpack(element) for element in packed]
    if isinstance(packed, dict):
        return {key: unpack(element) for key, element in packed.items()}
    dtype, shape, data, was_sparse = packed
    array = (np.array(data, object) if dtype == "object" else np.frombuffer(data, dtype_named(dtype))).reshape(shape)
    return marked_sparse(array) if was_sparse else array


def dtype_named(name: str) -> Any:
    """Without ml_dtypes, a narrow type is a record of one field, which has the type's name and holds its bits."""
    if name not in NARROW_BITS:
        return name
    with contextlib.suppress(ImportError, AttributeError):
        import ml_dtypes

        return np.dtype(getattr(ml_dtypes, name))
    return np.dtype([(name, np.uint16 if NARROW_BITS[name] > 8 else np.uint8)])


def narrow_type(array: Any) -> str:
    """The name of its type if NumPy lacks that, and else nothing."""
    dtype = array.dtype
    return str(dtype.names[0] if dtype.names else dtype.name if dtype.isbuiltin == 2 else "")


def marked_sparse(dense: Any) -> Any:
    """A sparse tensor is held dense, with a mark on its type."""
    return dense.astype(np.dtype(dense.dtype, metadata={"sparse": True}))


def is_sparse(array: Any) -> bool:
    return "sparse" in (array.dtype.metadata or ())
