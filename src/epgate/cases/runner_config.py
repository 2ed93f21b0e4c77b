"""`config.txt`, in which ONNX Runtime's `onnx_test_runner` finds a case's tolerance: one `key: value` to a line."""

import re
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from epgate.cases import metadata
from epgate.common.errors import FileError
from epgate.common.files import MIB, read_text

FILE_NAME = "config.txt"
CLAMPING = b"post_processing: true\n"
"""The whole file of a case that has its tolerance in `data.json`, which cannot say this."""

_LIMIT = 1 * MIB
_TOLERANCES = {"per_sample_tolerance": "atol", "relative_per_sample_tolerance": "rtol"}
_POST_PROCESSING = "post_processing"
_LINE = re.compile(r"\W*(\w+)(.*)")


@dataclass(frozen=True, slots=True)
class RunnerConfig:
    tolerances: dict[str, float] = field(default_factory=dict)
    """By their names in `data.json`."""
    post_processing: bool = False
    """Float outputs are clamped to the range of a pixel before they are compared."""


def read_runner_config(path: Path) -> RunnerConfig:
    """Reads our keys in any letter case, and passes over comments and other tools' lines."""
    stated: dict[str, float] = {}
    for number, line in enumerate(read_text(path, _LIMIT).split("\n"), 1):
        match = _LINE.match(line.partition("#")[0])
        if not match or (key := match[1].lower()) not in (*_TOLERANCES, _POST_PROCESSING):
            continue
        try:
            value = _value_of(key, match[2].lstrip("\"'").strip())
        except ValueError as error:
            raise FileError(path, f"line {number}: `{key}` {error}") from None
        if stated.setdefault(key, value) != value:
            raise FileError(path, f"line {number}: `{key}` is stated a second time, with another value")
    tolerances = {ours: stated[theirs] for theirs, ours in _TOLERANCES.items() if theirs in stated}
    return RunnerConfig(tolerances, bool(stated.get(_POST_PROCESSING)))


def encode_runner_config(rtol: float, atol: float, *, clamps: bool) -> bytes:
    values = {"rtol": rtol, "atol": atol}
    return "".join(f"{theirs}: {values[ours]!r}\n" for theirs, ours in _TOLERANCES.items()).encode() + CLAMPING * clamps


def with_tolerances(about: metadata.Metadata, config: RunnerConfig, path: Path) -> metadata.Metadata:
    """Merges the tolerances of the two files, and refuses two values for one."""
    for theirs, ours in _TOLERANCES.items():
        here, there = config.tolerances.get(ours), getattr(about, ours)
        if here is not None and there not in (None, here):
            both = f"`{theirs}` is {here} here, and `{ours}` is {there} there"
            raise FileError(path, f"disagrees with {metadata.FILE_NAME}: {both}; keep one of them")
    return msgspec.structs.replace(about, **config.tolerances)


def _value_of(key: str, rest: str) -> float:
    if not rest.startswith(":"):
        raise ValueError("needs a colon before its value")
    text = rest[1:].strip().rstrip(",;").strip("\"'").lower()
    if key == _POST_PROCESSING:
        if text not in ("true", "false"):
            raise ValueError(f"must be true or false, not {text[:40]!r}")
        return text == "true"
    try:
        value = float(text)
    except ValueError:
        raise ValueError(f"must be a number such as 0.001 or 1e-3, not {text[:40]!r}") from None
    try:
        msgspec.convert({_TOLERANCES[key]: value}, metadata.Metadata)
    except msgspec.ValidationError as error:
        raise ValueError(str(error).removeprefix(f"`{_TOLERANCES[key]}` ")) from None
    return value
