"""The kernels of LayerNormalization and RMSNormalization."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.data import floats
from epgate.recipes.families.layernorm._forms import HALF, ISSUES, Form
from epgate.recipes.recipe import Recipe, recipe
from epgate.recipes.sketch import sketch
from epgate.recipes.variations import constant, empty, in_type

_LAYER = Form(
    "op",
    {"y": "LayerNormalization <epsilon = 0.125> (x, scale, bias)"},
    {"x": floats(2, 3, 19), "scale": floats(19), "bias": floats(19)},
    about=["LayerNormalization"],
    opset=17,
)
_RMS = Form(
    "rms-op",
    {"y": "RMSNormalization <epsilon = 0.125> (x, scale)"},
    {"x": floats(2, 3, 19), "scale": floats(19)},
    about=["RMSNormalization"],
    opset=23,
)


def _layer_normalization() -> Iterator[Recipe]:
    plain = _LAYER.case("odd-width", "LayerNormalization covers a row that is no multiple of a vector register.")
    yield plain.rewritten({"LayerNormalization": 1})
    yield plain.vary(in_type(np.float64))
    yield plain.vary(HALF)
    yield plain.vary(HALF, constant("scale", "bias"))
    yield plain.vary(empty("x", axis=1))
    yield _LAYER.but(x=floats(2, 4), scale=floats(2, 4), y="LayerNormalization <axis = 0> (x, scale)").case(
        "axis0", "LayerNormalization from axis 0 spans the whole tensor, and needs no bias."
    )
    yield _LAYER.but(x=floats(2, 3, 1), scale=floats(1), bias=floats(1)).case(
        "one-column", "A row of one element normalizes to zero, which leaves the bias."
    )
    narrow = _LAYER.but(x=floats(2, 3, 4))
    per_entry = narrow.but(scale=floats(2, 1, 4), bias=floats(2, 1, 4)).case(
        "parameters-per-entry", "Each entry of a batch may have its own scale and bias."
    )
    yield per_entry
    yield per_entry.vary(HALF, constant("scale", "bias"))
    yield narrow.but(scale=floats(3, 1), bias=floats(4)).case(
        "parameters-differ-in-shape", "The scale and the bias broadcast independently of each other."
    )
    feed = {"x": floats(2, 3, 4), "scale": floats(3, 4)}
    for name, outputs, what in (
        ("statistics", "y, mean, inverse", "its mean and inverse deviation, with the normalized axes at size 1"),
        ("omitted-mean", "y, , inverse", "its inverse deviation after an omitted mean"),
    ):
        graph = (
            f"(x, scale) => ({outputs.replace(' ,', '')}) {{ {outputs} = LayerNormalization <axis = -2> (x, scale) }}"
        )
        case = recipe(
            f"op-{name}", f"LayerNormalization gives {what}.", graph, feed, feed, opset=17, about=_LAYER.about
        )
        yield case if name == "omitted-mean" else case.vary(HALF)


def _magnitudes() -> Iterator[Recipe]:
    four = _LAYER.but(scale=floats(4), bias=floats(4))
    yield (
        four.but(x=np.array([[0, 1, 2, 3], [6, 2, 4, 0]], np.float32) + 40000)
        .case("large-mean", "A small variance survives beside a large mean.")
        .stating(upstream=(f"{ISSUES}/28463",))
    )
    large = floats(2, 4, low=-2048, high=2048)
    yield four.but(x=large).case("large-values", "LayerNormalization squares its values in float32.").vary(HALF)
    yield (
        _RMS.but(x=large, scale=floats(4))
        .case("large-values", "RMSNormalization squares its values in float32.")
        .vary(HALF)
    )


def _rms_normalization() -> Iterator[Recipe]:
    plain = _RMS.case("odd-width", "RMSNormalization covers a row that is no multiple of a vector register.")
    yield plain.rewritten({"RMSNormalization|SimplifiedLayerNormalization": 1})
    yield plain.vary(HALF, constant("scale"))
    narrow = _RMS.but(x=floats(2, 3, 4))
    yield narrow.but(scale=floats(3, 4), y="RMSNormalization <axis = 1> (x, scale)").case(
        "two-axes", "RMSNormalization may span the last two axes."
    )
    yield narrow.but(scale=floats(4), y="RMSNormalization <axis = -2> (x, scale)").case(
        "broadcast-scale", "RMSNormalization broadcasts a vector over two normalized axes."
    )


def _last_rows() -> Iterator[Recipe]:
    yield sketch(
        "softplus-after-norm-of-nine-rows",
        "The last of nine rows goes through LayerNormalization and Softplus as the others do.",
        "normalized = LayerNormalization(x, scale, bias)  y = Softplus(normalized)",
        {"x": np.tile(np.array([0.25, -1.25], np.float32), (9, 1, 1))},
        opset=17,
        scale=[-1.75, -0.5],
        bias=[0.75, 0.75],
    )


def recipes() -> Iterator[Recipe]:
    yield from _layer_normalization()
    yield from _magnitudes()
    yield from _rms_normalization()
    yield from _last_rows()
