"""Keeps the files that a command writes off those that it reads."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from epgate.cases import metadata
from epgate.cases.layout import list_folder, value_files
from epgate.cases.model_file import external_tensors, place_of, read_model
from epgate.cli.options import check_writable
from epgate.common.errors import FileError


def check_outputs(by_option: Mapping[str, Path | None], inputs: Iterable[Path | str | None] = ()) -> None:
    """Refuses an output that cannot be written or is an input. `inputs` may hold build specs, some of them paths."""
    named = [str(each).strip() for each in inputs if each]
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
        taken[real] = f"the file of {option}"


def _case_files_in(folder: Path) -> Iterator[Path]:
    """Lists the files of a case, with `data.json` even if there is none yet, since the case would read it."""
    with suppress(FileError):
        yield from (file for files in value_files(folder) for file in files)
        listing = list_folder(folder)
        if listing.models and listing.data_sets:
            yield from (*listing.models, *listing.data_sets, *listing.settings, folder / metadata.FILE_NAME)
            for model in listing.models:
                yield from (place_of(tensor, model)[0] for tensor in external_tensors(read_model(model)))
