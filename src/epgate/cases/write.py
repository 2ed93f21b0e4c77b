"""A case as the files of ONNX's test layout."""

import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import onnx

from epgate.cases import metadata
from epgate.cases.case import DataSet
from epgate.cases.layout import list_folder
from epgate.cases.runner_config import RunnerConfig, read_runner_config
from epgate.common.errors import FileError
from epgate.tensors.encode import encode
from epgate.tensors.values import Value


def case_files(model: onnx.ModelProto, data_sets: Sequence[DataSet], about: metadata.Metadata) -> dict[str, bytes]:
    """Gives the content of each file, by its path inside the case."""
    files = {
        "model.onnx": model.SerializeToString(deterministic=True),
        metadata.FILE_NAME: metadata.encode_metadata(about),
    }
    return files | dict(data_files(model.graph, data_sets))


def data_files(graph: onnx.GraphProto, data_sets: Sequence[DataSet]) -> Iterator[tuple[str, bytes]]:
    declared = {value.name: value.type for value in (*graph.input, *graph.output)}
    for data_set in data_sets:
        roles: dict[str, Mapping[str, Value]] = {
            "input": data_set.inputs,
            "output": data_set.goldens,
            "segment": data_set.segments,
        }
        for role, values in roles.items():
            for number, (name, value) in enumerate(values.items()):
                yield f"{data_set.name}/{role}_{number}.pb", encode(name, value, declared.get(name, onnx.TypeProto()))


def write_files(folder: Path, files: Mapping[str, bytes | Path]) -> None:
    """Writes each content, or copies each file."""
    for name, content in files.items():
        path = folder / name
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, Path):
                shutil.copyfile(content, path)
            else:
                path.write_bytes(content)
        except OSError as error:
            raise FileError(path, f"cannot be written: {error.strerror or error}") from None


def check_free(folder: Path, *, overwrite: bool) -> None:
    """Refuses a folder that a case cannot be saved to. Only a case is ever overwritten."""
    try:
        if not os.path.lexists(folder):
            nearest = next(above for above in folder.absolute().parents if os.path.lexists(above))
            if not nearest.is_dir():
                raise FileError(folder, f"cannot be written: {nearest} is not a folder")
            return
        if not folder.is_dir():
            raise FileError(folder, "exists, and is not a folder")
        if not any(folder.iterdir()):
            return
    except OSError as error:
        raise FileError(folder, error) from None
    listing = list_folder(folder)
    if not (listing.models and listing.data_sets):
        raise FileError(folder, "is not empty, and is not a case; name a new folder")
    if not overwrite:
        raise FileError(folder, "holds a case already; name a new folder, or add --force to replace it")


def save_case(folder: Path, files: Mapping[str, bytes], *, overwrite: bool = False) -> None:
    with new_case(folder, overwrite=overwrite) as new:
        write_files(new, files)


@contextmanager
def new_case(folder: Path, *, overwrite: bool = False) -> Iterator[Path]:
    """Gives an empty folder, which becomes the case if nothing is raised. Files such as a README stay."""
    check_free(folder, overwrite=overwrite)
    target = folder.resolve()
    try:
        nearest = next(above for above in target.parents if above.exists())
        with tempfile.TemporaryDirectory(prefix=f".{target.name[:100]}.", dir=nearest) as scratch:
            (new := Path(scratch, "new")).mkdir()
            yield new
            check_free(folder, overwrite=overwrite)
            target.parent.mkdir(parents=True, exist_ok=True)
            if target.exists():
                _exchange(target, new, Path(scratch, "old"))
            else:
                new.rename(target)
    except OSError as error:
        raise FileError(folder, f"cannot be written: {error.strerror or error}") from None


def _exchange(folder: Path, new: Path, old: Path) -> None:
    """Replaces a case entry by entry, since the folder may be someone's working folder."""
    listing, arriving = list_folder(folder), list(new.iterdir())
    leaving = {*listing.models, *listing.data_sets, *(folder / entry.name for entry in arriving)}
    leaving |= {listing.metadata} if listing.metadata else set()
    leaving |= {listing.config} if listing.config and _states_something(listing.config) else set()
    old.mkdir()
    moves = [(entry, old / entry.name) for entry in leaving if os.path.lexists(entry)]
    moves += [(entry, folder / entry.name) for entry in arriving]
    done = []
    try:
        for source, destination in moves:
            shutil.move(source, destination)
            done.append((source, destination))
    except BaseException:
        for source, destination in reversed(done):
            shutil.move(destination, source)
        raise


def _states_something(config: Path) -> bool:
    """Tells whether `config.txt` holds the old case's tolerance. It may also be some other tool's file."""
    try:
        return read_runner_config(config) != RunnerConfig()
    except FileError:
        return False
