"""Layer norms as exporters spell them out, and the graphs that LayerNormFusion could mistake for one."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.data import floats
from epgate.recipes.families.layernorm._forms import HALF, ISSUES, LAYER_NORM, mean_of, rounded_stepwise
from epgate.recipes.recipe import Recipe
from epgate.recipes.variations import (
    after_cast,
    at_opset,
    at_rank,
    fed,
    in_branch,
    in_type,
    overridable,
    second_reader,
    tapped,
)

_PLAIN = LAYER_NORM.case("plain", "A spelled-out layer norm keeps its epsilon, its scale and its bias.")


def _fused(case: Recipe) -> Recipe:
    return case.rewritten({"LayerNormalization": 1, "ReduceMean": 0}, since="extended")


def _layer_norms() -> Iterator[Recipe]:
    yield _fused(_PLAIN)
    yield _fused(_PLAIN.vary(at_opset(17)))
    yield _fused(_PLAIN.vary(fed("scale", "bias")))
    yield _PLAIN.vary(in_type(np.float64))
    yield _PLAIN.vary(in_branch())
    yield rounded_stepwise(_PLAIN.vary(HALF, at_opset(17)))
    swapped = LAYER_NORM.but(scaled="Mul(scale, normalized)", y="Add(bias, scaled)")
    yield _fused(swapped.case("parameters-first", "The scale and the bias of a layer norm may be the left operands."))
    twice = LAYER_NORM.but(again="Sub(x, mean)", normalized="Div(again, root)")
    yield _fused(twice.case("centred-twice", "A layer norm may subtract the mean once for each use."))
    as_input = LAYER_NORM.at(18).but(mean="ReduceMean(x, axes)", variance="ReduceMean(squares, axes)", axes=[-1])
    axes_input = as_input.case("axes-input", "From opset 18, the means of a layer norm take their axes as an input.")
    yield _fused(axes_input)
    yield axes_input.vary(overridable("axes", [1]))
    plane = LAYER_NORM.but(
        mean=mean_of("x", -2, -1), variance=mean_of("squares", -2, -1), scale=floats(3, 8), bias=floats(3, 8)
    )
    yield plane.case("two-axes", "A spelled-out layer norm may span the last two axes.")


def _casts() -> Iterator[Recipe]:
    """The fusion takes in a Cast on either side, and so asks the kernel for a pair of types."""
    yield from (_PLAIN.vary(after_cast("x", dtype)) for dtype in (np.float16, np.float64, np.int32))
    yield LAYER_NORM.but(
        wide="Cast <to = 11> (normalized)",
        scaled="Mul(wide, scale)",
        scale=floats(8, dtype=np.float64),
        bias=floats(8, dtype=np.float64),
    ).case("fp64-parameters", "A layer norm may work in float32 and apply its parameters in float64.")
    mixed = LAYER_NORM.but(
        x=floats(2, 3, 8, dtype=np.float16),
        wide="Cast <to = 1> (x)",
        mean=mean_of("wide", -1),
        centred="Sub(wide, mean)",
        narrow="Cast <to = 10> (normalized)",
        scaled="Mul(narrow, scale)",
        scale=floats(8, dtype=np.float16),
        bias=floats(8, dtype=np.float16),
    )
    yield mixed.case("mixed-precision", "A layer norm may work in float32 and apply its parameters in float16.")


def _readers() -> Iterator[Recipe]:
    yield from (_PLAIN.vary(tapped(name)) for name in ("mean", "centred", "normalized"))
    yield from (_PLAIN.vary(second_reader(name)) for name in ("centred", "scaled"))


def _epsilons() -> Iterator[Recipe]:
    yield _PLAIN.vary(overridable("epsilon", 0.5))
    yield _PLAIN.vary(at_rank(4, "epsilon"))
    yield LAYER_NORM.but(padded="Add(epsilon, variance)").case(
        "epsilon-first", "The epsilon of a layer norm counts when it is the left operand."
    )
    yield LAYER_NORM.but(epsilon=floats(3, 1, low=0.125)).case(
        "epsilon-per-row", "A layer norm with an epsilon for each row uses them all."
    )


def _parameters() -> Iterator[Recipe]:
    single = LAYER_NORM.but(scale=[0.75], bias=[-0.5])
    yield single.case("one-element-parameters", "A scale and a bias of one element serve the whole row.").stating(
        upstream=(f"{ISSUES}/25855",)
    )
    yield LAYER_NORM.but(x=floats(2, 3, 1)).case(
        "widening-parameters", "A scale and a bias that are wider than the input widen the result."
    )
    yield LAYER_NORM.but(bias=floats(2, 3, 8)).case(
        "residual-for-bias", "What a layer norm adds last may be a whole tensor."
    )
    yield LAYER_NORM.but(x=floats(8), scaled="Mul(scale, normalized)").case(
        "vector", "In the layer norm of a vector, rank alone does not tell the scale from the data."
    )


def _lookalikes() -> Iterator[Recipe]:
    """None of these is a layer norm, so no op of that name can stand for all of it."""
    cube = LAYER_NORM.but(x=floats(2, 4, 4), scale=floats(4), bias=floats(4))
    yield (
        LAYER_NORM.but(two=4.0)
        .case("fourth-power", "A fourth moment is not a variance.")
        .rewritten({"LayerNormalization": 0})
    )
    yield _PLAIN.vary(overridable("two", 4.0))
    yield LAYER_NORM.but(centred="Sub(mean, x)").case("reversed-sub", "The mean minus the data has the other sign.")
    yield LAYER_NORM.but(normalized="Div(root, centred)", x=[[[1.0, 2, 3, 4, 6, 7, 8, 9]]]).case(
        "reversed-div", "The deviation over the centred data is the reciprocal of a layer norm."
    )
    yield LAYER_NORM.but(other=floats(2, 3, 8), centred="Sub(other, mean)").case(
        "mean-of-another", "The mean of one tensor may be subtracted from another."
    )
    yield cube.but(mean=mean_of("x", 1), variance=mean_of("squares", 1)).case(
        "middle-axis", "A norm over the middle axis leaves the last axis out of its statistics."
    )
    yield (
        cube.but(variance=mean_of("squares", 1))
        .case("differing-axes", "The mean and the variance may be over different axes.")
        .rewritten({"LayerNormalization": 0})
    )
    yield cube.but(
        x=floats(4, 4),
        mean="ReduceMean <axes = [-1], keepdims = 0> (x)",
        variance="ReduceMean <axes = [-1], keepdims = 0> (squares)",
    ).case("dropped-axis", "Statistics that drop their axis broadcast along the columns of a square input.")
    yield LAYER_NORM.but(mean="ReduceMean(x)", variance="ReduceMean(squares)").case(
        "all-axes", "Means that state no axes span the whole tensor."
    )


def recipes() -> Iterator[Recipe]:
    yield from _layer_norms()
    yield from _casts()
    yield from _readers()
    yield from _epsilons()
    yield from _parameters()
    yield from _lookalikes()
