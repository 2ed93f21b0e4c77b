"""Lays a model out as a model hub's cache does: its file and its weights are links into one folder of blobs."""

import shutil
from pathlib import Path

from epgate.model.external import move_out
from epgate.model.graph import graphs_in
from epgate.tensors.proto import ModelProto

SMALLEST_WEIGHT = 128
"""In bytes. Shape inference reads nothing from another file, so smaller tensors stay."""

_DATA = "model.onnx_data"


def write_as_in_a_hub_cache(model: ModelProto, folder: Path) -> Path:
    """Replaces `folder` with the model, and returns the link to load it from. It takes the weights out of `model`."""
    shutil.rmtree(folder, ignore_errors=True)
    blobs, snapshot = folder / "blobs", folder / "snapshots" / "main"
    blobs.mkdir(parents=True)
    snapshot.mkdir(parents=True)
    move_out((t for graph in graphs_in(model.graph) for t in graph.initializer), blobs / "1", _DATA, SMALLEST_WEIGHT)
    (blobs / "0").write_bytes(model.SerializeToString())
    for blob, name in enumerate(("model.onnx", _DATA)):
        (snapshot / name).symlink_to(Path("..", "..", "blobs", str(blob)))
    return snapshot / "model.onnx"
