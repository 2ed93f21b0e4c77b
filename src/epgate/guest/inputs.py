"""The arrays that a runtime is fed."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from . import wire

_PIECE = 2**20


class Inputs:
    """The inputs of one run. They are copies, since a faulty kernel can write to them."""

    def __init__(self, packed: dict[str, Any]) -> None:
        self._given = {name: wire.unpack(value) for name, value in packed.items()}
        self.fed = {name: _copied(value) for name, value in self._given.items()}
        self._arrays = {name: list(_arrays_in(value)) for name, value in self.fed.items()}

    def changed(self) -> list[str]:
        """The names of the inputs that no longer hold what was given."""
        return [
            name
            for name, arrays in self._arrays.items()
            if not all(map(_has_same_bits, arrays, _arrays_in(self._given[name])))
        ]

    def overwrite(self) -> None:
        """Gives every value other bits, as a caller does who refills the arrays for the next run."""
        for array in (array for arrays in self._arrays.values() for array in arrays):
            if array.dtype.kind == "O":
                array[...] = "refilled"
            else:
                _bytes_of(array)[...] ^= 1 if array.itemsize == 1 else 0x55

    def apart_from(self, output: Any) -> Any:
        """Copies a large output that shares memory with an input, since packing does not."""
        if isinstance(output, list):
            return [self.apart_from(element) for element in output]
        if not isinstance(output, np.ndarray) or output.nbytes < wire.LARGE:
            return output
        is_shared = any(np.may_share_memory(array, output) for arrays in self._arrays.values() for array in arrays)
        return output.copy() if is_shared else output


def _copied(value: Any) -> Any:
    if isinstance(value, list):
        return [_copied(element) for element in value]
    if isinstance(value, dict):
        return {key: _copied(element) for key, element in value.items()}
    return None if value is None else value.copy()


def _arrays_in(value: Any) -> Iterator[Any]:
    if isinstance(value, np.ndarray):
        yield value
    elif value is not None:
        for element in value.values() if isinstance(value, dict) else value:
            yield from _arrays_in(element)


def _bytes_of(array: Any) -> Any:
    return array.reshape(-1).view(np.uint8)


def _has_same_bits(ours: Any, theirs: Any) -> bool:
    if (ours.shape, ours.dtype) != (theirs.shape, theirs.dtype):
        return False
    if ours.dtype.kind == "O":
        return bool(ours.tolist() == theirs.tolist())
    if ours.nbytes <= _PIECE:
        return bool(ours.tobytes() == theirs.tobytes())
    ours, theirs = _bytes_of(ours), _bytes_of(theirs)
    return all(np.array_equal(ours[at : at + _PIECE], theirs[at : at + _PIECE]) for at in range(0, ours.size, _PIECE))
