"""Two QDQ pairs in a row, and a Relu or a Clip that the QuantizeLinear after it may make needless."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.data import Data, floats
from epgate.recipes.families.qdq._units import CONTRIB, ISSUES, PULLS, S8, U8, Grid, activation, unit
from epgate.recipes.recipe import Recipe
from epgate.recipes.sketch import sketch
from epgate.recipes.variations import overridable, tapped

_X = {"x": floats(4, 3, low=-8, high=8)}
_LEVELS = activation(4, 3, grid=Grid(np.uint8, 1 / 16, 128))


def _pairs(name: str, purpose: str, first: Grid, second: Grid, opset: int = 13) -> Recipe:
    nodes = f"""q = {first.call("QuantizeLinear", "x", "first")}
        middle = {first.call("DequantizeLinear", "q", "first")}
        again = {second.call("QuantizeLinear", "middle", "second")}
        y = {second.call("DequantizeLinear", "again", "second")}"""
    return sketch(
        f"pairs-{name}",
        purpose,
        nodes,
        _X,
        opset=opset,
        outputs="y",
        **first.constants("first"),
        **second.constants("second"),
    )


def _double_pairs() -> Iterator[Recipe]:
    equal = _pairs("equal", "The second of two equal QDQ pairs changes nothing.", U8, U8)
    yield equal.rewritten({"QuantizeLinear": 1})
    yield equal.vary(tapped("again"))
    yield equal.vary(overridable("second_zero", 30))
    yield _pairs(
        "other-zero-point",
        "Two pairs with one scale clip to where their ranges overlap, in steps of that scale.",
        U8,
        Grid(np.uint8, 1 / 32, 40),
    ).stating(upstream=(f"{ISSUES}/25259",))
    yield _pairs(
        "coarse-then-fine",
        "A fine pair does not bring back what a coarse one rounded away.",
        Grid(np.uint8, 1.0, 128),
        Grid(np.uint8, 1 / 16, 128),
    )
    yield _pairs(
        "other-sign",
        "A uint8 pair and an int8 pair each clip their own side.",
        Grid(np.uint8, 1 / 32, 20),
        Grid(np.int8, 1 / 32, 20),
    )
    yield _pairs(
        "per-axis",
        "Pairs with a scale for each column may agree in the first alone.",
        Grid(np.int8, [1 / 16] * 3, [0] * 3),
        Grid(np.int8, [1 / 16, 3 / 16, 5 / 16], [0] * 3),
    )
    yield sketch(
        "pairs-mixed-scale-types",
        "A float is quantized, then dequantized and quantized again with a float16 scale.",
        """q = QuantizeLinear(x, scale, zero)  middle = DequantizeLinear(q, half_scale, zero)
           again = QuantizeLinear(middle, half_scale, zero)  y = DequantizeLinear(again, half_scale, zero)""",
        _X,
        opset=19,
        scale=1 / 16,
        half_scale=np.float16(1 / 16),
        zero=np.uint8(121),
    ).stating(upstream=(f"{PULLS}/23771",), fixed_by=(23771,))
    yield sketch(
        "pairs-rescaling",
        "A DequantizeLinear may use another scale than the QuantizeLinear before it.",
        """q = QuantizeLinear(x, scale, zero)  middle = DequantizeLinear(q, doubled, zero)
           again = QuantizeLinear(middle, scale, zero)  y = DequantizeLinear(again, scale, zero)""",
        _X,
        scale=1 / 16,
        doubled=1 / 8,
        zero=np.uint8(121),
    )


def _relu(name: str, purpose: str, into: Grid, opset: int = 13) -> Recipe:
    return unit(f"relu-{name}", purpose, "r = Relu(x)", into, opset=opset, x=_LEVELS)


def _relus() -> Iterator[Recipe]:
    lowest = _relu(
        "lowest-zero-point",
        "A QuantizeLinear whose zero point is its lowest level does the work of a Relu.",
        Grid(np.int8, 1 / 32, -128),
    )
    yield lowest.rewritten({"Relu": 0}, since="extended")
    yield lowest.vary(overridable("y_zero", 0))
    yield _relu(
        "int8-zero-point-0", "int8 has levels below a zero point of 0, so its Relu stays.", Grid(np.int8, 1 / 32, 0)
    ).rewritten({"Relu": 1})
    yield _relu(
        "contrib-int16",
        "int16 has levels below a zero point of 0, so its Relu stays.",
        Grid(np.int16, 1 / 32, 0, domain=CONTRIB),
    ).stating(upstream=(f"{PULLS}/20187",), fixed_by=(20187,))
    yield _relu("uint16", "uint16 has levels below a zero point in its middle.", Grid(np.uint16, 1 / 32, 32768), 21)
    yield _relu(
        "per-axis",
        "A Relu stays unless the zero point of every column is the lowest level.",
        Grid(np.uint8, [1 / 32] * 3, [0, 100, 200]),
    )
    yield _relu(
        "output-dtype",
        "With no zero point, output_dtype says whether there are negative levels.",
        Grid(np.int8, 1 / 32, None, "output_dtype = 3"),
        21,
    )
    yield _relu(
        "negative-scale",
        "Under a negative scale, the lowest zero point clips the other side than a Relu.",
        Grid(np.uint8, -1 / 32, 0),
    )


def _clip(name: str, purpose: str, into: Grid, low: Data = 0.0, high: Data = 6.0, opset: int = 13) -> Recipe:
    return unit(f"clip-{name}", purpose, "r = Clip(x, low, high)", into, opset=opset, x=_LEVELS, low=low, high=high)


def _clips() -> Iterator[Recipe]:
    wide = _clip(
        "wider-than-grid",
        "A QuantizeLinear whose range lies within the bounds does the work of a Clip.",
        Grid(np.uint8, 1 / 64, 0),
    )
    yield wide.rewritten({"Clip": 0}, since="extended")
    yield wide.vary(overridable("high", 1.0))
    yield _clip("narrower-than-grid", "A Clip within the range of the grid stays.", S8, -1.0, 2.0).rewritten(
        {"Clip": 1}
    )
    yield _clip(
        "int16", "The range of int16 is wider than a Clip that covers int8.", Grid(np.int16, 1 / 32, 0), -4.0, 4.0, 21
    )
    yield _clip(
        "per-axis",
        "A Clip stays unless it covers the range of every column.",
        Grid(np.uint8, [1 / 128, 1 / 32, 1 / 16], [0] * 3),
        0.0,
        2.0,
    )
    yield _clip(
        "negative-scale",
        "A negative scale swaps the ends of the range that a Clip must cover.",
        Grid(np.int8, -1 / 32, 0),
        -1.0,
        2.0,
    )
    tiny = Grid(np.uint8, 2.0**-32, 0)
    yield unit(
        "clip-tiny-range",
        "A Clip matters however small the range of the grid is.",
        "r = Clip(x, low, high)",
        tiny,
        x=activation(4, 3, grid=tiny),
        low=0.0,
        high=2.0**-26,
    )
    yield unit(
        "clip-of-graph-input",
        "A needless Clip may read an input of the graph.",
        "r = Clip(x, low, high)",
        Grid(np.uint8, 1 / 64, 0),
        inputs=_X,
        low=0.0,
        high=6.0,
    )


def recipes() -> Iterator[Recipe]:
    yield from _double_pairs()
    yield from _relus()
    yield from _clips()
