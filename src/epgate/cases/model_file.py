"""Reads a case's model, far enough to know that a runtime can be handed it."""

from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from google.protobuf.message import DecodeError

from epgate.errors import FileError
from epgate.files import MIB, read_bytes
from epgate.tensors.proto import GraphProto, ModelProto, TensorProto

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
    for graph in graphs_in(model.graph):
        for tensor in graph.initializer:
            if tensor.data_location == TensorProto.EXTERNAL:
                _check_external_data(tensor, path)
    return model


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


def _check_external_data(tensor: TensorProto, model_file: Path) -> None:
    entries = {entry.key: entry.value for entry in tensor.external_data}
    location = PurePosixPath(entries.get("location", "").replace("\\", "/"))
    if location.is_absolute() or ".." in location.parts or not location.parts:
        raise FileError(model_file, f"keeps {tensor.name!r} at {str(location)!r}, which is no file inside the case")
    file = model_file.parent / location
    if not file.is_file():
        raise FileError(file, f"is missing; {model_file.name} keeps the data of {tensor.name!r} there")
    try:
        end = int(entries.get("offset", 0)) + int(entries.get("length", 0))
    except ValueError:
        raise FileError(model_file, f"gives {tensor.name!r} an offset or a length that is not a number") from None
    if file.stat().st_size < end:
        raise FileError(file, f"is truncated; the data of {tensor.name!r} ends at byte {end:,}")
