"""What hunts found on the lane `tract`."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.data import floats, integers
from epgate.recipes.recipe import Recipe, recipe
from epgate.recipes.sketch import sketch


def _strides() -> Iterator[Recipe]:
    """tract takes the stride out of a Conv with a kernel of 1, and moves it up the graph."""
    yield sketch(
        "strided-conv-after-skip-simplified",
        "SkipSimplifiedLayerNormalization covers its whole axis, even if a strided Conv reads only half of it.",
        "normed = com.microsoft.SkipSimplifiedLayerNormalization <epsilon = 1e-5> (x, skip, gamma)"
        "  y = Conv <strides = [2]> (normed, w)",
        {"x": floats(1, 1, 6), "skip": floats(1, 1, 6)},
        gamma=floats(6),
        w=[[[0.5]]],
    )
    yield sketch(
        "strided-conv-after-merged-axes",
        "A Conv may stride along an axis that a Reshape has merged from two.",
        "merged = Reshape(x, shape)  y = Conv <strides = [3]> (merged, w)",
        {"x": floats(1, 1, 2, 3)},
        shape=[1, 1, 6],
        w=[[[0.5]]],
    )


def _branches() -> Iterator[Recipe]:
    yield recipe(
        "if-of-constants-then-neg",
        "The reader of an If gets the branch that is taken, also when both branches give constants.",
        """(taken) => (y) {
            chosen = If <then_branch = same () => (float[2] once) { once = Identity(k) },
                         else_branch = doubled () => (float[2] twice) { twice = Add(k, k) }> (taken)
            y = Neg(chosen)
        }""",
        {"taken": True},
        {"taken": False},
        constants={"k": [0.75, -1.5]},
        about=["If"],
    )
    yield recipe(
        "if-of-fed-range-or-empty",
        "One branch of an If may give a Range of a length that is fed, and the other an empty constant.",
        """(taken, limit) => (y) {
            y = If <then_branch = counted () => (int64[?] steps) { steps = Range(start, limit, step) },
                    else_branch = empty () => (int64[0] none) { none = Constant <value = int64[0] {}> () }> (taken)
        }""",
        {"taken": True, "limit": 3},
        {"taken": False, "limit": 3},
        constants={"start": 0, "step": 1},
        about=["If"],
    )


def _kernels() -> Iterator[Recipe]:
    yield sketch(
        "range-away-from-size",
        "A Range that steps away from its limit is empty, also when the limit is the size of a tensor.",
        "limit = Size(x)  y = Range(start, limit, step)",
        {"x": floats(2)},
        start=-4,
        step=-1,
    )
    yield recipe(
        "reduce-sum-of-empty-vector",
        "The sum of no elements is 0.",
        "(x) => (y) { y = ReduceSum(x, axes) }",
        {"x": floats(3)},
        {"x": floats(0)},
        constants={"axes": [0]},
        about=["ReduceSum"],
    )
    yield sketch(
        "gemm-with-addend-fp16",
        "A float16 Gemm with a third input gives float16, although `beta` is a float32 attribute.",
        "y = Gemm(a, b, c)",
        {"a": floats(2, 3, dtype=np.float16), "b": floats(3, 4, dtype=np.float16), "c": floats(4, dtype=np.float16)},
    )
    yield sketch(
        "gemm-with-constant-addend-fp64",
        "A float64 Gemm may have a constant third input, although `beta` is a float32 attribute.",
        "y = Gemm(a, b, c)",
        {"a": floats(2, 3, dtype=np.float64), "b": floats(3, 4, dtype=np.float64)},
        c=floats(4, dtype=np.float64),
    )
    yield sketch(
        "nearest-resize-of-large-int32",
        "A nearest Resize copies integers exactly, also those that float32 cannot hold.",
        'y = Resize <nearest_mode = "ceil"> (x, "", scales)',
        {"x": integers(1, 1, 2, 2, low=2**30, high=2**31 - 1, dtype=np.int32)},
        scales=[1.0, 1.0, 2.0, 2.0],
    )
    yield sketch(
        "requantize-int8-to-uint8",
        "What is dequantized from int8 may be quantized to uint8.",
        "real = DequantizeLinear(x, x_scale, x_zero)  y = QuantizeLinear(real, y_scale, y_zero)",
        {"x": integers(2, 3, low=-50, high=50, dtype=np.int8)},
        x_scale=0.0625,
        x_zero=np.int8(3),
        y_scale=0.03125,
        y_zero=np.uint8(121),
    )
    yield sketch(
        "erf-gelu-with-vector-for-one",
        "The erf form is no Gelu when what is added to the Erf is a vector that only begins with 1.",
        "arg = Div(x, root2)  f = Erf(arg)  gate = Add(f, one)  part = Mul(x, gate)  y = Mul(part, half)",
        {"x": floats(3, 2)},
        root2=2**0.5,
        one=[1.0, 2.0],
        half=0.5,
    )


def _lengths() -> Iterator[Recipe]:
    yield recipe(
        "linear-resize-of-no-columns",
        "An axis of length 0 stays empty when it is scaled, and the others are scaled as ever.",
        '(x) => (y) { y = Resize <mode = "linear"> (x, "", scales) }',
        {"x": floats(1, 1, 2, 2)},
        {"x": floats(1, 1, 2, 0)},
        constants={"scales": [1.0, 1.0, 2.0, 2.0]},
        about=["Resize"],
    )
    yield sketch(
        "slice-empties-new-axis",
        "A Slice may leave nothing of the axis that an Unsqueeze has added.",
        "raised = Unsqueeze(x, axes)  y = Slice(raised, starts, ends, axes)",
        {"x": floats(2, 3)},
        axes=[1],
        starts=[0],
        ends=[-1],
    )
    yield sketch(
        "pad-of-shape",
        "A shape is an int64 tensor like any other, and can be padded.",
        "dims = Shape(x)  y = Pad(dims, pads)",
        {"x": floats(2, 3)},
        pads=[2, 1],
    )
    yield recipe(
        "reshape-of-nonzero-into-triples",
        "A Reshape may divide a length that depends on the data.",
        "(keep) => (y) { found = NonZero(keep)  y = Reshape(found, shape) }",
        {"keep": [True, False, True, True, False, False]},
        {"keep": [True] * 6},
        constants={"shape": [-1, 3]},
        about=["NonZero", "Reshape"],
    )


def _fed_operands() -> Iterator[Recipe]:
    yield sketch(
        "slice-fed-end-without-axes",
        "A Slice without `axes` cuts as many axes as it has bounds, also when a bound is fed.",
        'y = Slice(x, starts, ends, "", steps)',
        {"x": floats(4, 2), "ends": [3]},
        starts=[1],
        steps=[1],
    )
    yield sketch(
        "dequantize-fed-zero-point",
        "The zero point of a DequantizeLinear may be fed while its scale is constant.",
        "y = DequantizeLinear(x, scale, zero)",
        {"x": integers(2, 3, low=0, high=255, dtype=np.uint8), "zero": integers(low=1, high=255, dtype=np.uint8)},
        scale=0.0625,
    )
    yield sketch(
        "batch-norm-fed-scale",
        "The scale of a BatchNormalization may be fed.",
        "y = BatchNormalization(x, scale, bias, mean, variance)",
        {"x": floats(1, 2, 3), "scale": floats(2)},
        bias=floats(2),
        mean=floats(2),
        variance=floats(2, low=0.5),
    )
    yield recipe(
        "shape-of-fed-range",
        "The length of a Range with a fed limit and step can be read.",
        "(limit, step) => (y) { steps = Range(start, limit, step)  y = Shape(steps) }",
        {"limit": 3, "step": 1},
        {"limit": 5, "step": 2},
        constants={"start": -4},
        about=["Range", "Shape"],
    )


def recipes() -> Iterator[Recipe]:
    yield from _strides()
    yield from _branches()
    yield from _kernels()
    yield from _lengths()
    yield from _fed_operands()
