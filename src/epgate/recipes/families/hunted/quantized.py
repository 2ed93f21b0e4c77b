"""Quantized graphs on which a hunt saw a release fail."""

from collections.abc import Iterator

import ml_dtypes
import numpy as np

from epgate.recipes.data import flags, integers
from epgate.recipes.families.qdq._units import S8, Grid, Operand, activation, bias, per_axis, result, unit, weights
from epgate.recipes.recipe import Recipe
from epgate.recipes.sketch import sketch
from epgate.recipes.variations import fed, in_branch, read_in_branch


def _integer_forms() -> Iterator[Recipe]:
    yield unit(
        "qdq-where",
        "The zero point of a choice need not be a constant where that of the result is one.",
        "r = Where(mask, a, b)",
        result(),
        inputs={"mask": flags(2, 3)},
        a=activation(2, 3),
        b=activation(3),
    ).vary(fed("a_zero"))
    yield unit(
        "qdq-conv-per-channel-result-no-zero-point",
        "The result of a Conv may have a scale for each channel and no zero point.",
        "r = Conv(x, w)",
        Grid(np.uint8, [201 / 2048, 301 / 2048], None),
        x=activation(1, 2, 3, 3),
        w=weights(2, 2, 1, 1),
    )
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
    yield sketch(
        "integer-matmul-widened-by-scale",
        "Two scales broadcast an integer product of one column to two.",
        "sums = MatMulInteger(q, w)  wide = Cast <to = 1> (sums)  scale = Mul(q_scale, w_scale)  y = Mul(wide, scale)",
        {"q": integers(1, 1, 1, low=1, high=255, dtype=np.uint8), "q_scale": 1 / 32},
        w=np.array([[44]], np.uint8),
        w_scale=[1 / 64, 1 / 128],
    )
    yield unit(
        "qdq-where-of-requantized-and-float",
        "A Where chooses between a float constant and a value that was quantized a second time.",
        """step = Constant <value = float {0.0625}> ()  zero = Constant <value = uint8 {0}> ()
        levels = QuantizeLinear(a, step, zero)  again = DequantizeLinear(levels, step, zero)
        r = Where(mask, again, b)""",
        result(),
        inputs={"mask": flags(2, 3)},
        a=activation(2, 3, grid=Grid(np.uint8, 1 / 16, 121)),
        b=-9.0,
    ).vary(in_branch())


def _weights_only() -> Iterator[Recipe]:
    steps = integers(2, 32, low=-126, high=126).sample("activations")
    steps[:, ::16] = 127  # so MatMulNBits loses nothing when it rounds a block to int8
    scales = np.array([[1, 2, 3], [4, 1, 2]], np.float16) / np.float16(64)
    grid = Grid(ml_dtypes.int4, scales, None, "axis = 0, block_size = 16")
    yield unit(
        "qdq-weight-only-int4-fp16",
        "Blocks of int4 weights with float16 scales multiply float16 activations.",
        "y = MatMul(x, w)",
        None,
        opset=21,
        inputs={"x": (steps / 64).astype(np.float16)},
        w=Operand(grid, integers(32, 3, low=-8, high=7, dtype=ml_dtypes.int4), constant=True),
    ).stating(atol=0.01)  # a CPU that has float16 may add in it


def _propagation() -> Iterator[Recipe]:
    yield unit(
        "qdq-unsqueeze",
        "A pair that is copied past an Unsqueeze reaches every reader of its result.",
        "moved = Unsqueeze(x, axes)  y = Neg(moved)",
        None,
        x=activation(2, 3),
        axes=[1],
    ).vary(read_in_branch("moved"))
    yield unit(
        "qdq-reshape-int8",
        "The pair that is copied past a Reshape has an output_dtype that fits its zero point.",
        "y = Reshape(x, shape)",
        None,
        opset=21,
        x=activation(2, 3, grid=S8),
        shape=[3, 2],
    ).vary(in_branch(own_constants=True))
    yield sketch(
        "quantize-transposed-fp16-by-fp32-scale",
        "From opset 23 a scale may have another type than the data, and a pair that is copied must not change that.",
        "turned = Transpose(x)  y = QuantizeLinear(turned, scale, zero)",
        {"x": (integers(2, 3, low=-100, high=100).sample("levels") / 32).astype(np.float16)},
        opset=23,
        scale=1 / 32,
        zero=np.array(0, np.int8),
    )


def recipes() -> Iterator[Recipe]:
    yield from _integer_forms()
    yield from _weights_only()
    yield from _propagation()
