"""RMS norms as exporters spell them out, and the graphs that SimplifiedLayerNormFusion could mistake for one."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.data import floats
from epgate.recipes.families.layernorm._forms import HALF, ISSUES, RMS_NORM, mean_of, rounded_stepwise
from epgate.recipes.recipe import Recipe
from epgate.recipes.variations import at_rank, fed, in_loop, in_type, overridable, second_reader, tapped

_KERNEL = "SimplifiedLayerNormalization|RMSNormalization"
_PLAIN = RMS_NORM.case("plain", "A spelled-out RMS norm keeps its epsilon and its scale.")


def _fused(case: Recipe, count: int = 1) -> Recipe:
    return case.rewritten({_KERNEL: count, "ReduceMean": 0}, since="extended")


def _rms_norms() -> Iterator[Recipe]:
    yield _fused(_PLAIN)
    yield _fused(_PLAIN.vary(fed("scale")))
    yield rounded_stepwise(_PLAIN.vary(HALF))
    yield _PLAIN.vary(in_type(np.float64))
    yield _PLAIN.vary(in_loop())
    yield _PLAIN.vary(tapped("normalized"))
    yield _PLAIN.vary(second_reader("root"))
    yield _fused(RMS_NORM.but(y="Mul(scale, normalized)").case("scale-first", "An RMS norm's scale may come first."))
    as_input = RMS_NORM.at(18).but(variance="ReduceMean(squares, axes)", axes=[-1])
    yield _fused(as_input.case("axes-input", "From opset 18, the mean of an RMS norm takes its axes as an input."))
    yield _fused(
        RMS_NORM.at(12).but(two=2).case("integer-exponent", "The exponent of an RMS norm may be the integer 2.")
    )
    yield RMS_NORM.but(
        x=floats(2, 3, 8, dtype=np.float16),
        wide="Cast <to = 1> (x)",
        squares="Pow(wide, two)",
        normalized="Div(wide, root)",
        narrow="Cast <to = 10> (normalized)",
        y="Mul(scale, narrow)",
        scale=floats(8, dtype=np.float16),
    ).case("mixed-precision", "An RMS norm may work in float32 and apply its scale in float16.")


def _pairs() -> Iterator[Recipe]:
    """The fusion removes what feeds its nodes, although another norm may still read it."""
    pair = RMS_NORM.but(
        first="Mul(normalized, scale)",
        squares2="Pow(first, two)",
        variance2=mean_of("squares2", -1),
        padded2="Add(variance2, epsilon)",
        root2="Sqrt(padded2)",
        normalized2="Div(first, root2)",
        y="Mul(normalized2, scale2)",
        scale2=floats(8),
    )
    shared = pair.case("pair", "Two RMS norms in a row share their exponent and their epsilon.")
    yield _fused(shared, 2)
    yield rounded_stepwise(shared.vary(HALF))
    slight = pair.but(epsilon=2.0**-14).case("pair-small-epsilon", "Two RMS norms with shared constants both load.")
    yield rounded_stepwise(slight.vary(HALF)).stating(upstream=(f"{ISSUES}/29153",))
    yield (
        pair.but(two="Cast <to = 1> (whole)", whole=2)
        .case("pair-computed-exponent", "Two RMS norms share an exponent that a node computes.")
        .vary(fed("whole"))
    )


def _operands() -> Iterator[Recipe]:
    yield _PLAIN.vary(fed("epsilon"))
    yield RMS_NORM.but(padded="Add(epsilon, variance)").case(
        "epsilon-first", "The epsilon of an RMS norm counts when it is the left operand."
    )
    yield _PLAIN.vary(at_rank(4, "two"))
    yield _PLAIN.vary(at_rank(4, "scale"))
    yield RMS_NORM.but(x=floats(8), y="Mul(scale, normalized)").case(
        "vector", "In the RMS norm of a vector, rank alone does not tell the scale from the data."
    )
    yield RMS_NORM.but(scale=[0.75]).case("one-element-scale", "An RMS norm's scale may have a single element.")
    yield (
        RMS_NORM.but(x=floats(2, 3, 1))
        .case("widening-scale", "A scale that is wider than an RMS norm's input widens the result.")
        .stating(upstream=(f"{ISSUES}/31980",))
    )


def _lookalikes() -> Iterator[Recipe]:
    yield (
        RMS_NORM.but(two=4.0).case("fourth-power", "The root of a mean fourth power is no RMS.").rewritten({_KERNEL: 0})
    )
    yield _PLAIN.vary(overridable("two", 4.0))
    yield RMS_NORM.but(other=floats(2, 3, 8), normalized="Div(other, root)").case(
        "root-of-another", "One tensor may be divided by the root mean square of another."
    )
    yield RMS_NORM.but(x=floats(2, 4, 4), scale=floats(4), variance=mean_of("squares", 1)).case(
        "middle-axis", "A root mean square over the middle axis leaves the last axis out."
    )
    yield RMS_NORM.but(
        x=floats(4, 4), scale=floats(4), variance="ReduceMean <axes = [-1], keepdims = 0> (squares)"
    ).case("dropped-axis", "A root mean square that drops its axis broadcasts along the columns of a square input.")


def recipes() -> Iterator[Recipe]:
    yield from _rms_norms()
    yield from _pairs()
    yield from _operands()
    yield from _lookalikes()
