"""The reference as another correct implementation might be: with every computed float rounded another way."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import onnx

from epgate.reference.evaluator import Reference
from epgate.reference.stock import is_float
from epgate.tensors.values import Array, Value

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


class Jittered(Reference):
    """Each run moves the results of the main graph's nodes by `ULPS`, each value up or down."""

    def __init__(self, model: onnx.ModelProto, seed: int = 0) -> None:
        super().__init__(model)
        self._random = np.random.default_rng(seed)
        for node in self._evaluator.rt_nodes_:
            if node.onnx_node.op_type not in _EXACT_OPS:
                node.run = self._jittering(node.run)

    def outputs_near(self, inputs: Mapping[str, Value]) -> dict[str, Value]:
        """The inputs are moved too, which stands for the rounding inside the first nodes."""
        return self.outputs({name: self._moved(value) for name, value in inputs.items()})

    def _jittering(self, run: Callable[..., tuple[Any, ...]]) -> Callable[..., tuple[Any, ...]]:
        return lambda *inputs, **more: tuple(map(self._moved, run(*inputs, **more)))

    def _moved(self, value: Any) -> Any:
        array = np.asarray(value) if isinstance(value, np.generic) else value
        return _rounded_otherwise(array, self._random) if is_float(array) and array.itemsize > 1 else value


def _rounded_otherwise(array: Array, random: np.random.Generator) -> Array:
    """Equal values stay equal, and short ones such as 3 or 0.5 stay as they are: those come out exact anywhere."""
    bits = np.ascontiguousarray(array).reshape(-1).view(f"u{array.itemsize}")
    mixed = bits.astype(np.uint64) * (random.integers(2**62, 2**64, dtype=np.uint64) | np.uint64(1))
    step = 1 if array.itemsize == 2 else ULPS
    moved = np.where(mixed >> np.uint64(63), bits + step, bits - step).view(array.dtype)
    flat = bits.view(array.dtype)
    with np.errstate(all="ignore"):
        is_short = bits % (16 if array.itemsize == 2 else 1024) == 0
        keep = is_short | ~np.isfinite(flat) | ~np.isfinite(moved)
    return np.where(keep, flat, moved).reshape(array.shape)
