"""Expand and Tile, which repeat their input as a shape tensor says."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.data import flags, integers
from epgate.recipes.families.shape.forms import fixed, node, sized
from epgate.recipes.recipe import Recipe
from epgate.recipes.variations import constant, in_type

_EXPAND = "y = Expand(x, shape)"
_TILE = "y = Tile(x, repeats)"


def _expand() -> Iterator[Recipe]:
    plain = node(
        "expand-fed",
        "Expand takes its shape from each run while the input's dimensions stay the same.",
        _EXPAND,
        x=fixed(1, 3, 1, times=4),
        shape=([1, 3, 2], [2, 3, 3], [3, 3, 5], [2, 3, 2]),
    )
    yield plain
    yield plain.vary(in_type(np.float16))
    both_ways = node(
        "expand-one-keeps-dimension",
        "A 1 in the shape keeps the input's larger dimension.",
        _EXPAND,
        x=sized((2, 1), (3, 1), (5, 1)),
        shape=([1, 2], [1, 4], [1, 6]),
    )
    yield both_ways
    yield both_ways.vary(constant("shape"))
    yield node(
        "expand-raises-rank",
        "A longer shape adds axes at the front.",
        _EXPAND,
        x=fixed(3),
        shape=([1, 1, 3], [2, 1, 3], [2, 4, 3]),
    )
    yield node(
        "expand-shape-shorter-than-rank",
        "A shorter shape lines up with the last axes.",
        _EXPAND,
        x=fixed(2, 1, 1),
        shape=([1, 2], [3, 2], [3, 4]),
    )
    yield node("expand-scalar", "A scalar fills any shape.", _EXPAND, x=fixed(), shape=([1, 1], [2, 3], [4, 5]))
    yield node(
        "expand-to-empty",
        "A 0 in the shape wins over a dimension of 1, although it is the smaller.",
        _EXPAND,
        x=fixed(1, 3),
        shape=([0, 1], [2, 1], [4, 3]),
    )
    yield node(
        "expand-dimension-stops-broadcasting",
        "A dimension is broadcast in the run where it is 1, and copied in the others.",
        _EXPAND,
        x=sized((1, 2), (3, 2), (4, 2)),
        shape=([2, 2], [3, 2], [4, 2]),
    )
    yield node(
        "expand-bool-mask",
        "A mask of one byte per element spreads over heads and queries.",
        _EXPAND,
        x=(flags(1, 1, 1, 4), flags(2, 1, 1, 5), flags(2, 1, 1, 7)),
        shape=([1, 2, 1, 4], [2, 2, 3, 5], [2, 3, 4, 7]),
    )
    yield node(
        "expand-alternating-axes",
        "Axes that are broadcast and axes that are copied alternate, to counts that are no powers of 2.",
        _EXPAND,
        x=[integers(1, 2, 1, 2, 1, low=-99, high=99, dtype=np.int8)] * 3,
        shape=([1, 2, 3, 2, 1], [3, 2, 3, 2, 1], [3, 2, 5, 2, 3]),
    )
    yield node(
        "expand-empty-input",
        "A 1 in the shape keeps a dimension of 0, while the other axis grows.",
        _EXPAND,
        x=sized((0, 1), (0, 1), (2, 1)),
        shape=([1, 2], [1, 3], [1, 4]),
    )
    yield node(
        "expand-strings",
        "Strings are copied one by one, not as bytes.",
        _EXPAND,
        x=[[["a"], ["longer than a small-string buffer"]]] * 3,
        shape=([1, 1], [2, 2], [2, 3]),
    )
    yield node(
        "expand-scalar-to-empty-shape",
        "A shape with no entries leaves a scalar as it is.",
        _EXPAND,
        constants={"shape": np.zeros(0, np.int64)},
        x=fixed(times=2),
    )


def _tile() -> Iterator[Recipe]:
    plain = node(
        "tile-fed",
        "Tile repeats whole blocks on both axes, from a single copy upward.",
        _TILE,
        x=fixed(2, 3),
        repeats=([1, 1], [2, 2], [2, 4]),
    )
    yield plain
    yield plain.vary(in_type(np.float16))
    yield node(
        "tile-outer-axes",
        "Repeats on the outer axes alone, which a kernel can serve by copying blocks, keep the blocks in order.",
        _TILE,
        x=fixed(2, 1, 3),
        repeats=([1, 2, 1], [2, 2, 1], [2, 3, 1]),
    )
    yield node(
        "tile-zero-repeats",
        "No repeats on one axis give an empty output that keeps the size of the other.",
        _TILE,
        x=fixed(2, 3),
        repeats=([0, 2], [1, 2], [2, 3]),
    )
    yield node(
        "tile-empty-input",
        "The repeats still multiply the other dimensions of an empty input.",
        _TILE,
        x=(integers(0, 2, low=-9, high=9), integers(1, 2, low=-9, high=9), integers(2, 3, low=-9, high=9)),
        repeats=([2, 2], [3, 2], [3, 3]),
    )
    yield node(
        "tile-scalar",
        "A scalar has no axis to repeat, and stays as it is.",
        _TILE,
        constants={"repeats": np.zeros(0, np.int64)},
        x=fixed(times=2),
    )
    yield node(
        "tile-bool-inner-axis",
        "Elements of one byte repeat on the innermost axis alone.",
        _TILE,
        x=[flags(2, 2, 3)] * 3,
        repeats=([1, 1, 1], [1, 1, 2], [1, 1, 5]),
    )
    yield node(
        "tile-strings",
        "Strings are repeated one by one, not as bytes.",
        _TILE,
        x=[[["a", "longer than a small-string buffer"]]] * 3,
        repeats=([1, 1], [2, 1], [2, 2]),
    )


def recipes() -> Iterator[Recipe]:
    yield from _expand()
    yield from _tile()
