"""What a case asks, as a hash, so that two results files can be known to speak of the same case."""

import hashlib
from collections.abc import Iterator

import msgspec
import numpy as np

from epgate.cases.case import Case
from epgate.tensors.values import Value

VERSION = 2
"""Goes up when a released case would get another digest. Digests of unlike versions are not compared."""


def digest_of(case: Case) -> str:
    """Covers the model (less its external data), the data, the tolerance and the contracts, but no words about them."""
    digest = hashlib.sha256(case.model.SerializeToString(deterministic=True))
    stated = case.metadata
    asked = [stated.rtol, stated.atol, case.clamps_to_pixels, stated.rewrites, stated.placement, stated.profiles]
    digest.update(msgspec.json.encode([*asked, stated.tolerances, stated.refused, stated.session]))
    digest.update(msgspec.json.encode(stated.fixed_dimensions) if stated.fixed_dimensions else b"")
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
