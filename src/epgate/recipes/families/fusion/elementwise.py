"""Pairs of element-wise ops that become one: Relu and Clip, Div and Mul, Not and Where."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.data import flags, floats, integers
from epgate.recipes.recipe import Recipe
from epgate.recipes.sketch import sketch
from epgate.recipes.variations import at_opset, at_rank, empty, in_type, overridable, tapped


def _relu_clip() -> Iterator[Recipe]:
    x = {"x": floats(3, 5, low=-8, high=8)}
    both = sketch(
        "relu-clip",
        "A Relu raises a negative lower bound of the Clip after it to zero.",
        "r = Relu(x)  y = Clip(r, low, high)",
        x,
        opset=14,
        low=-3.0,
        high=5.0,
    )
    yield both.rewritten({"Relu": 0})
    yield both.vary(overridable("low", 2.0))
    yield both.vary(in_type(np.float64)).stating(upstream=("https://github.com/microsoft/onnxruntime/issues/11836",))
    yield both.vary(in_type(np.int32))
    yield sketch(
        "relu-clip-upper-only",
        "A Clip with no lower bound gains one from a Relu.",
        'r = Relu(x)  y = Clip(r, "", high)',
        x,
        high=5.0,
    )
    yield sketch(
        "relu-clip-upper-only-doubles",
        "The lower bound that a Clip gains has the type of its data.",
        'r = Relu(x)  y = Clip(r, "", high)',
        {"x": floats(3, 5, dtype=np.float64)},
        high=np.float64(1),
    )
    yield sketch(
        "relu-clip-shared-bound",
        "A bound that is raised for one Clip stays for another.",
        "r = Relu(x)  y = Clip(r, low)  other = Clip(x, low)",
        x,
        outputs="y, other",
        low=-3.0,
    )
    yield sketch(
        "relu-as-clip-bound",
        "A Relu that computes the upper bound of a Clip does not clip its data.",
        "high = Relu(limit)  y = Clip(x, low, high)",
        {**x, "limit": floats(low=1, high=3)},
        low=-3.0,
    )


def _div_mul() -> Iterator[Recipe]:
    inputs = {"d": floats(2, 3, low=1, high=3), "x": floats(2, 3)}
    nodes = "inverse = Div(one, d)  y = Mul(inverse, x)"
    plain = sketch("div-mul", "A product with a reciprocal is a division.", nodes, inputs, one=1.0)
    yield plain.rewritten({"Mul": 0})
    yield plain.vary(at_rank(3, "one"))
    yield plain.vary(overridable("one", 2.5))
    yield plain.vary(tapped("inverse"))
    yield sketch(
        "div-mul-integers",
        "The reciprocal of an integer above 1 is 0, so a product with it is no division.",
        nodes,
        {"d": integers(2, 5, low=1, high=3), "x": integers(2, 5, low=5, high=40)},
        one=1,
    )
    yield sketch(
        "div-mul-vector", "A numerator that only starts with 1 makes no reciprocal.", nodes, inputs, one=[1.0, 2.0, 3.0]
    )
    yield sketch(
        "div-mul-computed-factor",
        "A computed factor on the left becomes the numerator.",
        "factor = Abs(x)  inverse = Div(one, d)  y = Mul(factor, inverse)",
        inputs,
        one=1.0,
    )


def _not_where() -> Iterator[Recipe]:
    inputs = {"mask": flags(3, 4), "a": floats(3, 4), "b": floats(4)}
    nodes = "inverted = Not(mask)  y = Where(inverted, a, b)"
    plain = sketch("not-where", "A Not before a Where swaps its choices.", nodes, inputs)
    yield plain.rewritten({"Not": 0})
    yield plain.vary(tapped("inverted"))
    yield plain.vary(at_opset(16))
    yield sketch(
        "not-where-twice",
        "Each Where that reads one Not swaps its computed choices once.",
        "inverted = Not(mask)  p = Abs(a)  n = Neg(b)  y = Where(inverted, p, n)  z = Where(inverted, n, a)",
        inputs,
        outputs="y, z",
    )


def _odd_operands() -> Iterator[Recipe]:
    yield sketch("sum-of-scalars", "A Sum of scalars is a scalar.", "y = Sum(a, b)", {"a": floats(), "b": floats()})
    yield sketch(
        "bias-as-first-operand",
        "An Add broadcasts its first operand.",
        "y = Add(bias, x)",
        {"x": floats(3, 2, 1)},
        bias=[1.5],
    ).vary(empty("x"))
    yield sketch(
        "add-widens-before-mul",
        "A constant that is added widens the last axis, and the product after it keeps every column.",
        "sum = Add(x, offsets)  y = Mul(sum, half)",
        {"x": floats(1, 1, 1, 1, low=1)},
        offsets=[1.0, 2.0],
        half=0.5,
    )
    yield sketch(
        "pow-of-constants",
        "A Pow of two constants is right when nothing has folded it.",
        "squares = Pow(base, two)  y = Neg(x)",
        {"x": floats(2)},
        outputs="squares, y",
        base=[[[-1.5]], [[0.5]]],
        two=2.0,
    )


def recipes() -> Iterator[Recipe]:
    yield from _relu_clip()
    yield from _div_mul()
    yield from _not_where()
    yield from _odd_operands()
