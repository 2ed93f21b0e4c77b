"""Holds our own ops against ONNX's stock ones, on the values that the corpus really gives them."""

from dataclasses import dataclass

import numpy as np
import onnx

from epgate.reference.evaluator import TracedCall
from epgate.reference.stock import run_stock
from epgate.tensors.compare import difference
from epgate.tensors.tolerance import Tolerance

# The stock ops round after each step, in the type of their input, where ours round once.
_ROUNDING = {2: Tolerance(1e-2, 1e-2)}
_ROUNDING_IN_32_BITS = Tolerance(2e-5, 2e-5)


@dataclass(frozen=True)
class Disagreement:
    op: str
    detail: str
    reason: str | None
    """Why the stock op is the one that is wrong, if our op says so for this call."""


def has_stock_op(step: TracedCall) -> bool:
    return bool(onnx.defs.has(step.node.op_type, step.node.domain))


def disagreement(step: TracedCall) -> Disagreement | None:
    detail = _stock_differs(step)
    if detail is None:
        return None
    reason = next((dissent.reason for dissent in step.op.dissents if dissent.applies(step.call)), None)
    return Disagreement(step.op.name, detail, reason)


def _stock_differs(step: TracedCall) -> str | None:
    try:
        with np.errstate(all="ignore"):
            theirs = run_stock(step.node, step.call.opset, step.call.inputs)
    except Exception as error:
        return f"the stock op raises {type(error).__name__}: {str(error)[:200]}"
    for number, (stock, ours) in enumerate(zip(theirs, step.outputs, strict=True)):
        width = ours.dtype.itemsize if isinstance(ours, np.ndarray) else 4
        stock_value = stock if isinstance(stock, list) else np.asarray(stock)
        if found := difference(stock_value, ours, _ROUNDING.get(width, _ROUNDING_IN_32_BITS)):
            return f"the stock op's output {number}: {found}"
    return None
