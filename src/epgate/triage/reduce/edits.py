"""Edits that change what a model computes, and so need new goldens. They know no operator, so most are invalid."""

from collections.abc import Iterator, Mapping, Sequence
from enum import Enum, auto
from itertools import product

import numpy as np
import onnx
from onnx import numpy_helper

from epgate.model.edits import bypassed, copy_of
from epgate.model.graph import ancestors, reads
from epgate.tensors.values import Array, Value
from epgate.triage.reduce.evaluated import EvaluatedModel
from epgate.triage.reference_values import Values

Edit = tuple[onnx.ModelProto, list[Values]]

_LONGEST_PARAMETER = 8  # a shorter vector may hold one number for each axis, as pads and scales do


class ShrinkPolicy(Enum):
    """How boldly sizes are cut. An edit can make a model invalid in a way that NumPy forgives and no runtime must."""

    FREE = auto()
    """Some run must give the goldens, which shows that the model is valid."""
    MODERATE = auto()
    """The runtime must accept the model."""
    CAREFUL = auto()
    """The bug is that the runtime refuses the model, so nothing would show."""


def bypasses(evaluated: EvaluatedModel) -> Iterator[Edit]:
    """Each way to take a node out of the middle, and give its readers one of its inputs."""
    values, read = evaluated.values[0], {name for node in evaluated.nodes for name in reads(node)}
    for position, node in enumerate(evaluated.nodes):
        if len(node.output) != 1 or node.output[0] not in read or node.output[0] in evaluated.outputs:
            continue
        alike = (name for name in node.input if _have_one_type(values.get(name), values.get(node.output[0])))
        for source in dict.fromkeys(alike):
            model = bypassed(evaluated.model, position, source)
            if len(ancestors(list(model.graph.node), evaluated.outputs)) == len(model.graph.node):
                yield model, list(evaluated.feeds)


def plainer_nodes(evaluated: EvaluatedModel) -> Iterator[Edit]:
    """Each way to leave an attribute at its default, so that those which stay are those that matter."""
    for position, node in enumerate(evaluated.nodes):
        for number in range(len(node.attribute)):
            model = copy_of(evaluated.model)
            del model.graph.node[position].attribute[number]
            yield model, list(evaluated.feeds)


def smaller_tensors(evaluated: EvaluatedModel, policy: ShrinkPolicy) -> Iterator[Edit]:
    """Each way to shorten axes of one size, with or without the integers that state that size."""
    constants = {
        tensor.name: evaluated.weights[tensor.name] if tensor.data_location else numpy_helper.to_array(tensor)
        for tensor in evaluated.model.graph.initializer
    }
    tables = [constants, *({n: v for n, v in feed.items() if isinstance(v, np.ndarray)} for feed in evaluated.feeds)]
    tensors = [(name, value) for table in tables for name, value in table.items()]
    for size in sorted({size for _, value in tensors for size in value.shape if size > 1}, reverse=True):
        if policy is ShrinkPolicy.CAREFUL and any(_states(value, n) for _, value in tensors for n in (size - 1, size)):
            continue
        is_stated = any(_states(value, size) for _, value in tensors)
        least = 2 if policy is ShrinkPolicy.CAREFUL else 1  # an axis of 1 broadcasts against any other
        targets = sorted({n for n in (1, 2, size // 2, size - 1 if size <= 8 else 1) if least <= n < size})
        groups = dict.fromkeys(filter(None, _groups(tensors, size, policy)))
        for target, group, restate, from_end in product(targets, groups, sorted({False, is_stated}), (False, True)):
            part = slice(size - target, None) if from_end else slice(target)
            edited = [_shortened(table, set(group), size, part, target if restate else None) for table in tables]
            yield _with_tensors(evaluated, edited[0], edited[1:])


def _have_one_type(one: Value, other: Value) -> bool:
    return isinstance(one, np.ndarray) and isinstance(other, np.ndarray) and one.dtype == other.dtype


def _groups(
    tensors: Sequence[tuple[str, Array]], size: int, policy: ShrinkPolicy
) -> Iterator[tuple[tuple[str, int], ...]]:
    """The axes that are shortened together."""
    alike = sorted({(name, axis) for name, value in tensors for axis, own in enumerate(value.shape) if own == size})
    yield tuple(alike)
    if policy is not ShrinkPolicy.CAREFUL:
        vectors = {name for name, value in tensors if value.ndim == 1 and value.size <= _LONGEST_PARAMETER}
        yield tuple(pair for pair in alike if pair[0] not in vectors)
    if policy is ShrinkPolicy.FREE:
        yield from (tuple(pair for pair in alike if pair[1] == axis) for axis in sorted({axis for _, axis in alike}))
        yield from ((pair,) for pair in alike)


def _states(value: Array, size: int) -> bool:
    """Whether a tensor is a short list of integers, such as a shape, with this size among them."""
    return value.dtype in (np.int32, np.int64) and value.size <= _LONGEST_PARAMETER and bool((value == size).any())


def _shortened(
    table: Mapping[str, Array], axes: set[tuple[str, int]], size: int, part: slice, restated: int | None
) -> dict[str, Array]:
    edited = {}
    for name, value in table.items():
        index = [part if (name, axis) in axes and own == size else slice(None) for axis, own in enumerate(value.shape)]
        edited[name] = np.asarray(value[tuple(index)], value.dtype)
        if restated is not None and _states(value, size):
            edited[name] = np.where(edited[name] == size, restated, edited[name]).astype(value.dtype)
    return edited


def _with_tensors(evaluated: EvaluatedModel, constants: Mapping[str, Array], fed: list[dict[str, Array]]) -> Edit:
    model = copy_of(evaluated.model)
    for tensor in model.graph.initializer:
        if not tensor.data_location or constants[tensor.name].shape != tuple(tensor.dims):
            tensor.CopyFrom(numpy_helper.from_array(constants[tensor.name], tensor.name))
    for declared in model.graph.input:
        value = {**constants, **fed[0]}.get(declared.name)
        for dim, size in zip(declared.type.tensor_type.shape.dim, () if value is None else value.shape, strict=False):
            if dim.HasField("dim_value"):
                dim.dim_value = size
    return model, [feed | {n: v.copy() for n, v in own.items()} for feed, own in zip(evaluated.feeds, fed, strict=True)]
