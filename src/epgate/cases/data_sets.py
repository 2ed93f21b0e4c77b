"""Reads a data set, and binds its values to the model's inputs and outputs: by name, or else by position."""

import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from epgate.cases.case import DataSet
from epgate.cases.layout import value_files
from epgate.cases.model_file import PROTOBUF_LIMIT
from epgate.errors import FileError
from epgate.files import read_bytes
from epgate.tensors.decode import decode, dtype_of, name_in
from epgate.tensors.proto import GraphProto, ValueInfoProto
from epgate.tensors.values import Array, Value, describe


class Signature:
    """What a graph takes and gives."""

    def __init__(self, graph: GraphProto) -> None:
        defaults = {tensor.name for tensor in graph.initializer}
        self.inputs = list(graph.input)
        self.required = [value for value in self.inputs if value.name not in defaults]
        self.outputs = list(graph.output)


def read_data_set(path: Path, signature: Signature) -> DataSet:
    if not path.exists():
        raise FileError(path, "is a link that leads nowhere")
    inputs, goldens = _from_folder(path, signature) if path.is_dir() else _from_archive(path, signature)
    for declared in signature.required:
        if declared.name not in inputs and not declared.type.HasField("optional_type"):
            raise FileError(path, f"has no value for the input {declared.name!r}")
    if not goldens:
        raise FileError(path, "has no golden outputs (output_0.pb, ...), so there is nothing to judge by")
    for declared in signature.outputs:
        if declared.name not in goldens:
            raise FileError(path, f"has no golden for the output {declared.name!r}")
    return DataSet(path.name, inputs, {declared.name: goldens[declared.name] for declared in signature.outputs})


def _from_folder(path: Path, signature: Signature) -> tuple[dict[str, Value], dict[str, Value]]:
    input_files, golden_files = value_files(path)
    by_position = signature.inputs if len(input_files) == len(signature.inputs) else signature.required
    return (
        _bind(input_files, signature.inputs, by_position, "input"),
        _bind(golden_files, signature.outputs, signature.outputs, "output"),
    )


def _bind(
    files: list[Path], declared: Sequence[ValueInfoProto], by_position: Sequence[ValueInfoProto], role: str
) -> dict[str, Value]:
    contents = [read_bytes(file, PROTOBUF_LIMIT) for file in files]
    names = [name_in(content) for content in contents]
    by_name = {value.name: value for value in declared}
    # A file whose name the model does not know takes the next place that no other file names.
    unclaimed = iter([value for value in by_position if value.name not in names])
    bound: dict[str, Value] = {}
    for file, content, name in zip(files, contents, names, strict=True):
        target = by_name.get(name) or next(unclaimed, None)
        if target is None:
            raise FileError(file, f"is one file too many: the model's {role}s are {', '.join(by_name) or 'none'}")
        if target.name in bound and sum(value.name == target.name for value in declared) == 1:
            raise FileError(file, f"is a second value for the {role} {target.name!r}")
        try:
            bound[target.name] = decode(content, target.type)
            if role == "input":
                check_fit(bound[target.name], target)
        except ValueError as error:
            raise FileError(file, str(error)) from None
    return bound


def _from_archive(path: Path, signature: Signature) -> tuple[dict[str, Value], dict[str, Value]]:
    """The older layout of ONNX's model zoo: the arrays `inputs` and `outputs`, each a stack of values."""
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
            inputs, goldens = _unstack(archive["inputs"]), _unstack(archive["outputs"])
    except KeyError:
        raise FileError(path, "must hold the arrays `inputs` and `outputs`") from None
    except (ValueError, TypeError, OSError, EOFError, MemoryError, zipfile.BadZipFile, zlib.error) as error:
        needs_pickle = "allow_pickle" in str(error)
        cause = "holds Python objects, which only pickle can read; save the values as .pb files"
        raise FileError(path, cause if needs_pickle else f"is not a readable NumPy archive: {error}") from None
    for role, values, declared in (("input", inputs, signature.required), ("output", goldens, signature.outputs)):
        if len(values) > len(declared):
            raise FileError(path, f"holds {len(values)} {role}s, but the model has {len(declared)}")
    try:
        for value, target in zip(inputs, signature.required, strict=False):
            check_fit(value, target)
    except ValueError as error:
        raise FileError(path, str(error)) from None
    return (
        {target.name: value for target, value in zip(signature.required, inputs, strict=False)},
        {target.name: value for target, value in zip(signature.outputs, goldens, strict=False)},
    )


def _unstack(stack: Array) -> list[Array]:
    return [np.asarray(value, object if stack.dtype.kind == "U" else None) for value in stack]


def check_fit(value: Value, declared: ValueInfoProto) -> None:
    """An input that contradicts the model is the case's fault, and must not be blamed on the runtime."""
    if not isinstance(value, np.ndarray) or not declared.type.HasField("tensor_type"):
        return
    tensor = declared.type.tensor_type
    dtype = dtype_of(tensor.elem_type)
    fixed = [dim.dim_value if dim.HasField("dim_value") and dim.dim_value >= 0 else None for dim in tensor.shape.dim]
    # Old exporters wrote an empty shape for an unknown one, and runtimes accept that.
    shape_fits = not fixed or (
        len(fixed) == value.ndim and all(size in (None, got) for size, got in zip(fixed, value.shape, strict=True))
    )
    if value.dtype != dtype or not shape_fits:
        wanted = "string" if dtype.kind == "O" else dtype.name
        dims = ",".join("?" if size is None else str(size) for size in fixed)
        raise ValueError(f"holds {describe(value)}, but the model's input {declared.name!r} is {wanted}[{dims}]")
