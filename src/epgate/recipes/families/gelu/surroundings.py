"""A Gelu among the neighbours that other rewrites go for, and inside control flow."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.data import floats
from epgate.recipes.families.gelu._contracts import fused, recomposed, recomposed_or_left, unfused
from epgate.recipes.families.gelu._forms import (
    ERF_DIV,
    ERF_OP,
    HALF_GATE,
    HALF_LAST,
    HALF_X,
    OP_SINCE,
    SILU,
    TANH_OP,
    TANH_POW,
    form,
    renamed,
    swapped,
)
from epgate.recipes.families.gelu._inputs import HIDDEN, curve, twice
from epgate.recipes.families.gelu._subjects import HF_NEW, HF_QUICK, TORCH_ERF, TORCH_SILU
from epgate.recipes.recipe import Recipe
from epgate.recipes.variations import (
    after_conv,
    after_qdq,
    before_conv,
    before_qdq,
    between_transposes,
    in_branch,
    in_loop,
)

_ERF, _TANH = f"{ERF_DIV}  {HALF_LAST}", f"{TANH_POW}  {HALF_X}"


def _layers() -> Iterator[Recipe]:
    for kind, nodes, op in (("erf", _ERF, "Gelu"), ("tanh", _TANH, "FastGelu")):
        second = f"x2 = Identity(gelu)  {renamed(nodes, '2')}"
        twice_over = form(
            f"two-in-a-row-{kind}", f"One {kind} Gelu feeds another.", nodes, second, after="y = Neg(gelu2)"
        )
        yield recomposed(fused(twice_over, op, 2), 2)
        gated = form(
            f"geglu-{kind}",
            f"GEGLU takes the {kind} Gelu of the second half of a Split, and multiplies it by the first.",
            "linear, x = Split <axis = -1> (both)",
            nodes,
            after="y = Mul(linear, gelu)",
            feeds=({"both": floats(3, 2 * HIDDEN, low=-3, high=3)},) * 2,
        )
        yield recomposed(fused(gated, op))
    feed_forward = form(
        "feed-forward",
        "The 0.5 of a Gelu between two MatMuls is applied once, by the Gelu or as the scale of the second.",
        "product = MatMul(tokens, up)  x = Add(product, bias)",
        _ERF,
        after="y = MatMul(gelu, down)",
        feeds=({"tokens": floats(2, 3, 4, low=-1, high=1)},) * 2,
        constants={"up": floats(4, HIDDEN), "bias": floats(HIDDEN), "down": floats(HIDDEN, 4, low=-1, high=1)},
    )
    yield feed_forward.rewritten({"Gelu|BiasGelu": 1, "Erf|FastGelu": 0}, since="extended")
    halved = form(
        "halved-input",
        "An x that is itself a product with 0.5 is not taken for the halved x of the Gelu.",
        "x = Mul(whole, half)",
        ERF_DIV,
        HALF_GATE,
        feeds=({"whole": curve(2, HIDDEN)},) * 2,
    )
    yield recomposed_or_left(halved.vary(swapped("gelu")))


def _images() -> Iterator[Recipe]:
    """Sixteen channels or more take the blocked layout on x86, and 20 leave its last block partly empty."""
    for kind, what, nodes, opset in (
        ("erf", "The erf form", _ERF, 13),
        ("silu", "SiLU", SILU, 13),
        ("op-tanh", "The op Gelu in its tanh mode", TANH_OP, OP_SINCE),
    ):
        feeds = twice(1, 4, 2, 3)
        image = form(f"image-{kind}", f"{what} is the same in any layout.", nodes, feeds=feeds, opset=opset)
        yield image.vary(between_transposes())
        yield image.vary(after_conv("x", 20), before_conv("gelu", 3))


def _quantized() -> Iterator[Recipe]:
    """Every value that is quantized after the gate lies at least 3e-5 from a tie."""
    op = form("op-then-neg", "The op Gelu is computed in float between quantized neighbours.", ERF_OP, opset=OP_SINCE)
    for subject in (TORCH_ERF, HF_NEW, TORCH_SILU, op):
        yield subject.vary(after_qdq("x"), before_qdq("gelu"))
    yield HF_QUICK.vary(after_qdq("x", np.int8))
    yield unfused(TORCH_ERF.vary(after_qdq("x"), before_qdq("f")))
    yield unfused(TORCH_SILU.vary(after_qdq("x"), before_qdq("f", scale=0.1)))


def _control_flow() -> Iterator[Recipe]:
    for subject, op in ((TORCH_ERF, "Gelu"), (HF_NEW, "FastGelu"), (HF_QUICK, "QuickGelu")):
        yield fused(subject.vary(in_branch()), op)
        yield fused(subject.vary(in_loop(own_constants=True)), op)


def recipes() -> Iterator[Recipe]:
    yield from _layers()
    yield from _images()
    yield from _quantized()
    yield from _control_flow()
