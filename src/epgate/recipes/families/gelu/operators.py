"""Gelu and Erf as single ONNX ops."""

import math
from collections.abc import Iterator, Mapping

import numpy as np

from epgate.recipes.data import Data, floats
from epgate.recipes.families.gelu._forms import OP_SINCE
from epgate.recipes.families.gelu._inputs import DOUBLE, HALF, HALF_LIMIT, HIDDEN, SATURATED, curve, twice
from epgate.recipes.families.gelu._upstream import ARM_HALF_FIX
from epgate.recipes.recipe import Recipe, recipe
from epgate.recipes.variations import at_opset, constant, in_branch

_NEAR_ZERO = [-1e-3, -1e-6, -1e-20, -0.0, 0.0, 1e-20, 1e-6, 1e-3]


def _gelu(formula: str, approximate: str) -> Iterator[Recipe]:
    def case(name: str, purpose: str, *feeds: Mapping[str, Data], atol: float | None = None) -> Recipe:
        graph = f'(x) => (y) {{ y = Gelu <approximate = "{approximate}"> (x) }}'
        sentence = f"The {formula} Gelu {purpose}."
        return recipe(f"op-{formula}-{name}", sentence, graph, *feeds, opset=OP_SINCE, about=["Gelu"], atol=atol)

    sweep = case("sweep", "follows its own formula from -6 to 6", {"x": np.arange(-96, 97, dtype=np.float32) / 16})
    yield sweep
    yield sweep.vary(HALF)
    yield sweep.vary(DOUBLE).stating(rtol=1e-6, atol=1e-7)
    saturated = case("saturated", "is 0 far to the left and x far to the right", {"x": SATURATED})
    yield saturated
    yield saturated.vary(HALF)
    largest = case("largest", "does not double x on the way, in a vector register or in the tail", {"x": HALF_LIMIT})
    yield largest.vary(HALF).stating(**ARM_HALF_FIX)
    yield case("huge", "returns x where x squared or doubled would overflow", {"x": [1e13, 1e20, 1e30, 3e38]})
    yield case("near-zero", "is x / 2 near zero, to full relative precision", {"x": _NEAR_ZERO}, atol=0)
    yield case(
        "nan-and-infinity",
        "passes on NaN and infinity, and spoils neither their neighbours nor the next run",
        {"x": [1.5, math.nan, -2.75, math.inf, 0.5]},
        {"x": curve(5)},
    )
    yield case("scalar", "takes a tensor of rank 0", *twice())
    yield case("empty", "takes an empty batch between two others", *({"x": curve(rows, HIDDEN)} for rows in (2, 0, 3)))
    yield case("two-chunks", "reaches the end of a tensor just over a chunk of 4,096", {"x": curve(4099)})
    yield case(
        "vector-tails",
        "reaches the last element of lengths that fill no whole vector register",
        *({"x": curve(length)} for length in (67, 1, 19)),
    )


def _attribute() -> Iterator[Recipe]:
    default = recipe(
        "op-default",
        "Gelu without `approximate` is the erf one.",
        "(x) => (y) { y = Gelu(x) }",
        *twice(2, 3, HIDDEN),
        opset=OP_SINCE,
        about=["Gelu"],
    )
    yield default
    yield default.vary(at_opset(22))
    both = recipe(
        "op-both-formulas",
        "Two Gelu nodes that differ only in `approximate` are not one common subexpression.",
        """(x) => (exact, estimate) {
            a = Gelu <approximate = "none"> (x)
            b = Gelu <approximate = "tanh"> (x)
            exact = Neg(a)
            estimate = Neg(b)
        }""",
        {"x": curve(3, HIDDEN)},
        opset=OP_SINCE,
        about=["Gelu"],
    )
    yield both
    yield both.vary(constant("x"))
    yield both.vary(in_branch())


def _erf() -> Iterator[Recipe]:
    def case(name: str, purpose: str, *feeds: Mapping[str, Data], atol: float | None = None) -> Recipe:
        return recipe(f"erf-{name}", f"Erf {purpose}.", "(x) => (y) { y = Erf(x) }", *feeds, about=["Erf"], atol=atol)

    sweep = case("sweep", "is right on each piece of its polynomial", {"x": np.arange(-72, 73, dtype=np.float32) / 16})
    yield sweep
    yield sweep.vary(HALF)
    yield sweep.vary(at_opset(9))
    yield case("near-zero", "keeps its relative precision near zero", {"x": _NEAR_ZERO}, atol=0)
    yield case(
        "nan-and-infinity",
        "is -1 and 1 at the far ends, and NaN only of NaN",
        {"x": [-math.inf, -3e38, -11.0, math.nan, 11.0, 3e38, math.inf]},
        {"x": floats(7)},
    )
    nan = case("nan-in-every-lane", "gives NaN of NaN, wherever it lies", {"x": [math.nan, 6.0, -6.0] * 9})
    yield nan.vary(HALF)


def recipes() -> Iterator[Recipe]:
    yield from _gelu("erf", "none")
    yield from _gelu("tanh", "tanh")
    yield from _attribute()
    yield from _erf()
