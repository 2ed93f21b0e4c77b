"""Every grouping and operand order of the erf form (24) and of the tanh form (192), eight to a model.

They are the layouts that https://github.com/onnx/onnx-mlir/pull/2965 recomposes.
"""

import itertools
import re
from collections.abc import Iterator, Sequence

from epgate.recipes.families.gelu._contracts import fused, recomposed
from epgate.recipes.families.gelu._forms import ERF_DIV, HALF_GATE, HALF_LAST, HALF_X, TANH_POW, form, renamed
from epgate.recipes.families.gelu._inputs import HIDDEN, curve
from epgate.recipes.recipe import Recipe

_PRODUCTS = {
    "half-x": ("(x * 0.5) * (1 + f)", HALF_X),
    "half-last": ("(x * (1 + f)) * 0.5", HALF_LAST),
    "half-gate": ("((1 + f) * 0.5) * x", HALF_GATE),
}


def _subsets(*names: str) -> list[tuple[str, ...]]:
    return [subset for size in range(len(names) + 1) for subset in itertools.combinations(names, size)]


def _swap(text: str, outputs: Sequence[str]) -> str:
    for output in outputs:
        text = re.sub(rf"\b({output} = \w+)\((\w+), (\w+)\)", r"\1(\3, \2)", text)
    return text


_ORDERS = _subsets("gate", "part", "gelu")


def _model(name: str, purpose: str, gate: str, product: str) -> Recipe:
    """Each order of the product reads an input of its own, or their gates would be one common subexpression."""
    numbers = range(len(_ORDERS))
    layouts = [renamed(f"{gate}  {_swap(product, _ORDERS[k])}  y = Neg(gelu)", str(k)) for k in numbers]
    feed = {f"x{k}": curve(2, HIDDEN) for k in numbers}
    outputs = ", ".join(f"y{k}" for k in numbers)
    return recomposed(form(name, purpose, *layouts, feeds=(feed,), after="", outputs=outputs), len(layouts))


def recipes() -> Iterator[Recipe]:
    for grouping, (formula, product) in _PRODUCTS.items():
        orders = f"{formula} is a Gelu in all eight orders of its operands"
        erf = _model(f"layouts-erf-{grouping}", f"With f an Erf, {orders}.", ERF_DIV, product)
        yield erf if product == HALF_GATE else fused(erf, "Gelu", len(_ORDERS))
        for swaps in _subsets("term", "poly", "arg"):
            name = "-".join(["layouts-tanh", grouping, *(("swapped", *swaps) if swaps else ())])
            which = ", ".join(f"`{output}`" for output in swaps) or "no node"
            purpose = f"With f a Tanh that swaps the operands of {which} before it, {orders}."
            tanh = _model(name, purpose, _swap(TANH_POW, swaps), product)
            yield fused(tanh, "FastGelu", len(_ORDERS)) if product == HALF_X else tanh
