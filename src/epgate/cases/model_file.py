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


def with_its_data(model: ModelProto, path: Path) -> ModelProto:
    """A copy of a model that was read from the path, which holds its external data itself."""
    whole = ModelProto()
    whole.CopyFrom(model)
    size = whole.ByteSize()
    for tensor in (tensor for graph in graphs_in(whole.graph) for tensor in graph.initializer):
        if tensor.data_location == TensorProto.EXTERNAL:
            file, start, length = _check_external_data(tensor, path)
            if (size := size + length) >= PROTOBUF_LIMIT:
                raise FileError(path, "has 2 GiB of weights or more, which is too much to edit in memory")
            try:
                with file.open("rb") as data:
                    data.seek(start)
                    tensor.raw_data = data.read(length)
            except OSError as error:
                raise FileError(file, error) from None
            tensor.ClearField("data_location")
            tensor.ClearField("external_data")
    return whole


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


def _check_external_data(tensor: TensorProto, model_file: Path) -> tuple[Path, int, int]:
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
        raise FileError(model_file, f"gives {tensor.name!r} an offset or a length that is not a number") from None
    if (size := file.stat().st_size) < start + length:
        raise FileError(file, f"is truncated; the data of {tensor.name!r} ends at byte {start + length:,}")
    return file, start, length or size - start
