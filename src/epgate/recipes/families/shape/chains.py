"""Shapes that the graph computes from Shape, as exporters write them."""

from collections.abc import Iterator

from epgate.recipes.families.shape.forms import INT64_MIN, fixed, runs, sized
from epgate.recipes.recipe import Recipe, recipe
from epgate.recipes.variations import at_opset, empty, in_loop, overridable, read_in_branch, second_reader, tapped


def _reading() -> Iterator[Recipe]:
    yield recipe(
        "shape-start-end",
        "Shape's `start` and `end` count from the back, are clamped to the rank, and may select nothing.",
        """(x) => (tail, middle, clamped, none) {
            tail = Shape <start = -2> (x)
            middle = Shape <start = 1, end = -1> (x)
            clamped = Shape <start = -9, end = 9> (x)
            none = Shape <start = 3, end = 1> (x)
        }""",
        *runs(x=sized((2, 1, 0, 3), (1, 4, 2, 3))),
        opset=15,
        about=["Shape"],
    )
    yield recipe(
        "chain-shape-start-gather",
        "An index into a partial Shape counts from its `start`, not from the first axis.",
        """(x) => (y) <int64 zero = {0}, int64 one = {1}> {
            tail = Shape <start = 1> (x)
            limit = Gather(tail, zero)
            y = Range(zero, limit, one)
        }""",
        *runs(x=sized((2, 5, 1), (2, 5, 3))),
        opset=15,
        about=["Range"],
    )


def _into_reshape() -> Iterator[Recipe]:
    heads = recipe(
        "chain-split-heads",
        "Two dimensions go through Gather, Unsqueeze and Concat into a Reshape that splits the last axis.",
        """(x) => (y) <int64 zero = {0}, int64 one = {1}, int64[1] front = {0}, int64[2] heads = {2, 3}> {
            dims = Shape(x)
            batch = Gather(dims, zero)
            length = Gather(dims, one)
            batch_1d = Unsqueeze(batch, front)
            length_1d = Unsqueeze(length, front)
            shape = Concat <axis = 0> (batch_1d, length_1d, heads)
            y = Reshape(x, shape)
        }""",
        *runs(x=sized((1, 2, 6), (2, 3, 6), (3, 1, 6))),
        about=["Reshape"],
    )
    yield heads.rewritten({"Shape|Gather|Unsqueeze|Concat": 0, "Reshape": 1})
    yield heads.vary(tapped("shape"))
    yield heads.vary(tapped("batch"))
    yield heads.vary(tapped("length_1d"))
    yield heads.vary(second_reader("dims"))
    yield heads.vary(read_in_branch("length"))
    yield heads.vary(overridable("heads", [3, 2]))
    yield heads.vary(empty("x", axis=1))
    yield heads.vary(in_loop())
    yield heads.vary(at_opset(21)).rewritten({"Shape|Gather|Unsqueeze|Concat": 0})
    yield recipe(
        "chain-swapped-dimensions",
        "Dimensions that are gathered out of order, one by a negative index, are not copies of their own position.",
        """(x) => (y) <int64[3] order = {-1, 0, 1}> {
            dims = Shape(x)
            shape = Gather(dims, order)
            y = Reshape(x, shape)
        }""",
        *runs(x=sized((1, 2, 4), (2, 3, 4))),
        about=["Reshape"],
    )
    yield recipe(
        "chain-reversed-shape",
        "A backward Slice of a Shape reverses the dimensions.",
        """(x) => (y) <int64[1] back = {-1}, int64[1] axis = {0}> {
            dims = Shape(x)
            shape = Slice(dims, back, lowest, axis, back)
            y = Reshape(x, shape)
        }""",
        *runs(x=sized((1, 2, 4), (2, 3, 4))),
        constants={"lowest": [INT64_MIN]},
        about=["Reshape"],
    )
    yield recipe(
        "chain-shape-of-another-input",
        "The leading dimensions come from another input, so they cannot be copied from the data.",
        """(x, like) => (y) <int64[1] zero = {0}, int64[1] rest = {-1}> {
            dims = Shape(like)
            leading = Slice(dims, zero, rest)
            shape = Concat <axis = 0> (leading, rest)
            y = Reshape(x, shape)
        }""",
        *runs(x=fixed(4, 6), like=sized((1, 2, 1), (2, 3, 1), (3, 4, 1))),
        about=["Reshape"],
    )
    yield recipe(
        "chain-product-in-int32",
        "Two dimensions are multiplied in int32 and cast back, to merge their axes.",
        """(x) => (y) {
            dims = Shape(x)
            narrow = Cast <to = 6> (dims)
            batch, length, width = Split(narrow)
            rows = Mul(batch, length)
            merged = Concat <axis = 0> (rows, width)
            shape = Cast <to = 7> (merged)
            y = Reshape(x, shape)
        }""",
        *runs(x=sized((1, 2, 4), (2, 3, 4))),
        about=["Reshape"],
    )


def _into_other_ops() -> Iterator[Recipe]:
    yield recipe(
        "chain-slice-scaled-in-float",
        "Dimensions that are scaled in float are cut toward zero on their way back to int64.",
        """(x) => (y) <float share = {0.75}, int64[2] starts = {0, 0}> {
            dims = Shape(x)
            real = Cast <to = 1> (dims)
            scaled = Mul(real, share)
            ends = Cast <to = 7> (scaled)
            y = Slice(x, starts, ends)
        }""",
        *runs(x=sized((2, 5), (4, 9))),
        about=["Slice"],
    )
    yield recipe(
        "chain-pad-to-multiple",
        "Each axis is padded to a multiple of 4, by an integer Mod that takes the sign of its divisor.",
        """(x) => (y) <int64 block = {4}, int64[2] before = {0, 0}> {
            dims = Shape(x)
            negated = Neg(dims)
            after = Mod(negated, block)
            pads = Concat <axis = 0> (before, after)
            y = Pad(x, pads)
        }""",
        *runs(x=sized((1, 3), (4, 4), (3, 6))),
        about=["Pad"],
    )
    yield recipe(
        "chain-causal-mask",
        "A Range over a dimension makes a triangular mask of each run's size.",
        """(x) => (y) <int64 zero = {0}, int64 one = {1}, int64 last = {-1}, int64[1] axis = {1}, float low = {-9}> {
            dims = Shape(x)
            length = Gather(dims, last)
            columns = Range(zero, length, one)
            rows = Unsqueeze(columns, axis)
            future = Greater(columns, rows)
            y = Where(future, low, x)
        }""",
        *runs(x=sized((2, 1, 1), (2, 4, 4), (2, 3, 3))),
        about=["Range"],
    )
    yield recipe(
        "chain-split-in-halves",
        "An integer division of an odd dimension gives the sizes of a Split.",
        """(x) => (a, b) <int64[1] last = {1}, int64 two = {2}> {
            dims = Shape(x)
            width = Gather(dims, last)
            half = Div(width, two)
            rest = Sub(width, half)
            sizes = Concat <axis = 0> (half, rest)
            a, b = Split <axis = 1> (x, sizes)
        }""",
        *runs(x=sized((2, 1), (2, 4), (2, 7))),
        about=["Split"],
    )


def recipes() -> Iterator[Recipe]:
    yield from _reading()
    yield from _into_reshape()
    yield from _into_other_ops()
