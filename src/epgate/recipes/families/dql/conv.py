"""DynamicQuantizeLinear into ConvInteger, whose padding must stand for 0 and not for level 0."""

from collections.abc import Iterator, Sequence

import numpy as np
import numpy.typing as npt

from epgate.recipes.data import floats
from epgate.recipes.families.dql._inputs import quantized, runs, scales, zero_points
from epgate.recipes.recipe import Recipe, recipe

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


def _layer() -> Recipe:
    return recipe(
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


def recipes() -> Iterator[Recipe]:
    yield _layer()
    yield _conv("int8-weights", "takes int8 weights, the quantizer's default", dtype=np.int8)
    yield _conv("per-channel", "takes a zero point for each filter", w_zero=[3])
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
    yield _conv("grouped", "keeps each group of filters to its channels", "group = 2", x=(2, 4, 3, 4), w=(6, 2, 2, 3))
    yield _conv("1d", "pads and strides a sequence", "pads = [2, 1], strides = [2]", x=(2, 2, 9), w=(3, 2, 3))
    yield _conv("3d", "pads a volume", "pads = [1, 0, 0, 0, 0, 1]", x=(1, 2, 2, 3, 4), w=(2, 2, 2, 2, 3))
