"""Files on their way to another machine."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from epgate.cases.case import CaseFolder
from epgate.cases.layout import list_folder
from epgate.cases.model_file import external_tensors, place_of, read_model
from epgate.common.errors import FileError
from epgate.common.files import MIB

_BATCH = 4 * MIB


@dataclass(frozen=True)
class Upload:
    files: dict[str, Path]
    """By their names on the other side."""

    @classmethod
    def of_cases(cls, cases: Sequence[CaseFolder]) -> "Upload":
        """Only what a case is read from travels, and nothing else that lies in its folder."""
        return cls(
            {
                (Path(place_for(number, case)) / path.relative_to(case.path)).as_posix(): path
                for number, case in enumerate(cases)
                for path in _parts_of(case.path)
            }
        )

    @cached_property
    def digest(self) -> str:
        digest = hashlib.sha256()
        for name, piece in self._pieces():
            digest.update(repr((name, piece and len(piece))).encode() + (piece or b""))
        return digest.hexdigest()[:24]

    def batches(self) -> Iterator[list[tuple[str, bytes | None]]]:
        """Pieces of files, in order. A folder has None. The last batch is empty."""
        batch, size = [], 0
        for name, piece in self._pieces():
            batch.append((name, piece))
            if (size := size + len(piece or b"")) >= _BATCH:
                yield batch
                batch, size = [], 0
        yield from [batch, []] if batch else [[]]

    def _pieces(self) -> Iterator[tuple[str, bytes | None]]:
        for name, path in self.files.items():
            try:
                if path.is_dir():
                    yield name, None
                    continue
                if not path.is_file():  # such as a FIFO, on which `open` would wait
                    raise FileNotFoundError
                with path.open("rb") as file:
                    yield name, file.read(_BATCH)
                    while piece := file.read(_BATCH):
                        yield name, piece
            except OSError:  # an empty file makes the case invalid there, as it is here
                yield name, b""


def place_for(number: int, case: CaseFolder) -> str:
    return f"{number}/{case.path.name}"


def _parts_of(case: Path) -> Iterator[Path]:
    yield case
    try:
        listing = list_folder(case)
    except FileError:  # such as a link that leads nowhere
        return
    yield from (*listing.models, *listing.data_sets, *listing.settings)
    for data_set in filter(os.path.isdir, listing.data_sets):
        yield from sorted(path for path in data_set.iterdir() if path.suffix.lower() == ".pb")
    for model in listing.models:
        try:
            yield from sorted({place_of(tensor, model)[0] for tensor in external_tensors(read_model(model))})
        except FileError:
            continue
