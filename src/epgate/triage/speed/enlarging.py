"""Brings a small case to a realistic size, whatever its ops.

The axes of one length grow together, in inputs and constants alike. A length may grow if the case, with that length
doubled, still has an answer from the reference, and the base gives the same.
"""

import math
from collections.abc import Collection, Hashable
from typing import NamedTuple

import numpy as np
import onnx
from onnx import numpy_helper

from epgate.cases.case import Case, DataSet
from epgate.common.vocabulary import Level
from epgate.guest.protocol import Settings
from epgate.model.edits import copy_of
from epgate.reference.evaluator import Reference
from epgate.runner import Runner
from epgate.tensors.values import Array, Value

_MOST_VALUES = 2**16  # in one tensor, as in a feature map of 64 channels and 32 by 32
_MOST_STRINGS = 2**11
_LONGEST_SHAPE = 8
RANDOM, REGULAR = "random values", "values that are not negative"


class _Growth(NamedTuple):
    lengths: frozenset[int]
    factor: int


class Enlarger:
    def __init__(self, base: Runner) -> None:
        self._base = base
        self._growths: dict[Hashable, _Growth] = {}

    def enlarged(self, case: Case) -> Case:
        """Takes a case of one data set. Gives it with one for each kind of data, and without goldens."""
        tensors = _tensors_of(case)
        nodes = tuple(node.SerializeToString(deterministic=True) for node in case.model.graph.node)
        key = nodes, tuple((name, value.shape, value.dtype.kind == "O") for name, value in tensors.items())
        if key not in self._growths:  # the answer holds for the same node in every type
            self._growths[key] = self._growth_of(case, tensors)
        large = _grown(case, self._growths[key])
        inputs = large.data_sets[0].inputs
        first = next((value for value in inputs.values() if isinstance(value, np.ndarray)), None)
        regular = {name: _regular(value, first) for name, value in inputs.items()}
        kinds = {RANDOM: inputs} | ({REGULAR: regular} if any(regular[n] is not inputs[n] for n in inputs) else {})
        return large.edited(large.model, [DataSet(kind, values, {}) for kind, values in kinds.items()])

    def _growth_of(self, case: Case, tensors: dict[str, Array]) -> _Growth:
        """Most ops let every length grow, which takes one try."""
        lengths = sorted({length for value in tensors.values() for length in value.shape if length > 1}, reverse=True)
        before, taken = self._values(case, ()), set(lengths)
        after = self._values(case, taken) if before and lengths else None
        if before and not after:
            taken = set()
            for length in lengths if len(lengths) > 1 else ():
                if found := self._values(case, {*taken, length}):
                    taken, after = {*taken, length}, found
        if not (before and after):
            return _Growth(frozenset(), 1)
        return _Growth(frozenset(taken), min(_largest_factor(before[name], after[name]) for name in before))

    def _values(self, case: Case, lengths: Collection[int]) -> dict[str, Array] | None:
        """Every tensor of the case with these lengths doubled, if that is a valid case."""
        doubled = _grown(case, _Growth(frozenset(lengths), 2))
        [data_set] = doubled.data_sets
        try:
            values = Reference(doubled.model).tensors(data_set.inputs)
        except Exception:  # whatever an op raises on shapes that do not fit
            return None
        goldens = {output.name: values[output.name] for output in doubled.model.graph.output}
        judged = doubled.edited(doubled.model, [DataSet(data_set.name, data_set.inputs, goldens)])
        if lengths and not self._base.passes(judged, Settings(Level.NONE)):
            return None
        return {name: value for name, value in values.items() if isinstance(value, np.ndarray)}


def _largest_factor(before: Array, doubled: Array) -> int:
    most = _MOST_STRINGS if before.dtype.kind == "O" else _MOST_VALUES
    if not 0 < before.size < doubled.size:
        return math.isqrt(_MOST_VALUES) * 100
    return max(1, int((most / before.size) ** (1 / max(1, math.log2(doubled.size / before.size)))))


def _tensors_of(case: Case) -> dict[str, Array]:
    """Those that may grow. A short list of integers is a shape, or axes."""
    values: dict[str, Value] = {tensor.name: numpy_helper.to_array(tensor) for tensor in case.model.graph.initializer}
    return {
        name: value
        for name, value in (values | case.data_sets[0].inputs).items()
        if isinstance(value, np.ndarray) and value.size > 1
        if value.ndim > 1 or value.dtype not in (np.int64, np.int32) or value.size > _LONGEST_SHAPE
    }


def _grown(case: Case, growth: _Growth) -> Case:
    """New values are drawn from the tensor's own, so the op takes them, and no CPU can learn their order."""
    random, larger = np.random.default_rng(0), {}
    for name, value in _tensors_of(case).items():
        if growth.lengths.intersection(value.shape):
            shape = [length * growth.factor if length in growth.lengths else length for length in value.shape]
            larger[name] = value.reshape(-1)[random.integers(value.size, size=shape, dtype=np.int32)]
    model = copy_of(case.model)
    for tensor in (tensor for tensor in model.graph.initializer if tensor.name in larger):
        tensor.CopyFrom(numpy_helper.from_array(larger[tensor.name], tensor.name))
    _declare(model.graph, larger)
    inputs = {name: larger.get(name, value) for name, value in case.data_sets[0].inputs.items()}
    return case.edited(model, [DataSet(RANDOM, inputs, {})])


def _declare(graph: onnx.GraphProto, larger: dict[str, Array]) -> None:
    """A size that was fixed stays fixed, since fusions look at it."""
    for declared in (each for each in graph.input if each.name in larger):
        for dim, length in zip(declared.type.tensor_type.shape.dim, larger[declared.name].shape, strict=False):
            if dim.HasField("dim_value"):
                dim.dim_value = length
    for declared in (each for each in graph.output if each.type.HasField("tensor_type")):
        declared.type.tensor_type.ClearField("shape")
    del graph.value_info[:]


def _regular(value: Value, first: Array | None) -> Value:
    """As after a Relu, and with conditions that come in runs. Some kernels branch on each value."""
    if not isinstance(value, np.ndarray) or first is None or value.size <= _LONGEST_SHAPE:
        return value
    if value.dtype.kind == "b":
        return np.sort(value, axis=None).reshape(value.shape)
    is_signed_data = value.dtype == first.dtype and value.dtype.kind in "fi" and value.min() < 0
    return np.where(value < 0, ~value if value.dtype.kind == "i" else -value, value) if is_signed_data else value
