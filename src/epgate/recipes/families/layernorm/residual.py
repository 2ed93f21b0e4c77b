"""An Add before a LayerNormalization, which SkipLayerNormFusion turns into one op with fewer abilities."""

from collections.abc import Iterator

from epgate.recipes.data import floats
from epgate.recipes.families.layernorm._forms import HALF, ISSUES, Form, rounded_stepwise
from epgate.recipes.recipe import Recipe, recipe
from epgate.recipes.sketch import sketch
from epgate.recipes.variations import at_rank, empty, same_value, second_reader, size_one, tapped

_ADD = Form(
    "add",
    {"total": "Add(x, skip)", "y": "LayerNormalization <epsilon = 0.125> (total, scale, bias)"},
    {"x": floats(2, 3, 8), "skip": floats(2, 3, 8)},
    {"scale": floats(8), "bias": floats(8)},
    about=["LayerNormalization"],
    opset=17,
)
_PLAIN = _ADD.case("then-norm", "A LayerNormalization of a sum keeps its epsilon, its scale and its bias.")


def _fused(case: Recipe) -> Recipe:
    return case.rewritten({"SkipLayerNormalization": 1, "Add": 0}, since="extended")


def _kept(case: Recipe) -> Recipe:
    return case.rewritten({"SkipLayerNormalization": 0}, since="extended")


def _sums() -> Iterator[Recipe]:
    yield _fused(_PLAIN)
    yield _fused(_PLAIN.vary(same_value("x", "skip")))
    yield rounded_stepwise(_PLAIN.vary(HALF))
    yield _PLAIN.vary(tapped("total"))
    yield _PLAIN.vary(second_reader("total"))
    yield _PLAIN.vary(size_one("x"))
    yield _PLAIN.vary(empty("x", "skip"))
    yield _kept(
        _ADD.but(skip=floats(2, 3, 1)).case("one-value-per-row", "An addend may broadcast along the normalized axis.")
    )
    biased = _ADD.but(shifted="Add(skip, shift)", total="Add(x, shifted)", shift=floats(8))
    with_bias = biased.case("with-bias", "A bias on one addend of a LayerNormalization is added before the norm.")
    yield _fused(with_bias)
    yield with_bias.vary(tapped("shifted"))


def _norms() -> Iterator[Recipe]:
    yield _PLAIN.vary(at_rank(3, "scale", "bias")).stating(upstream=(f"{ISSUES}/27455",), fixed_by=(27459,))
    yield _fused(
        _ADD.but(y="LayerNormalization <epsilon = 0.125> (total, scale)").case(
            "without-beta", "A LayerNormalization of a sum may have no bias."
        )
    )
    yield _ADD.but(y='LayerNormalization <epsilon = 0.125> (total, scale, "")').case(
        "unnamed-beta", "A LayerNormalization of a sum may omit its bias by an empty name."
    )
    small = floats(2, 3, 8, low=-1 / 256, high=1 / 256)
    yield _fused(
        _ADD.but(x=small, skip=small, y="LayerNormalization(total, scale, bias)").case(
            "default-epsilon", "An unstated epsilon is LayerNormalization's 1e-5, not the fused op's 1e-12."
        )
    )
    plane = _ADD.but(y="LayerNormalization <axis = 1> (total, scale, bias)")
    yield _kept(
        plane.but(scale=floats(3, 8), bias=floats(3, 8)).case("two-axes", "A sum may be normalized over two axes.")
    )
    yield _kept(plane.case("two-axes-vector-scale", "A vector for a scale does not make the last axis the only one."))
    yield _ADD.but(scale=[0.75], bias=[-0.5]).case(
        "one-element-parameters", "The LayerNormalization of a sum may have a scale and a bias of one element."
    )
    yield recipe(
        "add-statistics",
        "The LayerNormalization of a sum still gives its mean and its inverse deviation.",
        """(x, skip) => (y, mean, inverse) {
            total = Add(x, skip)
            y, mean, inverse = LayerNormalization <epsilon = 0.125> (total, scale, bias)
        }""",
        _ADD.inputs,
        _ADD.inputs,
        constants=_ADD.constants,
        opset=17,
        about=_ADD.about,
    )


def _readers() -> Iterator[Recipe]:
    inputs = {"x": floats(1, 2, 4), "skip": floats(1, 2, 4)}
    yield recipe(
        "skip-layernorm-sum-then-neg",
        "Another node may read the last output of a contrib op, whose type the model does not declare.",
        """(x, skip) => (y) {
            normed, "", "", total = com.microsoft.SkipLayerNormalization <epsilon = 1e-5> (x, skip, gamma, beta)
            y = Neg(total)
        }""",
        inputs,
        constants={"gamma": floats(4), "beta": floats(4)},
        about=["SkipLayerNormalization"],
    )
    yield recipe(
        "skip-layernorm-read-in-branches",
        "The branches of an If may read the output of a contrib op.",
        """(x, skip, taken) => (y) {
            normed = com.microsoft.SkipLayerNormalization <epsilon = 1e-5> (x, skip, gamma, beta)
            y = If <then_branch = same () => (once) { once = Identity(normed) },
                    else_branch = doubled () => (twice) { twice = Add(normed, normed) }> (taken)
        }""",
        {**inputs, "taken": True},
        {**inputs, "taken": False},
        constants={"gamma": floats(4), "beta": floats(4)},
        about=["SkipLayerNormalization", "If"],
    )
    yield sketch(
        "strided-conv-after-skip-simplified",
        "SkipSimplifiedLayerNormalization covers its whole axis, even if a strided Conv reads only half of it.",
        "normed = com.microsoft.SkipSimplifiedLayerNormalization <epsilon = 1e-5> (x, skip, gamma)"
        "  y = Conv <strides = [2]> (normed, w)",
        {"x": floats(1, 1, 6), "skip": floats(1, 1, 6)},
        gamma=floats(6),
        w=[[[0.5]]],
    )


def recipes() -> Iterator[Recipe]:
    yield from _sums()
    yield from _norms()
    yield from _readers()
