"""The user's model, and the files of external data that go with it."""

from pathlib import Path

from epgate.cases import metadata
from epgate.cases.case import Case, CaseFolder
from epgate.cases.model_file import external_tensors, place_of, read_model, read_model_and_data_files
from epgate.cases.weights import with_weights_in
from epgate.cases.write import write_files
from epgate.common.errors import FileError

MODEL_FILE = "model.onnx"
WEIGHTS_IN_USE = ".weights-in-use"
"""Holds the large weights of the model's own file while `add` works, so that they can be mapped and not read."""


def copy_model(path: Path, folder: CaseFolder, stated: metadata.Metadata) -> Case:
    """Copies the model and its external data byte for byte, and gives a case with no data set yet."""
    if path.is_dir():
        raise FileError(path, "is a folder; name the .onnx file")
    write_files(folder.path, _files_of(path))
    file = folder.path / MODEL_FILE
    model, data_files = read_model_and_data_files(file)
    return with_weights_in(Case(folder, file, model, (), stated, data_files=data_files), folder.path / WEIGHTS_IN_USE)


def _files_of(path: Path) -> dict[str, Path]:
    files = {MODEL_FILE: path}
    for tensor in external_tensors(read_model(path)):
        file = place_of(tensor, path)[0]
        name = file.relative_to(path.parent).as_posix()
        first = name.partition("/")[0].lower()
        if first in (metadata.FILE_NAME, WEIGHTS_IN_USE) or first.endswith(".onnx") or first.startswith("test_data_"):
            raise FileError(path, f"keeps {tensor.name!r} in {name!r}, a name that means something else in a case")
        files[name] = file
    return files
