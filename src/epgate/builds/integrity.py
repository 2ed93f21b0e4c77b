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
    """Of every name and every byte. It guards against accidents, for which a CRC is enough and is quickest."""
    checksum = 0
    for file in (*_starters(folder), *sorted(Path(entry.path) for entry in _libraries(folder))):
        checksum = zlib.crc32(os.fsencode(file.relative_to(folder)), checksum)
        if not file.is_symlink():
            with file.open("rb", buffering=0) as opened:
                while chunk := opened.read(MIB):
                    checksum = zlib.crc32(chunk, checksum)
    return checksum


def unlike_their_wheels(folder: Path) -> list[str]:
    """The packages with a file that is not the one that their wheel's RECORD lists."""
    records = (record for sites in ("lib/*/site-packages", "Lib/site-packages") for record in _records(folder, sites))
    return sorted({record.parent.name.partition("-")[0] for record in records if not _is_as_recorded(record)})


def _records(folder: Path, sites: str) -> Iterator[Path]:
    return (info / "RECORD" for info in folder.glob(f"{sites}/*.dist-info"))


def _is_as_recorded(record: Path) -> bool:
    import base64
    import csv
    import hashlib

    try:
        for name, stated, _ in filter(None, csv.reader(record.read_text(encoding="utf-8").splitlines())):
            algorithm, _, digest = stated.partition("=")
            if digest and not name.startswith(".."):  # scripts are rewritten as they are installed
                with (record.parents[1] / name).open("rb") as file:
                    found = base64.urlsafe_b64encode(hashlib.file_digest(file, algorithm).digest())
                if found.decode().rstrip("=") != digest.rstrip("="):
                    return False
    except (OSError, ValueError, csv.Error):
        return False
    return True


def _starters(folder: Path) -> list[Path]:
    """Without `pyvenv.cfg`, the build's Python would run whatever runtime the system has."""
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
