"""Weights inside and outside the bodies of If, Loop and Scan. Each scope is loaded, optimized and saved on its own."""

from collections.abc import Iterator

import onnx
from onnx import numpy_helper

from epgate.model.graph import graphs_in
from epgate.recipes.data import Data, as_array, floats
from epgate.recipes.families.session._layers import CONV_MUL, GEMM, ISSUES, LAYERS, LINEAR, linked, weights
from epgate.recipes.recipe import Recipe, recipe
from epgate.recipes.variations import constant, in_branch, in_loop

_SQUARE = weights(10, 10)
_ROWS = floats(2, 10)
_EITHER: tuple[dict[str, Data], ...] = ({"x": _ROWS, "flag": True}, {"x": _ROWS, "flag": False})


def _holding(case: Recipe, *, as_nodes: bool = False, **bodies: dict[str, Data]) -> Recipe:
    """The case with weights in the bodies of these names, as initializers or as Constant nodes."""
    for body in graphs_in(case.graph):
        for name, data in bodies.get(body.name, {}).items():
            tensor = numpy_helper.from_array(as_array(data, f"{case.name} {body.name} {name}"), name)
            if as_nodes:
                body.node.insert(0, onnx.helper.make_node("Constant", [], [name], value=tensor))
            else:
                body.initializer.append(tensor)
    return case


def _layers() -> Iterator[Recipe]:
    for layer in LAYERS:
        outside, inside = layer.vary(in_branch()), layer.vary(in_loop(own_constants=True))
        yield layer.stating(upstream=(f"{ISSUES}/27353",)) if layer is LINEAR else layer
        yield linked(outside, 29349, issue=28267) if layer is CONV_MUL else outside
        yield linked(inside, 32474) if layer is GEMM else inside
    for layer in (CONV_MUL, LINEAR):
        yield layer.vary(in_branch(own_constants=True))
        yield layer.vary(in_loop())


def _branches() -> Iterator[Recipe]:
    both = """(x, flag) => (y) {
        y = If(flag) <
            then_branch = first () => (float[2, 10] a) { a = MatMul(x, w) },
            else_branch = second () => (float[2, 10] b) { p = MatMul(x, w)  b = Relu(p) }
        >
    }"""
    own = _holding(
        recipe(
            "branches-own-weights",
            "Each branch of an If has other weights under the same name.",
            both,
            *_EITHER,
            about=["If"],
        ),
        first={"w": _SQUARE},
        second={"w": _SQUARE},
    )
    yield own
    yield linked(own.vary(constant("flag")), 29158, issue=29071)
    yield _holding(
        recipe("branches-constant-nodes", "Each branch holds its weights in a Constant.", both, *_EITHER, about=["If"]),
        as_nodes=True,
        first={"w": _SQUARE},
        second={"w": _SQUARE},
    )
    yield recipe(
        "branches-share-weights",
        "The main graph and one branch pack the same weights, and the other branch reads them as they are.",
        """(x, flag) => (y) {
            hidden = MatMul(x, w)
            y = If(flag) <
                then_branch = packed () => (float[2, 10] a) { a = MatMul(hidden, w) },
                else_branch = plain () => (float[2, 10] b) { rows = Gather(w, picked)  b = Add(hidden, rows) }
            >
        }""",
        *_EITHER,
        constants={"w": _SQUARE, "picked": [7, 2]},
        about=["If"],
    )


def _loops() -> Iterator[Recipe]:
    yield _holding(
        recipe(
            "loop-with-branches",
            "A branch inside a Loop reads weights of its own, of the Loop's body and of the main graph.",
            """(x, turns, flag) => (float[2, 10] y) {
                y = Loop(turns, "", x) <body = turn (int64 i, bool going, float[2, 10] state)
                                                  => (bool goes_on, float[2, 10] next) {
                    goes_on = Identity(going)
                    next = If(flag) <
                        then_branch = deep () => (float[2, 10] c) {
                            a = MatMul(state, outer)  b = MatMul(a, middle)  c = MatMul(b, inner)
                        },
                        else_branch = shallow () => (float[2, 10] d) { d = MatMul(state, middle) }
                    >
                }>
            }""",
            *({**feed, "turns": 2} for feed in _EITHER),
            constants={"outer": _SQUARE},
            about=["Loop", "If"],
        ),
        turn={"middle": _SQUARE},
        deep={"inner": _SQUARE},
    )
    cell = """(start, steps) => (float[2, 10] last, float[3, 2, 10] y) {
        last, y = Scan(start, steps) <num_scan_inputs = 1, body = cell (float[2, 10] state, float[2, 10] step)
                                                                   => (float[2, 10] next, float[2, 10] shown) {
            mixed = MatMul(state, w)  next = Add(mixed, step)  shown = Relu(next)
        }>
    }"""
    feeds = [{"start": _ROWS, "steps": floats(3, 2, 10)}] * 2
    yield recipe(
        "scan-outer-weights",
        "The cell of a Scan reads weights of the main graph.",
        cell,
        *feeds,
        constants={"w": _SQUARE},
        about=["Scan"],
    )
    yield _holding(
        recipe("scan-own-weights", "The cell of a Scan holds its weights.", cell, *feeds, about=["Scan"]),
        cell={"w": _SQUARE},
    )
    yield recipe(
        "loop-starts-from-weights",
        "A Loop whose first state is stored leaves it unchanged for the next run.",
        """(x, turns) => (float[8, 10] y) {
            y = Loop(turns, "", start) <body = turn (int64 i, bool going, float[8, 10] state)
                                                  => (bool goes_on, float[8, 10] next) {
                goes_on = Identity(going)  next = Add(state, x)
            }>
        }""",
        *(dict[str, Data](x=floats(10), turns=turns) for turns in (2, 0, 1)),
        constants={"start": floats(8, 10)},
        about=["Loop"],
    )


def recipes() -> Iterator[Recipe]:
    yield from _layers()
    yield from _branches()
    yield from _loops()
