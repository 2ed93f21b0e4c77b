"""A case as the files of ONNX's test layout."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper

from epgate.cases import metadata
from epgate.cases.case import DataSet
from epgate.errors import FileError
from epgate.tensors.values import Value


def case_files(model: onnx.ModelProto, data_sets: Sequence[DataSet], about: metadata.Metadata) -> dict[str, bytes]:
    """The content of each file, by its path inside the case."""
    files = {
        "model.onnx": model.SerializeToString(deterministic=True),
        metadata.FILE_NAME: metadata.encode_metadata(about),
    }
    for data_set in data_sets:
        for role, values in (("input", data_set.inputs), ("output", data_set.goldens)):
            for number, (name, value) in enumerate(values.items()):
                files[f"{data_set.name}/{role}_{number}.pb"] = _encode(name, value)
    return files


def write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    for name, content in files.items():
        path = folder / name
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        except OSError as error:
            raise FileError(path, f"cannot be written: {error.strerror or error}") from None


def _encode(name: str, value: Value) -> bytes:
    if isinstance(value, np.ndarray):
        return bytes(numpy_helper.from_array(value, name).SerializeToString(deterministic=True))
    if isinstance(value, list):
        return bytes(numpy_helper.from_list(value, name).SerializeToString(deterministic=True))
    raise TypeError(f"{name!r} is neither a tensor nor a sequence")
