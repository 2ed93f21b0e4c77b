"""Range and ConstantOfShape, whose outputs come from shape tensors alone."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.data import floats
from epgate.recipes.families.shape.forms import node, runs, sized
from epgate.recipes.recipe import Recipe, recipe
from epgate.recipes.sketch import sketch

_RANGE = "y = Range(start, limit, delta)"


def _range() -> Iterator[Recipe]:
    yield node(
        "range-fed",
        "Range rounds its count up, and leaves out the limit.",
        _RANGE,
        start=(-2, 0, 1),
        limit=(1, 7, 16),
        delta=(1, 2, 3),
    )
    yield node(
        "range-descending-int32",
        "A negative delta counts down, through zero.",
        _RANGE,
        start=list(np.array([2, 5, 9], np.int32)),
        limit=list(np.array([-8, -3, 4], np.int32)),
        delta=list(np.array([-3, -2, -1], np.int32)),
    )
    yield node(
        "range-empty",
        "A limit at or before the start gives no elements, and the next run has some again.",
        _RANGE,
        constants={"start": 3, "delta": 2},
        limit=(-4, 3, 8, 4),
    )
    yield node(
        "range-float",
        "Fractional steps in both directions stop short of the limit.",
        _RANGE,
        start=(0.5, 1.0),
        limit=(2.0, -1.125),
        delta=(0.25, -0.75),
    )
    yield node(
        "range-beyond-float64",
        "The count is exact between int64 bounds that float64 cannot tell apart.",
        _RANGE,
        constants={"delta": 2},
        start=(2**58 + 1, 2**58 + 2, 2**58 + 3),
        limit=(2**58 + 4, 2**58 + 9, 2**58 + 15),
    )
    yield node(
        "range-descending-beyond-float64",
        "The count is exact downward too, between negative int64 bounds that float64 cannot tell apart.",
        _RANGE,
        opset=11,
        constants={"start": -(2**61) + 1, "delta": -1},
        limit=(-(2**61) - 4, -(2**61) - 2, -(2**61)),
    )
    yield node(
        "range-close-large-bounds",
        "Close bounds near 2^59 hold as many elements as their difference says.",
        _RANGE,
        opset=11,
        constants={"start": 2**59, "delta": 1},
        limit=(2**59 + 1, 2**59 + 3, 2**59 + 6),
    )
    yield node(
        "range-int16",
        "An int16 Range may span more than an int16 holds.",
        _RANGE,
        opset=11,
        constants={"start": np.int16(-30000), "limit": np.int16(30000)},
        delta=list(np.array([11000, 20000, 32000], np.int16)),
    )
    yield node(
        "range-span-overflows-int32",
        "The count is right where limit - start does not fit in int32.",
        _RANGE,
        constants={"start": np.int32(-2_000_000_000), "delta": np.int32(700_000_000)},
        limit=list(np.array([0, 500_000_000, 1_400_000_000], np.int32)),
    )


def _constant_of_shape() -> Iterator[Recipe]:
    yield node(
        "constant-of-shape-fed",
        "ConstantOfShape fills the shape of each run, from an empty one upward and back.",
        "y = ConstantOfShape <value = float[1] {-1.5}> (shape)",
        shape=([0, 2], [2, 3], [4, 5], [3, 2]),
    )
    yield recipe(
        "constant-of-shape-default",
        "Without a value the elements are float32 zeros, also in memory that an earlier tensor has used.",
        """(shape) => (y) {
            sevens = ConstantOfShape <value = float[1] {7}> (shape)
            negated = Neg(sevens)
            same_shape = Shape(negated)
            zeros = ConstantOfShape(same_shape)
            y = Concat <axis = 0> (negated, zeros)
        }""",
        *runs(shape=([1, 2], [2, 3], [3, 5])),
        about=["ConstantOfShape"],
    )
    yield recipe(
        "constant-of-shape-element-widths",
        "Values of one, two and eight bytes fill the same shape.",
        """(shape) => (flag, short, long) {
            flag = ConstantOfShape <value = bool[1] {1}> (shape)
            short = ConstantOfShape <value = int16[1] {-259}> (shape)
            long = ConstantOfShape <value = int64[1] {9007199254740993}> (shape)
        }""",
        *runs(shape=([1, 1], [1, 3], [3, 5])),
        about=["ConstantOfShape"],
    )
    yield recipe(
        "constant-of-shape-folded-empty",
        "A constant shape with a 0 folds into an empty tensor, which a Concat then passes over.",
        "(x) => (y) <int64[2] shape = {0, 3}> { past = ConstantOfShape(shape)  y = Concat <axis = 0> (past, x) }",
        *runs(x=sized((2, 3), (1, 3))),
        about=["ConstantOfShape"],
    )
    yield recipe(
        "constant-of-shape-of-scalar",
        "The shape of a scalar has no entries, and gives a scalar back.",
        """(x) => (y) {
            shape = Shape(x)
            three = ConstantOfShape <value = float[1] {3}> (shape)
            y = Mul(x, three)
        }""",
        *runs(x=(1.5, -0.25)),
        about=["ConstantOfShape"],
    )


def _range_and_sizes() -> Iterator[Recipe]:
    yield sketch(
        "range-away-from-size",
        "A Range that steps away from its limit is empty, also when the limit is the size of a tensor.",
        "limit = Size(x)  y = Range(start, limit, step)",
        {"x": floats(2)},
        start=-4,
        step=-1,
    )
    yield recipe(
        "shape-of-fed-range",
        "The length of a Range with a fed limit and step can be read.",
        "(limit, step) => (y) { steps = Range(start, limit, step)  y = Shape(steps) }",
        {"limit": 3, "step": 1},
        {"limit": 5, "step": 2},
        {"limit": 9, "step": 3},
        constants={"start": -4},
        about=["Range", "Shape"],
    )


def recipes() -> Iterator[Recipe]:
    yield from _range()
    yield from _constant_of_shape()
    yield from _range_and_sizes()
