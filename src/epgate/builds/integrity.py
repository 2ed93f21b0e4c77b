"""Tells whether the files of an installed build are still what was installed."""

import contextlib
import os
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from epgate.common.files import MIB

BYTECODE = "__pycache__"
"""Python writes it as it goes, so it is no part of what was installed."""


class Stamp(NamedTuple):
    """What can be known of a build without reading it."""

    files: int
    size: int
    times: int


def stamp_of(folder: Path) -> Stamp:
    files = size = times = 0
    with contextlib.suppress(OSError):
        for entry in _libraries(folder):
            status = entry.stat(follow_symlinks=False)
            files, size, times = files + 1, size + status.st_size, times + status.st_mtime_ns
    return Stamp(files, size, times + sum(file.stat().st_mtime_ns for file in _starters(folder)))


def checksum_of(folder: Path) -> int:
    """Reads every name and every byte. It guards against accidents, for which a CRC is enough and is quickest."""
    checksum = 0
    for file in (*_starters(folder), *sorted(Path(entry.path) for entry in _libraries(folder))):
        checksum = zlib.crc32(os.fsencode(file.relative_to(folder)), checksum)
        if not file.is_symlink():
            with file.open("rb", buffering=0) as opened:
                while chunk := opened.read(MIB):
                    checksum = zlib.crc32(chunk, checksum)
    return checksum


def _starters(folder: Path) -> list[Path]:
    """Lists the files that start the build. Without `pyvenv.cfg`, it would run whatever runtime the system has."""
    files = (folder / "pyvenv.cfg", folder / "bin/python")
    return [file for file in files if not file.is_symlink() and file.is_file()]


def _libraries(folder: Path) -> Iterator[os.DirEntry[str]]:
    pending = [str(folder / ("Lib" if os.name == "nt" else "lib"))]
    while pending:
        with contextlib.suppress(OSError), os.scandir(pending.pop()) as entries:
            for entry in entries:
                if not entry.is_dir(follow_symlinks=False):
                    yield entry
                elif entry.name != BYTECODE:
                    pending.append(entry.path)
