"""Gelu as it reaches a runtime from PyTorch, TensorFlow, Keras and Hugging Face's activations."""

from collections.abc import Iterator

from epgate.recipes.data import floats
from epgate.recipes.families.gelu._forms import (
    ERF_DIV,
    ERF_MUL,
    HALF_GATE,
    HALF_LAST,
    HALF_X,
    TANH_FACTORED,
    TANH_MULS,
    TANH_POW,
    form,
    swapped,
)
from epgate.recipes.families.gelu._inputs import HALF, HIDDEN, SATURATED, twice
from epgate.recipes.recipe import Recipe
from epgate.recipes.variations import at_opset, second_reader

_QUICK = "arg = Mul(x, alpha)  f = Sigmoid(arg)  gelu = Mul(x, f)"


def _erf_forms() -> Iterator[Recipe]:
    torch = form("torch-erf", "PyTorch's Gelu before opset 20 is x * (1 + erf) * 0.5.", ERF_DIV, HALF_LAST)
    yield torch
    yield torch.vary(HALF)
    yield torch.vary(at_opset(20))
    yield form("hf-erf", "Hugging Face's `gelu_python` halves x first.", ERF_DIV, HALF_X)
    tensorflow = form("tf-erf", "A folded TensorFlow graph multiplies by 1 / sqrt(2).", ERF_MUL, HALF_X)
    yield tensorflow
    yield tensorflow.vary(HALF)
    yield form(
        "tf-erfc",
        "A Gelu written as 0.5 * x * erfc(-x / sqrt(2)) arrives with 1 - erf, since ONNX has no Erfc.",
        "minus = Neg(x)  arg = Mul(minus, inverse_root2)  f = Erf(arg)  gate = Sub(one, f)",
        "part = Mul(half, x)  gelu = Mul(part, gate)",
    )
    yield form(
        "keras-erf",
        "The Gelu of Keras models computes sqrt(2) in the graph, and halves the gate.",
        "root2 = Sqrt(two)",
        ERF_DIV,
        HALF_GATE,
    )
    yield form(
        "hf-erf-clipped",
        "Hugging Face's `gelu_10` clips the result to [-10, 10].",
        ERF_DIV,
        HALF_LAST,
        after="y = Clip(gelu, low, high)",
        constants={"low": -10.0, "high": 10.0},
        feeds=({"x": floats(5, HIDDEN, low=-8, high=24)}, *twice(5, HIDDEN)),
    )


def _tanh_forms() -> Iterator[Recipe]:
    torch = form("torch-tanh", "PyTorch's tanh Gelu before opset 20 cubes x with two Muls.", TANH_MULS, HALF_LAST)
    yield torch.vary(swapped("term", "arg", "gate", "gelu"))
    new = form("hf-new", "Hugging Face's `gelu_new`, of GPT-2, cubes x with Pow.", TANH_POW, HALF_X)
    yield new
    yield new.vary(HALF)
    yield new.vary(second_reader("part"))
    fast = form("hf-fast", "Hugging Face's `gelu_fast` factors x out of the cubic.", TANH_FACTORED, HALF_X)
    yield fast
    yield fast.vary(HALF)
    bert = form("tf-tanh", "The Gelu of TensorFlow's BERT multiplies x by a halved gate.", TANH_POW, HALF_GATE)
    yield bert.vary(swapped("gelu"))
    yield form(
        "hf-new-saturated",
        "The tanh form is right where the cube of x is huge, or overflows.",
        TANH_POW,
        HALF_X,
        feeds=({"x": SATURATED},),
    ).vary(HALF)
    yield form("hf-new-scalar", "The tanh form takes a tensor of rank 0.", TANH_POW, HALF_X, feeds=twice())


def _sigmoid_forms() -> Iterator[Recipe]:
    quick = form("hf-quick", "Hugging Face's `quick_gelu`, of CLIP, is x * sigmoid(1.702 * x).", _QUICK)
    yield quick
    yield quick.vary(HALF)
    yield form("torch-silu", "SiLU is the sigmoid form without a factor.", "f = Sigmoid(x)  gelu = Mul(x, f)")


def _after_a_bias() -> Iterator[Recipe]:
    feeds = ({"product": floats(2, 3, HIDDEN, low=-4, high=4)},) * 2
    for name, formula, parts in (("torch-erf", "erf", (ERF_DIV, HALF_LAST)), ("hf-new", "tanh", (TANH_POW, HALF_X))):
        yield form(
            f"{name}-after-bias",
            f"The bias of a linear layer is added once, before the {formula} Gelu that follows it.",
            "x = Add(bias, product)",
            *parts,
            feeds=feeds,
            constants={"bias": floats(HIDDEN)},
        )


def recipes() -> Iterator[Recipe]:
    yield from _erf_forms()
    yield from _tanh_forms()
    yield from _sigmoid_forms()
    yield from _after_a_bias()
