"""`data.json`: ONNX's `rtol` and `atol`, and our own keys. Other tools' keys are left alone."""

import math
from pathlib import Path

import msgspec

from epgate.errors import FileError
from epgate.files import MIB, read_json

FILE_NAME = "data.json"
_LIMIT = 1 * MIB


class Metadata(msgspec.Struct, frozen=True, omit_defaults=True, kw_only=True):
    """What a case says about itself."""

    purpose: str = ""
    """One sentence on what the case guards."""
    about: tuple[str, ...] = ()
    """The ops that it is about."""
    upstream: tuple[str, ...] = ()
    """URLs of upstream reports."""
    fixed_by: tuple[int, ...] = ()
    """The pull requests of microsoft/onnxruntime that fixed what it guards."""
    rtol: float | None = None
    atol: float | None = None

    def __post_init__(self) -> None:
        for key, value in (("rtol", self.rtol), ("atol", self.atol)):
            if value is not None and not (math.isfinite(value) and value >= 0):
                raise ValueError(f"`{key}` must be a finite number, zero or more, not {value}")
        if self.rtol is not None and self.rtol >= 1:
            raise ValueError(f"`rtol` must be below 1: {self.rtol:g} would accept zeros for any golden")


def read_metadata(path: Path) -> Metadata:
    """Keys are read in any letter case, and a number may stand in quotes."""
    data = read_json(path, _LIMIT)
    if not isinstance(data, dict):
        raise FileError(path, 'must hold an object, such as {"rtol": 1e-3, "atol": 1e-7}')
    try:
        return msgspec.convert({key.strip().lower(): value for key, value in data.items()}, Metadata, strict=False)
    except msgspec.ValidationError as error:
        raise FileError(path, str(error).replace("`$.", "`")) from None


def encode_metadata(metadata: Metadata) -> bytes:
    return msgspec.json.format(msgspec.json.encode(metadata), indent=2) + b"\n"
