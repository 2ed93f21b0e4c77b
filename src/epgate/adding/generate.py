"""Generates the inputs that no file gave."""

import math
import re
import zlib
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import onnx

from epgate.adding.input_options import InputOptions, terms_of
from epgate.adding.roles import Role, Roles
from epgate.cases.data_sets import Signature, check_fit
from epgate.cases.model_file import PROTOBUF_LIMIT
from epgate.common.errors import EpgateError
from epgate.tensors.decode import dtype_of
from epgate.tensors.values import Array, Value

_WORDS = ("gate", "green", "patch", "Red", "naïve", "release")


class Generator:
    """Generates the inputs of one data set. An input's values depend on the seed and its name, not on other inputs."""

    def __init__(
        self, model: onnx.ModelProto, input_options: InputOptions, seed: int, number: int, draw: int = 0
    ) -> None:
        """`number` is the data set's position. Another `draw` gives it other values."""
        self._model, self._options, self._seed = model, input_options, (seed, number + (draw << 16))
        self._sizes = {name: sizes[number % len(sizes)] for name, sizes in input_options.dims.items()}
        self.assumed: dict[str, int] = {}
        """The symbolic dimensions that nobody gave a size."""
        self.origins: dict[str, str] = {}
        """How each generated input was made."""

    def complete(self, from_files: Mapping[str, Value]) -> dict[str, Value]:
        signature = Signature(self._model.graph)
        wanted = {value.name for value in signature.required if not value.type.HasField("optional_type")}
        missing = [v for v in signature.inputs if v.name not in from_files and v.name in wanted | self._options.inputs]
        stated: dict[str, Sequence[int]] = {n: v.shape for n, v in from_files.items() if isinstance(v, np.ndarray)}
        stated = {**self._options.shapes, **stated}
        for value in signature.inputs:
            for dim, size in zip(value.type.tensor_type.shape.dim, stated.get(value.name, ()), strict=False):
                self._sizes.update({dim.dim_param: size} if dim.dim_param else {})
        shapes = {**{value.name: self._shape(value) for value in missing if value.name not in stated}, **stated}
        roles = Roles(self._model, shapes) if missing else None
        made = {value.name: self._make(value, shapes[value.name], roles) for value in missing if roles}
        return {
            value.name: {**from_files, **made}[value.name]
            for value in signature.inputs
            if value.name in {*from_files, *made}
        }

    def _shape(self, declared: onnx.ValueInfoProto) -> list[int]:
        tensor, name = declared.type.tensor_type, declared.name
        if not tensor.HasField("shape") and name in self._options.values:
            return [len(self._options.values[name])]
        if declared.type.HasField("tensor_type") and not tensor.HasField("shape"):
            raise EpgateError(f"the model states no shape for the input {name!r}; give one with --shape {name}=2x3")
        return [self._size(dim, axis, len(tensor.shape.dim)) for axis, dim in enumerate(tensor.shape.dim)]

    def _size(self, dim: onnx.TensorShapeProto.Dimension, axis: int, rank: int) -> int:
        if _is_fixed(dim):
            return int(dim.dim_value)
        if dim.dim_param in self._sizes:
            return self._sizes[dim.dim_param]
        terms = terms_of(dim.dim_param)
        for term in terms:
            if term and not term.isdecimal() and term not in self._sizes:
                self._sizes[term] = self.assumed[term] = _usual_size(term, axis, rank)
        return sum(int(t) if t.isdecimal() else self._sizes.get(t, _usual_size(t, axis, rank)) for t in terms)

    def _make(self, declared: onnx.ValueInfoProto, shape: Sequence[int], roles: Roles) -> Array:
        name = declared.name
        if not declared.type.HasField("tensor_type"):
            raise EpgateError(f"the input {name!r} is no tensor, and cannot be generated; give it as a .pb file")
        try:
            dtype = dtype_of(declared.type.tensor_type.elem_type)
            role, shape = self._role(declared, shape, dtype, roles)
            if math.prod(shape) * dtype.itemsize >= PROTOBUF_LIMIT:
                raise ValueError(f"would have the shape {list(shape)}, which is more than a .pb file can hold")
            array = _draw(role, shape, dtype, np.random.default_rng([*self._seed, zlib.crc32(name.encode())]))
            check_fit(array, declared)
        except (ValueError, OverflowError) as error:
            raise EpgateError(f"the input {name!r} cannot be generated: it {error}") from None
        self.origins[name] = _description(role, dtype)
        return array

    def _role(
        self, declared: onnx.ValueInfoProto, shape: Sequence[int], dtype: np.dtype[Any], roles: Roles
    ) -> tuple[Role, Sequence[int]]:
        """Chooses an input's role and shape. A vector of unstated length takes the length of its values."""
        name, dims = declared.name, declared.type.tensor_type.shape.dim
        is_open = len(dims) == 1 and not _is_fixed(dims[0]) and name not in self._options.shapes
        is_open = is_open and (not dims[0].dim_param or dims[0].dim_param in self.assumed)
        if name in self._options.ranges:
            return Role("as asked", self._options.ranges[name]), shape
        if values := self._options.values.get(name):
            shape = [len(values)] if is_open and len(values) > 1 else shape
            if len(values) not in (1, math.prod(shape)):
                raise ValueError(f"has {math.prod(shape)} elements, but --value gives {len(values)}")
            return Role("as asked", values=values), shape
        role = roles.of(name, None if is_open or not shape else shape[-1], is_float="float" in dtype.name)
        if role and is_open and role.meaning not in ("indices", "a mask", "a divisor", "a length", "positive"):
            return role, [len(role.values) or 1]
        return role or Role("", _usual_ends(dtype)), shape


