"""Runs of Reshape, Squeeze and Unsqueeze in which another node computes a shape or the axes."""

from collections.abc import Iterator

from epgate.recipes.families.shape.forms import fixed, graph, sized
from epgate.recipes.recipe import Recipe
from epgate.recipes.variations import in_branch


def recipes() -> Iterator[Recipe]:
    like = graph(
        "merge-first-shape-from-shape",
        "The first Reshape of a merged run may take its shape from another tensor.",
        "(x, like) => (y) { dims = Shape(like)  viewed = Reshape(x, dims)  y = Reshape(viewed, [3, 2, 4]) }",
        "Reshape",
        x=fixed(4, 6, times=2),
        like=sized((2, 12), (8, 3)),
    )
    yield like
    yield like.vary(in_branch())
    yield graph(
        "merge-first-shape-from-concat",
        "The first Reshape of a merged run may take a shape that is joined from a fed size and a -1.",
        """(x, heads) => (y) {
            dims = Concat <axis = 0> (heads, [-1])  split = Reshape(x, dims)  y = Reshape(split, [6, 4])
        }""",
        "Reshape",
        x=fixed(2, 12),
        heads=([2], [3], [4]),
    )
    yield graph(
        "merge-middle-shape-computed",
        "A computed shape may enter a run of three Reshapes in the middle.",
        """(x, like) => (y) {
            flat = Reshape(x, [-1])  dims = Shape(like)  viewed = Reshape(flat, dims)  y = Reshape(viewed, [2, 9])
        }""",
        "Reshape",
        x=fixed(3, 6, times=2),
        like=sized((6, 3), (1, 18)),
    )
    yield graph(
        "merge-last-shape-computed",
        "A run whose last shape is computed has no constant shape to be merged into.",
        "(x, like) => (y) { flat = Reshape(x, [-1])  dims = Shape(like)  y = Reshape(flat, dims) }",
        "Reshape",
        x=fixed(3, 4, times=2),
        like=sized((6, 2), (1, 12)),
    )
    yield graph(
        "merge-unsqueeze-axes-computed",
        "The Unsqueeze that starts a merged run may take computed axes.",
        "(x, back) => (y) { axes = Neg(back)  wider = Unsqueeze(x, axes)  y = Reshape(wider, [5, 2]) }",
        "Reshape Unsqueeze",
        x=fixed(2, 5),
        back=([1], [2], [3]),
    )
    yield graph(
        "merge-computed-shape-read-again",
        "The computed shape of a merged Reshape stays for its other reader.",
        """(x, like) => (y, ones) {
            dims = Shape(like)  viewed = Reshape(x, dims)  y = Reshape(viewed, [12])  ones = Expand(1.0, dims)
        }""",
        "Reshape",
        x=fixed(3, 4, times=2),
        like=sized((6, 2), (2, 6)),
    )
