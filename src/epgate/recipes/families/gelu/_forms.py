"""Gelu spelled out in primitive ops, from parts that combine.

A gate computes `f`, the Erf or the Tanh, from `x`. A product computes `gelu`, which is x * (1 + f) / 2. Every other
layout is one of these with some operands `swapped`: three commuting nodes in a product, three more in `TANH_POW`.
"""

import math
import re
from collections.abc import Mapping

from epgate.recipes.data import Data
from epgate.recipes.families.gelu._inputs import HIDDEN, twice
from epgate.recipes.recipe import Recipe, Variation, recipe

ERF_DIV = "arg = Div(x, root2)  f = Erf(arg)"
ERF_MUL = "arg = Mul(x, inverse_root2)  f = Erf(arg)"

_TANH_OF_CUBE = "term = Mul(cube, kappa)  poly = Add(x, term)  arg = Mul(poly, beta)  f = Tanh(arg)"
TANH_POW = f"cube = Pow(x, three)  {_TANH_OF_CUBE}"
TANH_MULS = f"square = Mul(x, x)  cube = Mul(x, square)  {_TANH_OF_CUBE}"
TANH_FACTORED = """bx = Mul(x, beta)  kx = Mul(x, kappa)  kxx = Mul(kx, x)  poly = Add(kxx, one)
                   arg = Mul(bx, poly)  f = Tanh(arg)"""

HALF_X = "part = Mul(x, half)  gate = Add(f, one)  gelu = Mul(part, gate)"
HALF_LAST = "gate = Add(f, one)  part = Mul(x, gate)  gelu = Mul(part, half)"
HALF_GATE = "gate = Add(f, one)  part = Mul(gate, half)  gelu = Mul(part, x)"

QUICK = "arg = Mul(x, alpha)  f = Sigmoid(arg)  gelu = Mul(x, f)"
SILU = "f = Sigmoid(x)  gelu = Mul(x, f)"
ERF_OP = "gelu = Gelu(x)"
TANH_OP = 'gelu = Gelu <approximate = "tanh"> (x)'
OP_SINCE = 20

CONSTANTS = {
    "half": 0.5,
    "one": 1.0,
    "two": 2.0,
    "three": 3.0,
    "root2": math.sqrt(2),
    "inverse_root2": math.sqrt(0.5),
    "beta": math.sqrt(2 / math.pi),
    "kappa": 0.044715,
    "alpha": 1.702,
}


def form(
    name: str,
    purpose: str,
    *parts: str,
    feeds: tuple[Mapping[str, Data], ...] = twice(2, 3, HIDDEN),
    constants: Mapping[str, Data] | None = None,
    after: str = "y = Neg(gelu)",
    outputs: str = "y",
    opset: int = 13,
) -> Recipe:
    """The parts in a row, with the usual constants that they read, unless `constants` gives another value.

    A node comes `after` them, as in any real model, because FastGelu is never fused into a graph's output.
    """
    body = "\n".join([*parts, after])
    words, computed = set(re.findall(r"\w+", body)), set(re.findall(r"(\w+) =", body))
    usual = {key: value for key, value in CONSTANTS.items() if key in words - computed}
    return recipe(
        name,
        purpose,
        f"({', '.join(feeds[0])}) => ({outputs}) {{ {body} }}",
        *feeds,
        constants={**usual, **(constants or {})},
        opset=opset,
        about=sorted(words & {"Erf", "Tanh", "Sigmoid", "Gelu", "FastGelu", "BiasGelu", "QuickGelu"}),
    )


def renamed(text: str, suffix: str) -> str:
    """The same nodes on an `x` and on intermediates of their own, so that one graph can hold several forms."""
    own = "|".join(["x", *re.findall(r"(\w+) = [A-Z]", text)])
    return re.sub(rf"\b({own})\b", rf"\g<1>{suffix}", text)


def swapped(*outputs: str) -> Variation:
    """The nodes that compute these values take their operands in the other order."""

    def apply(base: Recipe) -> Recipe:
        producers = {node.output[0]: node for node in base.graph.node}
        for output in outputs:
            producers[output].input.reverse()
        return base

    names = ", ".join(f"`{output}`" for output in outputs)
    return Variation("-".join(["swapped", *outputs]), f"the operands of {names} are swapped", apply)
