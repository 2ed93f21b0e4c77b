"""Tells a wrong result from one that was only rounded another way."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeAlias

import msgspec
import numpy as np
from onnx import TensorProto, numpy_helper

from epgate.cases.case import Case
from epgate.model.graph import descendants, graphs_in, nodes_in, ops_in
from epgate.reference.rounding.noise import EIGHT_BIT_PRODUCTS, with_eight_bit_products, with_other_rounding
from epgate.reference.rounding.tolerances import measure_with
from epgate.tensors.tolerance import Tolerance
from epgate.tensors.values import Value, tensors_in

Outputs: TypeAlias = Sequence[Sequence[Value]]
"""What a build gave for each data set."""

_FINE = 1e-4  # which still tells the tanh Gelu from the erf one
_COARSE = 0.03
_QUANTIZED = 0.1
_MARGIN = 4
_STEPS = 2
"""By which a quantized value may be off: one for a tie, and one for a bias that an optimizer quantizes."""
_TIPPED = 0.1
"""The share of the largest sum by which a sum may move when levels that go into it tip over."""


def with_rounding_allowed(case: Case, *, is_coarse: bool) -> Case | None:
    """The case with a tolerance that no rounding exceeds. None if rounding can change a shape or an integer.

    `is_coarse` says that the lane computes in 16 bits.
    """
    conditioning = measure_with(with_other_rounding(case.model), case.data_sets)
    if conditioning.unstable:
        return None
    floats = [g for g in tensors_in([each.goldens for each in case.data_sets]) if g.dtype.kind == "f"]
    largest = max((float(np.abs(golden).max(initial=0)) for golden in floats), default=0)
    share = _QUANTIZED if _quantizes(case) else _COARSE if is_coarse or _has_16_bits(case) else _FINE
    spread = max(conditioning.spread, _spread_in_8_bits(case))
    atol = max(share * max(largest, 0.25), _MARGIN * spread, (_STEPS + 0.5) * _largest_step(case))
    bounds = {"rtol": min(share, _COARSE), "atol": float(f"{atol:.2g}")}
    return replace(case, metadata=msgspec.structs.replace(case.metadata, **bounds))


def is_off_by_a_step(case: Case, outputs: Outputs, tolerance: Tolerance) -> bool:
    """Whether a model quantizes, and its integers are only `_STEPS` off. A case itself compares them exactly."""

    def is_near(actual: Any, golden: Any) -> bool:
        if not (_are_alike(actual, golden) and golden.dtype.kind != "O"):
            return False
        allowed = _STEPS if golden.dtype.kind != "f" else tolerance.bounds(golden.dtype)[1]
        return bool((np.abs(actual.astype(float) - golden.astype(float)) <= allowed).all())

    runs = zip(outputs, case.data_sets, strict=True)
    return _quantizes(case) and all(all(map(is_near, actuals, each.goldens.values())) for actuals, each in runs)


def with_tipped_sums_forgiven(case: Case, outputs: Outputs) -> list[list[Value]]:
    """The outputs, with the golden in place of each integer sum that a 16-bit lane may have moved.

    A float that is computed in 16 bits may be quantized to the next level, which moves the sums over it.
    """
    nodes = case.model.graph.node
    computed = {name for node in nodes for name in node.output}
    quantizers = (
        n for n in nodes if n.op_type in ("QuantizeLinear", "DynamicQuantizeLinear") and n.input[0] in computed
    )
    tipped = descendants(list(nodes), (name for node in quantizers for name in node.output if name))

    def forgiven(named: tuple[str, Any], actual: Any) -> Any:
        name, golden = named
        if not (name in tipped and _are_alike(actual, golden) and golden.dtype == np.int32):
            return actual
        sums = golden.astype(float)
        return golden if (np.abs(actual - sums) <= _TIPPED * np.abs(sums).max(initial=0)).all() else actual

    runs = zip(case.data_sets, outputs, strict=False)
    return [[*map(forgiven, each.goldens.items(), actuals), *actuals[len(each.goldens) :]] for each, actuals in runs]


def _are_alike(actual: Any, golden: Any) -> bool:
    are_tensors = isinstance(actual, np.ndarray) and isinstance(golden, np.ndarray)
    return are_tensors and (actual.shape, actual.dtype) == (golden.shape, golden.dtype)


def _quantizes(case: Case) -> bool:
    """Whether an op rounds floats to integers. DequantizeLinear is exact, and does not count."""
    return any("Quantize" in op or op.startswith("QLinear") for op in ops_in(case.model.graph))


def _spread_in_8_bits(case: Case) -> float:
    """How far a float output moves if a product with quantized weights rounds its other operand, as ORT's does."""
    ops = ops_in(case.model.graph)
    applies = ops & {"DequantizeLinear", "MatMulNBits"} and ops & EIGHT_BIT_PRODUCTS
    return measure_with(with_eight_bit_products(case.model), case.data_sets).spread if applies else 0


def _has_16_bits(case: Case) -> bool:
    graphs, half = list(graphs_in(case.model.graph)), TensorProto.FLOAT16
    attributes = [attribute for node in nodes_in(case.model.graph) for attribute in node.attribute]
    return half in (
        *(value.type.tensor_type.elem_type for graph in graphs for value in (*graph.input, *graph.output)),
        *(tensor.data_type for graph in graphs for tensor in graph.initializer),
        *(attribute.i if attribute.name == "to" else attribute.t.data_type for attribute in attributes),
    )


def _largest_step(case: Case) -> float:
    nodes = list(nodes_in(case.model.graph))
    stated = {tensor.name: tensor for graph in graphs_in(case.model.graph) for tensor in graph.initializer}
    stated |= {node.output[0]: node.attribute[0].t for node in nodes if node.op_type == "Constant"}
    scales = [stated.get(node.input[1]) for node in nodes if node.op_type == "QuantizeLinear"]
    return max((float(numpy_helper.to_array(s).max(initial=0)) for s in scales if s and s.data_type), default=0)
