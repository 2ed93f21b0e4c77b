"""The contrib ops that add before they normalize, on rows that the cases of `skip.py` do not have."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.data import floats
from epgate.recipes.families.layernorm._forms import HALF, ISSUES, Form
from epgate.recipes.recipe import Recipe
from epgate.recipes.variations import constant

_PICK = "https://github.com/microsoft/onnxruntime/pull/22845"


def _form(prefix: str, op: str) -> Form:
    step = f"com.microsoft.{op} <epsilon = 0.125> (x, skip, gamma, offset)"
    inputs = {"x": floats(1, 3, 19), "skip": floats(1, 3, 19), "gamma": floats(19), "offset": floats(19)}
    return Form(prefix, {"y": step}, inputs, about=[op])


def _repaired(case: Recipe, source: str = _PICK) -> Recipe:
    return case.stating(upstream=(source,), fixed_by=(22862,))


def recipes() -> Iterator[Recipe]:
    full, rms = _form("contrib", "SkipLayerNormalization"), _form("contrib-rms", "SkipSimplifiedLayerNormalization")
    odd = full.case("odd-width", "SkipLayerNormalization covers a row that is no multiple of a vector register.")
    yield _repaired(odd.vary(HALF))
    yield _repaired(odd.vary(HALF, constant("gamma", "offset")))
    odd = rms.case("odd-width", "SkipSimplifiedLayerNormalization adds its bias up to the end of an odd row.")
    yield _repaired(odd)
    unbiased = rms.but(y="com.microsoft.SkipSimplifiedLayerNormalization <epsilon = 0.125> (x, skip, gamma)")
    odd = unbiased.case("unbiased", "SkipSimplifiedLayerNormalization keeps its epsilon on an odd row.")
    yield _repaired(odd.vary(HALF, constant("gamma")), f"{ISSUES}/22704")
    yield full.but(
        x=np.full((1, 2, 4), 40000, np.float32),
        skip=np.array([[[0, 1, 2, 3], [6, 2, 4, 0]]], np.float32),
        gamma=floats(4),
        offset=floats(4),
    ).case("large-mean", "A small variance survives beside the large mean of a sum.")
