"""What each release of ONNX Runtime reads, so that a build is not taken at its word when it calls a model too new."""

from typing import NamedTuple

from packaging.version import InvalidVersion, Version

from epgate.common.versions import release_of
from epgate.runtime.messages import ort_format_in
from epgate.tensors.proto import ModelProto


class Limits(NamedTuple):
    """The newest versions that a release reads."""

    ir: int
    opset: int
    ml_opset: int
    ort_format: int

    def __str__(self) -> str:
        return f"IR version {self.ir} and opset {self.opset}"


# By the first release that has them, as each wheel says when it is given a model of version 99.
_LIMITS = {
    Version("1.15"): Limits(9, 19, 3, 5),
    Version("1.17"): Limits(9, 20, 4, 6),
    Version("1.18"): Limits(10, 21, 5, 6),
    Version("1.21"): Limits(10, 22, 5, 6),
    Version("1.23"): Limits(11, 23, 5, 6),
    Version("1.24"): Limits(13, 25, 5, 6),
    Version("1.25"): Limits(13, 26, 5, 6),
    Version("1.32"): Limits(14, 28, 5, 6),
}


def limits_of(version: str) -> Limits:
    """The limits of a release. A development build, or a release beyond the table, has those of the one before."""
    try:
        stated = Version(version)
    except InvalidVersion:
        stated = release_of(version)
    return _LIMITS[max((first for first in _LIMITS if first <= stated), default=min(_LIMITS))]


def predates(limits: Limits, model: ModelProto, message: str) -> bool:
    """Whether the model needs more than these limits. The version of an ORT-format file is in the runtime's message."""
    newest = {"": limits.opset, "ai.onnx": limits.opset, "ai.onnx.ml": limits.ml_opset}
    imports = [*model.opset_import, *(each for function in model.functions for each in function.opset_import)]
    return (
        model.ir_version > limits.ir
        or any(each.version > newest.get(each.domain, each.version) for each in imports)
        or ort_format_in(message) > limits.ort_format
    )
