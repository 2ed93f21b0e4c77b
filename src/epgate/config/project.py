"""Finds and reads a user's configuration: `epgate.toml`, or `[tool.epgate]` in `pyproject.toml`."""

import os
import re
import stat
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec

from epgate.common.errors import FileError
from epgate.common.files import MIB, read_head, read_toml
from epgate.common.spelling import as_on_disk, mistakes_in, plain_key, tidied
from epgate.common.suggest import did_you_mean, is_near_miss

FILE_NAME = "epgate.toml"
PYPROJECT = "pyproject.toml"
VARIABLE = "EPGATE_CONFIG"

_LIMIT = MIB
_ENDINGS = ("toml", "toml.txt", "toml.toml", "tml", "tom", "tolm", "tmol")
_OUR_TABLE = re.compile(r"^[^#\n]*tool\W+epgate\b", re.IGNORECASE | re.MULTILINE)


class _Table(msgspec.Struct, forbid_unknown_fields=True):
    """The keys of the configuration."""

    cases: list[str] = []
    corpus: bool = True
    known: list[str] | None = None
    lanes: dict[str, Any] = {}

    def __post_init__(self) -> None:
        if not self.corpus and not self.cases:
            raise ValueError("`corpus` is false and `cases` names nothing, which leaves nothing to run")
        for name, lane in self.lanes.items():
            for key in lane if isinstance(lane, dict) else ():
                if plain_key(key) in self.__struct_fields__:
                    raise ValueError(f"`{key}` is a key of the project; move it above [lanes.{name}]")


@dataclass(frozen=True)
class Project:
    """What the configuration states. Its paths are absolute."""

    file: Path | None = None
    cases: tuple[Path, ...] = ()
    corpus: bool = True
    """The bundled corpus runs beside `cases`."""
    known: tuple[Path, ...] | None = None
    lanes: dict[str, Any] = field(default_factory=dict)

    @property
    def root(self) -> Path:
        return _absolute(self.file.parent if self.file else Path())

    def check_exists(self, key: str, path: Path) -> Path:
        if self.file and not os.path.exists(path):  # noqa: PTH110 - this one never raises
            siblings = (sibling.name for sibling in path.parent.glob("*"))
            raise FileError(
                self.file, f"`{key}` names {path}, which does not exist.{did_you_mean(path.name, siblings)}"
            )
        return path


def load_project(config: Path | None = None) -> Project:
    """Reads the file that is named, or else the nearest one at or above the working folder."""
    if named := config or os.environ.get(VARIABLE):
        file = Path(os.path.expanduser(named))  # noqa: PTH111
        document = read_toml(file, _LIMIT)
        table = _under_tool(document, file) if file.name == PYPROJECT else _stated_in(document, file)
        if table is None:
            raise FileError(file, "has no table [tool.epgate]")
        return _project(table, file)
    for folder in _folders_to_search():
        own, shared = folder / FILE_NAME, folder / PYPROJECT
        table = _in_pyproject(shared)
        if os.path.lexists(own):
            if table is not None:
                raise FileError(own, f"and [tool.epgate] in {shared} both configure epgate; keep one of them")
            return _project(_stated_in(read_toml(own, _LIMIT), own), own)
        if table is not None:
            return _project(table, shared)
        _refuse_near_misses(folder)
    return Project()


def _folders_to_search() -> Iterator[Path]:
    """Goes up to the repository's root, but not into a shared folder such as /tmp, since a lane can name a command."""
    here = Path.cwd()
    for folder in (here, *here.parents):
        if folder != here and folder.stat().st_mode & stat.S_ISVTX:
            return
        yield Path() if folder == here else folder
        if os.path.lexists(folder / ".git"):
            return


def _refuse_near_misses(folder: Path) -> None:
    """Raises for a file or a table that was meant to configure epgate, since the run would drop what it names."""
    with suppress(OSError):
        for file in sorted(folder.iterdir()):
            stem, _, ending = file.name.lower().lstrip(".").partition(".")
            if ending not in _ENDINGS or file.is_dir():
                continue
            if _is_like_ours(stem):
                raise FileError(file, f"would be ignored under this name; rename it to {FILE_NAME}")
            for parts in _headings_in(file) if stem == "pyproject" else ():
                in_a_tool = len(parts) > 1 and is_near_miss(parts[0], "tool") and _is_like_ours(parts[1])
                if in_a_tool or _is_like_ours(parts[0]):
                    cause = f"[{'.'.join(parts)}] would be ignored; epgate reads [tool.epgate] in {PYPROJECT}"
                    raise FileError(file, cause)


def _is_like_ours(name: str) -> bool:
    return is_near_miss(name, "epgate")


def _headings_in(file: Path) -> Iterator[list[str]]:
    for heading in re.findall(r"^[ \t]*\[+([^\[\]\n,=]+)\]+[ \t\r]*(?:#.*)?$", read_head(file, _LIMIT), re.MULTILINE):
        yield [part.strip(" \t\"'").lower() for part in re.split(r"[.:]", heading)]


def _in_pyproject(file: Path) -> Any:
    """Reads [tool.epgate]. A fault in a file that has no such table is not ours to report."""
    try:
        return _under_tool(read_toml(file, _LIMIT), file) if os.path.exists(file) else None  # noqa: PTH110
    except FileError:
        if file.is_fifo() or _OUR_TABLE.search(read_head(file, _LIMIT)):
            raise
        return None


def _under_tool(document: Any, file: Path) -> Any:
    found = [document]
    for key in ("tool", "epgate"):
        tables = (table for table in found if isinstance(table, dict))
        found = [value for table in tables for typed, value in table.items() if typed.strip().lower() == key]
    if len(found) > 1:
        raise FileError(file, "has [tool.epgate] twice, in different letter case; keep to one spelling")
    return found[0] if found else None


def _stated_in(document: dict[str, Any], file: Path) -> Any:
    """Finds the table in a file of ours, which may have kept the heading that it had in pyproject.toml."""
    table = _under_tool(document, file)
    return table if table is not None and len(document) == 1 else document


def _project(table: Any, file: Path) -> Project:
    with mistakes_in(file, "[tool.epgate]" if file.name == PYPROJECT else ""):
        stated = msgspec.convert(tidied(table, _Table), _Table)
        known = None if stated.known is None else _paths("known", stated.known, file)
        return Project(file, _paths("cases", stated.cases, file), stated.corpus, known, stated.lanes)


def _paths(key: str, texts: list[str], file: Path) -> tuple[Path, ...]:
    for text in texts:
        if not text or re.search(r"[\0-\x1f]", text):
            raise ValueError(f"`{key}` has {text!r}, which is empty or has a control character; write paths with `/`")
    paths = (os.path.expanduser(text.replace("\\", "/")) for text in texts)  # noqa: PTH111
    return tuple(dict.fromkeys(as_on_disk(_absolute(file.parent / path)) for path in paths))


def _absolute(path: Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100 - a link keeps its name
