"""Finds and reads a user's configuration: `epgate.toml`, or `[tool.epgate]` in `pyproject.toml`."""

import os
import re
import stat
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from epgate.common.errors import FileError
from epgate.common.files import MIB, read_toml
from epgate.common.spelling import composed, with_plain_keys
from epgate.common.suggest import did_you_mean

FILE_NAME = "epgate.toml"
PYPROJECT = "pyproject.toml"
VARIABLE = "EPGATE_CONFIG"

_LIMIT = MIB
_KEYS = ("cases", "corpus", "known", "lanes")
_OUR_TABLE = re.compile(rb"^[^#\n]*tool\W+epgate\b", re.IGNORECASE | re.MULTILINE)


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
    """From the file that is named, or else from the nearest one at or above the working folder."""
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
    return Project()


def _folders_to_search() -> Iterator[Path]:
    """Up to the repository's root. A lane can name a command, so a folder such as /tmp, which is anyone's, ends it."""
    here = Path.cwd()
    for folder in (here, *here.parents):
        if folder != here and folder.stat().st_mode & stat.S_ISVTX:
            return
        yield Path() if folder == here else folder
        if os.path.lexists(folder / ".git"):
            return


def _in_pyproject(file: Path) -> Any:
    """What is wrong with a file that does not speak of us is not for us to say."""
    try:
        return _under_tool(read_toml(file, _LIMIT), file) if os.path.isfile(file) else None  # noqa: PTH113
    except FileError:
        with suppress(OSError), file.open("rb") as opened:
            if _OUR_TABLE.search(opened.read(_LIMIT).replace(b"\0", b"")):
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
    """A table that was moved over from pyproject.toml may have kept its heading."""
    table = _under_tool(document, file)
    return table if table is not None and len(document) == 1 else document


def _project(table: Any, file: Path) -> Project:
    try:
        stated = _tidy(table)
        cases = _paths(stated, "cases", file)
        corpus, lanes = stated.get("corpus", True), stated.get("lanes", {})
        if not isinstance(corpus, bool):
            raise ValueError("`corpus` must be true or false, without quotes")
        if not corpus and not cases:
            raise ValueError("`corpus` is false and `cases` names nothing, which leaves nothing to run")
        if not isinstance(lanes, dict):
            raise ValueError("`lanes` must hold tables; a lane begins with [lanes.NAME]")
        return Project(file, cases, corpus, _paths(stated, "known", file) if "known" in stated else None, lanes)
    except ValueError as error:
        raise FileError(file, f"[tool.epgate]: {error}" if file.name == PYPROJECT else str(error)) from None


def _tidy(table: Any) -> dict[str, Any]:
    if not isinstance(table, dict):
        raise ValueError("must be a table")
    stated = with_plain_keys(table, _KEYS)
    for key in stated:
        if key not in _KEYS:
            hint = did_you_mean(re.split(r"[-_]", key.strip())[0], _KEYS)
            hint = hint or f" The keys are {', '.join(_KEYS)}, and a lane begins with [lanes.NAME]."
            raise ValueError(f"has the unknown key {key!r}.{hint}")
    for name, lane in stated["lanes"].items() if isinstance(stated.get("lanes"), dict) else ():
        if stray := [key for key in (lane if isinstance(lane, dict) else ()) if key.strip().lower() in _KEYS]:
            raise ValueError(f"`{stray[0]}` is a key of the project; move it above [lanes.{name}]")
    return stated


def _paths(stated: dict[str, Any], key: str, file: Path) -> tuple[Path, ...]:
    value = stated.get(key, [])
    texts = value if isinstance(value, list) else [value]
    for text in texts:
        if not isinstance(text, str) or not text.strip():
            raise ValueError(f"`{key}` must be a path or a list of paths, but has {text!r}")
        if re.search(r"[\0-\x1f]", text.strip()):
            raise ValueError(f"`{key}` has a control character in {text!r}; write paths with `/`")
    paths = (os.path.expanduser(text.strip().replace("\\", "/")) for text in texts)  # noqa: PTH111
    return tuple(dict.fromkeys(as_on_disk(_absolute(file.parent / path)) for path in paths))


def as_on_disk(path: Path) -> Path:
    """The path that exists and differs only in how its accents are encoded, or else the path itself."""
    if str(path).isascii() or os.path.lexists(path):
        return path
    folder = as_on_disk(path.parent)
    with suppress(OSError):
        alike = [entry for entry in folder.iterdir() if composed(entry.name) == composed(path.name)]
        if len(alike) == 1:
            return alike[0]
    return folder / path.name


def _absolute(path: Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100 - a link keeps its name
