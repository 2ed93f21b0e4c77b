"""MatMul and Gemm of two dequantized operands, which become integer products."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.data import Data, floats
from epgate.recipes.families.qdq._units import (
    ISSUES,
    S8,
    Grid,
    Operand,
    activation,
    bias,
    per_axis,
    result,
    result_per_axis,
    unit,
    weights,
)
from epgate.recipes.recipe import Recipe
from epgate.recipes.variations import empty

_RESULT = result()


def _product(name: str, purpose: str, op: str, into: Grid | None = _RESULT, **changes: Operand | Data) -> Recipe:
    """All is square, so that a scale for each row fits the columns too."""
    values = {"a": activation(3, 3), "w": weights(3, 3), **changes}
    nodes = f"{'r' if into else 'y'} = {op}({', '.join(values)})"
    return unit(name, purpose, nodes, into, opset=13, inputs=None, **values)


def _matmuls() -> Iterator[Recipe]:
    op, rows = "MatMul", per_axis(0, [121, 130, 110], np.uint8)
    plain = _product("matmul-batch", "A quantized MatMul of a batch runs in integers.", op, a=activation(2, 4, 3))
    yield plain.rewritten({"QLinearMatMul": 1}, since="extended")
    yield plain.vary(empty("a_q", axis=1))
    yield _product(
        "matmul-to-float",
        "A MatMul with a float result runs in integers, with a scale for each column.",
        op,
        None,
        w=weights(3, 3, grid=per_axis(1, [3, -5, 9])),
    ).rewritten({"MatMul": 0}, since="extended")
    yield _product(
        "matmul-weights-per-row",
        "Scales along the rows of the weights are not those of the columns.",
        op,
        w=weights(3, 3, grid=per_axis(0)),
    )
    yield _product(
        "matmul-to-float-weights-per-row",
        "Scales along the summed axis cannot be applied to a float result.",
        op,
        None,
        w=weights(3, 3, grid=per_axis(0)),
    )
    yield _product(
        "matmul-input-per-row",
        "The left operand of a quantized MatMul may have a scale for each row.",
        op,
        a=activation(3, 3, grid=rows),
    )
    yield _product(
        "matmul-to-float-input-per-row",
        "A scale for each row of the left operand reaches a float result.",
        op,
        None,
        a=activation(3, 3, grid=rows),
    )
    yield _product(
        "matmul-per-column-result", "The result of a MatMul may have a scale for each column.", op, result_per_axis(1)
    )
    yield _product(
        "matmul-batched-weights-per-column",
        "One scale for each column serves a whole batch of weights.",
        op,
        w=weights(2, 3, 3, grid=per_axis(2)),
    )
    yield _product(
        "matmul-int8-by-uint8",
        "A MatMul takes int8 on the left and uint8 on the right.",
        op,
        result(np.int8),
        a=activation(3, 3, grid=S8),
        w=weights(3, 3, grid=Grid(np.uint8, 1 / 64, 60)),
    )


def _gemms() -> Iterator[Recipe]:
    transposed = "Gemm <transB = 1> "
    yield _product(
        "gemm-per-column",
        "Transposed weights have the scales of the columns along their first axis.",
        transposed,
        w=weights(3, 3, grid=per_axis(0)),
        c=bias(3, scale=[1 / 2048, 1 / 1024, 1 / 512]),
    ).rewritten({"QGemm": 1}, since="extended")
    yield _product(
        "gemm-scales-along-sum",
        "Scales along the summed axis of transposed weights are not those of the columns.",
        transposed,
        w=weights(3, 3, grid=per_axis(1)),
    )
    yield _product(
        "gemm-alpha",
        "Alpha scales the product of a quantized Gemm, and not its bias.",
        "Gemm <alpha = 2.0> ",
        c=bias(3),
    ).stating(upstream=(f"{ISSUES}/28130",))
    yield _product("gemm-beta", "Beta scales the bias of a quantized Gemm.", "Gemm <beta = 2.0> ", c=bias(3))
    yield _product(
        "gemm-bias-own-scale",
        "The bias of a Gemm need not have the product of the other two scales.",
        "Gemm",
        c=bias(3, scale=1 / 512),
    )
    yield _product(
        "gemm-to-float",
        "A Gemm with a transposed input and a column of biases gives floats.",
        "Gemm <transA = 1> ",
        None,
        c=bias(3, 1),
    )
    yield _product(
        "gemm-float-bias-alpha",
        "A float bias that a rewrite quantizes stays clear of alpha.",
        "Gemm <alpha = 2.0> ",
        c=floats(3),
    )
    yield _product(
        "gemm-float-bias-of-one",
        "One float bias serves columns that have a scale each.",
        "Gemm",
        w=weights(3, 3, grid=per_axis(1)),
        c=floats(1),
    )
    yield _product(
        "gemm-per-column-result", "The result of a Gemm may have a scale for each column.", "Gemm", result_per_axis(1)
    )
    yield unit(
        "matmul-then-float-bias",
        "A float bias after a MatMul survives its way through Gemm.",
        "product = MatMul(a, w)  r = Add(product, c)",
        _RESULT,
        a=activation(2, 4, 3),
        w=weights(3, 5),
        c=floats(5),
    )


def _other_scales() -> Iterator[Recipe]:
    yield unit(
        "qdq-gemm-bias-scale-per-row",
        "The scales of a bias may equal those of the product's columns, and yet lie along its rows.",
        "y = Gemm(a, w, c)",
        None,
        a=activation(3, 3),
        w=weights(3, 3, grid=per_axis(1)),
        c=bias(3, 1, scale=[1 / 2048, 1 / 1024, 1 / 512]),
    )
    yield unit(
        "qdq-matmul-to-float-batched-weights-per-column",
        "One scale for each column serves a whole batch of weights, also where the result stays a float.",
        "y = MatMul(a, w)",
        None,
        a=activation(2, 4),
        w=weights(2, 4, 3, grid=per_axis(2)),
    )
    blocks = Grid(np.int8, [[1 / 64], [1 / 32]], [[0], [0]], "axis = 0, block_size = 16")
    yield unit(
        "qdq-matmul-to-float-blocked-weights",
        "Weights may have a scale for each block of the summed axis, also where the activations are quantized too.",
        "y = MatMul(a, w)",
        None,
        opset=21,
        a=activation(2, 32),
        w=weights(32, 1, grid=blocks),
    )


def recipes() -> Iterator[Recipe]:
    yield from _matmuls()
    yield from _gemms()
    yield from _other_scales()
