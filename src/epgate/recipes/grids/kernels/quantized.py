"""Ops on quantized tensors. Scales are powers of two and zero points even, so each result has one rounding."""

import itertools
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from epgate.recipes.data import Data, Draw, flags, floats, integers
from epgate.recipes.grids.graphs import Attribute, call
from epgate.recipes.grids.kernels._table import MICROSOFT, Table
from epgate.recipes.grids.kernels._target import Form, Target
from epgate.recipes.grids.kernels._windows import SPATIAL, form_name, geometries

recipes = Table()

_BOTH = ("uint8", "int8")


def _levels(dtype: str, *shape: int, most: int = 127) -> Draw:
    middle = 128 * (dtype == "uint8")
    return integers(*shape, low=middle - most, high=middle + most, dtype=dtype)


def _parameters(dtype: str, **powers: int) -> dict[str, Data]:
    """For each name a scale of two to that power, and a zero point near the middle."""
    middle = 128 * (dtype == "uint8")
    scales: dict[str, Data] = {f"{name}_scale": 2.0**power for name, power in powers.items()}
    return scales | {f"{name}_zero": np.array(middle + 4 * at - 2, dtype) for at, name in enumerate(powers)}


def _with(*names: str) -> list[str]:
    """Each tensor with its scale and its zero point. A name after a dot has those of the name before it."""
    return [each for name in names for each in (name.replace(".", "_"), *_of(name.partition(".")[0]))]


def _of(name: str) -> tuple[str, str]:
    return f"{name}_scale", f"{name}_zero"


def _within_a_step(form: Form) -> Form:
    """For a result that is not exact before it is rounded: it is read as floats, and may be a level off."""
    before = "\n".join(f"{name}_levels = {node}" for name, node in form.outputs.items())
    outputs = {name: call("Cast", f"{name}_levels", to=1) for name in form.outputs}
    return replace(form, outputs=outputs, before=before, tolerance=(0, 1))


@recipes.of("QLinearAdd QLinearMul", domain=MICROSOFT)
def _binary(k: Target) -> Iterator[Form]:
    pairs = {"same": ("a", "b"), "scalar_right": ("a", "b.one"), "scalar_left": ("a.one", "b"), "row": ("a", "b.row")}
    nodes = {name: k.call(*_with(*pair), *_of("y")) for name, pair in pairs.items()}
    feeds = [
        {
            name: _levels(k.dtype, *shape)
            for name, shape in (("a", (2, size)), ("b", (2, size)), ("a_one", ()), ("b_one", ()), ("b_row", (size,)))
        }
        for size in (5, 1, 67)
    ]
    yield Form("", "in each pattern of broadcast", nodes, feeds, _parameters(k.dtype, a=-4, b=-5, y=-3))
    nodes = {"y": k.call("a", "a_scale", "", "b", "b_scale", "", "y_scale")}
    yield Form("no-zeros", "without its optional zero points", nodes, feeds, _parameters(k.dtype, a=-4, b=-5, y=-3))


@recipes.of("QLinearLeakyRelu QLinearSigmoid", domain=MICROSOFT)
def _table(k: Target) -> Iterator[Form]:
    nodes = k.each(*_with("x"), *_of("y"), alpha=[0.25, -0.5] if "Relu" in k.op else [None])
    every = np.arange(256).astype(k.dtype).reshape(16, 16)
    yield Form("", "for every level", nodes, [{"x": every}], _parameters(k.dtype, x=-5, y=-5 if "Relu" in k.op else -7))


@recipes.of("QLinearSoftmax", domain=MICROSOFT, neighbours=False)
def _softmax(k: Target) -> Iterator[Form]:
    nodes = k.each(*_with("x"), *_of("y"), axis=[-1, 1], opset=[11, 13])
    constants = _parameters(k.dtype, x=-5) | {"y_scale": 2.0**-8, "y_zero": np.array(np.iinfo(k.dtype).min, k.dtype)}
    yield _within_a_step(
        Form("", "along each axis, as in either opset", nodes, [{"x": _levels(k.dtype, 2, 3, 5)}], constants)
    )


