"""Normalizations."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.data import Data, Draw, floats, integers
from epgate.recipes.grids.draws import anything
from epgate.recipes.grids.kernels._table import MICROSOFT, Table
from epgate.recipes.grids.kernels._target import Choices, Form, Target, numbers

recipes = Table()

_SHAPES = ((2, 3, 4, 5), (1, 3, 4, 5))
_IN_HALF = {"float16": 1e-2, "bfloat16": 5e-2}


def _positive(k: Target, *shape: int) -> Draw:
    return k.numbers(*shape, low=0.5, high=2.5)


@recipes.of("BatchNormalization")
def _batch(k: Target) -> Iterator[Form]:
    def statistics(*shape: int) -> dict[str, Data]:
        return {**{name: k.numbers(*shape) for name in ("scale", "bias", "mean")}, "variance": _positive(k, *shape)}

    inputs, feeds = (
        ("x", *statistics()),
        [{"x": k.numbers(*shape), "rows": k.numbers(shape[0], 3)} for shape in _SHAPES],
    )
    nodes = k.each(*inputs, epsilon=[None, 0.25]) | {"of_rows": k.call("rows", *inputs[1:])}
    tolerance = _IN_HALF.get(k.dtype)
    yield Form("", "on images and on rows", nodes, feeds, statistics(3), tolerance=tolerance)
    if k.opset < 9:
        yield Form(
            "by-element",
            "with statistics for each element",
            {"y": k.call(*inputs, spatial=0)},
            feeds,
            statistics(3, 4, 5),
            tolerance=tolerance,
        )
    if k.opset >= 14:
        nodes = k.each(*inputs, gives=("y", "running_mean", "running_variance"), training_mode=[1], momentum=[0.75])
        yield Form("training", "in training", nodes, [{**feed, **statistics(3)} for feed in feeds], tolerance=tolerance)


@recipes.of("InstanceNormalization")
def _instance(k: Target) -> Iterator[Form]:
    nodes = k.each("x", "scale", "bias", epsilon=[None, 0.25]) | {"of_signals": k.call("signals", "scale", "bias")}
    feeds = [{"x": k.numbers(*shape), "signals": k.numbers(shape[0], 3, 19)} for shape in _SHAPES]
    yield Form("", "on images and on signals", nodes, feeds, {"scale": k.numbers(3), "bias": k.numbers(3)})


@recipes.of("LayerNormalization RMSNormalization SimplifiedLayerNormalization")
def _layer(k: Target) -> Iterator[Form]:
    if k.op == "LayerNormalization" and k.opset < 17:
        statistics = []  # before ONNX had the op, their type followed the input's
    else:
        statistics = {"LayerNormalization": ["mean", "inverse"], "RMSNormalization": []}.get(k.op, ["inverse"])
    nodes = {", ".join(["y", *statistics]): k.call("x", "scale"), "wide": k.call("x", "plane", axis=2, epsilon=0.25)}
    nodes |= {"shifted": k.call("x", "scale", "bias")} if k.op == "LayerNormalization" else {}
    constants = {"scale": k.numbers(5), "bias": k.numbers(5), "plane": k.numbers(4, 5)}
    feeds, tolerance = [{"x": k.numbers(*shape)} for shape in _SHAPES], _IN_HALF.get(k.dtype, 1e-5)
    yield Form("", "over one axis and over two", nodes, feeds, constants, tolerance=tolerance)
    nodes = {
        name: k.call("x", name + "_scale", *[name + "_scale"] * (k.op == "LayerNormalization"))
        for name in ("by_row", "by_one")
    }
    feeds = [{"x": k.numbers(2, 3, 5), "by_row_scale": k.numbers(2, 1, 5), "by_one_scale": k.numbers(3, 1)}]
    yield Form("broadcast", "with a scale that broadcasts", nodes, feeds, tolerance=tolerance)


@recipes.of("SkipLayerNormalization SkipSimplifiedLayerNormalization", domain=MICROSOFT)
def _skip(k: Target) -> Iterator[Form]:
    parameters = ["gamma", "bias"] if "Simplified" in k.op else ["gamma", "beta", "bias"]
    nodes = {"y": k.call("x", "skip", "gamma"), 'z, "", "", total': k.call("x", "skip", *parameters, epsilon=0.25)}
    constants, tolerance = {name: k.numbers(19) for name in parameters}, _IN_HALF.get(k.dtype, 1e-5)
    feeds = [
        {"x": k.numbers(batch, 3, 19), "skip": k.numbers(batch, 3, 19), "shared": k.numbers(3, 19)} for batch in (2, 1)
    ]
    yield Form("", "with each optional input and without", nodes, feeds, constants, tolerance=tolerance)
    nodes = {"y": k.call("x", "shared", *parameters)}
    yield Form(
        "shared",
        "with one skip for the batch, and fed parameters",
        nodes,
        [feed | constants for feed in feeds],
        tolerance=tolerance,
    )


@recipes.of("LpNormalization MeanVarianceNormalization LRN")
def _without_parameters(k: Target) -> Iterator[Form]:
    if (k.op, k.dtype) == ("MeanVarianceNormalization", "float16"):  # its definition in ONNX mixes two types
        return
    old: Choices = {"across_channels": [0, 1], "normalize_variance": [1, 0]}
    choices: dict[str, Choices] = {
        "LpNormalization": {"axis": [None, 0, 1], "p": [None, 1]},
        "MeanVarianceNormalization": old if k.opset < 9 else {"axes": [[0, 2, 3], [1], [2, 3], [0, 1, 2, 3]]},
        "LRN": {"size": [1, 3], "alpha": [None, 0.5], "beta": [None, 0.5], "bias": [None, 2.0]},
    }
    feeds = [{"x": Draw(lambda random: ((random.permutation(180).reshape(3, 3, 4, 5) - 89.5) / 32).astype(k.dtype))}]
    yield Form("", "for each attribute", k.each("x", **choices[k.op]), feeds, tolerance=_IN_HALF.get(k.dtype, 5e-5))


@recipes.of("EmbedLayerNormalization QEmbedLayerNormalization", domain=MICROSOFT)
def _embedding(k: Target) -> Iterator[Form]:
    shapes = {"words": (11, 19), "positions": (6, 19), "segments": (2, 19), "gamma": (19,), "beta": (19,)}
    feeds: list[dict[str, Data]] = [
        {
            **{
                name: integers(2, length, low=0, high=most, dtype=np.int32)
                for name, most in (("ids", 10), ("kinds", 1), ("places", 5))
            },
            "mask": (np.arange(length) < [[length], [1]]).astype(np.int32),
        }
        for length in (5, 1)
    ]
    without = ["" if name == "segments" else name for name in shapes]
    if k.op == "EmbedLayerNormalization":
        nodes = {
            "y, kept, total": k.call("ids", "kinds", *shapes, "mask", "places"),
            "plain, none": k.call("ids", "", *without, epsilon=0.25),
        }
        yield Form(
            "",
            "with each optional input and without",
            nodes,
            feeds,
            {name: floats(*shape) for name, shape in shapes.items()},
        )
        return
    for name, dtype in (("", "uint8"), ("int8", "int8")):
        constants: dict[str, Data] = {name: anything(dtype, *shape) for name, shape in shapes.items()}
        constants |= {f"{name}_scale": 2.0 ** -(6 + at % 2) for at, name in enumerate(shapes)}
        constants |= {f"{name}_zero": numbers(dtype, low=0, high=30) for name in shapes}
        nodes = {
            outputs: k.call(
                "ids",
                kinds,
                *tables,
                mask,
                *(each and f"{each}_{part}" for part in ("scale", "zero") for each in tables),
            )
            for outputs, kinds, tables, mask in (
                ("y, kept", "kinds", list(shapes), "mask"),
                ("plain, none", "", without, ""),
            )
        }
        yield Form(name, f"for tables of {dtype}, with segments and without", nodes, feeds, constants, tolerance=5e-5)
