"""Rewrite rules, each with a graph that only it changes."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from epgate.recipes.data import Data, flags, floats, integers
from epgate.recipes.recipe import Recipe, recipe
from epgate.recipes.variations import second_reader, tapped

_NO_FOLDING = {"optimization.disable_specified_optimizers": "ConstantFolding"}


def _label_encoders() -> Iterator[Recipe]:
    words, numbers = 'strings = ["a", "b", "c"]', "int64s = [1, 2, 3]"
    pairs: dict[str, tuple[str, str, Data]] = {
        "strings": (
            f"keys_{words}, values_{numbers}, default_int64 = 2",
            'keys_int64s = [3, 2], values_strings = ["x", "y"], default_string = "?"',
            ["a", "c", "d", "b"],
        ),
        "numbers": (
            f'keys_{numbers}, values_{words}, default_string = "z"',
            'keys_strings = ["c", "a"], values_int64s = [7, 8], default_int64 = -5',
            [1, 3, 4, 2],
        ),
    }
    for name, (first, second, x) in pairs.items():
        graph = f"""(x) => (y) {{ middle = ai.onnx.ml.LabelEncoder <{first}> (x)
                                  y = ai.onnx.ml.LabelEncoder <{second}> (middle) }}"""
        case = recipe(
            f"label-encoders-{name}",
            "Two LabelEncoders become one, which maps the first one's default too.",
            graph,
            {"x": x},
            about=["LabelEncoder"],
        )
        case = replace(case, ml_opset=4)
        yield case.rewritten({"LabelEncoder": 1})
        yield case.vary(tapped("middle")).rewritten({"LabelEncoder": 2})


def _casts() -> Iterator[Recipe]:
    feeds = [{"x": floats(rows, 3)} for rows in (2, 5)]
    graph = "(x) => (y) { whole = Cast <to = 7> (x)  y = Shape(whole) }"
    case = recipe(
        "cast-before-shape", "A Cast whose result only a Shape reads is removed.", graph, *feeds, about=["Shape"]
    )
    yield case.rewritten({"Cast": 0})
    yield case.vary(second_reader("whole")).rewritten({"Cast": 1})
    graph = "(x) => (y) { a = Neg(x)  b = Cast <to = 10> (a)  c = Cast <to = 11> (b)  y = Neg(c) }"
    yield recipe(
        "cast-chain",
        "If it is asked to, the optimizer keeps only the last Cast of a chain. These values survive the first.",
        graph,
        *feeds,
        about=["Cast"],
        session={"optimization.enable_cast_chain_elimination": "1"},
    ).rewritten({"Cast": 1})


def _others() -> Iterator[Recipe]:
    yield recipe(
        "unsqueeze-of-weights",
        "Without ConstantFolding, a rule still applies an Unsqueeze to its constant.",
        "(x) => (y) { column = Unsqueeze <axes = [-1, 0]> (w)  y = Mul(x, column) }",
        {"x": floats(2, 3, 4)},
        constants={"w": floats(3)},
        opset=12,
        about=["Unsqueeze"],
        session=_NO_FOLDING,
    ).rewritten({"Unsqueeze": 0})
    graph = "(flag, a, b) => (y, z) { other = Not(flag)  y = Where(other, a, b)  z = Where(other, b, a) }"
    case = recipe(
        "not-where",
        "A Not before Wheres is removed, and their sides swap.",
        graph,
        {"flag": flags(3, 4), "a": floats(3, 4), "b": floats(4)},
        about=["Where"],
    )
    yield case.rewritten({"Not": 0})
    yield case.vary(tapped("other")).rewritten({"Not": 1})
    removed: dict[str, tuple[str, str, dict[str, Data]]] = {
        "identity": ("Identity(a)", "Identity", {}),
        "dropout": ("Dropout(a)", "Dropout", {}),
        "slice": ("Slice(a, start, end)", "Slice", {"start": [0], "end": [2**63 - 1]}),
        "expand": ("Expand(a, sizes)", "Expand", {"sizes": [1, 4]}),
        "cast": ("Cast <to = 1> (a)", "Cast", {}),
        "times-one": ("Mul(a, one)", "Mul", {"one": 1.0}),
    }
    for name, (node, op, constants) in removed.items():
        graph = f"(x) => (y) {{ a = Neg(x)  b = {node}  y = Abs(b) }}"
        yield recipe(
            f"idle-{name}",
            f"A {op} that does nothing is removed.",
            graph,
            {"x": floats(3, 4)},
            constants=constants,
            about=[op],
        ).rewritten({op: 0})
    yield recipe(
        "relu-clip",
        "A Relu before a Clip becomes the Clip's lower bound.",
        "(x) => (y) { a = Relu(x)  y = Clip(a, low, high) }",
        {"x": floats(3, 4)},
        constants={"low": -1.0, "high": 1.0},
        about=["Clip"],
    ).rewritten({"Relu": 0})
    for op, node in (("Relu", "Relu(negated)"), ("Clip", "Clip(negated, low, high)")):
        bounds = {"low": 0.0, "high": 8.0} if op == "Clip" else {}
        yield recipe(
            f"{op.lower()}-before-quantize",
            f"A {op} is removed where the QuantizeLinear after it saturates to the same range.",
            f"(x) => (y) {{ negated = Neg(x)  a = {node}  y = QuantizeLinear(a, step, zero) }}",
            {"x": floats(3, 4, low=-16, high=16)},
            constants={"step": 2.0**-5, "zero": np.uint8(0), **bounds},
            about=[op],
        ).rewritten({op: 0}, since="extended")
    yield recipe(
        "shared-constants",
        "Equal constants become one, so that the nodes that read them are merged.",
        "(x) => (y) { a = Add(x, first)  b = Add(x, second)  y = Mul(a, b) }",
        {"x": integers(3, 4, low=-9, high=9)},
        constants={"first": [3], "second": [3]},
        about=["Add"],
    ).rewritten({"Add": 1})


def recipes() -> Iterator[Recipe]:
    yield from _label_encoders()
    yield from _casts()
    yield from _others()
