"""Keeps the report of an earlier run from being taken for that of a command which ended without one."""

import itertools
import os
import re
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from epgate import __version__
from epgate.cli.outputs import REPORTS, Before, write_report
from epgate.common.errors import FileError
from epgate.common.files import read_head

_HEAD_BYTES = 4096
_LARGEST_STAND_IN = 2**20
_ENDED = "the command ended before it had results"


def withdraw(reports: Sequence[Before], arguments: Sequence[str], error: BaseException, why: str) -> Iterator[str]:
    """Sets each earlier report aside for one that says "not judged". Yields what the user should be told.

    The arguments may be such as do not parse, so a file that any other of them names counts as an input.
    """
    named = [
        os.path.realpath(text)
        for word in map(str.strip, arguments)
        for text in {word, word.partition("=")[2], word.partition("@")[2]}
        if text
    ]
    at_fault = getattr(error, "paths", None) or [getattr(error, "path", None)]
    for kind, path, state in reports:
        real = Path(os.path.realpath(path))
        if named.count(str(real)) > 1 or Before.of(kind, path).state != state or not _is_ours(kind, real):
            continue
        if path in at_fault or not os.access(real, os.W_OK):
            yield f"{path} is still the report of an earlier run."
            continue
        try:
            yield from _replace(kind, path, real, why)
        except (OSError, FileError):
            yield f"{path} is still the report of an earlier run." if real.exists() else f"{path} cannot be written."


def _replace(kind: str, path: Path, real: Path, why: str) -> Iterator[str]:
    from epgate.results.schema import Results

    stand_in = Results(epgate=__version__, complete=False, problems=[f"{_ENDED}: {why}"], results=[])
    if real.stat().st_size <= _LARGEST_STAND_IN and _ENDED.encode() in real.read_bytes():
        write_report(kind, path, stand_in)  # and the last real report stays where it was put
        return
    places = (real.with_name(f"{real.name}.previous{n if n > 1 else ''}") for n in itertools.count(1))
    aside = next(place for place in places if not os.path.lexists(place) or _is_ours(kind, place))
    real.replace(aside)  # which needs no room on the disk
    yield f"{path} was the report of an earlier run, which is now {aside.name}."
    write_report(kind, path, stand_in)
    shutil.copymode(aside, real)


def _is_ours(kind: str, file: Path) -> bool:
    """Tells a report by how it begins. A file that begins otherwise is not ours to move."""
    return bool(re.match(REPORTS[kind].head, read_head(file, _HEAD_BYTES)))
