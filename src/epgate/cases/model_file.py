"""Reads a case's model, far enough to know that a runtime can be handed it."""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path, PurePosixPath

from google.protobuf.message import DecodeError

from epgate.errors import FileError
from epgate.files import MIB, read_bytes
from epgate.tensors.proto import GraphProto, ModelProto, NodeProto, TensorProto

PROTOBUF_LIMIT = 2048 * MIB


def read_model(path: Path) -> ModelProto:
    """The model without its external data, which is only checked to be there."""
    content = read_bytes(path, PROTOBUF_LIMIT)
    if not content:
        raise FileError(path, "is empty")
    try:
        model = ModelProto.FromString(content)
    except DecodeError:
        raise FileError(path, "is truncated, or is not an ONNX model") from None
    if not model.graph.output:
        raise FileError(path, "has no graph with outputs: it is truncated, or is not an ONNX model")
    if not model.opset_import and model.ir_version >= 3:
        raise FileError(path, "imports no opset: it is truncated, or was written without one")
    for tensor in external_tensors(model):
        place_of(tensor, path)
    return model


def with_its_data(model: ModelProto, path: Path, limit: int | None = PROTOBUF_LIMIT) -> ModelProto:
    """A copy that holds its external data itself. ONNX's own loader refuses links, of which a hub's cache is made."""
    whole = ModelProto()
    whole.CopyFrom(model)
    size = model.ByteSize()
    for tensor in list(external_tensors(whole)):
        file, start, length = place_of(tensor, path)
        if limit and (size := size + length) >= limit:
            raise FileError(path, f"has {limit // MIB:,} MiB of weights or more, which is too much to edit in memory")
        try:
            with file.open("rb") as data:
                data.seek(start)
                tensor.raw_data = data.read(length)
        except OSError as error:
            raise FileError(file, error) from None
        tensor.ClearField("data_location")
        tensor.ClearField("external_data")
    return whole


def external_tensors(model: ModelProto) -> Iterator[TensorProto]:
    """Wherever a model can hold one: as an initializer, in a sparse tensor, or in an attribute."""

    def of_nodes(nodes: Iterable[NodeProto]) -> Iterator[TensorProto]:
        for attribute in (attribute for node in nodes for attribute in node.attribute):
            if attribute.HasField("t"):
                yield attribute.t
            elif attribute.HasField("g"):
                yield from of_graph(attribute.g)
            elif attribute.HasField("sparse_tensor"):
                yield from (attribute.sparse_tensor.values, attribute.sparse_tensor.indices)
            else:
                yield from attribute.tensors

    def of_graph(graph: GraphProto) -> Iterator[TensorProto]:
        yield from graph.initializer
        yield from (tensor for sparse in graph.sparse_initializer for tensor in (sparse.values, sparse.indices))
        yield from of_nodes(graph.node)

    tensors = chain(of_graph(model.graph), *(of_nodes(function.node) for function in model.functions))
    return (tensor for tensor in tensors if tensor.data_location == TensorProto.EXTERNAL)


def graphs_in(graph: GraphProto) -> Iterator[GraphProto]:
    """The graph, and the bodies of its control-flow nodes at any depth."""
    yield graph
    for node in graph.node:
        for attribute in node.attribute:
            if attribute.HasField("g"):
                yield from graphs_in(attribute.g)


def checker_objection(path: Path) -> str | None:
    """Why ONNX's own checker calls the model invalid, if it does."""
    import onnx

    try:
        onnx.checker.check_model(path, full_check=True)
    except (onnx.checker.ValidationError, onnx.shape_inference.InferenceError, ValueError) as error:
        return " ".join(str(error).split())
    return None


def place_of(tensor: TensorProto, model_file: Path) -> tuple[Path, int, int]:
    """The file that holds a tensor, and the offset and the length there."""
    entries = {entry.key: entry.value for entry in tensor.external_data}
    location = PurePosixPath(entries.get("location", "").replace("\\", "/"))
    if location.is_absolute() or ".." in location.parts or not location.parts:
        raise FileError(model_file, f"keeps {tensor.name!r} at {str(location)!r}, which is no file inside the case")
    file = model_file.parent / location
    if not file.is_file():
        raise FileError(file, f"is missing; {model_file.name} keeps the data of {tensor.name!r} there")
    try:
        start, length = int(entries.get("offset", 0)), int(entries.get("length", 0))
    except ValueError:
        start = length = -1
    if start < 0 or length < 0:
        raise FileError(model_file, f"gives {tensor.name!r} an offset or a length that is not a number of bytes")
    if (size := file.stat().st_size) < start + length:
        raise FileError(file, f"is truncated; the data of {tensor.name!r} ends at byte {start + length:,}")
    return file, start, length or size - start
