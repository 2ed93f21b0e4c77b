"""Layers whose weights `w` have 256 bytes or more, so that a runtime may store them apart from the graph."""

import numpy as np

from epgate.recipes.data import Draw, floats, integers
from epgate.recipes.recipe import Recipe
from epgate.recipes.sketch import sketch

ISSUES = "https://github.com/microsoft/onnxruntime/issues"
_PULLS = "https://github.com/microsoft/onnxruntime/pull"


def weights(*shape: int) -> Draw:
    """Small enough that sums stay near 1, where folding a scale into them moves no result by the tolerance."""
    return floats(*shape, low=-0.25, high=0.25)


def linked(case: Recipe, pull: int, *, issue: int | None = None) -> Recipe:
    """The case with the pull request that fixed what it guards, and the report if there is one."""
    return case.stating(fixed_by=(pull,), upstream=(f"{ISSUES}/{issue}" if issue else f"{_PULLS}/{pull}",))


_IMAGE = {"x": floats(1, 6, 3, 4)}
_ROWS = {"x": floats(3, 12)}

CONV_MUL = sketch(
    "conv-mul",
    "The scales after a Conv are folded into its stored filters.",
    "c = Conv(x, w)  y = Mul(c, gain)",
    _IMAGE,
    w=weights(4, 6, 2, 2),
    gain=floats(4, 1, 1),
)
CONV_BATCH_NORM = sketch(
    "conv-batchnorm",
    "A BatchNormalization is folded into the stored filters and bias of a Conv.",
    "c = Conv(x, w, b)  y = BatchNormalization(c, scale, shift, mean, variance)",
    {"x": floats(1, 2, 1, 2)},
    opset=15,
    w=weights(64, 2, 1, 1),
    b=weights(64),
    scale=floats(64),
    shift=floats(64),
    mean=weights(64),
    variance=floats(64, low=0.5, high=2),
)
LINEAR = sketch(
    "linear",
    "A MatMul and an Add become a Gemm, which packs its stored weights.",
    "p = MatMul(x, w)  y = Add(p, b)",
    _ROWS,
    w=weights(12, 10),
    b=floats(10),
)
GEMM = sketch(
    "gemm",
    "A Gemm reads stored weights that are transposed.",
    "y = Gemm <transB = 1> (x, w, b)",
    _ROWS,
    w=weights(10, 12),
    b=floats(10),
)
FOLDED = sketch(
    "folded-weights",
    "Stored weights are transposed and scaled before the first run, which makes new ones.",
    "turned = Transpose(w)  scaled = Mul(turned, half)  y = MatMul(x, scaled)",
    _ROWS,
    w=weights(10, 12),
    half=0.5,
)
EMBEDDING = sketch(
    "embedding",
    "A Gather reads rows of a stored table.",
    "y = Gather(w, tokens)",
    {"tokens": integers(2, 5, low=0, high=19)},
    w=floats(20, 8),
)
NORM = sketch(
    "layernorm",
    "A LayerNormalization reads a stored scale and bias.",
    "y = LayerNormalization(x, w, b)",
    {"x": floats(2, 128)},
    opset=17,
    w=floats(128),
    b=floats(128),
)
INTEGER = sketch(
    "integer-matmul",
    "A MatMulInteger packs its stored bytes.",
    "y = MatMulInteger(x, w, x_zero, w_zero)",
    {"x": integers(3, 16, low=0, high=255, dtype=np.uint8)},
    w=integers(16, 16, low=0, high=255, dtype=np.uint8),
    x_zero=np.uint8(90),
    w_zero=np.uint8(110),
)

LAYERS: tuple[Recipe, ...] = (CONV_MUL, CONV_BATCH_NORM, LINEAR, GEMM, FOLDED, EMBEDDING, NORM, INTEGER)
