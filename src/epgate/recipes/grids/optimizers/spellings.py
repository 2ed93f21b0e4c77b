"""Patterns that a rewrite knows in several types, opsets or spellings, in each of them."""

import itertools
from collections.abc import Iterator

import numpy as np

from epgate.recipes.data import Data, floats
from epgate.recipes.grids.draws import steps
from epgate.recipes.grids.graphs import call
from epgate.recipes.grids.kernels._target import numbers, type_code
from epgate.recipes.grids.optimizers._small import small
from epgate.recipes.recipe import Recipe

_TYPES = ("float32", "float64", "float16", "int32", "int64")
_END = 2**31 - 1


def _typed(dtype: str) -> Iterator[Recipe]:
    is_float = "float" in dtype
    values: dict[str, Data] = {name: steps(3, 3, most=3, step=1, dtype=dtype) for name in ("x", "z")}
    values |= {"w": steps(3, 3, most=2, step=1, dtype=dtype), "image": steps(1, 2, 4, 6, most=8, step=1, dtype=dtype)}
    values |= {name: np.array(value, dtype) for name, value in (("two", 2), ("also_two", 2), ("one", 1), ("low", -1))}
    values |= {name: np.array([1, 2, 3], dtype) for name in ("row", "same_row")}
    graphs = {
        "scaled-product": "(x, z) => (y) { a = Mul(x, two)  b = Mul(also_two, z)  c = MatMul(a, b)  y = Mul(c, two) }",
        "shared-constants": """(x) => (y) { a = Add(x, row)  b = Add(x, same_row)  c = Mul(a, two)
            d = Mul(b, also_two)  y = Add(c, d) }""",
        "no-ops": "(x) => (y) { a = Neg(x)  b = Mul(one, a)  c = Div(b, one)  y = Neg(c) }",
        "batched-linear": "(x) => (y) { a = Unsqueeze(x, first)  b = MatMul(a, w)  y = Add(row, b) }",
    }
    if is_float:
        graphs |= {
            "divided-product": "(x, z) => (y) { a = Div(x, two)  c = MatMul(a, z)  y = Div(c, also_two) }",
            "gemm-sum": """(x, z) => (y) { a = Neg(z)  b = Gemm <alpha = 0.5, transB = 1> (x, w)  c = Sum(a, b)
                y = Neg(c) }""",
            "transposed-gemm": """(x, z) => (y) { a = Transpose(x)  b = Transpose(z)  c = Gemm(a, b)
                d = Transpose(c)  y = Neg(d) }""",
        }
    if dtype in ("float32", "float16"):
        graphs |= {
            "relu-clip": "(x) => (y) { a = Relu(x)  y = Clip(a, low, two) }",
            "conv-clip": "(image) => (y) { a = Conv(image, filters)  y = Clip(a, low, two) }",
            "conv-ceiling": '(image) => (y) { a = Conv(image, filters)  y = Clip(a, "", two) }',
        }
    for name, graph in graphs.items():
        more = {"first": [0], "filters": steps(2, 2, 1, 1, most=1, step=0.5, dtype=dtype)}
        yield small(f"{name}-{dtype}", f"The pattern `{name}` is right in {dtype}.", graph, 14, **values, **more)
    corners = itertools.product((0, 1), repeat=2)
    slices = " ".join(
        f"p{row}{column} = Slice(image, from{row}{column}, ends, axes, strides)" for row, column in corners
    )
    bounds = {
        f"from{row}{column}": np.array([0, 0, row, column], np.int32)
        for row, column in itertools.product((0, 1), repeat=2)
    }
    bounds |= {
        "ends": np.array([1, _END, 4, _END], np.int32),
        "axes": np.array([0, 1, -2, -1], np.int32),
        "strides": np.array([1, 1, 2, 2], np.int32),
    }
    graph = f"(image) => (y) {{ {slices}  y = Concat <axis = -3> (p00, p10, p01, p11) }}"
    yield small(
        f"focus-{dtype}",
        f"Strided Slices of {dtype} with int32 bounds on every axis are right.",
        graph,
        **values,
        **bounds,
    )


def _cast_chains() -> Iterator[Recipe]:
    """The values are small and whole, so every type on the way holds them."""
    kinds = ("bool", "uint8", "int8", "int32", "int64", "float16", "float32", "float64")
    for source in kinds:
        nodes = " ".join(
            f"""in_{via} = {call("Cast", "x", to=type_code(via))}
                back_{via} = {call("Cast", f"in_{via}", to=type_code(source))}"""
            f"  on_{via} = {call('Cast', f'in_{via}', to=1)}  y_{via} = Identity(back_{via})  z_{via} = Neg(on_{via})"
            for via in kinds
            if via != source
        )
        outputs = ", ".join(f"y_{via}, z_{via}" for via in kinds if via != source)
        purpose = f"Casts of {source} into each type, and from there back and onward, are right."
        yield small(
            f"casts-from-{source}",
            purpose,
            f"(x) => ({outputs}) {{ {nodes} }}",
            x=numbers(source, 3, 4, low=0, high=0.25) if "float" not in source else np.eye(3, 4, dtype=source),
        ).stating(about=("Cast",))


