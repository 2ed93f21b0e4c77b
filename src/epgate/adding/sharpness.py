"""How sharp a case is: the reference is spoiled at one node at a time, in ways in which runtimes go wrong."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import onnx

from epgate.adding.cuts import WEIGHTED
from epgate.adding.evaluation import Evaluator, NoGoldensError
from epgate.cases.case import Case
from epgate.cases.segments import segments_of
from epgate.common.progress import Advance
from epgate.model.graph import ancestors, computed_from, descendants, variables_in
from epgate.tensors.compare import difference, is_inexact
from epgate.tensors.values import Array

_Run: TypeAlias = Callable[..., tuple[Any, ...]]
_Spoiled: TypeAlias = Callable[[_Run, Sequence[Any]], tuple[Any, ...]]

_NODES_FOR_A_FAULT = 4
_SEGMENTS_ASKED = 3
_PRODUCTS = WEIGHTED | {"QGemm", "QLinearConv", "QLinearMatMul"}
_BIAS_AT = {
    **dict.fromkeys(("Attention", "Conv", "ConvTranspose", "FusedConv", "Gemm", "LayerNormalization", "QAttention"), 2),
    "BiasGelu": 1,
    "FastGelu": 1,
    "MatMulNBits": 5,
    "QGemm": 6,
    "QLinearConv": 8,
    "SkipLayerNormalization": 3,
}


class _Fault(NamedTuple):
    kind: str
    node: onnx.NodeProto
    spoiled: _Spoiled


@dataclass
class Sharpness:
    tried: Counter[str] = field(default_factory=Counter)
    noticed: Counter[str] = field(default_factory=Counter)
    """Both count faults by their kind. One that changes no value of its own node is in neither."""


def sharpness_of(case: Case, evaluator: Evaluator, advance: Advance) -> Sharpness:
    """Judges the spoiled reference on the first data set, by the segments if the case has any."""
    case = segments_of(case) if case.metadata.segments else case
    faults, found, data_set = list(_faults(case.model.graph)), Sharpness(), case.data_sets[0]
    nodes, is_cut = list(case.model.graph.node), len(case.metadata.tolerances) > _SEGMENTS_ASKED
    injector = _Injector()
    compute = evaluator.of(case.model, injector.hook)
    for done, fault in enumerate(faults):
        advance(done, len(faults))
        reached = descendants(nodes, fault.node.output)
        names = [name for name in data_set.goldens if name in reached][: _SEGMENTS_ASKED if is_cut else None]
        injector.fault, injector.had_an_effect = fault, False
        try:
            values = compute(data_set.inputs, names)
            is_noticed = any(difference(values[n], data_set.goldens[n], case.tolerance_of(n)) for n in names)
        except NoGoldensError:
            is_noticed = True
        if injector.had_an_effect:
            found.tried[fault.kind] += 1
            found.noticed[fault.kind] += is_noticed
    return found


class _Injector:
    def __init__(self) -> None:
        self.fault: _Fault | None = None
        self.had_an_effect = False

    def hook(self, node: onnx.NodeProto, run: _Run, inputs: Sequence[Any]) -> tuple[Any, ...]:
        right = run(*inputs)
        if self.fault is None or node.output[:1] != self.fault.node.output[:1] or not hasattr(right[0], "dtype"):
            return right
        wrong = self.fault.spoiled(run, inputs)
        self.had_an_effect = not np.array_equal(wrong[0], right[0])
        return wrong


def _faults(graph: onnx.GraphProto) -> Iterator[_Fault]:
    variables = variables_in(graph)
    data = computed_from(graph, (value.name for value in graph.input if value.name in variables))
    live = ancestors(list(graph.node), (value.name for value in graph.output))
    nodes = [node for node in live if node.output[0] in data]
    products = [node for node in nodes if node.op_type in _PRODUCTS] or nodes[-1:]
    sizes = {tensor.name: math.prod(tensor.dims) for tensor in graph.initializer}
    sizes |= {
        node.output[0]: sizes.get(node.input[0], 0) for node in live if node.input and node.output[0] not in variables
    }
    biases = [(node, at) for node in nodes for at in _bias_positions(node) if sizes.get(node.input[at], 0) > 1]
    yield from (_Fault("a dropped bias", node, _zeroed(at)) for node, at in _spread(biases))
    yield from (_Fault("a result 2% too large", node, _changed(_enlarged)) for node in _spread(products))
    yield from (_Fault("a last column left out", node, _changed(_without_last)) for node in _spread(products[::-1]))
    yield from (_Fault("tanh for erf", n, _tanh_for_erf) for n in _spread([n for n in nodes if n.op_type == "Erf"]))


def _spread(candidates: Sequence[Any]) -> Sequence[Any]:
    """A few, from the first to the last. The stride is odd, so that layers that repeat give unlike nodes."""
    return candidates[:: len(candidates) // _NODES_FOR_A_FAULT | 1][:_NODES_FOR_A_FAULT]


def _bias_positions(node: onnx.NodeProto) -> list[int]:
    positions = [0, 1] if node.op_type == "Add" else [_BIAS_AT.get(node.op_type, len(node.input))]
    return [position for position in positions if position < len(node.input)]


def _zeroed(position: int) -> _Spoiled:
    return lambda run, inputs: run(*(np.zeros_like(x) if at == position else x for at, x in enumerate(inputs)))


def _changed(change: Callable[[Array], Array]) -> _Spoiled:
    def spoiled(run: _Run, inputs: Sequence[Any]) -> tuple[Any, ...]:
        first, *others = run(*inputs)
        is_number = is_inexact(np.asarray(first)) or first.dtype.kind in "iu"
        return (change(np.asarray(first)) if is_number else first, *others)

    return spoiled


def _enlarged(values: Array) -> Array:
    if is_inexact(values):
        return np.asarray(values * 1.02).astype(values.dtype)
    limits = np.iinfo(values.dtype)
    return np.asarray(np.clip(np.rint(values * 1.02), limits.min, limits.max)).astype(values.dtype)


def _without_last(values: Array) -> Array:
    copy = values.copy()
    if copy.ndim:
        copy[..., -1:] = 0
    return copy


def _tanh_for_erf(run: _Run, inputs: Sequence[Any]) -> tuple[Any, ...]:
    """The tanh Gelu, in the argument of erf."""
    x = np.asarray(inputs[0], np.float64)
    return (np.asarray(np.tanh(2 / math.sqrt(math.pi) * (x + 2 * 0.044715 * x**3))).astype(inputs[0].dtype),)
