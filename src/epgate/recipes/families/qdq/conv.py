"""A Conv between DequantizeLinear and QuantizeLinear, which becomes a QLinearConv where that op can say the same."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.data import Data, floats, integers
from epgate.recipes.families.qdq._units import (
    ISSUES,
    S8,
    U16,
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
from epgate.recipes.sketch import sketch
from epgate.recipes.variations import in_branch, overridable, tapped

_IMAGE, _FILTERS = (1, 3, 3, 4), (3, 3, 2, 2)
_RESULT = result()


def _conv(
    name: str, purpose: str, into: Grid = _RESULT, *, op: str = "Conv", opset: int = 13, **changes: Operand | Data
) -> Recipe:
    """Three channels on both sides, so that a scale for each fits the wrong axis too."""
    values = {"x": activation(*_IMAGE), "w": weights(*_FILTERS), **changes}
    return unit(f"conv-{name}", purpose, f"r = {op}({', '.join(values)})", into, opset=opset, inputs=None, **values)


def _quantized() -> Iterator[Recipe]:
    plain = _conv(
        "padded",
        "A quantized Conv pads with the zero point, and adds its bias.",
        op="Conv <pads = [1, 0, 0, 1]> ",
        b=bias(3),
    )
    yield plain.rewritten({"QLinearConv": 1, "Conv": 0}, since="extended", until="extended")
    yield plain.vary(tapped("r"))
    yield plain.vary(overridable("x_scale", 1 / 16))
    yield plain.vary(in_branch())
    yield _conv("int8", "A Conv of int8 by int8 keeps its signs.", result(np.int8), x=activation(*_IMAGE, grid=S8))
    yield _conv("uint8-to-int8", "A quantized Conv may change the sign of its type.", result(np.int8))
    yield _conv(
        "16-bit",
        "No QLinearConv takes 16 bits.",
        result(np.int16, 2001),
        opset=21,
        x=Operand(U16, floats(*_IMAGE, low=32000, high=34000, dtype=np.uint16)),
    )
    yield _conv(
        "per-filter",
        "Each filter has its own scale, and so has its bias.",
        result(steps=401),
        w=weights(*_FILTERS, grid=per_axis(0)),
        b=bias(3, scale=[1 / 2048, 1 / 1024, 1 / 512]),
    ).rewritten({"QLinearConv": 1}, since="extended", until="extended")
    yield _conv(
        "per-filter-zero-points",
        "Each filter may have its own zero point.",
        result(steps=401),
        w=weights(*_FILTERS, grid=per_axis(0, [3, -5, 9])),
    )
    yield _conv(
        "per-input-channel",
        "Scales along the input channels of the weights are not those of the filters.",
        result(steps=401),
        w=weights(*_FILTERS, grid=per_axis(1)),
    )
    yield _conv(
        "per-channel-image",
        "The image may have a scale for each channel.",
        x=activation(*_IMAGE, grid=per_axis(1, [121, 130, 110], np.uint8)),
    )
    yield _conv("per-channel-result", "The result may have a scale for each channel.", result_per_axis(1))
    yield _conv(
        "bias-own-scale", "A bias need not have the product of the other two scales.", b=bias(3, scale=1 / 512)
    ).stating(upstream=(f"{ISSUES}/24711",))
    yield _conv("bias-zero-point", "An 8-bit bias with a zero point is no int32 bias.", b=weights(3, grid=S8))
    yield _conv(
        "no-zero-points",
        "Zero points that are left out are zero.",
        Grid(np.uint8, 201 / 2048, None),
        x=activation(*_IMAGE, grid=Grid(np.uint8, 1 / 32, None)),
        w=weights(*_FILTERS, grid=Grid(np.int8, 1 / 64, None)),
    )


def _with_floats() -> Iterator[Recipe]:
    """The float biases lie on the grid that a rewrite would give them."""
    biased = _conv("float-bias", "A float bias may be quantized, so that the Conv runs in integers.", b=floats(3))
    yield biased.rewritten({"QLinearConv": 1}, since="extended", until="extended")
    yield biased.vary(overridable("b", floats(3)))
    yield _conv(
        "float-bias-per-channel-result",
        "A Conv with a float bias and a scale for each output channel runs unfused.",
        result_per_axis(1),
        b=floats(3),
    ).stating(upstream=(f"{ISSUES}/24518",))
    yield _conv(
        "float-bias-beyond-int32",
        "A float bias that int32 cannot hold at the product of the scales keeps its value.",
        w=weights(*_FILTERS, grid=Grid(np.int8, 2.0**-30, 0)),
        b=[3.0, -1.5, 5.25],
    )
    yield _conv(
        "float-weights",
        "Float weights that the model does not quantize keep their precision.",
        result(steps=101),
        w=floats(*_FILTERS, low=-1, high=1),
    )
    yield _conv(
        "transposed-float-bias",
        "The filters of a ConvTranspose lie along its second axis, and so do their scales.",
        result(steps=401),
        op="ConvTranspose",
        w=weights(*_FILTERS, grid=per_axis(1)),
        b=floats(3),
    )


def _channels_and_branches() -> Iterator[Recipe]:
    yield unit(
        "qdq-conv-per-channel-result-no-zero-point",
        "The result of a Conv may have a scale for each channel and no zero point.",
        "r = Conv(x, w)",
        Grid(np.uint8, [201 / 2048, 301 / 2048], None),
        x=activation(1, 2, 3, 3),
        w=weights(2, 2, 1, 1),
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


def recipes() -> Iterator[Recipe]:
    yield from _quantized()
    yield from _with_floats()
    yield from _channels_and_branches()
