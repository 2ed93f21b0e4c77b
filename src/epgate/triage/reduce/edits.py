"""Edits that change what a model computes, and so need new goldens. They know no operator, so most will not do."""

from collections.abc import Iterator, Mapping, Sequence
from enum import Enum, auto
from itertools import product

import numpy as np
import onnx
from onnx import numpy_helper

from epgate.cases.graph import ancestors, reads
from epgate.cases.model_file import graphs_in
from epgate.tensors.values import Array
from epgate.triage.specimen import Specimen, copy_of, is_like
from epgate.triage.truth import Values

Edit = tuple[onnx.ModelProto, list[Values]]

_LONGEST_PARAMETER = 8  # a shorter vector may hold one number for each axis, as pads and scales do


class Daring(Enum):
    """An edit can make a model invalid in a way that NumPy forgives, and then a runtime is right to refuse it."""

    FREE = auto()
    """Some run must give the goldens, which shows that the model is valid."""
    MODERATE = auto()
    """The runtime must accept the model."""
    CAREFUL = auto()
    """The bug is that the runtime refuses the model, so nothing would show."""


def bypasses(specimen: Specimen) -> Iterator[Edit]:
    """Each way to take a node out of the middle, and give its readers one of its inputs."""
    values, read = specimen.values[0], {name for node in specimen.nodes for name in reads(node)}
    for position, node in enumerate(specimen.nodes):
        if len(node.output) != 1 or node.output[0] not in read or node.output[0] in specimen.outputs:
            continue
        for source in dict.fromkeys(n for n in node.input if is_like(values.get(n), values.get(node.output[0]))):
            model = copy_of(specimen.model)
            del model.graph.node[position]
            for reader in (reader for graph in graphs_in(model.graph) for reader in graph.node):
                reader.input[:] = [source if name == node.output[0] else name for name in reader.input]
            if len(ancestors(list(model.graph.node), specimen.outputs)) == len(model.graph.node):
                yield model, list(specimen.feeds)


def plainer_nodes(specimen: Specimen) -> Iterator[Edit]:
    """Each way to leave an attribute at its default, so that those which stay are those that matter."""
    for position, node in enumerate(specimen.nodes):
        for number in range(len(node.attribute)):
            model = copy_of(specimen.model)
            del model.graph.node[position].attribute[number]
            yield model, list(specimen.feeds)


def smaller_tensors(specimen: Specimen, daring: Daring) -> Iterator[Edit]:
    """Each way to shorten axes of one size, with or without the integers that state that size."""
    constants = {tensor.name: numpy_helper.to_array(tensor) for tensor in specimen.model.graph.initializer}
    tables = [constants, *({n: v for n, v in feed.items() if isinstance(v, np.ndarray)} for feed in specimen.feeds)]
    tensors = [(name, value) for table in tables for name, value in table.items()]
    for size in sorted({size for _, value in tensors for size in value.shape if size > 1}, reverse=True):
        if daring is Daring.CAREFUL and any(_states(value, n) for _, value in tensors for n in (size - 1, size)):
            continue
        is_stated = any(_states(value, size) for _, value in tensors)
        least = 2 if daring is Daring.CAREFUL else 1  # an axis of 1 broadcasts against any other
        targets = sorted({n for n in (1, 2, size // 2, size - 1 if size <= 8 else 1) if least <= n < size})
        groups = dict.fromkeys(filter(None, _groups(tensors, size, daring)))
        for target, group, restate, from_end in product(targets, groups, sorted({False, is_stated}), (False, True)):
            part = slice(size - target, None) if from_end else slice(target)
            edited = [_shortened(table, set(group), size, part, target if restate else None) for table in tables]
            yield _with_tensors(specimen, edited[0], edited[1:])


def _groups(tensors: Sequence[tuple[str, Array]], size: int, daring: Daring) -> Iterator[tuple[tuple[str, int], ...]]:
    """The axes that are shortened together."""
    alike = sorted({(name, axis) for name, value in tensors for axis, own in enumerate(value.shape) if own == size})
    yield tuple(alike)
    if daring is not Daring.CAREFUL:
        vectors = {name for name, value in tensors if value.ndim == 1 and value.size <= _LONGEST_PARAMETER}
        yield tuple(pair for pair in alike if pair[0] not in vectors)
    if daring is Daring.FREE:
        yield from (tuple(pair for pair in alike if pair[1] == axis) for axis in sorted({axis for _, axis in alike}))
        yield from ((pair,) for pair in alike)


def _states(value: Array, size: int) -> bool:
    return value.dtype in (np.int32, np.int64) and value.size <= _LONGEST_PARAMETER and bool((value == size).any())


def _shortened(
    table: Mapping[str, Array], axes: set[tuple[str, int]], size: int, part: slice, restated: int | None
) -> dict[str, Array]:
    edited = {}
    for name, value in table.items():
        index = [part if (name, axis) in axes and own == size else slice(None) for axis, own in enumerate(value.shape)]
        edited[name] = np.array(value[tuple(index)], value.dtype)
        if restated is not None and _states(value, size):
            edited[name][edited[name] == size] = restated
    return edited


def _with_tensors(specimen: Specimen, constants: Mapping[str, Array], fed: list[dict[str, Array]]) -> Edit:
    model = copy_of(specimen.model)
    for tensor in model.graph.initializer:
        tensor.CopyFrom(numpy_helper.from_array(constants[tensor.name], tensor.name))
    for declared in model.graph.input:
        value = {**constants, **fed[0]}.get(declared.name)
        for dim, size in zip(declared.type.tensor_type.shape.dim, () if value is None else value.shape, strict=False):
            if dim.HasField("dim_value"):
                dim.dim_value = size
    return model, [{**feed, **own} for feed, own in zip(specimen.feeds, fed, strict=True)]
