"""Small files in the cache that save work. Each carries a checksum, and one that is damaged counts as absent."""

import contextlib
import zlib
from pathlib import Path
from typing import TypeVar

import msgspec

from epgate.common.errors import FileError
from epgate.common.files import MIB, read_bytes, write_atomically

_T = TypeVar("_T")
_LIMIT = 64 * MIB


def write_note(file: Path, value: object) -> None:
    """A cache that is full or read-only just goes without."""
    content = msgspec.json.encode(value)
    with contextlib.suppress(FileError):
        write_atomically(file, msgspec.json.encode((zlib.crc32(content), msgspec.Raw(content))))


def read_note(file: Path, kind: type[_T]) -> _T | None:
    with contextlib.suppress(FileError, msgspec.DecodeError, UnicodeError, RecursionError):
        checksum, content = msgspec.json.decode(read_bytes(file, _LIMIT), type=tuple[int, msgspec.Raw])
        if checksum == zlib.crc32(content):
            return msgspec.json.decode(content, type=kind)
    return None
