"""Shape ops next to a Transpose. The transpose optimizer must permute their shape tensors and axes as it passes."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.families.shape.forms import fixed, graph, node, sized
from epgate.recipes.recipe import Recipe
from epgate.recipes.variations import after_transpose, before_transpose, between_transposes, constant, in_branch, tapped

_TURN = (2, 0, 1)


def _between_transposes() -> Iterator[Recipe]:
    around = between_transposes(perm=_TURN)
    x = fixed(2, 3, 4, times=2)
    cut = node(
        "layout-slice",
        "A Slice keeps each bound with its axis, of which one is negative.",
        "y = Slice(x, starts, ends, axes, steps)",
        constants={"starts": [3, 1], "ends": [0, 2], "axes": [-1, 0], "steps": [-2, 1]},
        x=x,
    )
    yield cut.vary(around).rewritten({"Transpose": 0})
    yield cut.vary(around, tapped("x_in"))
    yield (
        node(
            "layout-slice-default-axes",
            "Fed int32 bounds without `axes` apply to the leading axes of the Slice's own input.",
            "y = Slice(x, starts, ends)",
            constants={"starts": np.array([1, 0], np.int32)},
            x=fixed(2, 3, 4),
            ends=list(np.array([[2, 1], [2, 2], [2, 3]], np.int32)),
        )
        .vary(around)
        .rewritten({"Transpose": 0})
    )
    pad = node(
        "layout-pad",
        "The beginnings and the ends of fed pads each stay with their axis.",
        "y = Pad(x, pads)",
        x=fixed(1, 2, 3),
        pads=([0, 1, 0, 0, 0, 2], [1, 1, 0, 0, 0, 2], [1, 1, 0, 0, 2, 3]),
    )
    yield pad.vary(around).rewritten({"Transpose": 0})
    yield pad.vary(constant("pads"), around).rewritten({"Transpose|Gather": 0})
    yield node(
        "layout-pad-some-axes",
        "Pads that list only the `axes` of opset 18 are not a list over every axis.",
        "y = Pad(x, pads, , axes)",
        opset=18,
        constants={"pads": [1, 2], "axes": [-1]},
        x=x,
    ).vary(around)
    yield node(
        "layout-pad-all-axes-reordered",
        "Pads for every axis follow the order of `axes`.",
        "y = Pad(x, pads, , axes)",
        opset=18,
        constants={"pads": [1, 0, 0, 0, 2, 0], "axes": [1, 2, 0]},
        x=x,
    ).vary(around)
    tile = node(
        "layout-tile",
        "Each of the fed repeats stays with its axis.",
        "y = Tile(x, repeats)",
        x=fixed(1, 2, 3),
        repeats=([2, 1, 1], [2, 1, 2], [3, 1, 2]),
    )
    yield tile.vary(around).rewritten({"Transpose": 0})
    yield tile.vary(constant("repeats"), around, in_branch())
    yield graph(
        "layout-constant-with-two-roles",
        "A constant that is permuted as the repeats of a Tile keeps its order as a shape for another node.",
        "(x) => (y, filled) { y = Tile(x, [1, 2, 3])  filled = Expand(0.5, [1, 2, 3]) }",
        "Tile",
        x=fixed(2, 1, 2, times=2),
    ).vary(around)
    yield (
        graph(
            "layout-split-and-concat",
            "A Split and a Concat on a negative axis follow that axis.",
            "(x) => (y) { a, b = Split <axis = -1> (x, [1, 3])  y = Concat <axis = -1> (b, a) }",
            "Split Concat",
            x=x,
        )
        .vary(around)
        .rewritten({"Transpose": 0})
    )


def _rank_changes() -> Iterator[Recipe]:
    turned = after_transpose("x", _TURN)
    squeeze = graph(
        "layout-squeeze",
        "A Squeeze on a negative axis removes that axis from the permutation too.",
        "(x) => (y) { y = Squeeze(x, [-2]) }",
        "Squeeze",
        x=sized((2, 1, 3), (4, 1, 3)),
    )
    yield squeeze.vary(turned, before_transpose("y", (1, 0))).rewritten({"Transpose": 0})
    yield graph(
        "layout-unsqueeze",
        "An Unsqueeze on unsorted axes adds them to the permutation at their places in the output.",
        "(x) => (y) { y = Unsqueeze(x, [-1, 1]) }",
        "Unsqueeze",
        x=fixed(2, 3, 4, times=2),
    ).vary(turned, before_transpose("y", (2, 1, 3, 0, 4)))
    yield graph(
        "layout-gather-scalar-index",
        "A Gather with a scalar index drops an axis of the permutation.",
        "(x) => (y) { y = Gather <axis = 1> (x, -1) }",
        "Gather",
        x=fixed(2, 3, 4, times=2),
    ).vary(turned, before_transpose("y", (1, 0)))
    yield (
        node(
            "layout-shape",
            "A Shape with `start` reads permuted dimensions, for which no data needs to move.",
            "y = Shape <start = -2> (x)",
            opset=15,
            x=sized((2, 3, 4), (1, 5, 2)),
        )
        .vary(turned)
        .rewritten({"Transpose": 0})
    )
    yield graph(
        "layout-reshape-moves-unit-axis",
        "A Reshape that only moves an axis of size 1 is a Transpose, with its 0 and -1 resolved first.",
        "(x) => (y) { y = Reshape(x, [0, -1, 1]) }",
        "Reshape",
        x=fixed(2, 1, 3, times=2),
    ).vary(turned)
    yield graph(
        "layout-reshape-swaps-sizes",
        "A Reshape to the input's sizes in another order is not a Transpose.",
        "(x) => (y) { y = Reshape(x, [3, 4, 2]) }",
        "Reshape",
        x=fixed(2, 3, 4, times=2),
    ).vary(turned)


def recipes() -> Iterator[Recipe]:
    yield from _between_transposes()
    yield from _rank_changes()
