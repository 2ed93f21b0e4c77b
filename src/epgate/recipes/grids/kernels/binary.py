"""Element-wise ops of several inputs, in each pattern of broadcast."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.data import Data, Draw, flags, integers
from epgate.recipes.grids.graphs import Attribute
from epgate.recipes.grids.kernels._table import Table
from epgate.recipes.grids.kernels._target import Form, Target

recipes = Table(data_sets=1)

_SIZES = ((2, 2, 67), (1, 2, 19), (1, 1, 1), (2, 0, 3), (3, 5, 1))
_PAIRS = {
    "same": ("x", "y"),
    "scalar_right": ("x", "y_scalar"),
    "scalar_left": ("x_scalar", "y"),
    "row": ("x", "y_row"),
    "column": ("x_column", "y"),
    "outer": ("x_column", "y_row"),
    "middle": ("x", "y_middle"),
    "scalars": ("x_scalar", "y_scalar"),
    "high_rank": ("x_deep", "y_deep"),
}


def _operand(k: Target, side: str, *shape: int) -> Draw:
    """Values for which the result is defined, and lies within the type."""
    is_unsigned = k.dtype.startswith("uint")
    if k.op == "Pow":
        is_whole = not (k.is_float and "float" in k.other)
        if side == "x":
            return k.numbers(*shape, low=0.25, high=2.25)
        return integers(*shape, low=0, high=4, dtype=k.other) if is_whole else k.numbers(*shape, dtype=k.other)
    if k.op == "BitShift":
        return k.numbers(*shape, low=0, high=0.75 if side == "y" else 3.75)
    if k.op.startswith("Bitwise"):
        return k.anything(*shape)
    if k.op in ("Div", "Mod") and side == "y":
        sizes, signs = k.numbers(*shape, low=0.25, high=2.25), flags(*shape, share=0 if is_unsigned else 0.5)
        return Draw(lambda random: np.asarray(sizes.make(random) * np.where(signs.make(random), -1, 1)).astype(k.dtype))
    if k.op == "Sub" and is_unsigned and side == "x":
        return k.numbers(*shape, low=2, high=8)
    if k.op.startswith(("Equal", "Less", "Greater")) and k.dtype != "bool":  # a few values, so that many are equal
        words = (
            np.array(["", "a", "ab"], object)
            if k.dtype == "string"
            else k.array([0, 1, 2] if is_unsigned else [-1, 0, 2])
        )
        return Draw(lambda random: np.asarray(words[integers(*shape, low=0, high=2).make(random)], words.dtype))
    return k.numbers(*shape)


def _feed(k: Target, a: int, b: int, c: int) -> dict[str, Data]:
    shapes = {"": (a, b, c), "_scalar": (), "_row": (c,), "_column": (a, b, 1), "_middle": (b, 1)}
    deep = {"x_deep": _operand(k, "x", 2, 1, 2, 1, 2, 1, 3), "y_deep": _operand(k, "y", 2, 1, 2, 1, 2, 3)}
    return {**{side + name: _operand(k, side, *shape) for side in "xy" for name, shape in shapes.items()}, **deep}


def _broadcasts(k: Target, **attributes: Attribute) -> dict[str, str]:
    is_one_way, is_alike = k.op == "PRelu", k.op in ("Min", "Max", "Sum", "Mean") and k.opset < 8
    pairs = {
        name: pair
        for name, pair in _PAIRS.items()
        if (pair[0] == "x" or not is_one_way) and (name == "same" or not is_alike)
    }
    return {name: k.call(*pair, **attributes) for name, pair in pairs.items()}


@recipes.of("Add Sub Mul Div PRelu And Or Xor BitwiseAnd BitwiseOr BitwiseXor Min Max Sum Mean")
@recipes.of("Equal Less Greater LessOrEqual GreaterOrEqual")
@recipes.of("Pow", by="T T1")
def _pair(k: Target) -> Iterator[Form]:
    if k.op == "Pow" and k.opset < 12 and k.dtype != k.other:
        return
    feeds = [_feed(k, *sizes) for sizes in _SIZES]
    yield Form("", "in each pattern of broadcast", _broadcasts(k), feeds)
    if k.is_base and k.other == k.dtype and 12 <= k.opset < 14:
        nodes = {name: node for name, node in _broadcasts(k).items() if name in ("same", "scalar_right", "row")}
        yield Form("long", "on long tensors", nodes, [_feed(k, 1, 3, 7001)])
    if k.op in ("Min", "Max", "Sum", "Mean"):
        nodes = {"one": k.call("x"), "three": k.call("x", "y", "x")}
        nodes |= {"widening": k.call("x_scalar", "y_row", "x_column", "y")} if k.opset >= 8 else {}
        yield Form("many", "for one input, and for more than two", nodes, feeds)
    if k.op == "Pow" and k.dtype == k.other:
        nodes = {name: k.call("x", name + "_exponent") for name in ("square", "cube")}
        yield Form(
            "small", "for squares and cubes", nodes, feeds, {"square_exponent": k.array(2), "cube_exponent": k.array(3)}
        )


@recipes.of("Mod")
def _mod(k: Target) -> Iterator[Form]:
    feeds = [_feed(k, *sizes) for sizes in _SIZES]
    yield Form("", "with the sign of the dividend", _broadcasts(k, fmod=1), feeds)
    if not k.is_float or k.opset >= 28:
        yield Form("floored", "with the sign of the divisor", _broadcasts(k), feeds)


@recipes.of("BitShift")
def _shift(k: Target) -> Iterator[Form]:
    feeds = [_feed(k, *sizes) for sizes in _SIZES]
    yield Form("", "to the left", _broadcasts(k, direction="LEFT"), feeds)
    yield Form("right", "to the right", _broadcasts(k, direction="RIGHT"), feeds)


@recipes.of("Where")
def _where(k: Target) -> Iterator[Form]:
    nodes = {name: k.call("where_scalar" if name == "high_rank" else "where", *pair) for name, pair in _PAIRS.items()}
    nodes |= {"by_scalar": k.call("where_scalar", "x", "y"), "by_column": k.call("where_column", "x", "y_row")}
    feeds = [
        {**_feed(k, a, b, c), "where": flags(a, b, c), "where_scalar": flags(), "where_column": flags(a, b, 1)}
        for a, b, c in _SIZES
    ]
    yield Form("", "in each pattern of broadcast", nodes, feeds)
