"""ONNX Runtime's own Gelu ops, which its fusions make and its transformer optimizer saves into models."""

from collections.abc import Iterator, Mapping

from epgate.recipes.data import Data, floats
from epgate.recipes.families.gelu._forms import form
from epgate.recipes.families.gelu._inputs import HALF, HIDDEN, NOT_FINITE, SATURATED, curve, twice
from epgate.recipes.families.gelu._upstream import NO_WIDTH_FIX
from epgate.recipes.recipe import Recipe, recipe
from epgate.recipes.variations import between_transposes, constant


def _node(name: str, purpose: str, op: str, *feeds: Mapping[str, Data], attributes: str = "") -> Recipe:
    inputs = ", ".join(feeds[0])
    graph = f"({inputs}) => (y) {{ y = com.microsoft.{op} {attributes} ({inputs}) }}"
    return recipe(f"contrib-{name}", f"The contrib op {op} {purpose}.", graph, *feeds, about=[op])


def _unary(name: str, op: str, formula: str) -> Iterator[Recipe]:
    plain = _node(name, f"is {formula}", op, *twice(2, 3, HIDDEN))
    yield plain
    yield plain.vary(HALF)
    yield _node(f"{name}-saturated", "is 0 far to the left and x far to the right", op, {"x": SATURATED})
    yield _node(f"{name}-nan-and-infinity", "passes on NaN and infinity in every lane", op, {"x": NOT_FINITE})
    yield _node(f"{name}-empty", "takes an empty batch", op, {"x": curve(2, HIDDEN)}, {"x": curve(0, HIDDEN)})


def _biased(name: str, op: str, formula: str) -> Iterator[Recipe]:
    bias = floats(HIDDEN)
    plain = _node(name, f"adds its bias along the last axis, then takes {formula}", op, *twice(2, 3, HIDDEN, bias=bias))
    yield plain
    yield plain.vary(HALF)
    yield plain.vary(HALF, constant("bias"))
    yield _node(f"{name}-vector", "takes one row that has no batch axis", op, *twice(HIDDEN, bias=bias))
    square = _node(f"{name}-square", "keeps its bias on the last axis", op, *twice(2, 4, 4, bias=floats(4)))
    yield square.vary(between_transposes(perm=(0, 2, 1)))
    no_width = _node(f"{name}-no-width", "takes rows of no elements", op, {"x": floats(2, 0), "bias": floats(0)})
    yield no_width.stating(**NO_WIDTH_FIX)
    yield _node(
        f"{name}-changing-width",
        "finds the length of a row anew in each run, down to one",
        op,
        *({"x": curve(3, width), "bias": floats(width)} for width in (19, 1, 4)),
    )


def _alphas() -> Iterator[Recipe]:
    for name, alpha, purpose in (
        ("one", 1.0, "is SiLU when `alpha` is 1"),
        ("negative", -0.75, "keeps the sign of a negative `alpha`"),
        ("zero", 0.0, "does not take an `alpha` of 0 for an omitted one"),
    ):
        yield _node(f"quick-alpha-{name}", purpose, "QuickGelu", *twice(3, HIDDEN), attributes=f"<alpha = {alpha}>")


def recipes() -> Iterator[Recipe]:
    yield from _unary("gelu", "Gelu", "the erf Gelu")
    yield from _unary("fast", "FastGelu", "the tanh Gelu")
    yield from _unary("quick", "QuickGelu", "x * sigmoid(1.702 * x) by default")
    yield from _biased("bias", "BiasGelu", "the erf Gelu")
    yield from _biased("fast-bias", "FastGelu", "the tanh Gelu")
    yield from _alphas()
    yield form(
        "contrib-fast-bias-omitted",
        "The contrib op FastGelu takes an empty name for no bias.",
        'gelu = com.microsoft.FastGelu(x, "")',
    )
    yield _node("quick-two-chunks", "reaches the end of a tensor just over a chunk", "QuickGelu", {"x": curve(4099)})
