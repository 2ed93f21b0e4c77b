"""Graphs that the XNNPACK provider gets wrong."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.data import floats, integers
from epgate.recipes.recipe import Recipe
from epgate.recipes.sketch import sketch
from epgate.recipes.variations import in_branch, symbolic


def recipes() -> Iterator[Recipe]:
    x, w = floats(1, 1, 2, 2, dtype=np.float16), np.full((1, 1, 1, 1), -1.5, np.float16)
    bias = np.array([-0.5], np.float16)
    yield sketch(
        "conv-with-bias-fp16",
        "A float16 Conv adds its bias.",
        "y = Conv(x, w, bias)",
        {"x": x},
        w=w,
        bias=bias,
    )
    yield sketch(
        "conv-then-clip-fp16",
        "A float16 Conv is clipped between two float16 bounds.",
        "convolved = Conv(x, w, bias)  y = Clip(convolved, low, high)",
        {"x": x},
        w=w,
        bias=bias,
        low=np.float16(-1.5),
        high=np.float16(2.5),
    )
    yield sketch(
        "quantized-conv",
        "A Conv between QDQ nodes finds its scales and zero points.",
        """x = DequantizeLinear(x_q, scale, zero)  w = DequantizeLinear(w_q, scale, zero)
           convolved = Conv(x, w)  y = QuantizeLinear(convolved, scale, zero)""",
        {"x_q": integers(1, 1, 2, 2, low=-40, high=40, dtype=np.int8)},
        w_q=np.full((1, 1, 1, 1), 8, np.int8),
        scale=0.25,
        zero=np.int8(0),
    ).vary(in_branch())
    yield sketch(
        "matmul-add-rows",
        "A MatMul and an Add give a row for each row of the input.",
        "product = MatMul(x, w)  y = Add(product, bias)",
        {"x": floats(2, 3)},
        w=floats(3, 2),
        bias=floats(2),
    ).vary(symbolic("x", axes=[0]))
    yield sketch(
        "matmul-add-of-transposed-input",
        "A Transpose, a MatMul and an Add that become one Gemm give every row.",
        "turned = Transpose(x)  product = MatMul(turned, w)  y = Add(product, bias)",
        {"x": floats(2, 3)},
        w=floats(2, 2),
        bias=floats(2),
    )
    yield sketch(
        "softmax-after-conv-1d",
        "A Softmax after a Conv of one spatial axis runs along that axis, and not along the channels.",
        "convolved = Conv(x, w)  y = Softmax(convolved)",
        {"x": floats(1, 1, 3)},
        w=floats(2, 1, 1),
    )
    yield sketch(
        "quantize-after-fed-pad",
        "A QuantizeLinear reads a Pad whose pads, and so whose shape, are known only at run time.",
        "padded = Pad(x, pads)  y = QuantizeLinear(padded, scale, zero)",
        {"x": integers(1, 2, 2, low=-9, high=9, dtype=np.float32), "pads": [0, 1, 0, 0, 0, 1]},
        scale=0.25,
        zero=np.int8(0),
    )
    yield sketch(
        "linear-resize-uint8",
        "A linear Resize doubles a uint8 image.",
        'y = Resize <mode = "linear"> (x, "", scales)',
        {"x": np.array([[[[0, 16], [32, 64]]]], np.uint8)},
        scales=[1.0, 1.0, 2.0, 2.0],
    ).vary(symbolic("x", axes=[0, 2, 3]))
    yield sketch(
        "resize-to-sizes-that-are-an-output",
        "The sizes of a Resize are the Shape of another input, and an output too.",
        'sizes = Shape(like)  y = Resize <mode = "linear"> (x, "", "", sizes)',
        {"x": floats(1, 1, 2, 2), "like": floats(1, 1, 4, 4)},
        outputs="y, sizes",
    )
    yield sketch(
        "averagepool-output-read-by-relu",
        "The result of an AveragePool is an output, and a Relu reads it too.",
        "pooled = AveragePool <kernel_shape = [1, 2]> (x)  y = Relu(pooled)",
        {"x": floats(1, 1, 2, 3)},
        outputs="pooled, y",
    )
    yield sketch(
        "quantized-averagepool-without-zero-point",
        "The QuantizeLinear after an AveragePool omits its zero point.",
        """x = DequantizeLinear(x_q, scale, zero)
           pooled = AveragePool <count_include_pad = 1, kernel_shape = [2, 3]> (x)
           y = QuantizeLinear(pooled, scale)""",
        {"x_q": np.array([[[[10, 20, 40], [8, 102, 60]]]], np.uint8)},
        scale=0.25,
        zero=np.uint8(4),
    )
    yield sketch(
        "maxpool-strides-past-its-window",
        "The strides of a MaxPool are longer than its window, so it skips pixels.",
        "y = MaxPool <kernel_shape = [1, 2], strides = [3, 3]> (x)",
        {"x": floats(1, 1, 4, 5)},
    )
    yield sketch(
        "linear-resize-to-sizes-fp16",
        "A linear Resize of opset 19 takes a float16 image to sizes that fold into a constant.",
        'sizes = Shape(like)  y = Resize <mode = "linear"> (x, "", "", sizes)',
        {"x": x, "like": floats(1, 1, 4, 4, dtype=np.float16)},
        opset=19,
    )
    yield sketch(
        "maxpool-of-int16-without-zero-point",
        "A MaxPool reads int16 values that are dequantized with no zero point.",
        "x = DequantizeLinear(x_q, scale)  y = MaxPool <kernel_shape = [2, 3]> (x)",
        {"x_q": integers(1, 1, 2, 3, low=-999, high=999, dtype=np.int16)},
        opset=21,
        scale=0.03125,
    )
