"""Graphs that the QNN provider gets wrong."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.data import floats, integers
from epgate.recipes.recipe import Recipe
from epgate.recipes.sketch import sketch
from epgate.recipes.variations import read_in_branch


def recipes() -> Iterator[Recipe]:
    yield sketch(
        "pair-saturates-between-float-ops",
        "A QDQ pair between two float ops clips what lies outside its range.",
        """sum = Add(a, b)  q = QuantizeLinear(sum, scale, zero)
           back = DequantizeLinear(q, scale, zero)  y = Relu(back)""",
        {"a": integers(2, 4, low=4, high=9, dtype=np.float32), "b": integers(2, 4, low=4, high=9, dtype=np.float32)},
        scale=0.0625,
        zero=np.int8(3),
    )
    yield sketch(
        "add-widens-before-mul",
        "A constant that is added widens the last axis, and the product after it keeps every column.",
        "sum = Add(x, offsets)  y = Mul(sum, half)",
        {"x": floats(1, 1, 1, 1, low=1)},
        offsets=[1.0, 2.0],
        half=0.5,
    )
    yield sketch(
        "pow-of-constants",
        "A Pow of two constants is right when nothing has folded it.",
        "squares = Pow(base, two)  y = Neg(x)",
        {"x": floats(2)},
        outputs="squares, y",
        base=[[[-1.5]], [[0.5]]],
        two=2.0,
    )
    yield sketch(
        "softplus-after-norm-of-nine-rows",
        "The last of nine rows goes through LayerNormalization and Softplus as the others do.",
        "normalized = LayerNormalization(x, scale, bias)  y = Softplus(normalized)",
        {"x": np.tile(np.array([0.25, -1.25], np.float32), (9, 1, 1))},
        opset=17,
        scale=[-1.75, -0.5],
        bias=[0.75, 0.75],
    )
    yield sketch(
        "transpose-keeps-shape",
        "A Transpose moves the values even where the shape stays as it was.",
        "y = Transpose(x)",
        {"x": floats(2, 1, 2)},
    ).vary(read_in_branch("y"))
    yield sketch(
        "pad-with-zeros-alone",
        "A Pad fills what it adds with zeros.",
        "y = Pad(x, pads)",
        {"x": floats(2, 3, 5)},
        pads=[0, 0, 0, 0, 2, 1],
    )
    yield sketch(
        "transpose-of-int64-into-reshape",
        "A Transpose of int64 feeds a Reshape whose target is known only at run time.",
        "turned = Transpose(x)  y = Reshape(turned, shape)",
        {"x": integers(2, 3, low=0, high=9), "shape": [6]},
    )
    yield sketch(
        "transpose-of-argmax",
        "The indices of an ArgMax are transposed into an int64 output.",
        "best = ArgMax(x)  y = Transpose(best)",
        {"x": np.array([[[0, 5, 1], [4, 0, 2]], [[3, 1, 0], [2, 6, 7]]], np.float32)},
    )
    yield sketch(
        "shape-unsqueezed-and-squeezed",
        "A shape that gains an axis and loses it again is still the shape of a ConstantOfShape.",
        """dims = Shape(x)  row = Unsqueeze(dims, axes)  shape = Squeeze(row, axes)
           zeros = ConstantOfShape(shape)  y = Mul(zeros, factor)""",
        {"x": floats(1, 2, 1), "factor": floats()},
        opset=14,
        axes=[-2],
    )
    yield sketch(
        "attention-scores-alone",
        "Only the scores of an Attention are read, and its first output is left unused.",
        'unused, "", "", scores = Attention(q, k, v)  y = Transpose(scores)',
        {"q": floats(1, 2, 3, 4), "k": floats(1, 2, 3, 4), "v": floats(1, 2, 3, 4)},
        opset=23,
    )
