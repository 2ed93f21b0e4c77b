"""A grid's folder in the cache: the index of its cases, and the cases that were written so far.

The index and each case appear by one rename and carry a checksum, so what was cut short or damaged reads as absent.
"""

import contextlib
import os
import shutil
import time
import zlib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import msgspec

from epgate.cases.grids import Grid
from epgate.cases.metadata import Metadata
from epgate.common.errors import FileError
from epgate.common.files import write_atomically

_INDEX = ".index"
_RECEIPT = ".receipt"
_DRAFT = ".draft"

_GRID_FOLDERS = f"*/*-{'[0-9a-f]' * 16}-{'[0-9a-f]' * 6}"
_DAY = 86400
_RECENT_VERSIONS = 2


class Entry(msgspec.Struct, frozen=True):
    """What is known of a generated case without writing it."""

    name: str
    metadata: Metadata


def read_index(grid: Grid) -> list[Entry] | None:
    """The grid's cases, or None if the index is absent or damaged."""
    try:
        checksum, _, content = (grid.folder / _INDEX).read_bytes().partition(b"\n")
    except OSError:
        return None
    if checksum != _crc(os.fsencode(grid.folder.name) + content):
        return None
    with contextlib.suppress(OSError):  # a cache may be read-only
        os.utime(grid.folder)
    return msgspec.json.decode(content, type=list[Entry])


def write_index(grid: Grid, entries: Sequence[Entry]) -> None:
    content = msgspec.json.encode(entries)
    write_atomically(grid.folder / _INDEX, _crc(os.fsencode(grid.folder.name) + content) + b"\n" + content)


def is_intact(case: Path) -> bool:
    """Whether a case's files are as they were written. They are read only if their sizes or times have changed."""
    try:
        stamp, _, checksum = (case / _RECEIPT).read_bytes().partition(b" ")
        files = _files_in(case)
        return stamp == _stamp(case, files) or checksum == _checksum(case, files)
    except OSError:
        return False


def store(case: Path, files: Mapping[str, bytes]) -> None:
    """Puts a case in its place, whole or not at all. The caller holds the grid's lock."""
    draft = case.with_name(_DRAFT)
    _remove(draft)
    for name, content in files.items():
        (draft / name).parent.mkdir(parents=True, exist_ok=True)
        (draft / name).write_bytes(content)
    written = _files_in(draft)
    (draft / _RECEIPT).write_bytes(_stamp(case, written) + b" " + _checksum(case, written))
    _remove(case)
    draft.rename(case)


@contextlib.contextmanager
def locked(grid: Grid) -> Iterator[None]:
    """Waits until no other process writes the grid. The system frees the lock of a process that is killed."""
    import filelock

    try:
        grid.folder.mkdir(parents=True, exist_ok=True)
        with filelock.FileLock(grid.folder / ".lock"):
            yield
    except OSError as error:
        cause = f"generated cases cannot be written: {error.strerror or error} (EPGATE_CACHE moves the cache)"
        raise FileError(grid.folder, cause) from None


def prune(root: Path, current: Sequence[Grid]) -> None:
    """Removes other versions of the grids: after a week without use, or after a day if two were used since.

    Another checkout or release of epgate may share the cache, and may be in the middle of a run.
    """
    versions: dict[Path, list[tuple[float, Path]]] = {}
    for folder in set(root.glob(_GRID_FOLDERS)) - {grid.folder for grid in current}:
        with contextlib.suppress(OSError):
            topic = folder.with_name(folder.name.rsplit("-", 2)[0])
            versions.setdefault(topic, []).append((time.time() - folder.stat().st_mtime, folder))
    for unused in versions.values():
        for rank, (seconds, folder) in enumerate(sorted(unused)):
            if seconds > (7 if rank < _RECENT_VERSIONS else 1) * _DAY:
                shutil.rmtree(folder, ignore_errors=True)


def _files_in(folder: Path | str, prefix: str = "") -> dict[str, os.DirEntry[str]]:
    """The files at any depth, by their path from the folder. Hidden ones are no part of a case."""
    files: dict[str, os.DirEntry[str]] = {}
    with os.scandir(folder) as entries:
        for entry in sorted((entry for entry in entries if entry.name[0] != "."), key=lambda entry: entry.name):
            name = prefix + entry.name
            files |= (entry.is_dir(follow_symlinks=False) and _files_in(entry.path, f"{name}/")) or {name: entry}
    return files


def _stamp(case: Path, files: Mapping[str, os.DirEntry[str]]) -> bytes:
    facts = [(name, entry.stat().st_size, entry.stat().st_mtime_ns) for name, entry in files.items()]
    return _crc(ascii((case.parts[-2:], facts)).encode())


def _checksum(case: Path, files: Mapping[str, os.DirEntry[str]]) -> bytes:
    contents = [(name, zlib.crc32(Path(entry).read_bytes())) for name, entry in files.items()]
    return _crc(ascii((case.parts[-2:], contents)).encode())


def _crc(content: bytes) -> bytes:
    return b"%08x" % zlib.crc32(content)


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
