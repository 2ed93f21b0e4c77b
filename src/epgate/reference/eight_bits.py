"""The reference as a runtime is that multiplies quantized weights in 8 bits, and so rounds the other operand."""

from collections.abc import Callable
from typing import Any

import numpy as np
import onnx
from onnx.reference import ReferenceEvaluator

from epgate.reference.evaluator import Reference
from epgate.reference.stock import is_float
from epgate.tensors.values import Array

EIGHT_BIT_PRODUCTS = frozenset({"Gemm", "MatMul", "MatMulNBits"})
_STEPS = 127


class InEightBits(Reference):
    """Each run moves the left operand of every product, in subgraphs too, by half a step of int8 up or down."""

    def __init__(self, model: onnx.ModelProto) -> None:
        super().__init__(model)
        self._random = np.random.default_rng(0)
        self._coarsen(self._evaluator)

    def _coarsen(self, evaluator: ReferenceEvaluator) -> None:
        for node in evaluator.rt_nodes_:
            if node.onnx_node.op_type in EIGHT_BIT_PRODUCTS:
                node.run = self._rounding(node.run)
            for attribute in node.onnx_node.attribute:
                if attribute.HasField("g"):
                    self._coarsen(getattr(node, attribute.name))

    def _rounding(self, run: Callable[..., tuple[Any, ...]]) -> Callable[..., tuple[Any, ...]]:
        return lambda left, *others, **more: run(self._moved(left) if is_float(left) else left, *others, **more)

    def _moved(self, array: Array) -> Array:
        half_step = float(np.abs(array).max(initial=0)) / _STEPS / 2
        return np.asarray(array + self._random.choice([-half_step, half_step], array.shape)).astype(array.dtype)
