"""How an entry names a case: by a pattern of its name, or by its path from the entry's file."""

import fnmatch
import os
import re
from collections.abc import Callable
from functools import cache, lru_cache
from pathlib import Path, PurePosixPath

from epgate.common.spelling import as_on_disk, composed


def is_path(name: str) -> bool:
    """Whether a name in `cases` or in a record is a path, which stands for one folder wherever a run begins."""
    return name.startswith(("./", "../", "/")) or name[1:3] == ":/"


@cache
def matcher(patterns: tuple[str, ...]) -> Callable[[str], bool]:
    """`*` stands for any text. Every other character stands for itself, as folder names may hold brackets."""
    names = {composed(pattern).rstrip("/") for pattern in patterns}
    starred = [fnmatch.translate(re.sub(r"([\[?])", r"[\1]", name)) for name in names if "*" in name]
    if not starred:
        return names.__contains__
    expression = re.compile("|".join(starred))
    return lambda name: name in names or bool(expression.match(name))


def ends_of(path: str) -> list[str]:
    """The names that a run may give the case at this path, shortest first."""
    parts = re.split(r"[/\\]", composed(path))
    return ["/".join(parts[-length:]) for length in range(1, len(parts) + 1)]


@lru_cache(maxsize=2**12)
def paths_from(folder: str, case: str, path: str) -> tuple[str, ...]:
    """The ways to write a case's path in a file of `folder`. The first is the one that an update writes."""
    ways = [_from(folder, path), _from(os.path.realpath(folder), os.path.realpath(path)), Path(path).as_posix()]
    if not ways[0].startswith("./") and not os.path.lexists(path):  # the results come from another checkout
        ends = (end for end in reversed(ends_of(path)) if len(end) >= len(case) and not is_path(end))
        ways[:0] = [f"./{end}" for end in ends if as_on_disk(Path(folder, end)).is_dir()][:1]
    return tuple(dict.fromkeys(sorted(map(composed, ways), key=lambda way: not way.startswith("./"))))


def whole_path(folder: str, name: str) -> str:
    return os.path.normpath(Path(folder, name))


def _from(folder: str, path: str) -> str:
    """The path relative to the folder, if the two share more than the root."""
    here, there = (PurePosixPath(Path(each).as_posix()) for each in (folder, path))
    if there.is_relative_to(here):
        return f"./{there.relative_to(here)}"
    return Path(os.path.relpath(path, folder)).as_posix() if here.parts[:2] == there.parts[:2] else str(there)
