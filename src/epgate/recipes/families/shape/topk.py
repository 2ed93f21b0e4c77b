"""TopK, whose K is a shape tensor of one element."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.data import integers
from epgate.recipes.families.shape.forms import INT64_MAX, INT64_MIN, ISSUES, fixed, node, runs, sized
from epgate.recipes.recipe import Recipe, recipe

_TOPK = "values, indices = TopK(x, k)"


def recipes() -> Iterator[Recipe]:
    yield node(
        "topk-fed",
        "TopK takes K from each run, from one element to the whole axis.",
        _TOPK,
        x=fixed(2, 7),
        k=([1], [3], [7]),
    )
    yield node(
        "topk-smallest-on-middle-axis",
        "The smallest elements come in rising order, along an axis that is not contiguous.",
        "values, indices = TopK <axis = 1, largest = 0> (x, k)",
        x=sized((2, 3, 2), (2, 4, 2), (2, 6, 3)),
        k=([1], [2], [4]),
    )
    yield node(
        "topk-ties",
        "Of equal elements the lower index comes first, for a small K and for a large one.",
        _TOPK,
        x=[integers(1, 40, low=0, high=3, dtype=np.float32)] * 3,
        k=([1], [3], [30]),
    )
    yield node(
        "topk-smallest-ties-and-infinities",
        "Infinities sort at the ends, and equal ones by their index, when the smallest are asked for.",
        "values, indices = TopK <largest = 0> (x, k)",
        opset=11,
        x=[[[np.inf, -np.inf, 1.0, -np.inf, np.inf], [np.inf] * 5]] * 3,
        k=([1], [3], [5]),
    )
    yield node(
        "topk-int64-extremes",
        "int64 elements are compared as integers, at both ends of their range.",
        _TOPK,
        x=[[[INT64_MAX - 1, INT64_MIN, INT64_MAX, 0, INT64_MIN + 1]]] * 3,
        k=([1], [2], [5]),
    )
    yield node(
        "topk-no-rows",
        "A batch of no rows gives outputs that still have K columns.",
        _TOPK,
        x=sized((0, 4), (1, 4), (3, 5)),
        k=([2], [3], [4]),
    )
    yield recipe(
        "topk-k-from-shape",
        "A K that is gathered from a Shape with a 1-D index is 1-D, as TopK requires.",
        """(scores, slots) => (values, indices) <int64[1] first = {0}> {
            shape = Shape(slots)
            k = Gather(shape, first)
            values, indices = TopK(scores, k)
        }""",
        *runs(scores=fixed(3, 6, times=2), slots=fixed(4, 2, times=2)),
        about=["TopK"],
        upstream=[f"{ISSUES}/29072"],
        fixed_by=[29084],
    )
    yield recipe(
        "topk-k-capped-by-size",
        "K is the smaller of a fed limit and the size of the axis, as detection models compute it.",
        """(x, limit) => (values, indices) {
            size = Shape(x)
            k = Min(size, limit)
            values, indices = TopK(x, k)
        }""",
        *runs(x=sized((2,), (6,), (7,)), limit=([3], [4], [9])),
        about=["TopK"],
    )
