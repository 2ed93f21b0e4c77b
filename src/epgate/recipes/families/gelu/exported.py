"""Gelu as it reaches a runtime from PyTorch, TensorFlow, Keras and Hugging Face's activations."""

from collections.abc import Iterator

from epgate.recipes.data import floats
from epgate.recipes.families.gelu._contracts import fused, recomposed, recomposed_or_left
from epgate.recipes.families.gelu._forms import (
    ERF_DIV,
    ERF_MUL,
    HALF_GATE,
    HALF_LAST,
    HALF_X,
    QUICK,
    SILU,
    TANH_MULS,
    TANH_POW,
    form,
    swapped,
)
from epgate.recipes.families.gelu._inputs import HALF, HIDDEN, NOT_FINITE, SATURATED, twice
from epgate.recipes.families.gelu._subjects import HF_ERF, HF_FAST, HF_NEW, HF_QUICK, TORCH_ERF, TORCH_SILU
from epgate.recipes.recipe import Recipe


def _erf_forms() -> Iterator[Recipe]:
    yield recomposed(fused(TORCH_ERF, "Gelu"))
    yield recomposed(fused(HF_ERF, "Gelu"))
    tensorflow = form("tf-erf", "A folded TensorFlow graph multiplies by 1 / sqrt(2).", ERF_MUL, HALF_X)
    yield recomposed_or_left(tensorflow)
    yield tensorflow.vary(HALF)
    yield form(
        "tf-erfc",
        "A Gelu written as 0.5 * x * erfc(-x / sqrt(2)) arrives with 1 - erf, since ONNX has no Erfc.",
        "minus = Neg(x)  arg = Mul(minus, inverse_root2)  f = Erf(arg)  gate = Sub(one, f)",
        "part = Mul(half, x)  gelu = Mul(part, gate)",
    )
    keras = "The Gelu of Keras models computes sqrt(2) in the graph, and halves the gate."
    yield recomposed(form("keras-erf", keras, "root2 = Sqrt(two)", ERF_DIV, HALF_GATE))
    clipped = form(
        "hf-erf-clipped",
        "Hugging Face's `gelu_10` clips the result to [-10, 10].",
        ERF_DIV,
        HALF_LAST,
        after="y = Clip(gelu, low, high)",
        constants={"low": -10.0, "high": 10.0},
        feeds=({"x": floats(5, HIDDEN, low=-8, high=24)}, *twice(5, HIDDEN)),
    )
    yield fused(clipped, "Gelu")


def _tanh_forms() -> Iterator[Recipe]:
    torch = form("torch-tanh", "PyTorch's tanh Gelu before opset 20 cubes x with two Muls.", TANH_MULS, HALF_LAST)
    yield recomposed_or_left(torch.vary(swapped("term", "arg", "gate", "gelu")))
    yield recomposed(fused(HF_NEW, "FastGelu"))
    yield recomposed_or_left(fused(HF_FAST, "FastGelu"))
    yield fused(HF_FAST.vary(swapped("bx", "kx", "kxx", "poly", "arg")), "FastGelu")
    bert = form("tf-tanh", "The Gelu of TensorFlow's BERT multiplies x by a halved gate.", TANH_POW, HALF_GATE)
    yield recomposed(bert.vary(swapped("gelu")))
    yield form(
        "hf-new-saturated",
        "The tanh form is right where the cube of x is huge, or overflows.",
        TANH_POW,
        HALF_X,
        feeds=({"x": SATURATED},),
    ).vary(HALF)


def _sigmoid_forms() -> Iterator[Recipe]:
    yield fused(HF_QUICK, "QuickGelu")
    yield fused(HF_QUICK.vary(swapped("arg", "gelu")), "QuickGelu")
    yield fused(TORCH_SILU, "QuickGelu")
    swish = form(
        "swish-negative-factor",
        "The fused sigmoid form keeps the factor of the model, and not the default of 1.702.",
        QUICK,
        constants={"alpha": -0.75},
    )
    yield fused(swish, "QuickGelu")
    yield form(
        "torch-silu-nan-and-infinity",
        "SiLU passes on NaN and infinity in every lane, fused or not.",
        SILU,
        feeds=({"x": NOT_FINITE},),
    )


def recipes() -> Iterator[Recipe]:
    yield from _erf_forms()
    yield from _tanh_forms()
    yield from _sigmoid_forms()
