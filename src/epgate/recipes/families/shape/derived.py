"""Fed shape tensors that pass through other ops first, or have several readers."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.data import integers
from epgate.recipes.families.shape.forms import fixed, runs, sized
from epgate.recipes.recipe import Recipe, recipe
from epgate.recipes.sketch import sketch
from epgate.recipes.variations import tapped


def _one_reader() -> Iterator[Recipe]:
    cast = recipe(
        "derived-cast-from-int32",
        "An int32 input is a shape tensor too, once a Cast widens it.",
        """(x, narrow) => (y) {
            shape = Cast <to = 7> (narrow)
            y = Reshape(x, shape)
        }""",
        *runs(x=sized((2,), (6,), (20,)), narrow=list(np.array([[1, 2], [2, 3], [4, 5]], np.int32))),
        about=["Reshape"],
    )
    yield cast
    yield cast.vary(tapped("shape"))
    yield recipe(
        "derived-joined-with-shape",
        "A shape is part a dimension of the data, and part a fed tensor.",
        """(x, grid) => (y) <int64[1] first = {0}> {
            dims = Shape(x)
            batch = Gather(dims, first)
            shape = Concat <axis = 0> (batch, grid)
            y = Reshape(x, shape)
        }""",
        *runs(x=sized((1, 2), (2, 6), (3, 12)), grid=([1, 2], [2, 3], [3, 4])),
        about=["Reshape"],
    )
    yield recipe(
        "derived-from-scalars",
        "Two scalar inputs are joined into one shape.",
        """(x, height, width) => (y) <int64[1] front = {0}> {
            height_1d = Unsqueeze(height, front)
            width_1d = Unsqueeze(width, front)
            repeats = Concat <axis = 0> (height_1d, width_1d)
            y = Tile(x, repeats)
        }""",
        *runs(x=fixed(1, 2), height=(1, 2, 3), width=(2, 3, 5)),
        about=["Tile"],
    )
    yield recipe(
        "derived-expand-minus-one",
        "A Where turns each -1 into a 1 before Expand, as PyTorch exports `expand`.",
        """(x, sizes) => (y) <int64 keep = {-1}> {
            rank = Shape(sizes)
            ones = ConstantOfShape <value = int64[1] {1}> (rank)
            is_kept = Equal(sizes, keep)
            shape = Where(is_kept, ones, sizes)
            y = Expand(x, shape)
        }""",
        *runs(x=fixed(1, 3, 1), sizes=([-1, -1, 2], [2, -1, 2], [2, 3, 4])),
        about=["Expand"],
    )
    yield recipe(
        "derived-pad-to-target",
        "The pads are a fed size less the data's own, so they shrink while both grow.",
        """(x, target) => (y) <int64[2] before = {0, 0}> {
            dims = Shape(x)
            after = Sub(target, dims)
            pads = Concat <axis = 0> (before, after)
            y = Pad(x, pads)
        }""",
        *runs(x=sized((1, 1), (3, 3), (5, 6)), target=([3, 4], [4, 5], [5, 6])),
        about=["Pad"],
    )


def _several_readers() -> Iterator[Recipe]:
    yield recipe(
        "derived-one-shape-three-readers",
        "One fed tensor is a shape, a count of repeats and the ends of a Slice.",
        """(x, sizes) => (filled, tiled, cut) <int64[2] starts = {0, 0}> {
            filled = ConstantOfShape <value = float[1] {2}> (sizes)
            tiled = Tile(x, sizes)
            cut = Slice(x, starts, sizes)
        }""",
        *runs(x=fixed(2, 3), sizes=([1, 1], [1, 2], [2, 3])),
        about=["ConstantOfShape", "Tile", "Slice"],
    )
    yield recipe(
        "derived-shape-is-also-data",
        "One fed tensor is both a shape and an operand of the arithmetic on the data.",
        """(x, shape) => (y) <int64[1] first = {0}> {
            spread = Expand(x, shape)
            real = Cast <to = 1> (shape)
            rows = Gather(real, first)
            y = Mul(spread, rows)
        }""",
        *runs(x=fixed(1, 1), shape=([2, 1], [3, 2], [5, 4])),
        about=["Expand"],
    )
    yield recipe(
        "derived-two-shapes-of-one-length",
        "Two fed shapes of the same length give intermediates that must not share a buffer of one size.",
        """(x, first, second) => (y) {
            a = Expand(x, first)
            negated = Neg(a)
            b = Expand(x, second)
            absolute = Abs(b)
            y = Concat <axis = 0> (negated, absolute)
        }""",
        *runs(x=fixed(1, 3), first=([1, 3], [2, 3], [5, 3]), second=([1, 1], [4, 1], [4, 3])),
        about=["Expand"],
    )


def _read_outputs() -> Iterator[Recipe]:
    yield sketch(
        "concat-output-read-by-abs",
        "An output of a Concat keeps its signs when an Abs reads it too.",
        "y = Concat <axis = 0> (x, rest)  sizes = Abs(y)",
        {"x": integers(1, low=1, high=9)},
        outputs="y, sizes",
        rest=[-1],
    )


def recipes() -> Iterator[Recipe]:
    yield from _one_reader()
    yield from _several_readers()
    yield from _read_outputs()
