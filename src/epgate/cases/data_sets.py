"""Reads a data set, and binds its values to the model's inputs and outputs: by name, or else by position."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from epgate.cases.case import DataSet
from epgate.cases.layout import DEAD_LINK, value_files
from epgate.cases.model_file import PROTOBUF_LIMIT
from epgate.common.errors import FileError
from epgate.common.files import read_bytes
from epgate.tensors.decode import decode, dtype_of, name_in
from epgate.tensors.proto import GraphProto, TypeProto, ValueInfoProto
from epgate.tensors.values import Value, describe


class Signature:
    """What a graph takes and gives."""

    def __init__(self, graph: GraphProto) -> None:
        defaults = {tensor.name for tensor in graph.initializer}
        defaults |= {sparse.values.name for sparse in graph.sparse_initializer}
        self.inputs = list(graph.input)
        self.required = [value for value in self.inputs if value.name not in defaults]
        self.outputs = list(graph.output)


def read_data_set(path: Path, signature: Signature, *, refused: bool = False) -> DataSet:
    """One that must be `refused` has no goldens, and its inputs may contradict the model."""
    if not path.exists():
        raise FileError(path, DEAD_LINK)
    inputs, goldens = _from_folder(path, signature, refused) if path.is_dir() else _from_archive(path, signature)
    if refused and goldens:
        raise FileError(
            path, "has golden outputs, but the case says that it must be `refused`; remove one or the other"
        )
    for declared in signature.required:
        if declared.name not in inputs and not declared.type.HasField("optional_type"):
            raise FileError(path, f"has no value for the input {declared.name!r}")
    if refused:
        return DataSet(path.name, inputs, {})
    if not goldens:
        raise FileError(path, "has no golden outputs (output_0.pb, ...), so there is nothing to judge by")
    for declared in signature.outputs:
        if declared.name not in goldens:
            raise FileError(path, f"has no golden for the output {declared.name!r}")
    return DataSet(path.name, inputs, {declared.name: goldens[declared.name] for declared in signature.outputs})


def _from_folder(path: Path, signature: Signature, may_misfit: bool) -> tuple[dict[str, Value], dict[str, Value]]:
    input_files, golden_files = value_files(path)
    by_position = signature.inputs if len(input_files) == len(signature.inputs) else signature.required
    return (
        _bind(input_files, signature.inputs, by_position, "input", must_fit=not may_misfit),
        _bind(golden_files, signature.outputs, signature.outputs, "output", must_fit=False),
    )


def _bind(
    files: list[Path],
    declared: Sequence[ValueInfoProto],
    by_position: Sequence[ValueInfoProto],
    role: str,
    *,
    must_fit: bool,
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
            if must_fit:
                check_fit(bound[target.name], target)
        except ValueError as error:
            raise FileError(file, str(error)) from None
    return bound


def _from_archive(path: Path, signature: Signature) -> tuple[dict[str, Value], dict[str, Value]]:
    from epgate.cases.archive import read_stack  # which few runs need, and zipfile is slow to import

    inputs = read_stack(path, "input", len(signature.required))
    goldens = read_stack(path, "output", len(signature.outputs))
    try:
        for value, target in zip(inputs, signature.required, strict=False):
            check_fit(value, target)
    except ValueError as error:
        raise FileError(path, str(error)) from None
    return (
        {target.name: value for target, value in zip(signature.required, inputs, strict=False)},
        {target.name: value for target, value in zip(signature.outputs, goldens, strict=False)},
    )


def check_fit(value: Value, declared: ValueInfoProto) -> None:
    """Refuses an input that contradicts the model, which is the case's fault and not the runtime's."""
    if declared.type.HasField("tensor_type"):
        _check_tensor(value, declared.type.tensor_type, declared.name)
    else:
        _check_inner(value, declared.type, declared.name)


def _check_inner(value: Value, declared: TypeProto, name: str) -> None:
    """Checks the type of a sequence's elements but not their shape, as runtimes do."""
    if declared.HasField("optional_type"):
        _check_inner(value, declared.optional_type.elem_type, name)
    elif isinstance(value, list):
        for element in value:
            _check_inner(element, declared.sequence_type.elem_type, name)
    elif declared.HasField("tensor_type"):
        _check_tensor(value, TypeProto.Tensor(elem_type=declared.tensor_type.elem_type), name)


def _check_tensor(value: Value, tensor: TypeProto.Tensor, name: str) -> None:
    if not isinstance(value, np.ndarray):
        return
    dtype = dtype_of(tensor.elem_type)
    fixed = [dim.dim_value if dim.HasField("dim_value") and dim.dim_value >= 0 else None for dim in tensor.shape.dim]
    # Old exporters wrote an empty shape for an unknown one, and runtimes accept that.
    shape_fits = not fixed or (
        len(fixed) == value.ndim and all(size in (None, got) for size, got in zip(fixed, value.shape, strict=True))
    )
    if value.dtype != dtype or not shape_fits:
        wanted = "string" if dtype.kind == "O" else dtype.name
        dims = ",".join("?" if size is None else str(size) for size in fixed)
        raise ValueError(f"holds {describe(value)}, but the model's input {name!r} is {wanted}[{dims}]")
