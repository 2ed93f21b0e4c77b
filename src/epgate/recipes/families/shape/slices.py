"""Slice: its defaults, and how it clamps bounds in each direction."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.data import Data, floats
from epgate.recipes.families.shape.forms import INT64_MAX, INT64_MIN, ISSUES, fixed, node, sized
from epgate.recipes.recipe import Recipe, recipe
from epgate.recipes.sketch import sketch
from epgate.recipes.variations import constant, in_type

_SLICE = "y = Slice(x, starts, ends, axes, steps)"
_BACKWARD = {"axes": [1], "steps": [-1]}


def _forward() -> Iterator[Recipe]:
    plain = node(
        "slice-fed",
        "Slice takes its bounds from each run, and applies them to the leading axes.",
        "y = Slice(x, starts, ends)",
        x=fixed(5, 6, 2),
        starts=([0, 0], [1, 2], [2, 3]),
        ends=([1, 2], [4, 4], [5, 6]),
    )
    yield plain
    yield plain.vary(in_type(np.float16))
    yield node(
        "slice-window-moves",
        "A window moves from run to run although the shapes of the input and the output stay the same.",
        "y = Slice(x, starts, ends)",
        x=fixed(4, 6),
        starts=([0, 0], [1, 2], [2, 3]),
        ends=([2, 3], [3, 5], [4, 6]),
    )
    negative = node(
        "slice-negative-bounds",
        "Negative bounds count from the end of each run's input, on axes that are negative and out of order.",
        "y = Slice(x, starts, ends, axes)",
        constants={"axes": [-1, 0]},
        x=sized((3, 1, 5), (4, 1, 6), (5, 2, 7)),
        starts=([-5, -3], [-4, -3], [-3, -2]),
        ends=([-3, -2], [-2, -1], [-1, -1]),
    )
    yield negative
    yield negative.vary(constant("starts", "ends"))
    yield node(
        "slice-clamps-forward",
        "Bounds beyond either end are clamped, and a start that passes the end selects nothing.",
        "y = Slice(x, starts, ends)",
        x=fixed(3, 4, times=4),
        starts=([-99, -5], [1, 0], [1, 99], [1, 3]),
        ends=([2, 1], [3, 5], [99, 99], [2, 2]),
    )
    yield node(
        "slice-fed-steps-without-axes",
        "Steps apply after an omitted `axes`, and a last partial step still gives an element.",
        "y = Slice(x, starts, ends, , steps)",
        constants={"starts": [0, 1], "ends": [INT64_MAX, INT64_MAX]},
        x=fixed(5, 8),
        steps=([1, 2], [2, 3], [3, 9]),
    )
    yield node(
        "slice-int32-bounds",
        "Bounds may be int32, up to the largest one.",
        "y = Slice(x, starts, ends)",
        x=fixed(4, 5),
        starts=list(np.array([[-3, 0], [0, 1], [1, 2]], np.int32)),
        ends=list(np.array([[-1, 2], [3, 4], [2**31 - 1, 5]], np.int32)),
    )
    yield node(
        "slice-largest-step",
        "The largest step gives the first element, and does not overflow the count.",
        _SLICE,
        constants={"starts": [1], "ends": [INT64_MAX], "axes": [1], "steps": [INT64_MAX]},
        x=sized((2, 3), (3, 5)),
    )
    yield node(
        "slice-attributes-opset9",
        "Before opset 10 the bounds are attributes, and are clamped in the same way.",
        "y = Slice <starts = [-3, 1], ends = [99, -1], axes = [1, 0]> (x)",
        opset=9,
        x=sized((3, 2), (5, 6)),
    )


def _backward() -> Iterator[Recipe]:
    yield node(
        "slice-backward-fed",
        "Negative steps walk down from the start, and stop before the end.",
        _SLICE,
        constants={"axes": [0, 1], "steps": [-1, -2]},
        x=fixed(5, 7),
        starts=([1, 3], [3, 5], [4, 99]),
        ends=([-99, -8], [0, 0], [1, 1]),
    )
    yield node(
        "slice-reverses-axis",
        "The lowest int64 as the end reverses a whole axis of any size.",
        _SLICE,
        constants={"starts": [-1], "ends": [INT64_MIN], **_BACKWARD},
        x=sized((2, 1), (2, 4), (3, 5)),
    )
    yield node(
        "slice-reverses-empty-axis",
        "An axis with no elements has no last one to start from, and stays empty.",
        _SLICE,
        constants={"starts": [-1], "ends": [INT64_MIN], **_BACKWARD},
        x=sized((2, 0), (2, 3)),
    )
    yield node(
        "slice-backward-end-minus-one",
        "An end of -1 is the last element, not the place before the first, so nothing is selected.",
        _SLICE,
        constants={"starts": [3], "ends": [-1], **_BACKWARD},
        x=sized((2, 5), (3, 6)),
    )
    yield node(
        "slice-backward-start-before-axis",
        "A backward start before the axis is clamped to the first element, where NumPy selects nothing.",
        _SLICE,
        constants={"starts": [-4], "ends": [INT64_MIN], **_BACKWARD},
        x=sized((2, 3), (2, 6)),
    )
    yield node(
        "slice-backward-end-largest-int64",
        "The largest int64 as a backward end is clamped to the last element, so nothing is selected.",
        _SLICE,
        constants={"starts": [2], "ends": [INT64_MAX], **_BACKWARD},
        x=sized((2, 4), (3, 6)),
    ).stating(upstream=(f"{ISSUES}/11107",))
    yield node(
        "slice-backward-end-largest-int32",
        "The largest int32 as a backward end is clamped like any other end beyond the axis.",
        _SLICE,
        constants={"starts": [2], "ends": [2**31 - 1], **_BACKWARD},
        x=sized((2, 4), (3, 6)),
    ).stating(upstream=(f"{ISSUES}/11107",))
    yield node(
        "slice-backward-end-below-largest-int64",
        "An end just below the largest int64 selects nothing backward.",
        _SLICE,
        constants={"starts": [2], "ends": [INT64_MAX - 1], **_BACKWARD},
        x=sized((2, 4), (3, 6)),
    )
    yield node(
        "slice-backward-lowest-step",
        "The lowest int64 as a step, which cannot be negated, gives the first element alone.",
        _SLICE,
        constants={"starts": [-2], "ends": [INT64_MIN], "axes": [1], "steps": [INT64_MIN]},
        x=sized((2, 4), (3, 6)),
    )
    yield node(
        "slice-backward-outer-axis-of-strings",
        "Reversing an outer axis keeps the order within each row of strings.",
        _SLICE,
        constants={"starts": [-1], "ends": [-9], "axes": [0], "steps": [-1]},
        x=[[["a", "b"], ["longer than a small-string buffer", ""], ["e", "f"]]],
    )
    yield node(
        "slice-step-changes-direction",
        "One session slices backward in one run and forward in the next.",
        "y = Slice(x, starts, ends, , steps)",
        constants={"starts": [2, 3]},
        x=fixed(5, 7),
        ends=([-99, 0], [0, 6], [5, 7]),
        steps=([-2, -1], [-1, 1], [1, 2]),
    )


def _after_other_ops() -> Iterator[Recipe]:
    yield sketch(
        "slice-empties-new-axis",
        "A Slice may leave nothing of the axis that an Unsqueeze has added.",
        "raised = Unsqueeze(x, axes)  y = Slice(raised, starts, ends, axes)",
        {"x": floats(2, 3)},
        axes=[1],
        starts=[0],
        ends=[-1],
    )
    yield recipe(
        "slice-fed-end-without-axes",
        "A Slice without `axes` cuts as many axes as it has bounds, also when a bound is fed.",
        '(x, ends) => (y) { y = Slice(x, starts, ends, "", steps) }',
        *(dict[str, Data](x=floats(4, 2), ends=[end]) for end in (2, 3, 4)),
        constants={"starts": [1], "steps": [1]},
        about=["Slice"],
    )


def recipes() -> Iterator[Recipe]:
    yield from _forward()
    yield from _backward()
    yield from _after_other_ops()
