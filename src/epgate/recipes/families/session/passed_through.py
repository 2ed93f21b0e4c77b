"""Outputs that no kernel needs to write. Each must keep its values when the caller refills an input or runs again."""

from collections.abc import Iterator

from epgate.recipes.data import flags, floats, integers
from epgate.recipes.families.session._layers import ISSUES
from epgate.recipes.recipe import Recipe, recipe
from epgate.recipes.sketch import sketch
from epgate.recipes.variations import in_branch, overridable


def _inputs() -> Iterator[Recipe]:
    yield sketch(
        "returns-cache",
        "A cache that a step only reads is an input and an output under one name.",
        "y = Add(x, cache)",
        {"x": floats(24), "cache": floats(3, 24)},
        outputs="y, cache",
    ).stating(upstream=(f"{ISSUES}/21922",))
    yield sketch(
        "returns-unread-inputs",
        "Identifiers, flags and a scalar that no node reads come back beside the result.",
        "y = Relu(x)",
        {"x": floats(5), "ids": integers(5, low=1, high=2**40), "keep": flags(9), "time": floats(low=1, high=2)},
        outputs="ids, y, keep, time",
    )
    yield sketch(
        "returns-strings",
        "Names that no node reads come back beside the result.",
        "y = Relu(x)",
        {"x": floats(2), "names": ["short", "longer than a small-string buffer"]},
        outputs="y, names",
    )


def _views() -> Iterator[Recipe]:
    x = {"x": floats(3, 24)}
    copy = sketch("returns-identity", "An Identity of an input is a copy of it.", "y = Identity(x)", x)
    yield copy
    yield copy.vary(in_branch())
    yield sketch(
        "returns-views",
        "Outputs that only give an input another shape do not share its memory.",
        "a = Reshape(x, shape)  b = Flatten <axis = 0> (x)  c = Unsqueeze(x, axes)",
        x,
        outputs="a, b, c",
        shape=[6, 12],
        axes=[0],
    )
    yield sketch(
        "returns-no-ops",
        "Outputs of nodes that the optimizer could remove do not share the memory of their input.",
        "a = Dropout(x)  b = Cast <to = 1> (x)  turned = Transpose(x)  c = Transpose(turned)",
        x,
        outputs="a, b, c",
    )
    yield recipe(
        "returns-first-state",
        "A Loop of no turns returns a copy of its input.",
        """(x, turns) => (float[3, 24] y) {
            y = Loop(turns, "", x) <body = turn (int64 i, bool going, float[3, 24] state)
                                              => (bool goes_on, float[3, 24] next) {
                goes_on = Identity(going)  next = Neg(state)
            }>
        }""",
        *({**x, "turns": turns} for turns in (0, 1, 0)),
        about=["Loop"],
    )


def _weights() -> Iterator[Recipe]:
    anchors = sketch(
        "returns-weights",
        "Stored anchors are an operand and an output.",
        "y = Add(x, anchors)",
        {"x": floats(4)},
        outputs="y, anchors",
        anchors=floats(18, 4),
    )
    yield anchors
    yield anchors.vary(overridable("anchors", floats(18, 4)))
    yield sketch(
        "returns-folded-weights",
        "An output that is folded from weights has no node left to write it.",
        "turned = Transpose(w)  y = Relu(x)",
        {"x": floats(4)},
        outputs="y, turned",
        w=floats(18, 4),
    )


def recipes() -> Iterator[Recipe]:
    yield from _inputs()
    yield from _views()
    yield from _weights()
