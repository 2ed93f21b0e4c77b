"""Finds the modules of `recipes/grids/`, and gives each a folder of the cache. It reads them and imports none."""

import hashlib
import os
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from epgate.common import bundled
from epgate.common.cache import cache_root
from epgate.common.errors import FileError

_WRITERS = ("recipes/build_case.py", "cases/write.py", "corpus/generate.py", "reference/**/*.py")
"""With what they import, the code that turns any recipe into files."""
_LIBRARIES = ("ml_dtypes", "numpy", "onnx")
_IMPORT = re.compile(rb"^[ \t]*(?:import epgate\.([\w.]+)|from epgate\.?([\w.]*) import (\([^)]*\)|.*))", re.MULTILINE)


@dataclass(frozen=True)
class Grid:
    """One module of recipes for generated cases."""

    file: Path
    folder: Path
    """`generated/FAMILY/TOPIC-SOURCES-LIBRARIES` in the cache. The two hashes cover all that determines its cases."""

    @property
    def family(self) -> str:
        return self.file.parent.name


def generated_root() -> Path:
    return cache_root() / "generated"


def grid_files() -> list[Path]:
    """The grids' modules. `EPGATE_GRIDS` replaces their folder, for the tests of epgate itself."""
    top = Path(os.environ.get("EPGATE_GRIDS") or bundled.PACKAGE / "recipes" / "grids").absolute()
    if not top.is_dir():
        raise FileError(top, "is no folder, so the generated cases cannot be found")
    return sorted(top.glob("[!._]*/[!._]*.py"))


def grid_families() -> list[str]:
    return sorted({file.parent.name for file in grid_files()})


def find_grids(families: Collection[str] | None = None) -> list[Grid]:
    """The grids of these families, or of all."""
    files = [file for file in grid_files() if families is None or file.parent.name in families]
    if not files:
        return []
    sources = _Sources()
    writers = sources.digest(file for pattern in _WRITERS for file in bundled.PACKAGE.glob(pattern))
    keys = {file: f"{_short([writers, sources.digest([file])], 16)}-{_libraries()}" for file in files}
    return [Grid(file, generated_root() / file.parent.name / f"{file.stem}-{key}") for file, key in keys.items()]


def recipe_digest(case: Path) -> str:
    """The hash of the sources behind a generated case's folder. It is the same on every machine."""
    return case.parent.name.split("-")[-2]


class _Sources:
    """Hashes modules together with every module of epgate that they import, reading each once."""

    def __init__(self) -> None:
        self._read: dict[Path, tuple[str, list[Path]]] = {}

    def digest(self, files: Iterable[Path]) -> str:
        seen: dict[Path, str] = {}
        waiting = list(files)
        while waiting:
            if (file := waiting.pop()) not in seen:
                seen[file], imported = self._module(file)
                waiting += imported
        return _short(sorted(seen.values()), 32)

    def _module(self, file: Path) -> tuple[str, list[Path]]:
        if file not in self._read:
            try:
                source = file.read_bytes().replace(b"\r\n", b"\n")
            except OSError as error:
                raise FileError(file, error) from None
            self._read[file] = hashlib.sha256(source).hexdigest(), list(_imported_by(source))
        return self._read[file]


def _imported_by(source: bytes) -> Iterator[Path]:
    """The files of epgate that a module's imports name. Relative imports are not used in this project."""
    for plain, module, names in _IMPORT.findall(source):
        place = bundled.PACKAGE.joinpath(*(plain or module).decode().split("."))
        if (file := place.with_suffix(".py")).is_file():
            yield from filter(Path.is_file, (file, place.with_suffix(".txt")))  # a module may keep its data beside it
        else:
            inside = [place / f"{name}.py" for name in ("__init__", *re.findall(r"\w+", names.decode()))]
            yield from filter(Path.is_file, inside)


@cache
def _libraries() -> str:
    from importlib.metadata import version

    return _short(map(version, _LIBRARIES), 6)


def _short(parts: Iterable[str], digits: int) -> str:
    return hashlib.sha256(" ".join(parts).encode()).hexdigest()[:digits]
