"""Graphs that the OpenVINO provider gets wrong."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.data import floats, integers
from epgate.recipes.recipe import Recipe, recipe
from epgate.recipes.sketch import sketch


def recipes() -> Iterator[Recipe]:
    yield sketch(
        "weights-with-fed-zero-point",
        "Constant weights are dequantized with a zero point that is fed, in the second run as in the first.",
        "w = DequantizeLinear(w_q, w_scale, w_zero)  y = MatMul(x, w)",
        {"x": floats(1, 1, low=1), "w_zero": np.uint8(60)},
        w_q=np.array([[101]], np.uint8),
        w_scale=0.015625,
    )
    yield recipe(
        "if-passes-on-then-doubles",
        "An If whose first branch hands its input on gives the other branch's value in the next run.",
        """(choice, float[N, 1, 1] x) => (y) {
            y = If <
                then_branch = taken () => (kept) { kept = Identity(x) },
                else_branch = other () => (doubled) { doubled = Add(x, x) }
            > (choice)
        }""",
        {"choice": True, "x": floats(1, 1, 1, low=1)},
        {"choice": False, "x": floats(1, 1, 1, low=1)},
        about=["If"],
    )
    yield sketch(
        "concat-output-read-by-abs",
        "An output of a Concat keeps its signs when an Abs reads it too.",
        "y = Concat <axis = 0> (x, rest)  sizes = Abs(y)",
        {"x": integers(1, low=1, high=9)},
        outputs="y, sizes",
        rest=[-1],
    )
    yield sketch(
        "sub-of-row-after-transposed-sum",
        "A row is subtracted along the last axis, after a sum between two Transposes.",
        """turned = Transpose <perm = [1, 2, 0]> (x)  sums = ReduceSum <keepdims = 0> (turned, axes)
           back = Transpose(sums)  y = Sub(back, row)""",
        {"x": floats(2, 2, 1)},
        axes=[-2],
        row=[[0.125, 0.25]],
    )
    yield sketch(
        "quantize-after-div-that-adds-axis",
        "A divisor of higher rank adds an axis, which the QuantizeLinear after it keeps.",
        "quotient = Div(x, divisor)  y = QuantizeLinear(quotient, scale, zero)",
        {"x": integers(1, 1, low=1, high=3, dtype=np.float32)},
        divisor=[[[0.5]]],
        scale=0.03125,
        zero=np.uint8(0),
    )
    yield sketch(
        "gather-of-scalar-after-transposed-dequantize",
        "A Gather by a scalar drops its axis, after a Transpose of values that are dequantized per axis.",
        """x = DequantizeLinear <axis = -1> (q, scale, zero)  turned = Transpose <perm = [0, 3, 1, 2]> (x)
           y = Gather(turned, last)""",
        {"q": integers(1, 1, 1, 2, low=-99, high=99, dtype=np.int8)},
        scale=[0.015625, 0.03125],
        zero=np.zeros(2, np.int8),
        last=-1,
    )
    yield sketch(
        "dropout-from-input-to-output",
        "A Dropout hands an input straight to an output, beside a node that does some work.",
        "kept = Dropout(x)  y = Mul(other, other)",
        {"x": floats(2, 3), "other": floats(2, 3)},
        outputs="kept, y",
    )
    yield recipe(
        "branch-folds-away-its-input",
        "An input that only a branch reads is no longer needed once its Shape is folded.",
        """(x, choice) => (y) {
            y = If <
                then_branch = taken () => (int64[1] size) { size = Shape <start = 1> (x) },
                else_branch = other () => (int64[1] none) { none = Constant <value = int64[1] {0}> () }
            > (choice)
        }""",
        {"x": floats(2, 3), "choice": True},
        opset=15,
        about=["If"],
    )
