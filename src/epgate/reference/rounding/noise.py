"""The reference as another correct implementation might be: one that rounds its floats another way."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
import onnx

from epgate.reference.evaluator import Reference
from epgate.reference.stock import is_float
from epgate.tensors.values import Array, Value

Evaluate: TypeAlias = Callable[[Mapping[str, Value]], dict[str, Value]]

ULPS = 16
"""A long sum in a kernel is off by several ulps. And where a model quantizes, what counts is whether any value tips
over a rounding tie: at one ulp a few trials often miss what a correct build then meets. 16-bit types move by one."""

# These move, choose or convert values, and leave an implementation no freedom.
_EXACT_OPS = frozenset(
    {
        *("Abs", "Cast", "CastLike", "Clip", "Compress", "Concat", "Constant", "ConstantOfShape", "DepthToSpace"),
        *("Dropout", "Expand", "Flatten", "Gather", "GatherElements", "GatherND", "GlobalMaxPool", "Identity", "Max"),
        *("MaxPool", "Min", "Neg", "Pad", "ReduceMax", "ReduceMin", "Relu", "Reshape", "SequenceAt", "Slice"),
        *("SpaceToDepth", "Split", "Squeeze", "Tile", "TopK", "Transpose", "Trilu", "Unique", "Unsqueeze", "Where"),
    }
)


EIGHT_BIT_PRODUCTS = frozenset({"Gemm", "MatMul", "MatMulNBits"})
_LARGEST_INT8 = 127


def with_other_rounding(model: onnx.ModelProto) -> Evaluate:
    """Each call moves every computed float by `ULPS`, up or down. The inputs move too, for the first nodes' sake."""
    noise = OtherRounding()
    reference = Reference(model, noise.hook)
    return lambda inputs: reference.outputs(noise.moved_inputs(inputs))


class OtherRounding:
    def __init__(self) -> None:
        self._random = np.random.default_rng(0)

    def moved_inputs(self, inputs: Mapping[str, Value]) -> dict[str, Value]:
        return {name: self._moved(value) for name, value in inputs.items()}

    def hook(self, node: onnx.NodeProto, run: Callable[..., tuple[Any, ...]], inputs: Sequence[Any]) -> tuple[Any, ...]:
        return run(*inputs) if node.op_type in _EXACT_OPS else (*map(self._moved, run(*inputs)),)

    def _moved(self, value: Any) -> Any:
        array = np.asarray(value) if isinstance(value, np.generic) else value
        return _rounded_otherwise(array, self._random) if is_float(array) and array.itemsize > 1 else value


def with_eight_bit_products(model: onnx.ModelProto) -> Evaluate:
    """Each call moves the left operand of every product by half a step of int8, as a runtime that quantizes it does."""
    random = np.random.default_rng(0)

    def hook(node: onnx.NodeProto, run: Callable[..., tuple[Any, ...]], inputs: Sequence[Any]) -> tuple[Any, ...]:
        if node.op_type not in EIGHT_BIT_PRODUCTS or not is_float(left := inputs[0]):
            return run(*inputs)
        half_step = float(np.abs(left).max(initial=0)) / _LARGEST_INT8 / 2
        return run(
            np.asarray(left + random.choice([-half_step, half_step], left.shape)).astype(left.dtype), *inputs[1:]
        )

    return Reference(model, hook).outputs


def _rounded_otherwise(array: Array, random: np.random.Generator) -> Array:
    """Moves each value up or down. Equal ones stay equal, and short ones such as 0.5 stay: those are exact anywhere."""
    bits = np.ascontiguousarray(array).reshape(-1).view(f"u{array.itemsize}")
    wide = bits if array.itemsize > 2 else bits.astype(np.uint32)
    odd = random.integers(np.iinfo(wide.dtype).max // 4, np.iinfo(wide.dtype).max, dtype=wide.dtype) | 1
    step = 1 if array.itemsize == 2 else ULPS
    moved = (bits - step + ((wide * odd) >> (8 * wide.itemsize - 1)).astype(bits.dtype) * (2 * step)).view(array.dtype)
    flat = bits.view(array.dtype)
    with np.errstate(all="ignore"):
        is_short = bits & (15 if array.itemsize == 2 else 1023) == 0
        keep = is_short | ~np.isfinite(flat) | ~np.isfinite(moved)
    return np.where(keep, flat, moved).reshape(array.shape)
