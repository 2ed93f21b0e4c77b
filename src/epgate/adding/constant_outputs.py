"""Finds the goldens that generated inputs leave constant, which a runtime could give without computing anything."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
import onnx

from epgate.cases.case import DataSet
from epgate.model.graph import computed_from
from epgate.tensors.compare import difference, is_inexact
from epgate.tensors.tolerance import Tolerance
from epgate.tensors.values import Value, tensors_in

_EXACT = Tolerance(0, 0)


class ConstantOutput(NamedTuple):
    name: str
    how: str
    """As in "the goldens are all 0"."""
    may_be_chance: bool
    """It is a label or a count, and another output varies."""


def are_equal(one: Value, other: Value) -> bool:
    return difference(one, other, _EXACT) is None


def constant_outputs(
    graph: onnx.GraphProto, data_sets: Sequence[DataSet], generated: Collection[str]
) -> list[ConstantOutput]:
    """The constant outputs among those that are computed from the values of the inputs `generated`."""
    first = data_sets[0]
    varied = [n for n in generated if any(not are_equal(each.inputs[n], first.inputs[n]) for each in data_sets[1:])]
    computed, must_vary = computed_from(graph, generated), computed_from(graph, varied)
    goldens = {name: [each.goldens[name] for each in data_sets] for name in first.goldens if name in computed}
    found = {name: how for name, values in goldens.items() if (how := _constancy(values, must_vary=name in must_vary))}
    has_another = len(found) < len(goldens)
    return [ConstantOutput(name, how, has_another and _is_a_label(goldens[name])) for name, how in found.items()]


def _constancy(goldens: Sequence[Value], *, must_vary: bool) -> str:
    """How one output is constant over the data sets. Empty if it is not."""
    tensors = [tensor for tensor in tensors_in(list(goldens)) if tensor.size]
    if not tensors:
        return "empty"
    value = tensors[0].reshape(-1)[:1]
    is_uniform = all(
        t.dtype == value.dtype and are_equal(t, np.broadcast_to(value[0:1].reshape(()), t.shape)) for t in tensors
    )
    if is_uniform and (must_vary or tensors[0].size > 1 or not value[0]):
        return f"all {value[0]}"
    is_repeated = must_vary and all(are_equal(golden, goldens[0]) for golden in goldens[1:])
    return "the same in every data set" if is_repeated else ""


def _is_a_label(goldens: Sequence[Value]) -> bool:
    tensors = list(tensors_in(list(goldens)))
    return bool(tensors) and all(
        t.size and not is_inexact(t) and (t.size == 1 or t.astype(bool).any()) for t in tensors
    )
