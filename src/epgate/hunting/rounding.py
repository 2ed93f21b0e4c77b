"""Tells a wrong result from one that was only rounded another way."""

from dataclasses import replace

import msgspec
import numpy as np
from onnx import TensorProto, numpy_helper

from epgate.cases.case import Case
from epgate.cases.model_file import graphs_in, ops_in
from epgate.reference.eight_bits import EIGHT_BIT_PRODUCTS, InEightBits
from epgate.reference.stock import is_float
from epgate.runtime.answers import Run
from epgate.tensors.values import Array, Value
from epgate.triage.conditioning import TRIALS, measure

_FINE = 1e-4  # which still tells the tanh Gelu from the erf one
_COARSE = 0.03
_QUANTIZED = 0.1
_MARGIN = 4
_STEPS = 2
"""By which a quantized value may be off: one for a tie, and one for a bias that an optimizer quantizes."""


def with_room_for_rounding(case: Case, *, is_coarse: bool) -> Case | None:
    """The case with a tolerance that no rounding exceeds. None if rounding can change a shape or an integer.

    `is_coarse` says that the lane computes in 16 bits.
    """
    conditioning = measure(case.model, case.data_sets, None, lambda *_: None)
    if conditioning.unstable:
        return None
    floats = [
        g for each in case.data_sets for g in each.goldens.values() if isinstance(g, np.ndarray) and g.dtype.kind == "f"
    ]
    largest = max((float(np.abs(golden).max(initial=0)) for golden in floats), default=0)
    share = _QUANTIZED if _quantizes(case) else _COARSE if is_coarse or _has_16_bits(case) else _FINE
    spread = max(conditioning.spread, _spread_in_8_bits(case))
    atol = max(share * max(largest, 0.25), _MARGIN * spread, (_STEPS + 0.5) * _largest_step(case))
    bounds = {"rtol": min(share, _COARSE), "atol": float(f"{atol:.2g}")}
    return replace(case, metadata=msgspec.structs.replace(case.metadata, **bounds))


def is_off_by_a_step(case: Case, run: Run) -> bool:
    """A case compares integers exactly, so this much is for the hunt to forgive."""

    tolerance = case.tolerance.widened(run.least_tolerance)

    def is_near(actual: object, golden: Array) -> bool:
        if not isinstance(actual, np.ndarray) or (actual.shape, actual.dtype) != (golden.shape, golden.dtype):
            return False
        allowed = _STEPS if golden.dtype.kind != "f" else tolerance.bounds(golden.dtype)[1]
        return bool((np.abs(actual.astype(float) - golden.astype(float)) <= allowed).all())

    pairs = (
        pair
        for outputs, each in zip(run.outputs, case.data_sets, strict=True)
        for pair in zip(outputs, each.goldens.values(), strict=False)
    )
    return _quantizes(case) and all(
        isinstance(g, np.ndarray) and g.dtype.kind != "O" and is_near(a, g) for a, g in pairs
    )


def _quantizes(case: Case) -> bool:
    """DequantizeLinear alone does not: it is exact."""
    return any("Quantize" in op or op.startswith("QLinear") for op in ops_in(case.model.graph))


def _spread_in_8_bits(case: Case) -> float:
    """How far a float output moves if a product with quantized weights rounds its other operand, as ORT's does."""
    ops = ops_in(case.model.graph)
    if not (ops & {"DequantizeLinear", "MatMulNBits"} and ops & EIGHT_BIT_PRODUCTS):
        return 0
    reference, spread = InEightBits(case.model), 0.0
    for data_set in (each for each in case.data_sets for _ in range(TRIALS)):
        try:
            outputs = reference.outputs(data_set.inputs)
        except Exception:  # an op may raise anything, once a size or an index that came from a float has moved
            continue
        spread = max([spread, *(_distance(golden, outputs[name]) for name, golden in data_set.goldens.items())])
    return spread


def _distance(golden: Value, other: Value) -> float:
    """Between two float tensors of one shape, and otherwise 0."""
    if isinstance(golden, np.ndarray) and isinstance(other, np.ndarray) and golden.shape == other.shape:
        moved = np.abs(other.astype(float) - golden.astype(float)) if is_float(golden) else np.zeros(0)
        return float(moved[np.isfinite(moved)].max(initial=0))
    return 0


def _has_16_bits(case: Case) -> bool:
    graphs, half = list(graphs_in(case.model.graph)), TensorProto.FLOAT16
    attributes = [attribute for graph in graphs for node in graph.node for attribute in node.attribute]
    return half in (
        *(value.type.tensor_type.elem_type for graph in graphs for value in (*graph.input, *graph.output)),
        *(tensor.data_type for graph in graphs for tensor in graph.initializer),
        *(attribute.i if attribute.name == "to" else attribute.t.data_type for attribute in attributes),
    )


def _largest_step(case: Case) -> float:
    graphs = list(graphs_in(case.model.graph))
    nodes = [node for graph in graphs for node in graph.node]
    stated = {tensor.name: tensor for graph in graphs for tensor in graph.initializer}
    stated |= {node.output[0]: node.attribute[0].t for node in nodes if node.op_type == "Constant"}
    scales = [stated.get(node.input[1]) for node in nodes if node.op_type == "QuantizeLinear"]
    return max((float(numpy_helper.to_array(s).max(initial=0)) for s in scales if s and s.data_type), default=0)