def _splits() -> Iterator[Recipe]:
    parts = {
        "gathers": "a = Gather <axis = 1> (n, at0)  b = Gather <axis = -2> (n, at1)  c = Gather <axis = 1> (n, last)",
        "lists": "a = Gather <axis = 1> (n, list0)  b = Gather <axis = 1> (n, list1)  c = Gather <axis = 1> (n, list2)",
        "mixed": "a = Gather <axis = 1> (n, at0)  b = Slice(n, list1, end, list1)  c = Shape(n)",
        "slices": """a = Slice(n, list0, list1, list1, list1)  b = Slice(n, list1, minus1, list1)
            c = Slice(n, minus1, end, list1)""",
        "overlapping": """a = Slice(n, list0, list2, list1)  b = Slice(n, list1, end, list1)
            c = Gather <axis = 1> (n, at0)""",
    }
    numbered: dict[str, Data] = {
        "at0": 0,
        "at1": 1,
        "last": -1,
        "list0": [0],
        "list1": [1],
        "list2": [2],
        "minus1": [-1],
        "end": [_END],
    }
    for (name, nodes), opset, dtype in itertools.product(parts.items(), (12, 13, 18), ("int64", "int32")):
        if dtype == "int64" or opset == 13:
            graph = f"(x) => (p, q, r) {{ n = Neg(x) {nodes}  p = Neg(a)  q = Neg(b)  r = Neg(c) }}"
            values = {key: np.array(value, dtype) for key, value in numbered.items()}
            yield small(
                f"split-from-{name}-{dtype}-opset{opset}",
                f"Parts of an axis that {name} take are right, as a Split or not.",
                graph,
                opset,
                x=floats(2, 3, 4),
                **values,
            )


def _others() -> Iterator[Recipe]:
    values: dict[str, Data] = {
        "x": floats(2, 3, 8),
        "skip": floats(2, 3, 8),
        "flat": floats(3, 8),
        "image": floats(1, 2, 3, 4),
    }
    values |= {"w": steps(8, 8, most=2, step=2**-3), "half_w": steps(8, 8, most=2, step=2**-3, dtype="float16")}
    values |= {name: floats(8) for name in ("bias", "gamma", "beta")} | {"filters": steps(2, 2, 1, 1, most=2, step=0.5)}
    values |= {
        "half_x": steps(2, 3, 8, most=4, step=0.5, dtype="float16"),
        "list0": [0],
        "list1": [1],
        "list2": [2],
        "at1": 1,
        "at2": 2,
        "two": 2,
    }
    norm = "com.microsoft.SkipLayerNormalization"
    graphs = {
        "bias-on-skip": (13, f"(x, skip) => (y) {{ a = MatMul(x, w)  b = Add(bias, a)  y = {norm}(skip, b, gamma) }}"),
        "bias-after-cast": (
            13,
            f"""(half_x, skip) => (y) {{ a = MatMul(half_x, half_w)  c = Cast <to = 1> (a)  b = Add(c, bias)
                y = {norm}(b, skip, gamma, beta) }}""",
        ),
        "bias-with-sum": (
            13,
            f"""(x, skip) => (y, z) {{ a = MatMul(x, w)  b = Add(a, bias)
                n, "", "", t = {norm}(b, skip, gamma, beta)  y = Neg(n)  z = Neg(t) }}""",
        ),
        "bias-and-shared-skip": (
            13,
            f"(x, flat) => (y) {{ a = MatMul(x, w)  b = Add(a, bias)  y = {norm}(b, flat, gamma, beta) }}",
        ),
        "bias-before-norm": (
            17,
            """(x, skip) => (y) { a = MatMul(x, w)  b = Add(a, bias)  c = Add(skip, b)
                y = LayerNormalization(c, gamma, beta) }""",
        ),
        "old-relu-clip": (10, "(x) => (y) { a = Relu(x)  y = Clip <min = -1.0, max = 1.0> (a) }"),
        "old-conv-clip": (10, "(image) => (y) { a = Conv(image, filters)  y = Clip <min = -1.0, max = 1.0> (a) }"),
        "old-idle-slice": (
            9,
            """(x) => (y) { a = Neg(x)  b = Slice <starts = [0], ends = [9223372036854775807], axes = [1]> (a)
                y = Neg(b) }""",
        ),
        "reshape-by-sliced-size": (
            12,
            """(float[B, S, 8] x) => (y) { s = Shape(x)  one = Slice(s, list1, list2, list0)
            size = Squeeze <axes = [0]> (one)  second = Unsqueeze <axes = [0]> (size)
            sizes = Concat <axis = 0> (list0, second, list2, four)  y = Reshape(x, sizes) }""",
        ),
        "reshape-by-quotient": (
            12,
            """(float[B, S, W] x) => (y) { s = Shape(x)  width = Gather <axis = 0> (s, at2)
            half = Div(width, two)  last = Unsqueeze <axes = [0]> (half)
            sizes = Concat <axis = 0> (list0, list0, list2, last)  y = Reshape(x, sizes) }""",
        ),
        "twin-fills": (
            13,
            """(float[B, S, W] x) => (y) { s = Shape(x)  a = ConstantOfShape <value = float[1] {2.0}> (s)
            b = ConstantOfShape <value = float[1] {2.0}> (s)  c = ConstantOfShape <value = float[1] {3.0}> (s)
            d = ConstantOfShape <value = int64[1] {2}> (s)  e = ConstantOfShape <value = int64[1] {2}> (s)
            f = Add(d, e)  g = Cast <to = 1> (f)  y = Sum(x, a, b, c, g) }""",
        ),
    }
    for name, (opset, graph) in graphs.items():
        yield small(name, f"The pattern `{name}` of opset {opset} is right.", graph, opset, **values, four=[4])


def recipes() -> Iterator[Recipe]:
    for dtype in _TYPES:
        yield from _typed(dtype)
    yield from _cast_chains()
    yield from _splits()
    yield from _others()
