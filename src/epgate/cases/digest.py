"""What a case asks, as a hash, so that two results files can be known to speak of the same case."""

import hashlib
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain
from pathlib import Path

import msgspec
import numpy as np

from epgate.cases.case import Case
from epgate.cases.model_file import data_files_of
from epgate.tensors.values import Value

VERSION = 2
"""Goes up when a released case would get another digest. Digests of unlike versions are not compared."""


def digest_of(case: Case) -> str:
    """Covers the model with its weights, the data, the tolerance and the contracts, but no words about them."""
    digest = hashlib.sha256(case.model.SerializeToString(deterministic=True))
    stated = case.metadata
    asked = [stated.rtol, stated.atol, case.clamps_to_pixels, stated.rewrites, stated.placement, stated.profiles]
    digest.update(msgspec.json.encode([*asked, stated.tolerances, stated.refused, stated.session]))
    digest.update(msgspec.json.encode(stated.fixed_dimensions) if stated.fixed_dimensions else b"")
    digest.update(msgspec.json.encode(stated.segments) if stated.segments else b"")
    for data_set in case.data_sets:
        for piece in chain(_pieces([data_set.inputs, data_set.goldens]), _pieces({**data_set.segments})):
            digest.update(piece)
    for _, file in data_files_of(case.model, case.model_file):
        status = Path(file).stat()
        digest.update(_digest_of_file(file, (status.st_size, status.st_mtime_ns)))
    return digest.hexdigest()[:16]


@lru_cache(maxsize=16)
def _digest_of_file(file: str, _version: tuple[int, int]) -> bytes:
    with Path(file).open("rb") as content:
        return hashlib.file_digest(content, "sha256").digest()


def _pieces(value: Value) -> Iterator[bytes | memoryview]:
    if isinstance(value, np.ndarray):
        yield f"{value.dtype.str}{value.shape}".encode()
        yield repr(value.tolist()).encode() if value.dtype.kind == "O" else value.reshape(-1).view(np.uint8).data
    elif value is not None:
        for key, element in value.items() if isinstance(value, dict) else enumerate(value):
            yield repr(key).encode()
            yield from _pieces(element)
