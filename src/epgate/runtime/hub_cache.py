"""Lays a model out as a model hub's cache does: its file and its weights are links into one folder of blobs."""

import shutil
from pathlib import Path

from epgate.model.graph import graphs_in
from epgate.tensors.proto import ModelProto, TensorProto

SMALLEST_WEIGHT = 128
"""In bytes. Shape inference reads nothing from another file, so smaller tensors stay, as do vectors of int64."""

_DATA = "model.onnx_data"
_ALIGNMENT = 64


def write_as_in_a_hub_cache(model: ModelProto, folder: Path) -> Path:
    """Replaces `folder` with the model, which must hold its own data, and returns the link to load it from."""
    moved, weights = ModelProto(), bytearray()
    moved.CopyFrom(model)
    for tensor in (tensor for graph in graphs_in(moved.graph) for tensor in graph.initializer):
        may_be_a_shape = tensor.data_type == TensorProto.INT64 and len(tensor.dims) == 1
        if len(data := tensor.raw_data) >= SMALLEST_WEIGHT and not may_be_a_shape:
            for key, value in {"location": _DATA, "offset": len(weights), "length": len(data)}.items():
                tensor.external_data.add(key=key, value=str(value))
            tensor.data_location = TensorProto.EXTERNAL
            tensor.ClearField("raw_data")
            weights += data + bytes(-len(data) % _ALIGNMENT)
    shutil.rmtree(folder, ignore_errors=True)
    blobs, snapshot = folder / "blobs", folder / "snapshots" / "main"
    blobs.mkdir(parents=True)
    snapshot.mkdir(parents=True)
    for blob, (name, content) in enumerate({"model.onnx": moved.SerializeToString(), _DATA: bytes(weights)}.items()):
        (blobs / str(blob)).write_bytes(content)
        (snapshot / name).symlink_to(Path("..", "..", "blobs", str(blob)))
    return snapshot / "model.onnx"