@recipes.of("QLinearAveragePool QLinearGlobalAveragePool", domain=MICROSOFT, neighbours=False)
def _pool(k: Target) -> Iterator[Form]:
    for dtype, (spatial, sizes) in itertools.product(_BOTH, SPATIAL.items()):
        nodes = {}
        for layout, last in (("x.first", 0), ("x.last", 1)):
            ways = geometries(len(sizes), dilated=False, ceil=True)
            ways |= {"counted": {"count_include_pad": 1, **ways["strided"]}, "whole": {"kernel_shape": sizes}}
            for name, each in ({"all": {}} if "Global" in k.op else ways).items():
                stated = each if "Global" in k.op else {"kernel_shape": [3] * len(sizes), **each}
                nodes[f"{name}_{last}"] = k.call(*_with(layout), *_of("y"), channels_last=last, **stated)
        feeds = [{"x_first": _levels(dtype, 2, 3, *sizes), "x_last": _levels(dtype, 2, *sizes, 19)}]
        constants = _parameters(dtype, x=-4, y=-6 if "Global" in k.op else -4)
        yield _within_a_step(
            Form(f"{spatial}-{dtype}", f"on a {spatial} of {dtype} in either layout", nodes, feeds, constants)
        )


@recipes.of("QLinearConcat", by="", domain=MICROSOFT)
def _concat(k: Target) -> Iterator[Form]:
    for dtype in _BOTH:
        nodes = k.each(*_of("y"), *_with("a", "b", "y.same"), axis=[0, -1])
        feeds = [{name: _levels(dtype, 2, 3, 5) for name in ("a", "b", "y_same")}]
        yield Form(
            dtype.removeprefix("uint8"),
            f"for {dtype} with other scales and with its own",
            nodes,
            feeds,
            _parameters(dtype, a=-4, b=-6, y=-5),
        )


@recipes.of("QLinearWhere", domain=MICROSOFT, neighbours=False)
def _where(k: Target) -> Iterator[Form]:
    nodes = {
        "rescaled": k.call("where", *_with("a", "b"), *_of("y")),
        "copied": k.call("where", *_with("y.same", "y.one"), *_of("y")),
    }
    feeds = [
        {
            "where": flags(3, 19),
            "y_one": _levels(k.dtype),
            **{name: _levels(k.dtype, 3, 19) for name in ("a", "b", "y_same")},
        }
    ]
    yield Form("", "with other scales and with its own", nodes, feeds, _parameters(k.dtype, a=-4, b=-6, y=-5))


def _weights(k: Target, count: int) -> dict[str, Data]:
    """The parameters of weights: one pair in all as `w`, and a scale for each of `count` channels as `each`."""
    middle = 128 * (k.other == "uint8")
    scales = np.resize(np.array([2**-6, 2**-7], np.float32), count)
    each = {"each_scale": scales, "each_zero": np.full(count, middle, k.other)}
    return {**each, "w_scale": 2.0**-6, "w_zero": np.array(middle + 2, k.other), **_parameters(k.dtype, x=-4, y=-3)}


