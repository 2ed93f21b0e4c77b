"""Refuses a contract that could never fail, since it names a lane or an op that does not exist."""

from collections.abc import Collection, Mapping
from pathlib import Path

from epgate.cases.case import Case
from epgate.cases.metadata import Metadata
from epgate.common.errors import FileError
from epgate.common.suggest import did_you_mean
from epgate.model.graph import nodes_in
from epgate.runtime.ops import released_ops

_DOMAINS = (
    *("ai.onnx", "ai.onnx.ml", "ai.onnx.preview", "ai.onnx.preview.training"),
    *("com.microsoft", "com.microsoft.nchwc", "com.ms.internal.nhwc"),
)


def check_lanes(metadata: Metadata, file: Path, lanes: Collection[str]) -> None:
    for key, contracts in (("rewrites", metadata.rewrites), ("placement", metadata.placement)):
        for lane in (contract.lane for contract in contracts if contract.lane not in lanes):
            hint = did_you_mean(lane, lanes) or f" The lanes are: {', '.join(lanes)}"
            raise FileError(file, f"`{key}` names the lane {lane!r}, which does not exist.{hint}")


def check_ops(case: Case, runtimes: Mapping[str, str], new_ops: Collection[str]) -> None:
    """An op must be in the model, in a release, or among `new_ops`. Other runtimes have names of their own."""
    rewrites = (each for each in case.metadata.rewrites if runtimes[each.lane] == "onnxruntime")
    for name in (name.strip() for contract in rewrites for ops in contract.ops for name in ops.split("|")):
        domain, _, op = name.rpartition(".")
        if (op in released_ops() and domain in ("", *_DOMAINS)) or op in new_ops:
            continue
        own = {text for n in nodes_in(case.model.graph) for text in (n.op_type, f"{n.domain}.{n.op_type}")}
        if name not in own:
            hint = did_you_mean(name, {*own, *released_ops()})
            cause = f"`rewrites` names the op {name!r}, which is in neither the model nor ONNX Runtime.{hint}"
            raise FileError(case.folder.metadata_file or case.folder.path, cause)
