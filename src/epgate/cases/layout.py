"""What the files in a folder are, by their names."""

import os
import re
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain
from pathlib import Path

from epgate.cases import metadata, runner_config
from epgate.common.errors import FileError
from epgate.common.files import MIB, read_head

MODEL_SUFFIXES = (".onnx", ".ort")
DEAD_LINK = "is a link that leads nowhere"

_VALUE_FILE = re.compile(r"(input|output)_?(\d+)\.pb", re.IGNORECASE)
_SEGMENT_FILE = "segment_{}.pb"
_ARCHIVE = re.compile(r"test_data_.*\.npz", re.IGNORECASE)
_MISNAMED = re.compile(r"data\.(json(\.txt|\.json|c|5)|jsn|jsno|josn|jason)")
_OUR_KEY = re.compile(
    r'"([ar]tol|tolerances|goldens|purpose|refused|rewrites|placement|profiles|fixed_by)"\s*:|per_sample_tolerance',
    re.I,
)
_LITTER = (".", "__MACOSX", "__pycache__")


@dataclass(slots=True)
class Listing:
    """A folder's entries, sorted as a person would: `2` before `10`."""

    models: list[Path] = field(default_factory=list)
    data_sets: list[Path] = field(default_factory=list)
    other_folders: list[Path] = field(default_factory=list)
    metadata: Path | None = None
    config: Path | None = None
    """The `config.txt` of `onnx_test_runner`."""
    dead_links: list[Path] = field(default_factory=list)
    """Those that may have led to a folder: `notes.md` did not."""
    misnamed: Path | None = None
    """A file that was probably meant to be `data.json`."""
    twins: list[str] = field(default_factory=list)
    """Two names, such as `data.json` and `Data.json`, of which only one could be read."""

    @property
    def settings(self) -> list[Path]:
        return [path for path in (self.metadata, self.config) if path]

    @property
    def is_case(self) -> bool:
        """Any remnant of a case counts, so that it is reported and not passed over."""
        return bool(self.models or self.data_sets) or any(_OUR_KEY.search(read_head(f, MIB)) for f in self.settings)


def list_folder(folder: Path) -> Listing:
    listing = Listing()
    for entry in _entries(folder):
        name = entry.name.lower()
        is_dead = entry.is_symlink() and not os.path.exists(entry.path)  # noqa: PTH110 - it never raises
        if not is_dead and entry.is_dir():
            path = folder / entry.name
            is_data = name.startswith("test_data_set") or _has_values(path)
            (listing.data_sets if is_data else listing.other_folders).append(path)
        elif name.endswith(MODEL_SUFFIXES):
            listing.models.append(folder / entry.name)
        elif _ARCHIVE.fullmatch(name) or (name.startswith("test_data_set") and is_dead):
            listing.data_sets.append(folder / entry.name)
        elif name in (metadata.FILE_NAME, runner_config.FILE_NAME):
            role = "metadata" if name == metadata.FILE_NAME else "config"
            if twin := getattr(listing, role):
                listing.twins = sorted([twin.name, entry.name])
            setattr(listing, role, folder / entry.name)
        elif _MISNAMED.fullmatch(name):
            listing.misnamed = folder / entry.name
        elif is_dead and not Path(name).suffix[1:].isalpha():
            listing.dead_links.append(folder / entry.name)
    return listing


def is_ort_format(model: Path) -> bool:
    return model.name.lower().endswith(".ort")


def value_files(data_set: Path) -> tuple[list[Path], list[Path]]:
    """Lists the input files and the golden files of a data set, each in the order of their numbers."""
    found: dict[str, list[Path]] = {"input": [], "output": []}
    for entry in _entries(data_set):
        if role := _role_of(entry.name):
            found[role].append(data_set / entry.name)
    return found["input"], found["output"]


def segment_file(data_set: Path, number: int) -> Path:
    return data_set / _SEGMENT_FILE.format(number)


def files_of(case: Path) -> list[Path]:
    """Lists a case's models, data and metadata. External data is named in the model, and is not among them."""
    try:
        listing = list_folder(case)
        data = [
            chain(*value_files(path), sorted(path.glob(_SEGMENT_FILE.format("*")))) if path.is_dir() else [path]
            for path in listing.data_sets
        ]
    except FileError:  # which reading the case will report
        return []
    return [*listing.models, *chain(*data), *listing.settings]


def _has_values(folder: Path) -> bool:
    try:
        return any(map(_role_of, os.listdir(folder)))  # noqa: PTH208 - a third of the time
    except OSError as error:
        raise FileError(folder, error) from None


@lru_cache(maxsize=1024)
def _role_of(name: str) -> str | None:
    return match[1].lower() if (match := _VALUE_FILE.fullmatch(name)) else None


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return sorted((e for e in entries if not e.name.startswith(_LITTER)), key=lambda e: _natural(e.name))
    except OSError as error:
        raise FileError(folder, error) from None


@lru_cache(maxsize=1024)
def _natural(name: str) -> list[str | int]:
    return [int(part) if index % 2 else part for index, part in enumerate(re.split(r"([0-9]+)", name.lower()))]
