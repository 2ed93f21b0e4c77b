"""A case's segments, as a case of their own: its model, cut wherever the reference's value is fed."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np

from epgate.cases.case import Case, DataSet
from epgate.cases.layout import segment_file
from epgate.cases.metadata import OutputTolerance, Segment
from epgate.cases.model_file import PROTOBUF_LIMIT
from epgate.common.errors import FileError
from epgate.common.files import read_bytes
from epgate.model.edits import copy_of, part_of
from epgate.model.graph import ancestors, nodes_in
from epgate.tensors.decode import decode, name_in
from epgate.tensors.proto import GraphProto, ModelProto, NodeProto, TypeProto
from epgate.tensors.values import Array

_FED = "{} (fed)"


def check_segments(segments: Sequence[Segment], graph: GraphProto, file: Path) -> None:
    producers = _producers(graph)
    for segment in segments:
        if segment.output not in producers:
            raise FileError(file, f"`segments` names {segment.output!r}, which no node of the model gives")
        if _repeated_nodes(segment, producers) is None:
            raise FileError(file, f"the segment {segment.output!r} is `fed_at` a tensor that does not lead to it")


def read_segment_values(data_set: Path, segments: Sequence[Segment]) -> dict[str, Array]:
    values = {}
    for number, segment in enumerate(segments):
        content = read_bytes(file := segment_file(data_set, number), PROTOBUF_LIMIT)
        try:
            value = decode(content, TypeProto(tensor_type=TypeProto.Tensor()))
        except ValueError as error:
            raise FileError(file, str(error)) from None
        if name_in(content) != segment.output or not isinstance(value, np.ndarray):
            raise FileError(file, f"does not hold the segment {segment.output!r}; add the model again")
        values[segment.output] = value
    return values


def segments_of(case: Case) -> Case:
    """All segments side by side in one model, so that one session runs them and no weight is held twice."""
    segments = case.metadata.segments
    model, fed = _cut(case.model, segments, [each.segments for each in case.data_sets])
    data_sets = [
        DataSet(each.name, each.inputs | {_FED.format(name): each.segments[name] for name in fed}, dict(each.segments))
        for each in case.data_sets
    ]
    tolerances = {each.output: OutputTolerance(each.rtol, each.atol, each.rms) for each in segments}
    judged = [segment.output for segment in segments if not segment.unstable]
    return _with_outputs(case.edited(model, data_sets), judged, tolerances, model)


def one_segment(cut: Case, output: str) -> Case:
    """The part of `segments_of` that gives one output. Its other tensors have that output's tolerance."""
    model = part_of(cut.model, ancestors(list(cut.model.graph.node), [output]), [output])
    own = cut.metadata.tolerances[output]
    alone = _with_outputs(cut, [output], {output: own}, model)
    return replace(alone, metadata=msgspec.structs.replace(alone.metadata, rtol=own.rtol, atol=own.atol))


def _with_outputs(
    case: Case, names: Sequence[str], tolerances: Mapping[str, OutputTolerance], model: ModelProto
) -> Case:
    for position in reversed([at for at, output in enumerate(model.graph.output) if output.name not in names]):
        del model.graph.output[position]
    inputs = {value.name for value in model.graph.input}
    data_sets = [
        DataSet(each.name, {n: v for n, v in each.inputs.items() if n in inputs}, {n: each.goldens[n] for n in names})
        for each in case.data_sets
    ]
    own = {name: tolerances[name] for name in names}
    metadata = msgspec.structs.replace(case.metadata, tolerances=own, rewrites=(), placement=(), profiles={})
    return replace(case.edited(model, data_sets), metadata=metadata, clamps_to_pixels=False)


def _cut(
    whole: ModelProto, segments: Sequence[Segment], values: Sequence[Mapping[str, Array]]
) -> tuple[ModelProto, list[str]]:
    """The model with each segment's output as an output, and the names of those whose readers get a new input."""
    from epgate.model.declare import declare_inputs, rank_of  # which imports ONNX

    model = copy_of(whole)
    graph, producers = model.graph, _producers(whole.graph)
    read = {name for node in nodes_in(graph) for name in node.input}
    fed = [segment for segment in segments if segment.output in read]
    copies: dict[str, list[NodeProto]] = {}
    renamed = {}
    for segment in fed:
        name = _FED.format(segment.output)
        graph.input.add(name=name)
        copies[segment.output] = list(map(copy_of, _repeated_nodes(segment, producers) or ()))
        for number, copy in enumerate(copies[segment.output]):
            copy.name, copy.input[0] = "", name
            copy.output[0] = name = _FED.format(f"{segment.output} {number}")
        renamed[segment.output] = name
    for node in nodes_in(graph):
        node.input[:] = [renamed.get(name, name) for name in node.input]
    nodes = [each for node in graph.node for each in (node, *(c for n in node.output for c in copies.get(n, ())))]
    del graph.node[:]
    graph.node.extend(nodes)
    declare_inputs(graph, [{_FED.format(name): value for name, value in each.items()} for each in values])
    del graph.output[:]
    graph.output.extend(rank_of(segment.output, values[0][segment.output]) for segment in segments)
    return model, [segment.output for segment in fed]


def _producers(graph: GraphProto) -> dict[str, NodeProto]:
    return {name: node for node in graph.node for name in node.output if name}


def _repeated_nodes(segment: Segment, producers: Mapping[str, NodeProto]) -> list[NodeProto] | None:
    """The nodes from `fed_at` to the output, along first inputs. None if there is no such way."""
    nodes: list[NodeProto] = []
    name = segment.output
    while segment.fed_at and name != segment.fed_at:
        node = producers.get(name)
        if node is None or not node.input or len(node.output) > 1 or len(nodes) > len(producers):
            return None
        nodes.insert(0, node)
        name = node.input[0]
    return nodes
