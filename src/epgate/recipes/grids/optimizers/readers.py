"""Rewrites that remove a value which an output or a subgraph still needs, or that put another in its place."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.data import floats
from epgate.recipes.grids.draws import steps
from epgate.recipes.grids.optimizers._small import small
from epgate.recipes.recipe import Recipe
from epgate.recipes.variations import read_in_branch, tapped


def _fusions() -> Iterator[Recipe]:
    yield (
        small(
            "residual-unblocked",
            "A Conv whose channels fit no block takes over the Add and the Relu after it.",
            "(x) => (y) { a = Conv(x, w, b)  c = Conv(x, v)  total = Add(a, c)  y = Relu(total) }",
            x=floats(1, 33, 2, 2),
            b=floats(2),
            **{name: steps(2, 33, 1, 1, most=4, step=2**-4) for name in "wv"},
        )
        .stating(about=("Conv",))
        .vary(tapped("a"))
    )
    product = small(
        "gemm-in-transposes",
        "A Gemm takes over the Transposes around it.",
        "(x, z) => (y) { a = Transpose(x)  b = Transpose(z)  c = Gemm(a, b)  d = Transpose(c)  y = Neg(d) }",
        x=floats(2, 2),
        z=floats(2, 2),
    )
    yield product.stating(about=("Gemm",)).vary(tapped("c"))


def _removals() -> Iterator[Recipe]:
    pair = small(
        "cleanup-pair",
        "Asked to, the optimizer removes a QDQ pair.",
        """(x) => (y) { n = Neg(x)  q = QuantizeLinear(n, step, zero)  d = DequantizeLinear(q, step, zero)
            y = Abs(d) }""",
        x=steps(2, 3, most=30, step=2**-4),
        step=2.0**-4,
        zero=np.int8(0),
    )
    asked = pair.stating(about=("DequantizeLinear",), session={"session.enable_quant_qdq_cleanup": "1"})
    yield asked.vary(read_in_branch("d"))
    yield small(
        "cleanup-pairs-give-outputs",
        "Asked to, the optimizer removes two QDQ pairs in a row, and each still gives its graph output.",
        """(x) => (d, y) { n = Neg(x)  q = QuantizeLinear(n, step, zero)  d = DequantizeLinear(q, step, zero)
            again = QuantizeLinear(d, half_step, zero)  y = DequantizeLinear(again, half_step, zero) }""",
        x=steps(2, 3, most=30, step=2**-4),
        step=2.0**-4,
        half_step=2.0**-5,
        zero=np.int8(0),
    ).stating(session=asked.metadata.session)
    yield small(
        "dropout-with-computed-ratio",
        "A Dropout that drops nothing hands on its data, and not the ratio that another node has computed.",
        "(x, given) => (y) { ratio = Abs(given)  kept = Dropout(x, ratio)  y = Neg(kept) }",
        x=floats(2, 3),
        given=0.0,
    ).stating(about=("Dropout",))


def _inlined() -> Iterator[Recipe]:
    yield small(
        "inlined-branch-beside-folded-shape",
        "A value whose Shape is folded stays for the branch that is inlined in the same pass.",
        """(x) => (dims, y) { a = Neg(x)
            z = If(no) <then_branch = taken () => (b) { b = Neg(a) }, else_branch = other () => (c) { c = Abs(a) }>
            dims = Shape(a)  y = Shape(z) }""",
        x=floats(2, 3),
        no=False,
    ).stating(about=("If",))
    yield small(
        "inner-branch-folds-to-constant",
        "An If gives the constant that is left of an inner If, whose branches differ in shape.",
        """(taken) => (y) {
            chosen = If(taken) <
                then_branch = outer () => (inner) {
                    inner = If(yes) <
                        then_branch = first () => (a) { a = Neg(row) },
                        else_branch = second () => (b) { b = Transpose(row) }
                    >
                },
                else_branch = other () => (c) { c = Abs(row) }
            >
            y = Abs(chosen) }""",
        taken=True,
        yes=True,
        row=floats(1, 2),
    ).stating(about=("If",))


def recipes() -> Iterator[Recipe]:
    yield from _fusions()
    yield from _removals()
    yield from _inlined()
