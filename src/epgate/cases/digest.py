"""What a case asks, as a hash, so that two results files can be known to speak of the same case."""

import hashlib
from collections.abc import Iterator

import numpy as np

from epgate.cases.case import Case
from epgate.tensors.values import Value


def digest_of(case: Case) -> str:
    """Covers the model (less its external data), the data, the tolerance and the contracts, but no words about them."""
    digest = hashlib.sha256(case.model.SerializeToString(deterministic=True))
    digest.update(repr((case.tolerance, case.metadata.rewrites, case.metadata.placement)).encode())
    digest.update(b"clamps to pixels" if case.clamps_to_pixels else b"")
    for data_set in case.data_sets:
        for piece in _pieces([data_set.inputs, data_set.goldens]):
            digest.update(piece)
    return digest.hexdigest()[:16]


def _pieces(value: Value) -> Iterator[bytes | memoryview]:
    if isinstance(value, np.ndarray):
        yield f"{value.dtype.str}{value.shape}".encode()
        yield repr(value.tolist()).encode() if value.dtype.kind == "O" else value.reshape(-1).view(np.uint8).data
    elif value is not None:
        for key, element in value.items() if isinstance(value, dict) else enumerate(value):
            yield repr(key).encode()
            yield from _pieces(element)
