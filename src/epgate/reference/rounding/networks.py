"""The other rounding of a whole network, in which long sums cancel and some products round an operand to 8 bits."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import onnx

from epgate.model.graph import variables_in
from epgate.reference.rounding.noise import OtherRounding
from epgate.reference.stock import is_float
from epgate.tensors.values import Array

_TRANSFORMS = frozenset({"DFT", "STFT"})
_SUMS = _TRANSFORMS | {"Conv", "ConvTranspose", "Einsum", "FusedConv", "FusedMatMul", "Gemm", "MatMul", "MatMulNBits"}
_EPSILONS_OF_A_SUM = 2
"""A sum that nearly cancels is off by a share of its terms, and not of itself."""
_LARGEST_INT8 = 127
_EIGHT_BIT_ACCURACY = 4


class NetworkRounding(OtherRounding):
    def __init__(self, graph: onnx.GraphProto) -> None:
        super().__init__()
        dequantized = {node.output[0] for node in graph.node if node.op_type == "DequantizeLinear"}
        self._weights = dequantized - variables_in(graph)
        self._activations = dequantized - self._weights

    def hook(self, node: onnx.NodeProto, run: Callable[..., tuple[Any, ...]], inputs: Sequence[Any]) -> tuple[Any, ...]:
        if node.output and node.output[0] in self._weights:
            return run(*inputs)
        if self._may_round_to_8_bits(node) and is_float(inputs[0]):
            inputs = [self._in_8_bits(inputs[0], _attribute(node, "block_size")), *inputs[1:]]
        outputs = super().hook(node, run, inputs)
        if node.op_type in _SUMS and is_float(outputs[0]) and outputs[0].dtype.kind == "f":
            return (self._with_other_sums(outputs[0], keeps_zeros=node.op_type not in _TRANSFORMS), *outputs[1:])
        return outputs

    def _may_round_to_8_bits(self, node: onnx.NodeProto) -> bool:
        """ORT turns a product with dequantized weights into a MatMulNBits of that accuracy."""
        if node.op_type in ("MatMul", "Gemm"):
            return node.input[1] in self._weights and node.input[0] not in self._activations
        return node.op_type == "DynamicQuantizeLSTM" or _attribute(node, "accuracy_level") == _EIGHT_BIT_ACCURACY

    def _in_8_bits(self, operand: Array, block_size: int) -> Array:
        """Moves each value by up to half a step of its block, or else of its row."""
        sizes, length = np.abs(operand.astype(np.float64)), operand.shape[-1]
        if not operand.size:
            return operand
        block = block_size or length
        largest = np.maximum.reduceat(sizes, np.arange(0, length, block), -1)[..., np.arange(length) // block]
        moves = self._random.uniform(-0.5, 0.5, operand.shape) * largest / _LARGEST_INT8
        return np.asarray(operand + moves).astype(operand.dtype)

    def _with_other_sums(self, sums: Array, *, keeps_zeros: bool) -> Array:
        """Whole numbers stay, since their sums are exact in any order."""
        typical = float(np.abs(sums).mean(dtype=np.float64)) if sums.size else 0.0
        if sums.itemsize < 4 or not np.isfinite(typical):
            return sums
        size = sums.dtype.type(_EPSILONS_OF_A_SUM * np.finfo(sums.dtype).eps * typical)
        moved = np.where(self._random.integers(2, size=sums.shape, dtype=bool), sums + size, sums - size)
        return np.where(sums == np.rint(sums), sums, moved) if keeps_zeros else moved


def _attribute(node: onnx.NodeProto, name: str) -> int:
    return next((int(attribute.i) for attribute in node.attribute if attribute.name == name), 0)
