"""Graphs on which a hunt saw an optimizer fail that moves Transposes or changes a layout."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.data import floats
from epgate.recipes.families.resize._single import multiples
from epgate.recipes.recipe import Recipe
from epgate.recipes.sketch import sketch


def _quantized() -> Iterator[Recipe]:
    yield sketch(
        "transpose-of-output-then-quantize",
        "A graph output keeps its precision though its Transpose is quantized.",
        """h = Neg(x)  t = Transpose <perm = [1, 0]> (h)
           q = QuantizeLinear(t, scale, zero)  y = DequantizeLinear(q, scale, zero)""",
        {"x": floats(2, 3)},
        outputs="h, y",
        scale=75 / 2048,
        zero=np.uint8(3),
    )


def _pads() -> Iterator[Recipe]:
    yield sketch(
        "transpose-pad-axes-reordered",
        "Pads for every axis follow the order of `axes`, also between Transposes that swap two of them.",
        """t = Transpose <perm = [0, 2, 1]> (x)  padded = Pad(t, pads, "", axes)
           y = Transpose <perm = [0, 2, 1]> (padded)""",
        {"x": floats(2, 3, 4)},
        opset=18,
        pads=[1, 0, 0, 0, 2, 0],
        axes=[1, 2, 0],
    )


def _resizes() -> Iterator[Recipe]:
    yield sketch(
        "transpose-resize-sizes-apart",
        "A linear Resize in NHWC, by sizes, is not given a layout in which its two axes lie apart.",
        """t = Transpose <perm = [0, 3, 1, 2]> (x)  resized = Resize <mode = "linear"> (t, "", "", sizes)
           y = Transpose <perm = [0, 2, 3, 1]> (resized)""",
        {"x": floats(1, 2, 2, 3)},
        sizes=[1, 6, 4, 2],
    )
    yield sketch(
        "transpose-resize-cubic-uint8",
        "A cubic Resize of 8-bit pixels in NHWC is not given a layout that has only a kernel for floats.",
        """t = Transpose <perm = [0, 2, 3, 1]> (x)
           resized = Resize <mode = "cubic", coordinate_transformation_mode = "asymmetric"> (t, "", scales)
           y = Transpose <perm = [0, 3, 1, 2]> (resized)""",
        {"x": multiples(32, 1, 2, 3, 4, dtype="uint8", low=64, high=192)},  # the weights are 32nds
        scales=[1.0, 2, 1, 1],
    )


def _products() -> Iterator[Recipe]:
    yield sketch(
        "transpose-cast-matmul-unfused",
        "A Transpose that a MatMul cannot take over may still reach it through a Cast.",
        "t = Transpose <perm = [1, 2, 0]> (x)  wide = Cast <to = 1> (t)  y = MatMul(wide, w)",
        {"x": floats(3, 2, 4, dtype=np.float16)},
        w=floats(3, 5),
    ).stating(upstream=("https://github.com/microsoft/onnxruntime/issues/28392",))


def recipes() -> Iterator[Recipe]:
    yield from _quantized()
    yield from _pads()
    yield from _resizes()
    yield from _products()
