"""Runs one node with ONNX's stock reference op."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import onnx
from onnx import helper
from onnx.reference import ReferenceEvaluator

from epgate.tensors.values import Array

# The stock ops below add up, or call a maths library, in the type of their input. The result then depends on the
# CPU and on the BLAS, and in float16 it is poor. They run in float64 instead, and are rounded once.
ROUNDED_ONCE = (
    *("Conv", "ConvTranspose", "Einsum", "Gemm", "MatMul"),
    *("GlobalAveragePool", "CumSum", "Mean", "Sum"),
    *("ReduceL1", "ReduceL2", "ReduceLogSum", "ReduceLogSumExp", "ReduceMean", "ReduceProd", "ReduceSum"),
    *("ReduceSumSquare", "BatchNormalization", "InstanceNormalization", "LpNormalization"),
    *("Cos", "Elu", "Exp", "Log", "Pow", "Selu", "Sigmoid", "Sin", "Softplus", "Tanh"),
    *("Acos", "Acosh", "Asin", "Asinh", "Atan", "Atanh", "Celu", "Cosh", "Sinh", "Tan", "HardSigmoid", "Softsign"),
    *("AffineGrid", "CumProd", "DeformConv", "Det", "DFT", "GlobalLpPool", "GridSample", "LRN"),
)


def is_float(value: object) -> bool:
    return isinstance(value, np.ndarray) and "float" in value.dtype.name


def run_stock(node: onnx.NodeProto, opset: int, inputs: Sequence[Any]) -> list[Any]:
    feeds = {name: value for name, value in zip(node.input, inputs, strict=True) if name}
    graph = helper.make_graph(
        [node],
        "one node",
        [_declaration(name, value) for name, value in feeds.items()],
        [helper.make_empty_tensor_value_info(name) for name in node.output],
    )
    return list(_evaluator(graph.SerializeToString(), node.domain, opset).run(None, feeds))


@lru_cache(maxsize=256)
def _evaluator(graph: bytes, domain: str, opset: int) -> ReferenceEvaluator:
    """The evaluator of a graph. It is cached, since making one costs more than running it."""
    return ReferenceEvaluator(onnx.GraphProto.FromString(graph), opsets={"": opset, domain: opset})


def run_stock_in_float64(node: onnx.NodeProto, opset: int, inputs: Sequence[Any]) -> list[Any]:
    if not is_float(inputs[0]):
        return [np.asarray(value, inputs[0].dtype) for value in run_stock(node, opset, inputs)]  # some widen integers
    outputs = run_stock(node, opset, [value.astype(np.float64) if is_float(value) else value for value in inputs])
    return [value.astype(inputs[0].dtype) if is_float(value) else value for value in map(np.asarray, outputs)]


def _declaration(name: str, value: Array) -> onnx.ValueInfoProto:
    """Ops that ONNX defines as functions need the types of their inputs."""
    if not isinstance(value, np.ndarray):
        return helper.make_empty_tensor_value_info(name)
    return helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(value.dtype), value.shape)
