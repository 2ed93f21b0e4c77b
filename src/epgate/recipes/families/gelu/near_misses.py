"""Graphs that look like a Gelu and compute something else. Each golden differs from what a fusion would give."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.data import floats, integers
from epgate.recipes.families.gelu._contracts import not_recomposed, unfused
from epgate.recipes.families.gelu._forms import (
    CONSTANTS,
    ERF_DIV,
    HALF_LAST,
    HALF_X,
    QUICK,
    SILU,
    TANH_FACTORED,
    TANH_POW,
    form,
)
from epgate.recipes.families.gelu._inputs import HIDDEN, twice
from epgate.recipes.families.gelu._subjects import HF_ERF, HF_FAST, HF_NEW, HF_QUICK, TORCH_ERF
from epgate.recipes.recipe import Recipe
from epgate.recipes.sketch import sketch
from epgate.recipes.variations import overridable

_FORMS = {
    "erf": f"{ERF_DIV}  {HALF_X}",
    "torch": f"{ERF_DIV}  {HALF_LAST}",
    "tanh": f"{TANH_POW}  {HALF_X}",
    "factored": f"{TANH_FACTORED}  {HALF_X}",
    "quick": QUICK,
    "silu": SILU,
}


def _refused(case: Recipe) -> Recipe:
    return not_recomposed(unfused(case))


def _other_constants() -> Iterator[Recipe]:
    """The values are close, so that a matcher with a loose tolerance takes them."""
    for kind, name, value in (
        ("erf", "root2", 1.41),
        ("erf", "one", 1.001),
        ("tanh", "three", 5.0),
        ("tanh", "kappa", 0.045),
        ("tanh", "beta", 0.8),
        ("tanh", "one", 1.001),
        ("factored", "kappa", 0.045),
        ("factored", "beta", 0.8),
    ):
        purpose = f"The {kind} form with {value} for `{name}` is no Gelu."
        yield _refused(form(f"miss-{kind}-other-{name}", purpose, _FORMS[kind], constants={name: value}))
    for kind in ("erf", "torch", "tanh"):
        # No contract for ONNX Runtime, since a Gelu and a Mul would be right.
        purpose = f"The {kind} form with 0.501 for `half` is not a Gelu alone."
        yield not_recomposed(form(f"miss-{kind}-other-half", purpose, _FORMS[kind], constants={"half": 0.501}))
    for kind, name in (("erf", "root2"), ("tanh", "kappa"), ("quick", "alpha")):
        values = [CONSTANTS[name]] * (HIDDEN - 1) + [2.0]
        purpose = f"The {kind} form is no Gelu if the last element of `{name}` differs from the rest."
        yield _refused(form(f"miss-{kind}-unequal-{name}", purpose, _FORMS[kind], constants={name: values}))


def _other_tensors() -> Iterator[Recipe]:
    feeds = twice(2, HIDDEN, z=floats(2, HIDDEN))
    for kind, node, place in (
        ("erf", "part = Mul(x", "outside"),
        ("torch", "part = Mul(x", "outside"),
        ("tanh", "part = Mul(x", "outside"),
        ("tanh", "poly = Add(x", "beside-cube"),
        ("factored", "bx = Mul(x", "as-factor"),
        ("factored", "kxx = Mul(kx, x", "in-square"),
        ("quick", "gelu = Mul(x", "outside"),
        ("silu", "gelu = Mul(x", "outside"),
    ):
        purpose = f"The {kind} form is no Gelu if `{node.split()[0]}` reads another tensor than the rest does."
        text = _FORMS[kind].replace(node, f"{node.removesuffix('x')}z")
        yield _refused(form(f"miss-{kind}-other-tensor-{place}", purpose, text, feeds=feeds))


def _other_nodes() -> Iterator[Recipe]:
    for kind, name, right, wrong in (
        ("erf", "inverted-div", "Div(x, root2)", "Div(root2, x)"),
        ("erf", "times-root2", "Div(x, root2)", "Mul(x, root2)"),
        ("erf", "minus-one", "Add(f, one)", "Sub(f, one)"),
        ("erf", "with-tanh", "Erf(arg)", "Tanh(arg)"),
        ("tanh", "inverted-pow", "Pow(x, three)", "Pow(three, x)"),
        ("tanh", "minus-cube", "Add(x, term)", "Sub(x, term)"),
        ("silu", "squared-gate", "Mul(x, f)", "Mul(f, f)"),
    ):
        purpose = f"The {kind} form with {wrong} for {right} is no Gelu."
        yield _refused(form(f"miss-{kind}-{name}", purpose, _FORMS[kind].replace(right, wrong)))
    yield not_recomposed(
        form(
            "miss-erf-int32",
            "The constants 0, 1 and 1 of an int32 graph are not 0.5, 1 and sqrt(2), though those truncate to them.",
            _FORMS["erf"],
            feeds=({"x": integers(2, HIDDEN, low=-2, high=2, dtype=np.int32)},),
            constants={"half": np.int32(0), "one": np.int32(1), "root2": np.int32(1)},
            after="y = Sub(gelu, x)",
            opset=12,
        )
    )


def _overridden() -> Iterator[Recipe]:
    for subject, name in (
        (HF_ERF, "root2"),
        (HF_ERF, "one"),
        (HF_NEW, "three"),
        (HF_NEW, "kappa"),
        (HF_FAST, "beta"),
        (HF_QUICK, "alpha"),
    ):
        yield _refused(subject.vary(overridable(name, 2.0)))
    for subject in (TORCH_ERF, HF_NEW):
        yield not_recomposed(subject.vary(overridable("half", 2.0)))


def _vectors() -> Iterator[Recipe]:
    yield sketch(
        "erf-gelu-with-vector-for-one",
        "The erf form is no Gelu when what is added to the Erf is a vector that only begins with 1.",
        "arg = Div(x, root2)  f = Erf(arg)  gate = Add(f, one)  part = Mul(x, gate)  y = Mul(part, half)",
        {"x": floats(3, 2)},
        root2=2**0.5,
        one=[1.0, 2.0],
        half=0.5,
    )


def recipes() -> Iterator[Recipe]:
    yield from _other_constants()
    yield from _other_tensors()
    yield from _other_nodes()
    yield from _overridden()
    yield from _vectors()
