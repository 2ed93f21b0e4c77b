"""Reads a case's model, far enough to know that a runtime can be handed it."""

import os
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any

from google.protobuf.message import DecodeError

from epgate.cases.layout import is_ort_format
from epgate.common.errors import FileError
from epgate.common.files import MIB, read_bytes
from epgate.common.spelling import as_on_disk
from epgate.tensors.decode import TOO_DEEP, is_too_deep
from epgate.tensors.proto import GraphProto, ModelProto, NodeProto, TensorProto

PROTOBUF_LIMIT = 2048 * MIB

# ORT registers these in ONNX's own domain from opset 1, so its tools write them where the checker knows none.
_ONLY_IN_ORT = (
    *("LayerNormalization", "MeanVarianceNormalization", "MemcpyFromHost", "MemcpyToHost"),
    *("SimplifiedLayerNormalization", "ThresholdedRelu"),
)


def read_model(path: Path) -> ModelProto:
    """Reads the model without its external data, which is only checked to be there."""
    return read_model_and_data_files(path)[0]


def read_model_and_data_files(path: Path) -> tuple[ModelProto, tuple[tuple[str, str], ...]]:
    """Reads the model. If a runtime may not reach its files of external data, gives their names and paths too."""
    _refuse_ort_format(path)
    content = read_bytes(path, PROTOBUF_LIMIT)
    if not content:
        raise FileError(path, "is empty")
    try:
        model = ModelProto.FromString(content)
    except DecodeError as error:
        raise FileError(path, TOO_DEEP if is_too_deep(error) else "is truncated, or is not an ONNX model") from None
    if not model.graph.output:
        raise FileError(path, "has no graph with outputs: it is truncated, or is not an ONNX model")
    if not model.opset_import and model.ir_version >= 3:
        raise FileError(path, "imports no opset: it is truncated, or was written without one")
    files, folder = data_files_of(model, path), path.parent
    are_plain = all(_is_plain(Path(file), folder.resolve() / name) and not path.is_symlink() for name, file in files)
    return model, () if are_plain else files


def data_files_of(model: ModelProto, path: Path) -> tuple[tuple[str, str], ...]:
    """Pairs the model's name for each file of external data with the path of that file."""
    return tuple({str(_location_of(t, path)): str(place_of(t, path)[0]) for t in external_tensors(model)}.items())


def _is_plain(file: Path, expected: Path) -> bool:
    return file.resolve() == expected and file.stat().st_nlink == 1


def _refuse_ort_format(path: Path) -> None:
    if is_ort_format(path):
        raise FileError(path, "is in ORT format, which can be run but not edited; use the .onnx file it was made from")


def with_its_data(model: ModelProto, path: Path, limit: int | None = PROTOBUF_LIMIT) -> ModelProto:
    """Copies a model with its external data inside. ONNX's loader refuses links, of which a hub's cache is made."""
    _refuse_ort_format(path)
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
    """Finds the tensors with external data: among initializers, in sparse tensors and in attributes."""

    def of_attributes(attributes: Iterable[Any]) -> Iterator[TensorProto]:
        for attribute in attributes:
            if attribute.HasField("t"):
                yield attribute.t
            elif attribute.HasField("g"):
                yield from of_graph(attribute.g)
            elif attribute.HasField("sparse_tensor"):
                yield from (attribute.sparse_tensor.values, attribute.sparse_tensor.indices)
            else:
                yield from attribute.tensors
                yield from (tensor for graph in attribute.graphs for tensor in of_graph(graph))
                yield from (part for sparse in attribute.sparse_tensors for part in (sparse.values, sparse.indices))

    def of_nodes(nodes: Iterable[NodeProto]) -> Iterator[TensorProto]:
        return of_attributes(attribute for node in nodes for attribute in node.attribute)

    def of_graph(graph: GraphProto) -> Iterator[TensorProto]:
        yield from graph.initializer
        yield from (tensor for sparse in graph.sparse_initializer for tensor in (sparse.values, sparse.indices))
        yield from of_nodes(graph.node)

    in_functions = (chain(of_nodes(each.node), of_attributes(each.attribute_proto)) for each in model.functions)
    tensors = chain(of_graph(model.graph), *in_functions)
    return (tensor for tensor in tensors if tensor.data_location == TensorProto.EXTERNAL)


def checker_objection(model: ModelProto | Path) -> str | None:
    """Says why ONNX's own checker calls the model invalid, if it does."""
    if isinstance(model, Path) and is_ort_format(model):
        return None
    import onnx

    from epgate.model.weights import with_weights_as_inputs

    try:
        if isinstance(model, Path):
            read, data_files = read_model_and_data_files(model)
            model = with_its_data(read, model) if data_files else model
        else:
            model = with_weights_as_inputs(model, {tensor.name for tensor in external_tensors(model)})
        onnx.checker.check_model(model, full_check=True)
    except FileError:  # too large to check without following a link, which the checker will not do
        return None
    except (onnx.checker.ValidationError, onnx.shape_inference.InferenceError, ValueError) as error:
        is_ort_s_own = any(f"No Op registered for {op} " in str(error) for op in _ONLY_IN_ORT)
        return None if is_ort_s_own else " ".join(str(error).split())
    return None


def _location_of(tensor: TensorProto, model_file: Path) -> PurePosixPath:
    """Gives a tensor's location, which must be inside the case. Runtimes differ on which of two counts."""
    stated = [entry.value for entry in tensor.external_data if entry.key == "location"]
    for text in stated or [""]:
        location = PurePosixPath(os.fsdecode(text).replace("\\", "/"))
        if location.is_absolute() or PureWindowsPath(location).drive or ".." in location.parts or not location.parts:
            raise FileError(model_file, f"keeps {tensor.name!r} at {str(location)!r}, which is no file inside the case")
    return location


def place_of(tensor: TensorProto, model_file: Path) -> tuple[Path, int, int]:
    """Finds the file that holds a tensor, and the offset and the length there."""
    entries = {entry.key: entry.value for entry in tensor.external_data}
    file = as_on_disk(model_file.parent / _location_of(tensor, model_file))
    if not os.path.isfile(file):  # noqa: PTH113 - it never raises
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
