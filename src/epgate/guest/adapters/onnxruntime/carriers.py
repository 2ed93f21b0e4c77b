"""Tiny ONNX models that carry a value into or out of ONNX Runtime, where its Python API has no call for that.

The worker has no protobuf, so they are spelled out by the field numbers of `onnx.proto`.
"""

from __future__ import annotations

from collections.abc import Sequence

VALUE = "value"
"""The name of a carrier's output, and of its input if it has one."""

ELEMENT_TYPES = {
    name: number
    for number, name in enumerate(
        "undefined float uint8 int8 uint16 int16 int32 int64 string bool float16 double uint32 uint64 complex64 "  # noqa: SIM905
        "complex128 bfloat16 float8e4m3fn float8e4m3fnuz float8e5m2 float8e5m2fnuz uint4 int4 float4e2m1 float8e8m0 "
        "uint2 int2 float6e2m3 float6e3m2".split()
    )
}
"""By the names that ONNX Runtime writes in a type such as `seq(tensor(float))`."""

_IR_VERSION, _OPSET = 8, 16


def tensor(name: str, element_type: int, shape: Sequence[int], data: bytes | list[bytes]) -> bytes:
    """`data` is raw, or else a list of strings."""
    values = b"".join(_field(6, text) for text in data) if isinstance(data, list) else _field(9, data)
    return b"".join(_field(1, size) for size in shape) + _field(2, element_type) + _field(8, name) + values


def giving_a_tensor(declared: str, initializer: bytes) -> bytes:
    """The initializer is named `VALUE`, and is the output with no node between."""
    return _model(_field(5, initializer), declared)


def giving_a_sequence(declared: str, initializers: dict[str, bytes]) -> bytes:
    node = b"".join(_field(1, name) for name in initializers) + _field(2, VALUE)
    if initializers:
        node += _field(4, "SequenceConstruct")
    else:
        element_type = ELEMENT_TYPES[declared.rpartition("(")[2].rstrip(")")]
        is_an_integer = _field(20, 2)
        node += _field(4, "SequenceEmpty") + _field(5, _field(1, "dtype") + _field(3, element_type) + is_an_integer)
    return _model(_field(1, node) + b"".join(_field(5, each) for each in initializers.values()), declared)


def passing_through(declared: str) -> bytes:
    return _model(_field(11, _value_info(declared)), declared)


def _model(body: bytes, declared: str) -> bytes:
    graph = body + _field(2, "carrier") + _field(12, _value_info(declared))
    return _field(1, _IR_VERSION) + _field(7, graph) + _field(8, _field(2, _OPSET))


def _value_info(declared: str) -> bytes:
    return _field(1, VALUE) + _field(2, _type(declared))


def _type(declared: str) -> bytes:
    kind, _, inner = declared[:-1].partition("(")
    if kind == "tensor":
        return _field(1, _field(1, ELEMENT_TYPES[inner]))
    if kind == "map":
        key, _, value = inner.partition(",")
        return _field(5, _field(1, ELEMENT_TYPES[key]) + _field(2, _type(value)))
    return _field({"seq": 4, "optional": 9}[kind], _field(1, _type(inner)))


def _field(number: int, value: int | str | bytes) -> bytes:
    if isinstance(value, int):
        return _varint(number << 3) + _varint(value)
    content = value.encode() if isinstance(value, str) else value
    return _varint(number << 3 | 2) + _varint(len(content)) + content


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)
