"""How far two answers lie apart, where no tolerance has a say."""

import hashlib
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from epgate.tensors.values import Array, Value, tensors_in

_PIECE = 2**20


class Distance(NamedTuple):
    largest: float
    """Between two finite values."""
    ulps: float
    """The same, in units in the last place of their tensor's largest value. For integers, the unit is 1."""


def digest_of(data_sets: Iterable[Iterable[Value]]) -> str:
    """Of the types, the shapes and the bits."""
    digest = hashlib.sha256()
    for tensor in (tensor for outputs in data_sets for tensor in tensors_in(list(outputs))):
        digest.update(f"{tensor.dtype.char}{tensor.shape}".encode())
        digest.update(repr(tensor.tolist()).encode() if tensor.dtype.kind == "O" else _bytes_of(tensor))
    return digest.hexdigest()[:16]


def distance(one: Iterable[Iterable[Value]], other: Iterable[Iterable[Value]]) -> Distance:
    """Between two lists of each data set's outputs, which have passed against the same goldens."""
    largest = ulps = 0.0
    for ours, theirs in _numbers_that_differ(one, other):
        wide = np.complex128 if ours.dtype.kind == "c" else np.float64
        with np.errstate(all="ignore"):
            gaps, sizes = np.abs(ours.astype(wide) - theirs.astype(wide)), np.abs(ours.astype(wide))
        gap, size = (float(each.max(initial=0, where=np.isfinite(each))) for each in (gaps, sizes))
        largest, ulps = max(largest, gap), max(ulps, gap / _unit(ours, size))
    return Distance(largest, ulps)


def _numbers_that_differ(
    one: Iterable[Iterable[Value]], other: Iterable[Iterable[Value]]
) -> Iterator[tuple[Array, Array]]:
    for left, right in zip(one, other, strict=False):
        for ours, theirs in zip(tensors_in(list(left)), tensors_in(list(right)), strict=False):
            for at in range(0, ours.size, _PIECE) if ours.dtype.kind != "O" and ours.shape == theirs.shape else ():
                pair = ours.reshape(-1)[at : at + _PIECE], theirs.reshape(-1)[at : at + _PIECE]
                if pair[0].tobytes() != pair[1].tobytes():
                    yield pair


def _bytes_of(tensor: Array) -> memoryview:
    return tensor.reshape(-1).view(np.uint8).data


def _unit(tensor: Array, size: float) -> float:
    if "float" not in tensor.dtype.name and tensor.dtype.kind != "c":
        return 1
    if issubclass(tensor.dtype.type, np.inexact):
        limits: Any = np.finfo(tensor.dtype)
    else:
        import ml_dtypes  # which is slow to load

        limits = ml_dtypes.finfo(tensor.dtype)
    return float(2.0 ** np.floor(np.log2(max(size, float(limits.tiny))))) * float(limits.eps)
