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
        "dropout-with-computed-ratio",
        "A Dropout that drops nothing hands on its data, and not the ratio that another node has computed.",
        "(x, given) => (y) { ratio = Abs(given)  kept = Dropout(x, ratio)  y = Neg(kept) }",
        x=floats(2, 3),
        given=0.0,
    ).stating(about=("Dropout",))


def recipes() -> Iterator[Recipe]:
    yield from _fusions()
    yield from _removals()