@recipes.of("QLinearConv", by="T1 T2")
@recipes.of("QLinearConv", by="T1 T2", domain=MICROSOFT)
def _conv(k: Target) -> Iterator[Form]:
    """Weights have 7 bits, since some CPUs saturate a pair of larger products."""
    last = {"channels_last": 1} if k.domain == MICROSOFT else {}
    for spatial in ("image", "signal", "volume"):
        sizes = SPATIAL[spatial]
        kernel, rank = [3] * len(sizes), len(sizes)

        def node(filters: str, *bias: str, **stated: Attribute) -> str:
            return k.call(*_with("x", filters), *_of("y"), *bias, **stated, **last)

        nodes = {name: node("w", "bias", **stated) for name, stated in geometries(rank).items()}
        nodes |= {
            "by_filter": node("each", "bias"),
            "pointwise": node("each.dots"),
            "grouped": node("w.halves", group=2),
        }
        nodes |= {
            f"depthwise_{name}": node(f"{name}.singles", "bias", group=16, pads=[1] * 2 * rank)
            for name in ("w", "each")
        }
        shapes = {"w": (16, *kernel), "each": (16, *kernel), "each_dots": (16, *[1] * rank), "w_halves": (8, *kernel)}
        shapes |= dict.fromkeys(("w_singles", "each_singles"), (1, *kernel))
        constants = {name: _levels(k.other, 16, *shape, most=15) for name, shape in shapes.items()}
        feeds = [{"x": _levels(k.dtype, *((1, *sizes, 16) if last else (1, 16, *sizes)))}]
        bias = {"bias": integers(16, low=-999, high=999, dtype=np.int32)}
        yield Form(
            form_name(spatial),
            f"on a {spatial} with each stride, padding and grouping",
            nodes,
            feeds,
            constants | bias | _weights(k, 16),
        )


@recipes.of("QLinearMatMul", by="T1 T2")
def _matmul(k: Target) -> Iterator[Form]:
    nodes = {
        name: k.call(*_with("x", right), *_of("y"))
        for name, right in (("plain", "w"), ("by_column", "each"), ("batched", "w.fed"))
    }
    feeds = [{"x": _levels(k.dtype, 2, rows, 19), "w_fed": _levels(k.other, 2, 19, 5, most=31)} for rows in (3, 1)]
    yield Form(
        "",
        "by packed and by fed weights",
        nodes,
        feeds,
        {name: _levels(k.other, 19, 21, most=31) for name in ("w", "each")} | _weights(k, 21),
    )


@recipes.of("QGemm", by="TA TB", domain=MICROSOFT)
def _gemm(k: Target) -> Iterator[Form]:
    nodes = k.each(*_with("x", "w"), "row", *_of("y"), transA=[0, 1], transB=[0, 1])
    nodes |= {
        "floats": k.call(*_with("x", "each"), "column", alpha=0.5),
        "fed": k.call(*_with("x", "each.fed"), "", *_of("y"), transB=1),
    }
    feeds = [{"x": _levels(k.dtype, 9, 9), "each_fed": _levels(k.other, 9, 9, most=31)}]
    constants = {name: _levels(k.other, 9, 9, most=31) for name in ("w", "each")} | _weights(k, 9)
    biases = {
        name: integers(*shape, low=-999, high=999, dtype=np.int32)
        for name, shape in (("row", (9,)), ("column", (9, 1)))
    }
    yield Form(
        "", "for each transposition, into levels and into floats", nodes, feeds, constants | biases, tolerance=1e-6
    )


@recipes.of("QAttention", by="T1 T2", domain=MICROSOFT, neighbours=False)
def _attention(k: Target) -> Iterator[Form]:
    def node(weights: str, mask: str = "", past: str = "", **stated: Attribute) -> str:
        return k.call(
            "x",
            weights,
            "bias",
            "x_scale",
            f"{weights}_scale",
            mask,
            "x_zero",
            f"{weights}_zero",
            past,
            num_heads=2,
            **stated,
        )

    nodes = {
        "plain": node("w"),
        "masked": node("each", "lengths"),
        "causal, present": node("w", past="past", unidirectional=1),
    }
    feeds = [
        {
            "x": _levels(k.dtype, 2, length, 8, most=31),
            "lengths": np.array([length, 1], np.int32),
            "past": floats(2, 2, 2, 3, 4),
        }
        for length in (5, 1)
    ]
    constants = (
        {name: _levels(k.other, 8, 24, most=31) for name in ("w", "each")} | _weights(k, 24) | {"bias": floats(24)}
    )
    yield Form("", "with a mask, with a past and without", nodes, feeds, constants, tolerance=2e-5)
