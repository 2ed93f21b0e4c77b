"""The shapes of x and of the constants. A constant may enlarge the result, which a fused op of x alone would not."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.data import Data
from epgate.recipes.families.gelu._contracts import fused, not_recomposed, recomposed
from epgate.recipes.families.gelu._forms import CONSTANTS, ERF_DIV, HALF_X, OP_SINCE, TANH_POW, form
from epgate.recipes.families.gelu._inputs import HIDDEN, twice
from epgate.recipes.families.gelu._subjects import HF_ERF, HF_FAST, HF_NEW, HF_QUICK, TORCH_ERF
from epgate.recipes.recipe import Recipe
from epgate.recipes.variations import at_opset, at_rank, empty, scalar, symbolic

_GATES = {"erf": ERF_DIV, "tanh": TANH_POW}


def _shapes_of_x() -> Iterator[Recipe]:
    yield recomposed(form("hf-new-scalar", "The tanh form takes a tensor of rank 0.", TANH_POW, HALF_X, feeds=twice()))
    yield HF_FAST.vary(scalar("x"))
    yield recomposed(fused(TORCH_ERF.vary(scalar("x")), "Gelu"))
    yield fused(HF_QUICK.vary(scalar("x")), "QuickGelu")
    for subject, op in ((TORCH_ERF, "Gelu"), (HF_NEW, "FastGelu")):
        yield recomposed(fused(subject.vary(symbolic("x")), op))
        yield subject.vary(empty("x", axis=2))


def _harmless() -> Iterator[Recipe]:
    yield recomposed(fused(HF_ERF.vary(at_rank(1, "half", "one", "root2")), "Gelu"))
    yield recomposed(fused(HF_NEW.vary(at_rank(1, "half", "three", "kappa")), "FastGelu"))
    for kind, name, shape in (("erf", "root2", (HIDDEN,)), ("erf", "one", (2, HIDDEN)), ("tanh", "kappa", (HIDDEN,))):
        purpose = f"The {kind} form is still a Gelu when `{name}` repeats its value in the shape {list(shape)}."
        constants = {name: np.full(shape, CONSTANTS[name], np.float32)}
        feeds = twice(2, HIDDEN)
        yield recomposed(
            form(f"uniform-{kind}-{name}", purpose, _GATES[kind], HALF_X, feeds=feeds, constants=constants)
        )


def _rank_raising() -> Iterator[Recipe]:
    for subject, name in ((HF_ERF, "root2"), (HF_ERF, "one"), (TORCH_ERF, "half"), (HF_QUICK, "alpha")):
        yield not_recomposed(subject.vary(scalar("x"), at_rank(1, name)))
    yield not_recomposed(TORCH_ERF.vary(at_opset(OP_SINCE), scalar("x"), at_rank(1, "one")))
    yield not_recomposed(HF_NEW.vary(scalar("x"), at_rank(1, "half")))
    for subject, name in ((HF_ERF, "half"), (HF_NEW, "three"), (HF_QUICK, "alpha")):
        yield not_recomposed(subject.vary(at_rank(4, name)))


def _enlarging() -> Iterator[Recipe]:
    """Where a constant is computed, onnx-mlir matches only after folding, and then loses the shape in silence."""
    computed, cast = f"root2 = Sqrt(two)  {ERF_DIV}", f"root2 = Cast <to = 1> (wide)  {ERF_DIV}"
    summed = "positive = Relu(gelu)  y = ReduceSum <keepdims = 0> (positive)"
    for name, what, gate, shape, after in (
        ("erf-rows", "the erf form", ERF_DIV, (3, HIDDEN), "y = Neg(gelu)"),
        ("tanh-rows", "the tanh form", TANH_POW, (3, HIDDEN), "y = Neg(gelu)"),
        ("sqrt-rows", "the erf form with a computed root", computed, (3, HIDDEN), "y = Neg(gelu)"),
        ("sqrt-rank", "the erf form with a computed root", computed, (1, 1, 1), "y = Neg(gelu)"),
        ("sqrt-rows-summed", "a sum over the erf form", computed, (3, HIDDEN), summed),
        ("cast-rows", "the erf form with a cast root", cast, (3, HIDDEN), "y = Neg(gelu)"),
    ):
        purpose = f"Ones in the shape {list(shape)} broadcast a single row, and {what} keeps that."
        wide = {"wide": np.float64(CONSTANTS["root2"])} if gate == cast else {}
        constants: dict[str, Data] = {"one": np.ones(shape, np.float32), **wide}
        feeds = twice(1, HIDDEN)
        yield not_recomposed(
            form(f"enlarged-{name}", purpose, gate, HALF_X, feeds=feeds, constants=constants, after=after)
        )


def recipes() -> Iterator[Recipe]:
    yield from _shapes_of_x()
    yield from _harmless()
    yield from _rank_raising()
    yield from _enlarging()
