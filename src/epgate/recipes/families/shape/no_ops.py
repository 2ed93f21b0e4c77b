"""Nodes that do nothing and should go, and those that only look as if they did nothing."""

from collections.abc import Iterator, Sequence

import numpy as np

from epgate.recipes.data import Data, floats, integers
from epgate.recipes.families.shape.forms import INT64_MAX, ISSUES, fixed, graph, sized
from epgate.recipes.recipe import Recipe
from epgate.recipes.variations import overridable, read_in_branch, tapped


def _in_the_middle(name: str, purpose: str, call: str, x: Sequence[Data], **constants: Data) -> Recipe:
    """A node is removed only from between two others. `call` reads `a`, which is the negated input."""
    text = f"(x) => (y) {{ a = Neg(x)  same = {call}  y = Neg(same) }}"
    return graph(f"noop-{name}", purpose, text, call.partition("(")[0], constants=constants, x=x)


def _slice() -> Iterator[Recipe]:
    x = sized((2, 3), (3, 5))
    whole = _in_the_middle(
        "slice-whole-axis",
        "A Slice from 0 to the largest int64 does nothing.",
        "Slice(a, [0], ends, [1], steps)",
        x,
        ends=[INT64_MAX],
        steps=[1],
    )
    yield whole.rewritten({"Slice": 0})
    yield whole.vary(overridable("steps", [2])).rewritten({"Slice": 1})
    yield whole.vary(overridable("ends", [-1]))
    yield whole.vary(read_in_branch("same"))
    yield _in_the_middle(
        "slice-strided-without-axes",
        "A Slice over a whole axis still has its step when `axes` is omitted before it.",
        "Slice(a, [0], ends, , [2])",
        x,
        ends=[INT64_MAX],
    )
    yield _in_the_middle(
        "slice-whole-on-one-axis-of-two",
        "A Slice that keeps one axis whole still cuts the other.",
        "Slice(a, [0, 0], ends)",
        x,
        ends=[INT64_MAX, -1],
    )


def _expand() -> Iterator[Recipe]:
    ones = graph(
        "noop-expand-by-ones",
        "An Expand to ones and to the input's own sizes does nothing.",
        "(x) => (float[?, ?, 3] y) { a = Neg(x)  same = Expand(a, shape)  y = Neg(same) }",
        "Expand",
        constants={"shape": [1, 1, 3]},
        x=sized((2, 1, 3), (4, 1, 3)),
    )
    yield ones.rewritten({"Expand": 0})
    yield ones.vary(overridable("shape", [1, 2, 3]))
    yield _in_the_middle(
        "expand-one-to-zero",
        "An Expand from 1 to 0 makes nothing larger, but empties the tensor.",
        "Expand(a, [0, 3])",
        fixed(1, 3, times=2),
    )
    yield _in_the_middle(
        "expand-ones-raise-rank",
        "An Expand to more ones than the input has axes raises the rank.",
        "Expand(a, [1, 1, 1])",
        fixed(2, 3, times=2),
    )
    yield _in_the_middle(
        "expand-symbolic-dimension",
        "An Expand to a size that a symbolic dimension has in one run still broadcasts in another.",
        "Expand(a, [3, 2])",
        sized((3, 2), (1, 2)),
    ).rewritten({"Expand": 1})


def _arithmetic() -> Iterator[Recipe]:
    x = [integers(3, low=2, high=9)] * 2
    zero = _in_the_middle("add-zero", "Adding 0 to dimensions does nothing.", "Add(a, offset)", x, offset=0)
    yield zero.rewritten({"Add": 0})
    yield zero.vary(overridable("offset", 2))
    yield _in_the_middle("one-times", "A factor of 1 on the left does nothing.", "Mul([1], a)", x).rewritten({"Mul": 0})
    yield _in_the_middle("zero-minus", "A 0 on the left of a Sub negates.", "Sub(0, a)", x)
    yield _in_the_middle("one-divided", "A 1 on the left of a Div is not neutral.", "Div(1, a)", x)
    yield _in_the_middle("add-zero-raises-rank", "Adding [0] to a scalar makes it 1-D.", "Add(a, [0])", (3, 5))
    yield _in_the_middle(
        "add-empty-constant",
        "A constant with no elements is not neutral: it broadcasts a dimension of 1 to 0.",
        "Add(a, nothing)",
        fixed(2, 1, times=2),
        nothing=np.zeros(0, np.float32),
    )
    yield _in_the_middle(
        "mul-by-almost-one-fp64",
        "A float64 factor that would round to 1 in float32 is not neutral.",
        "Mul(a, factor)",
        [floats(4, low=1, dtype=np.float64)] * 2,
        factor=np.float64(1 + 2**-26),
    ).stating(rtol=1e-12, atol=0.0)
    yield graph(
        "noop-integer-reciprocal-times",
        "In integers (1 / a) * b is 0 for an a above 1, and not b / a.",
        "(a, b) => (y) { inverse = Div(1, a)  y = Mul(inverse, b) }",
        "Div Mul",
        a=([1, 2, 3], [4, 1, 2]),
        b=([5, 8, 9], [8, 7, 6]),
    )
    yield graph(
        "noop-reciprocal-raises-rank",
        "The 1 of (1 / a) * b gives the result its rank, also when the two nodes become one Div.",
        "(a, b) => (y) { inverse = Div(one, a)  y = Mul(inverse, b) }",
        "Div Mul",
        constants={"one": [[1.0]]},
        a=[floats(3, low=1)] * 2,
        b=fixed(3, times=2),
    )
    yield graph(
        "noop-cast-before-reciprocal-times",
        "The other factor of (1 / a) * b keeps its producer when a Cast to its own type goes in the same pass.",
        "(a, b) => (y) { same = Cast <to = 1> (b)  inverse = Div(1.0, a)  y = Mul(same, inverse) }",
        "Div Mul",
        a=[floats(3, low=1)] * 2,
        b=fixed(3, times=2),
    ).stating(upstream=(f"{ISSUES}/32416",))


def _identity() -> Iterator[Recipe]:
    copies = graph(
        "noop-identity-on-shape",
        "Identities on a fed shape and on the result can go.",
        "(x, shape) => (y) { same = Identity(shape)  spread = Expand(x, same)  y = Identity(spread) }",
        "Expand",
        x=fixed(1, 2),
        shape=([1, 2], [2, 2], [3, 2]),
    )
    yield copies.rewritten({"Identity": 0})
    yield copies.vary(tapped("same", "spread"))
    yield copies.vary(read_in_branch("spread"))
    yield graph(
        "noop-identities-make-two-outputs",
        "Two outputs that are copies of one Shape both get its value.",
        "(x) => (a, b) { dims = Shape(x)  a = Identity(dims)  b = Identity(dims) }",
        "Shape",
        x=sized((2, 3), (4, 1)),
    )


def recipes() -> Iterator[Recipe]:
    yield from _slice()
    yield from _expand()
    yield from _arithmetic()
    yield from _identity()
