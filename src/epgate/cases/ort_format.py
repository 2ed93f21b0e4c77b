"""Reads a `.ort` model as far as a case needs it: its inputs, its outputs and its ops, but no weights.

The format is a FlatBuffer, and the slots below are those of ONNX Runtime's `ort.fbs`. Its own reader would load the
runtime into our process, and neither that nor the `flatbuffers` package checks an offset.
"""

import hashlib
import struct
from collections.abc import Iterator
from pathlib import Path

from epgate.cases.model_file import PROTOBUF_LIMIT
from epgate.common.errors import FileError
from epgate.common.files import read_bytes
from epgate.tensors.decode import TOO_DEEP
from epgate.tensors.proto import GraphProto, ModelProto, TypeProto

_DEEPEST = 31  # as in a .onnx file
_TENSOR, _SEQUENCE, _MAP = 1, 2, 3
_FIXED, _SYMBOLIC = 1, 2
_GRAPH_ATTRIBUTE = 5


class _TooDeepError(Exception):
    pass


def read_ort_model(path: Path) -> ModelProto:
    """A model to look at, which cannot be run. Its `doc_string` is the file's hash, so a case's digest covers that."""
    content = read_bytes(path, PROTOBUF_LIMIT)
    if content[4:8] != b"ORTM":
        raise FileError(path, "is not a model in ORT format" if content else "is empty")
    model, file = ModelProto(doc_string=hashlib.sha256(content).hexdigest()), _File(content)
    try:
        stored = _Table(file, file.follow(0)).table(1)
        model.ir_version = stored.number(0, "q")
        for opset in stored.tables(1):
            model.opset_import.add(domain=opset.text(0), version=opset.number(1, "q"))
        _read_graph(stored.table(7), model.graph, 0)
    except _TooDeepError:
        raise FileError(path, TOO_DEEP) from None
    except (struct.error, ValueError):
        raise FileError(path, "is truncated or damaged") from None
    if not model.graph.output:
        raise FileError(path, "has no graph with outputs")
    return model


class _File:
    def __init__(self, content: bytes) -> None:
        self._content = content
        self._allowance = 64 * len(content)  # offsets can share a target, and so make a small file endless

    def read(self, position: int, size: int) -> bytes:
        self._allowance -= size
        if position < 0 or position + size > len(self._content) or self._allowance < 0:
            raise ValueError
        return self._content[position : position + size]

    def number(self, position: int, code: str) -> int:
        return int(struct.unpack(f"<{code}", self.read(position, struct.calcsize(f"<{code}")))[0])

    def follow(self, position: int) -> int:
        return position + self.number(position, "I")

    def text(self, position: int) -> str:
        return self.read(position + 4, self.number(position, "I")).decode()


class _Table:
    def __init__(self, file: _File, position: int) -> None:
        self._file, self._position = file, position
        self._slots = position - file.number(position, "i")

    def place(self, slot: int) -> int:
        """Zero for a field that is left out."""
        is_listed = 4 + 2 * slot < self._file.number(self._slots, "H")
        offset = self._file.number(self._slots + 4 + 2 * slot, "H") if is_listed else 0
        return offset and self._position + offset

    def number(self, slot: int, code: str) -> int:
        return self._file.number(place, code) if (place := self.place(slot)) else 0

    def text(self, slot: int) -> str:
        return self._file.text(self._file.follow(place)) if (place := self.place(slot)) else ""

    def table(self, slot: int) -> "_Table":
        if not (place := self.place(slot)):
            raise ValueError
        return _Table(self._file, self._file.follow(place))

    def numbers(self, slot: int) -> list[int]:
        return [self._file.number(place, "q") for place in self._elements(slot, 8)]

    def texts(self, slot: int) -> list[str]:
        return [self._file.text(self._file.follow(place)) for place in self._elements(slot, 4)]

    def tables(self, slot: int) -> Iterator["_Table"]:
        return (_Table(self._file, self._file.follow(place)) for place in self._elements(slot, 4))

    def _elements(self, slot: int, size: int) -> range:
        if not (place := self.place(slot)):
            return range(0)
        start = self._file.follow(place) + 4
        return range(start, start + size * self._file.number(start - 4, "I"), size)


def _read_graph(stored: _Table, graph: GraphProto, depth: int) -> None:
    if depth > _DEEPEST:
        raise _TooDeepError
    for tensor in stored.tables(0):
        graph.initializer.add(name=tensor.text(0), dims=tensor.numbers(2), data_type=tensor.number(3, "i"))
    typed = {value.text(0): value for value in stored.tables(1) if value.place(2)}
    for values, slot in ((graph.input, 5), (graph.output, 6)):
        for name in stored.texts(slot):
            value = values.add(name=name)
            if name in typed:
                _read_type(typed[name].table(2), value.type, 0)
    for each in stored.tables(2):
        node = graph.node.add(domain=each.text(2), op_type=each.text(5), input=each.texts(8), output=each.texts(9))
        for attribute in each.tables(10):
            if attribute.number(2, "i") == _GRAPH_ATTRIBUTE:
                body = node.attribute.add(name=attribute.text(0), type="GRAPH").g
                _read_graph(attribute.table(7), body, depth + 1)


def _read_type(stored: _Table, declared: TypeProto, depth: int) -> None:
    if depth > _DEEPEST:
        raise _TooDeepError
    kind = stored.number(1, "B")
    if kind == _SEQUENCE:
        _read_type(stored.table(2).table(0), declared.sequence_type.elem_type, depth + 1)
    elif kind == _MAP:
        declared.map_type.key_type = stored.table(2).number(0, "i")
        _read_type(stored.table(2).table(1), declared.map_type.value_type, depth + 1)
    elif kind == _TENSOR:
        tensor = stored.table(2)
        declared.tensor_type.elem_type = tensor.number(0, "i")
        for each in tensor.table(1).tables(0) if tensor.place(1) else ():
            dimension, size = declared.tensor_type.shape.dim.add(), each.table(0)
            if size.number(0, "b") == _FIXED:
                dimension.dim_value = size.number(1, "q")
            elif size.number(0, "b") == _SYMBOLIC:
                dimension.dim_param = size.text(2)
