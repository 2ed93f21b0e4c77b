"""Split, Squeeze and Unsqueeze."""

from collections.abc import Iterator

from epgate.recipes.families.shape.forms import fixed, node, sized
from epgate.recipes.recipe import Recipe


def _split() -> Iterator[Recipe]:
    yield node(
        "split-fed",
        "Split takes its sizes from each run, on a negative axis.",
        "a, b, c = Split <axis = -1> (x, sizes)",
        x=sized((2, 4), (2, 7), (3, 9)),
        sizes=([1, 2, 1], [1, 4, 2], [2, 4, 3]),
    )
    yield node(
        "split-empty-parts",
        "A size of 0 gives an empty part, and does not shift those after it.",
        "a, b, c = Split(x, sizes)",
        x=sized((0, 2), (3, 2), (6, 2)),
        sizes=([0, 0, 0], [1, 0, 2], [2, 1, 3]),
    )
    yield node(
        "split-equal",
        "Without sizes the parts are equal, and follow each run's input.",
        "a, b = Split <axis = 1> (x)",
        x=sized((2, 2, 3), (2, 6, 3)),
    )
    yield node(
        "split-uneven",
        "With `num_outputs` only the last part is smaller.",
        "a, b, c = Split <axis = 1, num_outputs = 3> (x)",
        opset=18,
        x=sized((2, 5), (2, 6), (2, 7)),
    )
    yield node(
        "split-strings",
        "Each part of a string tensor holds its own columns.",
        "a, b = Split <axis = 1> (x, sizes)",
        constants={"sizes": [1, 2]},
        x=[[["a", "longer than a small-string buffer", "c"], ["d", "", "f"]]],
    )
    yield node(
        "split-omitted-sizes",
        "Sizes that are named as an omitted input make equal parts.",
        'a, b = Split <axis = -1> (x, "")',
        x=sized((2, 2), (2, 4)),
    )
    yield node(
        "split-attribute-opset11",
        "Before opset 13 the sizes are an attribute.",
        "a, b = Split <axis = -2, split = [3, 1]> (x)",
        opset=11,
        x=sized((4, 1), (4, 3)),
    )


def _squeeze() -> Iterator[Recipe]:
    yield node(
        "squeeze-fed-axes",
        "Squeeze takes its axes from each run, and keeps the other dimensions of size 1.",
        "y = Squeeze(x, axes)",
        x=fixed(1, 2, 1, 3, 1),
        axes=([0, -3], [0, 4], [2, 4]),
    )
    yield node(
        "squeeze-without-axes",
        "Without axes, the dimensions that are 1 in this run go, and a 0 stays.",
        "y = Squeeze(x)",
        x=sized((1, 2, 3), (4, 1, 3), (0, 2, 1)),
    )
    yield node(
        "squeeze-omitted-axes",
        "Axes that are named as an omitted input mean every axis of size 1.",
        'y = Squeeze(x, "")',
        x=fixed(1, 2, 1, 3, times=2),
    )
    yield node(
        "squeeze-attribute-opset11",
        "Before opset 13 the axes are an attribute, in any order and of either sign.",
        "y = Squeeze <axes = [-1, 0]> (x)",
        opset=11,
        x=sized((1, 1, 2, 1), (1, 3, 2, 1)),
    )
    yield node(
        "unsqueeze-fed-axes",
        "Unsqueeze takes its axes from each run, and counts them in the output.",
        "y = Unsqueeze(x, axes)",
        x=fixed(2, 3),
        axes=([-1, -4], [2, 0], [2, 1]),
    )
    yield node(
        "unsqueeze-attribute-opset11",
        "Before opset 13 the axes are an attribute, and their order does not matter.",
        "y = Unsqueeze <axes = [2, 0]> (x)",
        opset=11,
        x=sized((2, 3), (4, 3)),
    )


def recipes() -> Iterator[Recipe]:
    yield from _split()
    yield from _squeeze()
