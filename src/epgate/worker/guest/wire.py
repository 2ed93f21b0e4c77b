"""What passes between epgate and a worker: built-in types only, since the two may have different NumPys."""

from __future__ import annotations

import pickle
from typing import IO, Any

import numpy as np

GREETING = b"epgate worker\n"
"""Whatever an interpreter prints before this line is not ours."""

LAST_WORDS_END = b"\0epgate\0"
"""On stderr, after all that a forked worker wrote before it died."""


LARGE = 2**25
"""From so many bytes on, a tensor is not copied where that can be helped."""


def send(pipe: IO[bytes], message: object) -> None:
    pickle.dump(message, pipe, protocol=5)
    pipe.flush()


def receive(pipe: IO[bytes]) -> Any:
    """The next message. Raises EOFError once the other side is gone."""
    try:
        return pickle.load(pipe)
    except pickle.UnpicklingError:
        raise EOFError from None


def pack(value: Any) -> Any:
    """A tensor becomes a tuple of its type, shape and data. Sequences and maps keep their form."""
    if value is None:
        return None
    if isinstance(value, list):
        return [pack(element) for element in value]
    if isinstance(value, dict):
        return {key: pack(element) for key, element in value.items()}
    # A runtime gives the values of a map as Python floats, which were float32.
    array = np.asarray(value, np.float32 if type(value) is float else None)
    if array.dtype.kind in "OU":
        return "object", array.shape, [str(text) for text in array.flat]
    data = array.tobytes() if array.nbytes < LARGE else pickle.PickleBuffer(array.reshape(-1).view(np.uint8).data)
    return array.dtype.str if array.dtype.isbuiltin == 1 else array.dtype.name, array.shape, data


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
    dtype, shape, data = packed
    return (np.array(data, object) if dtype == "object" else np.frombuffer(data, dtype)).reshape(shape)
