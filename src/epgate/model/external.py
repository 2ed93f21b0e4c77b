"""Moves weights out of a model, into a file."""

from collections.abc import Iterable
from pathlib import Path

from epgate.tensors.proto import TensorProto

_ALIGNMENT = 64


def move_out(tensors: Iterable[TensorProto], file: Path, location: str, smallest: int) -> None:
    """Writes each tensor of `smallest` bytes or more, and makes it point at `location`.

    A vector of int64 stays, since it may be a shape, and shape inference reads nothing from another file.
    """
    with file.open("wb") as out:
        for tensor in tensors:
            may_be_a_shape = tensor.data_type == TensorProto.INT64 and len(tensor.dims) == 1
            if len(data := tensor.raw_data) >= smallest and not may_be_a_shape:
                for key, value in {"location": location, "offset": out.tell(), "length": len(data)}.items():
                    tensor.external_data.add(key=key, value=str(value))
                tensor.data_location = TensorProto.EXTERNAL
                tensor.ClearField("raw_data")
                out.writelines([data, bytes(-len(data) % _ALIGNMENT)])
