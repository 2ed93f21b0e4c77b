"""Reshape, and what 0 and -1 mean in its shape."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.data import Data, integers
from epgate.recipes.families.shape.forms import fixed, node, sized
from epgate.recipes.recipe import Recipe, recipe
from epgate.recipes.variations import at_opset, constant, in_type

_RESHAPE = "y = Reshape(x, shape)"
_ALLOWZERO = "y = Reshape <allowzero = 1> (x, shape)"


def _fed_shapes() -> Iterator[Recipe]:
    plain = node(
        "reshape-fed",
        "Reshape takes its shape from each run, also when it goes back to a smaller one.",
        _RESHAPE,
        x=sized((2, 3), (3, 4), (4, 6), (2, 4)),
        shape=([3, 2], [4, 3], [6, 4], [4, 2]),
    )
    yield plain
    yield plain.vary(in_type(np.float16))
    yield plain.vary(at_opset(21))
    yield node(
        "reshape-same-input-other-shape",
        "A new shape takes effect although no input's dimensions have changed, and the -1 follows it.",
        _RESHAPE,
        x=fixed(24),
        shape=([1, 2, -1], [2, 3, -1], [3, 4, -1]),
    )
    copying = node(
        "reshape-zero-and-minus-one",
        "A 0 copies the input's dimension before the -1 is worked out.",
        _RESHAPE,
        x=sized((1, 6), (2, 6), (3, 12)),
        shape=([0, -1, 2], [0, -1, 3], [0, -1, 4]),
    )
    yield copying
    yield copying.vary(constant("shape"))
    yield node(
        "reshape-zero-after-minus-one",
        "A 0 copies the dimension at its own position from the front, when the rank changes too.",
        _RESHAPE,
        x=sized((2, 2, 2), (2, 3, 2), (3, 4, 2)),
        shape=([-1, 0, 1, 1], [-1, 0, 2, 1], [-1, 0, 3, 2]),
    )
    yield node(
        "reshape-entry-changes-meaning",
        "One entry of the shape is a -1, then a 0, then a size.",
        _RESHAPE,
        x=sized((2, 3), (3, 3), (3, 8)),
        shape=([-1, 2], [0, 3], [6, 4]),
    )
    yield node(
        "reshape-minus-one-of-empty",
        "A -1 comes out as 0 for an empty input, and the next run has elements again.",
        _RESHAPE,
        x=sized((0, 6), (1, 6), (2, 6)),
        shape=([-1, 2], [-1, 3], [-1, 4]),
    )
    yield node(
        "reshape-allowzero",
        "With allowzero a 0 is a size, where the input has a 3.",
        _ALLOWZERO,
        opset=14,
        x=sized((0, 3), (2, 3), (4, 3)),
        shape=([2, 0], [3, 2], [6, 2]),
    )
    yield node(
        "reshape-allowzero-minus-one",
        "With allowzero a -1 is still worked out, as 0 for an empty input.",
        _ALLOWZERO,
        opset=14,
        x=sized((0, 6), (1, 6), (2, 6)),
        shape=([2, -1], [3, -1], [4, -1]),
    )


def _constant_shapes() -> Iterator[Recipe]:
    yield node(
        "reshape-to-scalar",
        "An empty shape makes a scalar.",
        _RESHAPE,
        constants={"shape": np.zeros(0, np.int64)},
        x=fixed(1, 1, times=2),
    )
    yield node(
        "reshape-from-scalar",
        "A scalar has one element for a -1 to take.",
        _RESHAPE,
        constants={"shape": [1, -1]},
        x=fixed(times=2),
    )
    yield node(
        "reshape-allowzero-beyond-rank",
        "With allowzero a 0 may stand where the input has no dimension to copy.",
        _ALLOWZERO,
        opset=14,
        constants={"shape": [2, 3, 0]},
        x=sized((0,)),
    )


def _after_a_transpose() -> Iterator[Recipe]:
    yield recipe(
        "transpose-of-int64-into-reshape",
        "A Transpose of int64 feeds a Reshape whose target is known only at run time.",
        "(x, shape) => (y) { turned = Transpose(x)  y = Reshape(turned, shape) }",
        *(dict[str, Data](x=integers(2, 3, low=0, high=9), shape=[rows, -1]) for rows in (1, 2, 3)),
        about=["Transpose", "Reshape"],
    )


def recipes() -> Iterator[Recipe]:
    yield from _fed_shapes()
    yield from _constant_shapes()
    yield from _after_a_transpose()
