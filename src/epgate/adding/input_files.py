"""Inputs from the user's files: which values make one data set, and which input each is for."""

import io
import tokenize
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from epgate.cases.data_sets import Signature, check_fit
from epgate.cases.layout import value_files
from epgate.cases.model_file import PROTOBUF_LIMIT
from epgate.common.errors import EpgateError, FileError
from epgate.common.files import read_bytes
from epgate.common.progress import Notify
from epgate.common.suggest import did_you_mean
from epgate.tensors.decode import TENSOR_LIMIT, TOO_LARGE, decode, dtype_of, name_in
from epgate.tensors.proto import ValueInfoProto
from epgate.tensors.values import Array, Value

_NUMPY_ERRORS = (ValueError, TypeError, EOFError, MemoryError, zipfile.BadZipFile, zlib.error, tokenize.TokenError)


@dataclass(frozen=True)
class _FileValue:
    file: Path
    name: str
    """The name that the user or the file gave, which the model may not know."""
    content: Array | bytes
    """A `.pb` file cannot be decoded until its input is known."""


def read_inputs(
    texts: Sequence[str], signature: Signature, notify: Notify, *, may_misfit: bool = False
) -> list[dict[str, Value]]:
    """Reads the files of `--inputs` into one dict for each data set, without the inputs that no file gave."""
    known = {value.name for value in signature.inputs}
    optional = known - {value.name for value in signature.required}
    groups: list[list[_FileValue]] = []
    for text in texts:
        values = list(_read(text, known))
        last = [each for each in groups[-1] if each.name not in optional] if groups else []
        wanted = [each for each in values if each.name not in optional]
        repeats = bool(groups) and bool(known & {each.name for each in values} & {each.name for each in groups[-1]})
        if not groups or repeats or len(last) + len(wanted) > len(signature.required):
            groups.append([])
        groups[-1] += values
    return [_bind(group, signature, notify, may_misfit) for group in groups]


def _read(text: str, known: set[str]) -> Iterator[_FileValue]:
    name, path = _name_and_path(text, known)
    values = [each for file in (value_files(path)[0] if path.is_dir() else [path]) for each in _read_file(file)]
    if not values:
        raise FileError(path, "holds no input_0.pb" if path.is_dir() else "holds no array")
    if not name:
        yield from values
        return
    chosen = values if len(values) == 1 else [each for each in values if each.name == name]
    if not chosen:
        raise FileError(path, f"holds {len(values)} values, and none of them is called {name!r}")
    yield _FileValue(chosen[0].file, name, chosen[0].content)


def _name_and_path(text: str, known: set[str]) -> tuple[str, Path]:
    if "=" not in text or Path(text).exists():
        return "", Path(text).expanduser()
    for name in sorted(known, key=len, reverse=True):
        if text.startswith(f"{name}="):
            return name, Path(text[len(name) + 1 :]).expanduser()
    name = text.partition("=")[0]
    raise EpgateError(
        f"--inputs {text}: is no file, and the model has no input {name!r}.{did_you_mean(name, known)} "
        f"Its inputs are: {', '.join(sorted(known))}"
    )


def _read_file(path: Path) -> list[_FileValue]:
    """Reads a file's values. A NumPy file is known by its content, so a wrong suffix does no harm."""
    content = read_bytes(path, PROTOBUF_LIMIT)
    if not content.startswith((b"\x93NUMPY", b"PK")):
        if path.suffix.lower() != ".pb":
            raise FileError(path, "is not a NumPy file (.npy, .npz) or an ONNX value (.pb)")
        return [_FileValue(path, name_in(content), content)]
    try:
        loaded = np.load(io.BytesIO(content), allow_pickle=False)
        for member in () if isinstance(loaded, np.ndarray) else loaded.zip.infolist():
            if member.file_size > TENSOR_LIMIT:
                raise FileError(path, f"unpacks {member.filename!r} to {member.file_size:,} bytes, {TOO_LARGE}")
        arrays = {path.stem: loaded} if isinstance(loaded, np.ndarray) else dict(loaded)
    except _NUMPY_ERRORS as error:
        cause = "holds Python objects, which only pickle can read; save plain arrays, as in np.savez(file, **inputs)"
        raise FileError(path, cause if "allow_pickle" in str(error) else f"is damaged: {error}") from None
    if not all(isinstance(array, np.ndarray) for array in arrays.values()):
        raise FileError(path, "is a zip file, but not a NumPy archive")
    return [_FileValue(path, name, array) for name, array in arrays.items()]


def _bind(group: Sequence[_FileValue], signature: Signature, notify: Notify, may_misfit: bool) -> dict[str, Value]:
    by_name = {value.name: value for value in signature.inputs}
    named = {each.name for each in group}
    free = [value for value in signature.required if value.name not in named]
    nameless = [each for each in group if each.name not in by_name]
    if len(nameless) > len(free) and (free or len(nameless) == len(group)):
        raise FileError(
            nameless[0].file,
            f"gives {', '.join(repr(each.name) for each in nameless)}, which is too many to place by position: "
            f"the model's inputs are {', '.join(value.name for value in signature.required) or 'none'}",
        )
    bound: dict[str, Value] = {}
    for each in group:
        if each.name in by_name:
            target = by_name[each.name]
        elif free:
            target = free.pop(0)
            if len(signature.required) > 1:
                what = repr(each.name) if each.name else "its value"
                notify(f"{each.file}: {what} is the input {target.name!r}, by position")
        else:
            notify(f"{each.file}: {each.name!r} is left out, since the model has no such input")
            continue
        if target.name in bound:
            raise FileError(each.file, f"is a second value for the input {target.name!r}")
        try:
            bound[target.name] = _value(each, target, notify)
            if not may_misfit:
                check_fit(bound[target.name], target)
        except ValueError as error:
            raise FileError(each.file, str(error)) from None
    return bound


def _value(source: _FileValue, declared: ValueInfoProto, notify: Notify) -> Value:
    if isinstance(source.content, bytes):
        return decode(source.content, declared.type)
    if not declared.type.HasField("tensor_type"):
        raise ValueError(f"holds an array, but the input {declared.name!r} is no tensor; give it as a .pb file")
    array, dtype = source.content, dtype_of(declared.type.tensor_type.elem_type)
    if array.dtype.kind in "US":
        return array.astype(str).astype(object)
    if array.dtype == dtype or dtype.kind == "O" or array.dtype.kind not in "biuf":
        return array
    # NumPy makes float64 and int64 unless told otherwise. A float may be rounded, and nothing else may change.
    with np.errstate(all="ignore"):
        converted = array.astype(dtype)
    is_rounding = array.dtype.kind == "f" and "float" in dtype.name
    if not np.array_equal(*((np.isfinite(converted), np.isfinite(array)) if is_rounding else (converted, array))):
        raise ValueError(f"holds {array.dtype.name} values that the {dtype.name} input {declared.name!r} cannot hold")
    if array.dtype.name != dtype.name:
        notify(f"{source.file}: converted {declared.name!r} from {array.dtype.name} to {dtype.name}")
    return converted