def _is_fixed(dim: onnx.TensorShapeProto.Dimension) -> bool:
    return bool(dim.HasField("dim_value") and dim.dim_value >= 0)


def _usual_size(symbol: str, axis: int, rank: int) -> int:
    """Picks a small size for a dimension. The side of an image is large enough to be halved a few times."""
    if "batch" in symbol.lower() or (axis == 0 and rank > 1 and not re.search("(?i)seq|len", symbol)):
        return 1
    if re.search("(?i)seq|len|past", symbol) or rank != 4:
        return 8
    return 3 if "channel" in symbol.lower() or (axis == 1 and not re.match("(?i)h|w", symbol)) else 64


def _usual_ends(dtype: np.dtype[Any]) -> tuple[float, float]:
    if "int" not in dtype.name:
        return (0, 1) if dtype.kind == "b" else (-1, 1)
    return _limits(dtype) if dtype.itemsize == 1 else (0, 9)


def _limits(dtype: np.dtype[Any]) -> tuple[int, int]:
    import ml_dtypes

    return (0, 1) if dtype.kind == "b" else (int(ml_dtypes.iinfo(dtype).min), int(ml_dtypes.iinfo(dtype).max))


def _is_whole(dtype: np.dtype[Any]) -> bool:
    return dtype.kind == "b" or "int" in dtype.name


def _draw(role: Role, shape: Sequence[int], dtype: np.dtype[Any], random: np.random.Generator) -> Array:
    if dtype.kind == "O":
        return np.asarray(random.choice(_WORDS, tuple(shape))).astype(object)
    if not _is_whole(dtype):
        drawn = random.uniform(*role.ends, tuple(shape)) if role.ends else np.resize(role.values, shape)
        with np.errstate(over="ignore"):
            array = np.asarray(np.rint(drawn) if role.meaning == "indices" else drawn).astype(dtype)
        if (np.isfinite(drawn) & ~np.isfinite(array)).any():
            raise ValueError(f"is {dtype.name}, which cannot hold values so large")
        return array
    least, most = _limits(dtype)
    numbers = [math.ceil(role.ends[0]), math.floor(role.ends[1])] if role.ends else list(role.values)
    if role.ends and role.meaning != "as asked":
        numbers = [max(numbers[0], least), min(max(numbers), most)]
    if any(not least <= n <= most or n != int(n) for n in numbers) or (role.ends and numbers[0] > numbers[1]):
        raise ValueError(f"is {dtype.name}, which holds the whole numbers from {least} to {most}")
    wide = np.uint64 if least == 0 else np.int64
    if role.ends:
        return np.asarray(random.integers(int(numbers[0]), int(numbers[1]), tuple(shape), wide, True)).astype(dtype)
    return np.resize(np.array(numbers, wide), shape).astype(dtype)


def _description(role: Role, dtype: np.dtype[Any]) -> str:
    if dtype.kind == "O":
        return "random words"
    if role.ends:
        values = f"random from {math.ceil(role.ends[0]) if _is_whole(dtype) else role.ends[0]} to {role.ends[1]}"
    else:
        values = ", ".join(map(str, role.values[:8])) + (", ..." if len(role.values) > 8 else "")
    return f"{role.meaning}: {values}" if role.meaning else values
