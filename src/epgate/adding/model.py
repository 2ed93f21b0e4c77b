"""The user's model, and the files of external data that go with it."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import onnx

from epgate.cases import metadata
from epgate.cases.model_file import PROTOBUF_LIMIT, external_tensors, place_of, read_model, with_its_data
from epgate.common.errors import FileError
from epgate.common.files import MIB, read_bytes
from epgate.model.graph import nodes_in

MODEL_FILE = "model.onnx"

_DATA_LIMIT = 64 * 1024 * MIB
_RANDOM_OPS = ("Bernoulli", "Multinomial", "RandomNormal", "RandomNormalLike", "RandomUniform", "RandomUniformLike")


@dataclass(frozen=True)
class SourceModel:
    path: Path
    proto: onnx.ModelProto
    """The model with its external data read in."""
    files: dict[str, bytes]
    """The model and its external data, byte for byte, by their paths inside the case."""


def load_model(path: Path) -> SourceModel:
    if path.is_dir():
        raise FileError(path, "is a folder; name the .onnx file")
    proto = read_model(path)
    if random := sorted({node.op_type for node in all_nodes(proto) if node.op_type in _RANDOM_OPS}):
        raise FileError(path, f"draws random numbers ({', '.join(random)}), so it has no goldens; make them inputs")
    external: dict[str, bytes] = {}
    for tensor in external_tensors(proto):
        file = place_of(tensor, path)[0]
        name = file.relative_to(path.parent).as_posix()
        first = name.partition("/")[0].lower()
        if first == metadata.FILE_NAME or first.endswith(".onnx") or first.startswith("test_data_"):
            raise FileError(path, f"keeps {tensor.name!r} in {name!r}, a name that means something else in a case")
        if name not in external:
            external[name] = read_bytes(file, _DATA_LIMIT)
    return SourceModel(
        path, with_its_data(proto, path, None), {MODEL_FILE: read_bytes(path, PROTOBUF_LIMIT), **external}
    )


def all_nodes(model: onnx.ModelProto) -> Iterator[onnx.NodeProto]:
    """The model's nodes, with those of subgraphs and functions."""
    return chain(nodes_in(model.graph), *(nodes_in(onnx.GraphProto(node=each.node)) for each in model.functions))
