"""Pad, in each mode, with counts that add and counts that remove."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.data import flags, floats, integers
from epgate.recipes.families.shape.forms import fixed, node, sized
from epgate.recipes.recipe import Recipe
from epgate.recipes.sketch import sketch
from epgate.recipes.variations import constant, in_type


def _with_a_constant() -> Iterator[Recipe]:
    plain = node(
        "pad-fed",
        "Pad reads all the beginnings and then all the ends, and takes its value from each run.",
        "y = Pad(x, pads, value)",
        x=fixed(2, 3),
        pads=([0, 0, 0, 0], [1, 0, 0, 2], [1, 3, 2, 4]),
        value=(9.0, -7.5, 3.25),
    )
    yield plain
    yield plain.vary(in_type(np.float16))
    cropping = node(
        "pad-negative",
        "A negative count removes elements, also where the other end of the axis gains some.",
        "y = Pad(x, pads)",
        x=sized((4, 5), (4, 6), (5, 6)),
        pads=([-1, -2, -1, 1], [-1, -1, 1, 1], [2, 0, 1, 2]),
    )
    yield cropping
    yield cropping.vary(constant("pads"))
    yield node(
        "pad-removes-whole-axis",
        "Removing every element of an axis leaves it empty, or leaves the padding alone.",
        "y = Pad(x, pads, value)",
        constants={"value": 5.0},
        x=fixed(2, 3),
        pads=([0, -3, 0, 0], [0, -3, 0, 2], [1, -1, 0, 2]),
    )
    yield node(
        "pad-empty-input",
        "An empty input pads to an output of nothing but the value.",
        "y = Pad(x, pads, value)",
        constants={"value": -4.0},
        x=sized((0, 2), (1, 2), (2, 3)),
        pads=([1, 0, 1, 1], [1, 1, 1, 1], [2, 1, 1, 2]),
    )
    yield node(
        "pad-axes-without-value",
        "The counts follow `axes` that are negative and out of order, after an omitted value.",
        "y = Pad(x, pads, , axes)",
        opset=18,
        constants={"axes": [-1, 0]},
        x=fixed(2, 2, 3),
        pads=([1, 0, 0, 0], [1, 0, 2, 1], [3, 1, 2, 1]),
    )
    yield node(
        "pad-crops-outer-axis-alone",
        "Cropping an outer axis removes whole blocks of the inner ones, which a kernel merges.",
        "y = Pad(x, pads)",
        x=fixed(2, 3, 2),
        pads=([0, -2, 0, 0, 0, 0], [0, -1, 0, 0, 0, 0], [1, -1, 0, 0, 1, 0]),
    )
    yield node(
        "pad-bool",
        "A mask is padded with true.",
        "y = Pad(x, pads, value)",
        constants={"value": True},
        x=[flags(2, 3, share=0.25)] * 3,
        pads=([0, 0, 0, 1], [0, 1, 0, 1], [1, 2, 0, 1]),
    )
    yield node(
        "pad-int64-value",
        "An int64 value that no float holds arrives unchanged.",
        "y = Pad(x, pads, value)",
        constants={"value": 2**53 + 1},
        x=[integers(2, 2, low=-9, high=9)] * 3,
        pads=([0, 1, 0, 0], [0, 1, 1, 0], [1, 2, 1, 1]),
    )
    yield node(
        "pad-attributes-opset10",
        "Before opset 11 the counts and the value are attributes.",
        "y = Pad <pads = [1, 0, 0, 2], value = 1.5> (x)",
        opset=10,
        x=sized((1, 2), (3, 4)),
    )


def _from_the_data() -> Iterator[Recipe]:
    yield node(
        "pad-reflect",
        "Reflection leaves out the border element, in the corners too, up to the widest that the axis allows.",
        'y = Pad <mode = "reflect"> (x, pads)',
        x=fixed(3, 4),
        pads=([0, 1, 0, 0], [1, 2, 0, 1], [2, 3, 1, 3]),
    )
    yield node(
        "pad-edge",
        "The border element repeats further than the axis is long, on an axis of one element too.",
        'y = Pad <mode = "edge"> (x, pads)',
        x=sized((1, 2), (2, 2), (2, 3)),
        pads=([1, 0, 0, 1], [1, 2, 0, 1], [3, 4, 1, 2]),
    )
    yield node(
        "pad-edge-outer-axis",
        "Padding an outer axis alone repeats whole blocks of the inner ones.",
        'y = Pad <mode = "edge"> (x, pads)',
        x=fixed(2, 2, 3),
        pads=([0, 1, 0, 0, 0, 0], [0, 1, 0, 0, 2, 0], [1, 2, 0, 0, 2, 0]),
    )
    yield node(
        "pad-wrap",
        "Wrapping takes the beginning's elements from the end, and the end's from the beginning.",
        'y = Pad <mode = "wrap"> (x, pads)',
        opset=19,
        x=fixed(3, 4),
        pads=([0, 1, 0, 0], [1, 2, 0, 1], [2, 3, 1, 4]),
    )
    for mode, opset in {"wrap": 19, "reflect": 11}.items():
        yield node(
            f"pad-{mode}-outer-axis",
            f"In the mode `{mode}`, padding a middle axis alone keeps the order within the blocks of the inner one.",
            f'y = Pad <mode = "{mode}"> (x, pads)',
            opset=opset,
            x=fixed(2, 3, 2),
            pads=([0, 1, 0, 0, 0, 0], [0, 1, 0, 0, 2, 0], [0, 2, 0, 0, 2, 0]),
        )
    yield node(
        "pad-edge-empty-batch",
        "An empty axis that is not padded does not stop the padding of another.",
        'y = Pad <mode = "edge"> (x, pads)',
        x=sized((0, 2), (1, 2), (2, 3)),
        pads=([0, 1, 0, 0], [0, 1, 0, 1], [0, 2, 0, 1]),
    )
    yield node(
        "pad-wrap-several-turns",
        "Counts above the size of the axis go round it more than once.",
        'y = Pad <mode = "wrap"> (x, pads)',
        opset=19,
        x=fixed(2, 3),
        pads=([0, 4, 0, 0], [0, 4, 0, 5], [3, 7, 0, 5]),
    )


def _plainest() -> Iterator[Recipe]:
    yield sketch(
        "pad-with-zeros-alone",
        "A Pad fills what it adds with zeros.",
        "y = Pad(x, pads)",
        {"x": floats(2, 3, 5)},
        pads=[0, 0, 0, 0, 2, 1],
    )
    yield sketch(
        "pad-of-shape",
        "A shape is an int64 tensor like any other, and can be padded.",
        "dims = Shape(x)  y = Pad(dims, pads)",
        {"x": floats(2, 3)},
        pads=[2, 1],
    )


def recipes() -> Iterator[Recipe]:
    yield from _with_a_constant()
    yield from _from_the_data()
    yield from _plainest()
