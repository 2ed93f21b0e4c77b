"""Shape profiles, for providers that build an engine ahead of the run."""

from collections.abc import Mapping, Sequence

import msgspec
import numpy as np
import onnx

from epgate.cases.metadata import Guard, Metadata, Profile
from epgate.model.graph import graphs_in
from epgate.tensors.values import Array

# The inputs whose values decide an output's shape.
_SHAPE_INPUTS = {
    **dict.fromkeys(("Expand", "OneHot", "Reshape", "Split", "Squeeze", "Tile", "TopK", "Unsqueeze"), (1,)),
    "ConstantOfShape": (0,),
    "Pad": (1, 3),
    "Range": (0, 1, 2),
    "Resize": (3,),
    "Slice": (1, 2, 3, 4),
}
# Shape and Size read no values. What a loop computes, TensorRT takes for data.
_PASS_NO_VALUES = ("Loop", "Scan", "Shape", "Size")
_MIS_SET_SHAPE_TENSOR = "https://github.com/microsoft/onnxruntime/pull/18253"


def shape_tensors(graph: onnx.GraphProto, feed: Mapping[str, Array]) -> list[str]:
    """The integer inputs, of rank 0 or 1, whose values reach an input that decides a shape."""
    nodes = [node for inner in graphs_in(graph) for node in inner.node]
    deciding = {name for n in nodes for at, name in enumerate(n.input) if at in _SHAPE_INPUTS.get(n.op_type, ())}
    while (
        more := {
            name
            for node in nodes
            if node.op_type not in _PASS_NO_VALUES and deciding & {*node.output}
            for name in node.input
        }
        - deciding
    ):
        deciding |= more
    return [name for name, value in feed.items() if name in deciding and value.dtype.kind == "i" and value.ndim < 2]


def with_profiles(metadata: Metadata, graph: onnx.GraphProto, feeds: Sequence[Mapping[str, Array]]) -> Metadata:
    """Adds the profiles that the data sets give, and the upstream fix that profiles guard."""
    if not (profiles := _profiles_of(graph, feeds)):
        return metadata
    upstream = (*metadata.upstream, _MIS_SET_SHAPE_TENSOR)
    guards = (*metadata.guards, Guard(18253, "tensorrt", "profiles"))
    return msgspec.structs.replace(metadata, profiles=profiles, upstream=upstream, guards=guards)


def _profiles_of(graph: onnx.GraphProto, feeds: Sequence[Mapping[str, Array]]) -> dict[str, Profile]:
    """Derives profiles, if the case feeds a shape tensor and its first three data sets are a min, an opt and a max."""
    by_value = shape_tensors(graph, feeds[0])
    if not by_value or len(feeds) < 3 or any(feed.keys() != feeds[0].keys() for feed in feeds):
        return {}
    # An input with a symbolic dimension needs a profile even if no data set moves it.
    dynamic = {i.name for i in graph.input if not all(d.HasField("dim_value") for d in i.type.tensor_type.shape.dim)}
    profiles = {}
    for name in feeds[0]:
        points = [tuple(feed[name].ravel().tolist()) if name in by_value else feed[name].shape for feed in feeds]
        if len(set(map(len, points))) > 1 or not np.all(
            (np.array(points) >= points[0]) & (np.array(points) <= points[2])
        ):
            return {}
        if name in by_value or name in dynamic:
            profiles[name] = Profile(points[0], points[1], points[2], shape_tensor=name in by_value)
    return profiles
