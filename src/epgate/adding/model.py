"""The user's model, and the files of external data that go with it."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import onnx

from epgate.cases import metadata
from epgate.cases.model_file import PROTOBUF_LIMIT, graphs_in, read_model
from epgate.errors import FileError
from epgate.files import MIB, read_bytes

MODEL_FILE = "model.onnx"

_DATA_LIMIT = 64 * 1024 * MIB
_RANDOM_OPS = ("Bernoulli", "Multinomial", "RandomNormal", "RandomNormalLike", "RandomUniform", "RandomUniformLike")


@dataclass(frozen=True)
class UsersModel:
    path: Path
    proto: onnx.ModelProto
    """With its external data read in."""
    files: dict[str, bytes]
    """The model and its external data, byte for byte, by their paths inside the case."""


def load_model(path: Path) -> UsersModel:
    if path.is_dir():
        raise FileError(path, "is a folder; name the .onnx file")
    proto = read_model(path)
    if random := sorted({node.op_type for node in nodes_in(proto) if node.op_type in _RANDOM_OPS}):
        raise FileError(path, f"draws random numbers ({', '.join(random)}), so it has no goldens; make them inputs")
    external: dict[str, bytes] = {}
    for tensor in _tensors_in(proto):
        if tensor.data_location == onnx.TensorProto.EXTERNAL:
            _read_in(tensor, path, external)
    return UsersModel(path, proto, {MODEL_FILE: read_bytes(path, PROTOBUF_LIMIT), **external})


def nodes_in(model: onnx.ModelProto) -> Iterator[onnx.NodeProto]:
    """Those of subgraphs and functions too."""
    for body in (model.graph, *(onnx.GraphProto(node=function.node) for function in model.functions)):
        for graph in graphs_in(body):
            yield from graph.node


def _tensors_in(model: onnx.ModelProto) -> Iterator[onnx.TensorProto]:
    graphs = list(graphs_in(model.graph))
    for graph in graphs:
        yield from graph.initializer
        for sparse in graph.sparse_initializer:
            yield from (sparse.values, sparse.indices)
    for nodes in (*(graph.node for graph in graphs), *(function.node for function in model.functions)):
        for attribute in (attribute for node in nodes for attribute in node.attribute):
            yield from (attribute.t, *attribute.tensors)


def _read_in(tensor: onnx.TensorProto, model_file: Path, external: dict[str, bytes]) -> None:
    """ONNX's own loader refuses links, and a model hub's cache is made of them."""
    entries = {entry.key: entry.value for entry in tensor.external_data}
    location = PurePosixPath(entries.get("location", "").replace("\\", "/"))
    name = str(location)
    if location.is_absolute() or ".." in location.parts or not location.parts:
        raise FileError(model_file, f"keeps {tensor.name!r} at {name!r}, which is no file beside the model")
    first = location.parts[0].lower()
    if first == metadata.FILE_NAME or first.endswith(".onnx") or first.startswith("test_data_"):
        raise FileError(model_file, f"keeps {tensor.name!r} in {name!r}, a name that means something else in a case")
    if name not in external:
        external[name] = read_bytes(model_file.parent / location, _DATA_LIMIT)
    offset, length = entries.get("offset", "0"), entries.get("length", "0")
    if not (offset.isdecimal() and length.isdecimal()) or int(offset) + int(length) > len(external[name]):
        raise FileError(model_file.parent / location, f"does not hold the data of {tensor.name!r}; is it truncated?")
    tensor.raw_data = external[name][int(offset) : int(offset) + int(length) if int(length) else None]
    tensor.ClearField("external_data")
    tensor.ClearField("data_location")
