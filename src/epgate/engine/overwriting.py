"""Keeps the files that a command writes off those that it reads."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from epgate.builds.lane_files import load_lanes
from epgate.cases import metadata
from epgate.cases.discover import CORPUS_MARKER, corpus_above
from epgate.cases.layout import list_folder, value_files
from epgate.cases.model_file import external_tensors, place_of, read_model
from epgate.common.errors import FileError
from epgate.config.project import FILE_NAME, PYPROJECT, load_project
from epgate.engine.request import Request
from epgate.known.file import CORPUS_FOLDER, default_files
from epgate.known.record import record_of


def check_outputs(
    by_option: Mapping[str, Path | None], request: Request | None, inputs: Iterable[Path | str | None] = ()
) -> None:
    """Refuses an output that cannot be written or is an input. `inputs` may hold build specs, some of them paths."""
    if not any(by_option.values()):
        return
    named = [str(each).strip() for each in (*inputs, *(_read_for(request) if request else ())) if each]
    taken = {os.path.realpath(path): "an input" for each in named for path in (each, each.partition("@")[2]) if path}
    for option, file in by_option.items():
        check_writable(file)
        if file is None or (file.exists() and not file.is_file()):  # /dev/stdout can take them all
            continue
        real = os.path.realpath(file)
        if real in taken:
            raise FileError(file, f"is {taken[real]}, and {option} would overwrite it")
        if any(real == os.path.realpath(part) for near in {file, Path(real)} for part in _case_files_in(near.parent)):
            raise FileError(file, f"is part of a case, and {option} would overwrite it")
        if _is_of_a_corpus(Path(real)):
            raise FileError(file, f"is part of a corpus, and {option} would overwrite it")
        taken[real] = f"the file of {option}"


def check_writable(path: Path | None) -> None:
    """Refuses a path that cannot be written, so that a long run is not lost at its end."""
    if path is None:
        return
    if path.is_dir():
        raise FileError(path, "is a folder; name a file")
    nearest = next(above for above in (path, *path.absolute().parents) if os.path.exists(above))  # noqa: PTH110
    if nearest != path and not nearest.is_dir():
        raise FileError(path, f"cannot be written: {nearest} is not a folder")
    if not os.access(nearest, os.W_OK):
        raise FileError(path, "cannot be written: permission denied")


def _read_for(request: Request) -> Iterator[Path | str | None]:
    """The files that a run reads beside its cases, and those that it would read if they were there."""
    known = [*request.known, *default_files(request.config)]
    yield from (*request.builds, request.python, *known, *map(record_of, known))
    yield from (load_project(request.config).file, FILE_NAME, PYPROJECT)
    for lane in load_lanes(request.config).values():
        yield from (part for part in (lane.plugin, lane.build, *lane.command, *lane.launcher) if os.sep in part)
    for spec in request.builds:
        with suppress(OSError):
            yield from Path(spec.strip().rpartition("@")[2]).glob("*.whl")


def _is_of_a_corpus(file: Path) -> bool:
    corpus = corpus_above(file.parent)
    return corpus is not None and (file == corpus / CORPUS_MARKER or file.is_relative_to(corpus / CORPUS_FOLDER))


def _case_files_in(folder: Path) -> Iterator[Path]:
    """Lists the files of a case, with `data.json` even if there is none yet, since the case would read it."""
    with suppress(FileError):
        yield from (file for files in value_files(folder) for file in files)
        listing = list_folder(folder)
        if listing.models and listing.data_sets:
            yield from (*listing.models, *listing.data_sets, *listing.settings, folder / metadata.FILE_NAME)
            for model in listing.models:
                yield from (place_of(tensor, model)[0] for tensor in external_tensors(read_model(model)))
