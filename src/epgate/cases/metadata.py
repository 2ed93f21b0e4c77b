"""`data.json`: ONNX's `rtol` and `atol`, and our own keys. Keys that resemble none of these are other tools'."""

import itertools
import json
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import msgspec

from epgate.common.described import doc
from epgate.common.files import MIB
from epgate.common.spelling import load
from epgate.common.versions import parse_range
from epgate.common.vocabulary import Level

FILE_NAME = "data.json"
_LIMIT = 1 * MIB


class Rewrite(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A contract on the optimized graph: how many nodes of each op it has. `Gelu|FastGelu` counts both together."""

    levels: tuple[Level, ...]
    ops: dict[str, Annotated[int, msgspec.Meta(ge=0)]]
    lane: str = "cpu"

    def __post_init__(self) -> None:
        if not self.levels or not self.ops:
            raise ValueError("a contract needs `levels` and `ops`, or it could never fail")


class PlacementContract(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """Ops that must be on a lane's provider, and ops that must not, on some releases and under some options."""

    lane: str
    on: tuple[str, ...] = ()
    off: tuple[str, ...] = ()
    versions: str = ""
    options: dict[str, str | bool | int | float] = {}

    def __post_init__(self) -> None:
        parse_range(self.versions)
        if not self.on and not self.off:
            raise ValueError("a contract needs `on` or `off`, or it could never fail")


class Profile(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """The dimensions between which an input moves or, for a shape tensor, its values."""

    min: tuple[int, ...]
    opt: tuple[int, ...]
    max: tuple[int, ...]
    shape_tensor: bool = False

    def __post_init__(self) -> None:
        same_length = len(self.min) == len(self.opt) == len(self.max)
        if not same_length or not all(a <= b <= c for a, b, c in zip(self.min, self.opt, self.max, strict=True)):
            raise ValueError("a profile needs min <= opt <= max, all of one length")


class Guard(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A pull request that a case tests only on one lane and, if it names one, only by one check."""

    pr: Annotated[int, msgspec.Meta(gt=0), doc("The pull request's number.")]
    lane: Annotated[str, doc("The lane's name.")]
    check: Annotated[str, doc("The check, or empty for any.")] = ""


class OutputTolerance(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """The tolerance of one output. What it leaves out is the case's."""

    rtol: float | None = None
    atol: float | None = None
    rms: float | None = None
    """A bound on the root mean square of the errors. With it, integers of up to 16 bits may be off by `atol` too."""
    unstable: bool = False
    """Rounding alone can change it in any way, so it is left to the segments, and only its type and rank count."""

    def __post_init__(self) -> None:
        _check_tolerance(self.rtol, self.atol, self.rms)


class Segment(OutputTolerance, frozen=True, omit_defaults=True, forbid_unknown_fields=True, kw_only=True):
    """The nodes that give one tensor from the reference's values of the other segments, and that tensor's tolerance."""

    output: str
    fed_at: str = ""
    """An earlier tensor that stands for the output. Readers are fed there, through a copy of the nodes between."""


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
    guards: tuple[Guard, ...] = ()
    """The lane that a pull request needs, whether it is in `fixed_by` or mended no bug."""
    goldens: str = ""
    """Where the goldens came from: `reference`, or the build that gave them."""
    borrowed: dict[str, str] = {}
    """Where the reference lacked a node and that build gave only its values: the op, by the node's first output."""
    rtol: float | None = None
    atol: float | None = None
    tolerances: dict[str, OutputTolerance] = {}
    """By the name of the output."""
    segments: tuple[Segment, ...] = ()
    """In the order of the graph. `segment_K.pb` in each data set is the value of the K-th."""
    refused: bool = False
    """The model or its inputs are invalid: there are no goldens, and a clean error is the pass."""
    session: dict[str, str | bool | int] = {}
    """ORT's session configuration entries that the case needs."""
    fixed_dimensions: dict[str, Annotated[int, msgspec.Meta(ge=0)]] = {}
    """The sizes to which a session fixes symbolic dimensions of the inputs, by their names."""
    modes: bool = False
    """The modes run on this case without being asked for."""
    rewrites: tuple[Rewrite, ...] = ()
    placement: tuple[PlacementContract, ...] = ()
    allow_fallback: bool = False
    profiles: dict[str, Profile] = {}

    def __post_init__(self) -> None:
        _check_tolerance(self.rtol, self.atol)
        _check_rewrites(self.rewrites)
        _check_placement(self.placement)
        if self.refused and (self.rewrites or self.placement or self.segments):
            raise ValueError("a case that must be refused can have no contract and no segments")
        if len({segment.output for segment in self.segments}) < len(self.segments):
            raise ValueError("two `segments` have the same output")
        judged = {segment.output for segment in self.segments if not segment.unstable}
        for name in (name for name, own in self.tolerances.items() if own.unstable and name not in judged):
            raise ValueError(f"nothing would judge the `unstable` output {name!r}, since no stable segment ends in it")


def _check_rewrites(contracts: Sequence[Rewrite]) -> None:
    wanted: dict[tuple[str, Level, frozenset[str]], int] = {}
    for contract in contracts:
        for level, (ops, number) in itertools.product(contract.levels, contract.ops.items()):
            names = frozenset(name.strip() for name in ops.split("|"))
            if (other := wanted.setdefault((contract.lane, level, names), number)) != number:
                raise ValueError(f"`rewrites` asks for both {other} and {number} {ops} at the level {level}")


def _check_placement(contracts: Sequence[PlacementContract]) -> None:
    for one, other in itertools.product(contracts, repeat=2):
        is_alike = (one.lane, one.options) == (other.lane, other.options) and one.versions in ("", other.versions)
        if is_alike and (both := ({*one.on} & {*other.off}) | ({*one.off} & {*other.on})):
            raise ValueError(f"`placement` asks for {min(both)} both on and off the lane {one.lane}")


def _check_tolerance(rtol: float | None, atol: float | None, rms: float | None = None) -> None:
    for key, value in (("rtol", rtol), ("atol", atol), ("rms", rms)):
        if value is not None and not (math.isfinite(value) and value >= 0):
            raise ValueError(f"`{key}` must be a finite number, zero or more, not {value}")
    if rtol is not None and rtol >= 1:
        raise ValueError(f"`rtol` must be below 1: {rtol:g} would accept zeros for any golden")


def read_metadata(path: Path) -> Metadata:
    return load(path, Metadata, _LIMIT)


def encode_metadata(metadata: Metadata) -> bytes:
    """Writes one key or one segment to a line, so that a change to a case reads well in a diff."""
    texts = {key: json.dumps(value) for key, value in msgspec.to_builtins(metadata).items()}
    if metadata.segments:
        each = ({"output": segment.output} | msgspec.to_builtins(segment) for segment in metadata.segments)
        texts["segments"] = "[\n" + ",\n".join(f"    {json.dumps(segment)}" for segment in each) + "\n  ]"
    lines = (f"  {json.dumps(key)}: {text}" for key, text in texts.items())
    return ("{\n" + ",\n".join(lines) + "\n}\n").encode()
