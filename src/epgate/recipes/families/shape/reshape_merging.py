"""Runs of Reshape, Squeeze and Unsqueeze, which ReshapeFusion merges into one Reshape."""

from collections.abc import Iterator

from epgate.recipes.data import integers
from epgate.recipes.families.shape.forms import ISSUES, fixed, graph, runs, sized
from epgate.recipes.recipe import Recipe, recipe
from epgate.recipes.variations import in_branch, overridable, read_in_branch, second_reader, tapped


def _pairs() -> Iterator[Recipe]:
    yield recipe(
        "reshape-twice-zero-copies-intermediate",
        "The 0 of a second Reshape copies from the first one's result, not from the graph's input.",
        """(x) => (y) <int64[2] first = {6, 4}, int64[3] second = {0, 2, -1}> {
            rows = Reshape(x, first)
            y = Reshape(rows, second)
        }""",
        *runs(x=fixed(3, 8, times=2)),
        about=["Reshape"],
    )
    yield recipe(
        "reshape-twice-allowzero",
        "The zeros of a second Reshape with allowzero stay sizes when the two are merged.",
        """(x) => (y) <int64[2] first = {-1, 5}, int64[3] second = {0, 0, 7}> {
            rows = Reshape(x, first)
            y = Reshape <allowzero = 1> (rows, second)
        }""",
        *runs(x=sized((0, 5, 2))),
        opset=14,
        about=["Reshape"],
        upstream=[f"{ISSUES}/28348"],
        fixed_by=[28349],
    )
    yield recipe(
        "reshape-of-the-shape",
        "A Reshape that makes the shape of another is not a link in a chain of data.",
        """(x, column) => (float[4, 3] y) <int64[1] flat = {-1}> {
            shape = Reshape(column, flat)
            y = Reshape(x, shape)
        }""",
        *runs(x=fixed(2, 6, times=2), column=([[4], [3]], [[-1], [3]])),
        about=["Reshape"],
        upstream=[f"{ISSUES}/32105"],
    )


def _runs() -> Iterator[Recipe]:
    three = graph(
        "merge-reshape-squeeze-unsqueeze",
        "A Reshape, a Squeeze and an Unsqueeze of static shapes amount to one Reshape.",
        """(x) => (float[?, ?, 1] y) {
            rows = Reshape(x, shape)  squeezed = Squeeze(rows, [1])  y = Unsqueeze(squeezed, [-1])
        }""",
        "Reshape",
        constants={"shape": [4, 1, 3]},
        x=fixed(2, 6, times=2),
    )
    yield three.rewritten({"Reshape|Squeeze|Unsqueeze": 1})
    yield three.vary(tapped("rows"))
    yield three.vary(second_reader("squeezed"))
    yield three.vary(read_in_branch("rows"))
    yield three.vary(overridable("shape", [6, 1, 2]))
    yield three.vary(in_branch())
    yield graph(
        "merge-one-symbolic-dimension",
        "The one dimension of a merged run that is not static follows each run, down to 0.",
        "(x) => (y) { split = Reshape(x, [0, 3, 2])  y = Unsqueeze(split, [0]) }",
        "Reshape",
        x=sized((2, 6), (0, 6), (3, 6)),
    )
    yield graph(
        "merge-to-scalar",
        "A merged run that ends in a scalar has a shape with no entries.",
        "(x) => (y) { flat = Reshape(x, [1])  scalar = Squeeze(flat)  y = Neg(scalar) }",
        "Reshape",
        x=fixed(1, 1, times=2),
    )
    yield graph(
        "merge-empty-without-allowzero",
        "A dimension of 0 that an Unsqueeze moves must not become a 0 that copies another dimension.",
        "(x) => (y) { rows = Reshape(x, [-1, 6])  y = Unsqueeze(rows, [0]) }",
        "Reshape",
        x=sized((0, 2, 3)),
    )
    yield graph(
        "merge-allowzero-first",
        "The literal 0 of a first Reshape survives a merge with a Squeeze, which has no allowzero.",
        "(x) => (y) { moved = Reshape <allowzero = 1> (x, [1, 5, 0])  y = Squeeze(moved, [0]) }",
        "Reshape",
        opset=14,
        x=sized((0, 3)),
    )
    yield graph(
        "merge-unsqueeze-makes-shape",
        "An Unsqueeze that makes the shape of a Reshape is no link in its chain of data.",
        """(x) => (float[6] y) {
            dims = Shape(x)  count = ReduceProd <keepdims = 0> (dims)
            shape = Unsqueeze(count, [0])  y = Reshape(x, shape)
        }""",
        "Reshape",
        x=sized((2, 3), (3, 2)),
    )
    yield graph(
        "merge-reshape-makes-axes",
        "A Reshape that makes the axes of an Unsqueeze is no link in its chain of data.",
        "(x, cell) => (float[2, 1, 3] y) { axes = Reshape(cell, [1])  y = Unsqueeze(x, axes) }",
        "Unsqueeze",
        x=fixed(2, 3, times=2),
        cell=([[1]], [[-2]]),
    )
    yield graph(
        "merge-shape-and-data-both-int64",
        "Where data and shape have one type, no type error stops a merge that takes the shape for the data.",
        "(x, column) => (int64[1, 2] y) { shape = Reshape(column, [-1])  y = Reshape(x, shape) }",
        "Reshape",
        x=[integers(2, low=10, high=99)] * 2,
        column=([[1], [2]], [[1], [-1]]),
    )


def recipes() -> Iterator[Recipe]:
    yield from _pairs()
    yield from _runs()
