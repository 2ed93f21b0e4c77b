"""Small files in the cache that save work. One that cannot be read or written is done without."""

import contextlib
from pathlib import Path
from typing import TypeVar

import msgspec

from epgate.common.errors import FileError
from epgate.common.files import write_atomically

_T = TypeVar("_T")


def write_note(file: Path, value: object) -> None:
    with contextlib.suppress(FileError):
        write_atomically(file, msgspec.json.encode(value))


def read_note(file: Path, kind: type[_T]) -> _T | None:
    with contextlib.suppress(OSError, msgspec.DecodeError, UnicodeError, RecursionError):
        return msgspec.json.decode(file.read_bytes(), type=kind)
    return None
