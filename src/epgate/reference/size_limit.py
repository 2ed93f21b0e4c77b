"""A few numbers can ask for a tensor of any size, so the ops that make one ask here before they allocate."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import numpy as np
import onnx

BROADCASTING = frozenset(
    {"Add", "Sub", "Mul", "Div", "Mod", "Pow", "Min", "Max", "Mean", "Sum", "Where", "MatMul", "MatMulInteger"}
    | {"Equal", "Less", "LessOrEqual", "Greater", "GreaterOrEqual", "And", "Or", "Xor"}
    | {"BitShift", "BitwiseAnd", "BitwiseOr", "BitwiseXor"}
)
"""A row and a column make a matrix. Most of these are ONNX's stock ops, which do not ask."""

_most_values = ContextVar("most_values", default=2**31)


def check_size(shape: Iterable[int]) -> None:
    """Raises if a tensor is over the limit. An empty axis counts as 1, since an op may still walk the others."""
    sizes = [int(size) for size in shape]
    if math.prod(max(size, 1) for size in sizes) > _most_values.get():
        raise ValueError(f"a tensor of shape {sizes} is too large to evaluate")


def checked_for_size(node: onnx.NodeProto, run: Callable[..., tuple[Any, ...]], inputs: Sequence[Any]) -> Any:
    """Evaluates a node that is `BROADCASTING`, unless its result would be over the limit."""
    shapes = [np.shape(value) for value in inputs]
    if node.op_type.startswith("MatMul"):
        left, right = shapes[:2]
        shapes = [(*left[:-1], 1), (*right[:-2], 1, *right[1:][-1:])]
    if all(map(math.prod, shapes)):
        check_size(np.broadcast_shapes(*shapes))
    return run(*inputs)


@contextmanager
def size_limit(values: int) -> Iterator[None]:
    token = _most_values.set(values)
    try:
        yield
    finally:
        _most_values.reset(token)
