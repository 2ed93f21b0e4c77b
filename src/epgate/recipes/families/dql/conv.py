"""DynamicQuantizeLinear into ConvInteger, whose padding must stand for 0 and not for level 0."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import numpy.typing as npt

from epgate.recipes.data import Data, floats
from epgate.recipes.families.dql._inputs import quantized, runs, scales, zero_points
from epgate.recipes.recipe import Recipe, recipe
from epgate.recipes.variations import between_transposes, empty, overridable, tapped

_ABOUT = ("DynamicQuantizeLinear", "ConvInteger")


def _conv(
    name: str,
    purpose: str,
    attributes: str = "",
    *,
    x: Sequence[int] = (1, 2, 4, 5),
    w: Sequence[int] = (3, 2, 2, 3),
    w_zero: Sequence[int] = (),
    dtype: npt.DTypeLike = np.uint8,
) -> Recipe:
    graph = f"""(x) => (y, x_scale) {{
        q, x_scale, x_zero = DynamicQuantizeLinear(x)
        y = ConvInteger {f"<{attributes}>" if attributes else ""} (q, w, x_zero, w_zero)
    }}"""
    constants = {"w": quantized(*w, dtype=dtype), "w_zero": zero_points(*w_zero, dtype=dtype)}
    sentence = f"ConvInteger {purpose}."
    return recipe(
        f"conv-{name}", sentence, graph, *runs(*x), constants=constants, opset=11, about=_ABOUT, rtol=1e-6, atol=0
    )


def _layers() -> Iterator[Recipe]:
    layer = recipe(
        "conv-layer-with-bias",
        "The quantizer scales the sums of a convolution, then adds its bias, reshaped to lie along the channels.",
        """(x) => (y) {
            q, x_scale, x_zero = DynamicQuantizeLinear(x)
            sums = ConvInteger <kernel_shape = [3, 3], pads = [1, 1, 1, 1]> (q, w, x_zero, w_zero)
            wide = Cast <to = 1> (sums)
            scale = Mul(x_scale, w_scale)
            product = Mul(wide, scale)
            channel_bias = Reshape(bias, along_channels)
            y = Add(product, channel_bias)
        }""",
        *runs(2, 2, 4, 3),
        constants={
            "w": quantized(3, 2, 3, 3),
            "w_scale": scales(),
            "w_zero": zero_points(),
            "bias": floats(3),
            "along_channels": [1, -1, 1, 1],
        },
        about=_ABOUT,
    )
    yield layer.rewritten({"ConvInteger": 1, "Reshape": 0}, until="extended")
    yield layer.vary(tapped("sums", "q"))
    yield layer.vary(between_transposes())
    yield layer.vary(empty("x"))
    yield layer.vary(overridable("w", quantized(3, 2, 3, 3)))


def _alone(
    name: str,
    purpose: str,
    operands: str,
    attributes: str = "pads = [1, 0, 0, 2]",
    given: Mapping[str, Data] | None = None,
) -> Recipe:
    offered = {"x": quantized(1, 2, 3, 4), "w": quantized(3, 2, 2, 3), "x_zero": zero_points(), "w_zero": zero_points()}
    feed = {key: value for key, value in {**offered, **(given or {})}.items() if key in operands.split(", ")}
    graph = f"({', '.join(feed)}) => (y) {{ y = ConvInteger <{attributes}> ({operands}) }}"
    return recipe(f"conv-{name}", f"ConvInteger {purpose}.", graph, feed, feed, opset=10, about=["ConvInteger"])


def _operands() -> Iterator[Recipe]:
    every = "x, w, x_zero, w_zero"
    yield _alone("no-zero-points", "pads with level 0 where it has no zero points", "x, w")
    yield _alone("only-x-zero-point", "takes a zero point of x alone", "x, w, x_zero")
    yield _alone("omitted-x-zero-point", "takes a zero point of w after an omitted one", "x, w, , w_zero").stating(
        upstream=("https://github.com/microsoft/onnxruntime/issues/23927",)
    )
    yield _alone("omitted-w-zero-point", "takes an empty name for its last input", 'x, w, x_zero, ""')
    yield _alone(
        "zero-points-at-the-ends",
        "takes zero points of 255 and 0",
        every,
        given={"x_zero": np.uint8(255), "w_zero": np.uint8(0)},
    )
    signed_x = {"x": quantized(1, 2, 3, 4, dtype=np.int8), "x_zero": zero_points(dtype=np.int8)}
    signed_w = {"w": quantized(3, 2, 2, 3, dtype=np.int8), "w_zero": zero_points(dtype=np.int8)}
    yield _alone("int8-input", "pads an int8 input with a negative zero point", every, given=signed_x)
    yield _alone("int8-both", "takes int8 on both sides", every, given=signed_x | signed_w)
    yield _alone(
        "int8-1d",
        "pads a sequence of int8 with a negative zero point",
        every,
        "pads = [2, 1]",
        given=signed_x | {"x": quantized(2, 2, 5, dtype=np.int8), "w": quantized(3, 2, 3)},
    )
    yield _conv("int8-weights", "takes int8 weights, the quantizer's default", dtype=np.int8).stating(
        upstream=("https://github.com/microsoft/onnxruntime/issues/15888",), fixed_by=(26585,)
    )
    yield _conv(
        "one-element-zero-point", "takes a vector of one zero point for its one filter", w=(1, 2, 2, 3), w_zero=[1]
    )
    yield _conv("per-channel", "takes a zero point for each filter", w_zero=[3])
    yield _conv("per-channel-grouped", "counts zero points across its groups", "group = 2", w=(4, 1, 2, 3), w_zero=[4])


def _groups() -> Iterator[Recipe]:
    yield _conv("grouped", "keeps each group of filters to its channels", "group = 2", x=(2, 4, 3, 4), w=(6, 2, 2, 3))
    yield _conv(
        "depthwise",
        "gives each channel its own filter",
        "group = 3, pads = [1, 1, 1, 1]",
        x=(2, 3, 3, 4),
        w=(3, 1, 3, 3),
    )
    yield _conv("depthwise-multiplier", "gives each channel two filters", "group = 2, strides = [2, 1]", w=(4, 1, 2, 3))
    yield _conv(
        "grouped-pointwise", "reads each group in place for a 1x1 kernel", "group = 2", x=(2, 4, 2, 3), w=(6, 2, 1, 1)
    )
    yield _conv(
        "grouped-strided-dilated-padded",
        "takes every attribute at once, each unlike on the two axes",
        "group = 2, strides = [2, 1], dilations = [1, 2], pads = [1, 2, 0, 1], kernel_shape = [2, 3]",
        x=(2, 4, 4, 5),
        w=(2, 2, 2, 3),
    )
    yield _conv(
        "1d-causal-depthwise",
        "pads a dilated sequence on the left alone",
        "group = 2, dilations = [2], pads = [4, 0]",
        x=(1, 2, 7),
        w=(2, 1, 3),
    )
    yield _conv(
        "3d-grouped-strided",
        "strides and dilates the groups of a volume",
        "group = 2, strides = [1, 2, 1], dilations = [1, 1, 2]",
        x=(1, 2, 2, 4, 4),
        w=(4, 1, 2, 2, 2),
    )


def _windows() -> Iterator[Recipe]:
    pointwise = (3, 2, 1, 1)
    yield _conv("strided", "leaves out what is past its last whole window", "strides = [3, 2]", x=(1, 2, 6, 6))
    yield _conv("valid", "pads nothing for VALID", 'auto_pad = "VALID", strides = [1, 2], dilations = [2, 1]')
    yield _conv("pointwise-strided", "skips pixels for a 1x1 kernel with strides", "strides = [2, 3]", w=pointwise)
    yield _conv(
        "pointwise-padded", "gives a border of 0 for a 1x1 kernel with pads", "pads = [0, 0, 1, 2]", w=pointwise
    )
    yield _conv("pads-past-kernel", "gives 0 for windows that lie wholly in the padding", "pads = [3, 0, 0, 4]")
    yield _conv("kernel-fills-input", "gives one pixel for a kernel as large as its input", w=(3, 2, 4, 5))
    yield _conv(
        "kernel-past-input",
        "takes a kernel that fits only with the padding",
        "pads = [1, 1, 1, 1]",
        x=(1, 2, 1, 2),
        w=(3, 2, 3, 3),
    )
    yield _conv("same-dilated", "counts the dilation in its padding", 'auto_pad = "SAME_UPPER", dilations = [2, 2]')
    yield _conv(
        "same-lower-1d",
        "puts the odd padding at the start of a sequence",
        'auto_pad = "SAME_LOWER"',
        x=(1, 2, 7),
        w=(3, 2, 4),
    )
    yield _conv("uneven-pads", "pads each side by its own amount, with the zero point", "pads = [0, 2, 1, 0]")
    yield _conv("same-upper", "puts the odd padding at the end", 'auto_pad = "SAME_UPPER"')
    yield _conv(
        "same-lower-strided",
        "puts the odd padding at the start, and counts the strides in it",
        'auto_pad = "SAME_LOWER", strides = [1, 2]',
        x=(1, 2, 4, 6),
    )
    yield _conv("dilated", "spreads its taps on one axis", "dilations = [2, 1], pads = [1, 1, 1, 1]")
    yield _conv("pointwise", "multiplies a batch by a 1x1 kernel", x=(2, 3, 2, 3), w=(4, 3, 1, 1))
    yield _conv("1d", "pads and strides a sequence", "pads = [2, 1], strides = [2]", x=(2, 2, 9), w=(3, 2, 3))
    yield _conv("3d", "pads a volume", "pads = [1, 0, 0, 0, 0, 1]", x=(1, 2, 2, 3, 4), w=(2, 2, 2, 2, 3))


def recipes() -> Iterator[Recipe]:
    yield from _layers()
    yield from _operands()
    yield from _groups()
    yield from _windows()
