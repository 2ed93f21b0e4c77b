"""Element types, Casts and opsets. A fusion must fire at each opset, and make no op whose kernel lacks the type."""

from collections.abc import Iterator

import ml_dtypes
import numpy as np

from epgate.recipes.families.gelu._contracts import fused, not_recomposed, recomposed, recomposed_or_left, unfused
from epgate.recipes.families.gelu._forms import CONSTANTS, ERF_DIV, HALF_LAST, HALF_X, OP_SINCE, TANH_POW, form
from epgate.recipes.families.gelu._inputs import DOUBLE, HALF, HIDDEN, curve
from epgate.recipes.families.gelu._subjects import HF_ERF, HF_FAST, HF_NEW, HF_QUICK, TORCH_ERF, TORCH_SILU
from epgate.recipes.families.gelu._upstream import HALF_GELU_REPORT, QUICK_DOUBLE_FIX
from epgate.recipes.recipe import Recipe
from epgate.recipes.variations import after_cast, at_opset


def _opsets() -> Iterator[Recipe]:
    for opset in (9, 11, 17, 22, 24):
        yield recomposed(fused(HF_ERF.vary(at_opset(opset)), "Gelu"))
    yield recomposed(fused(TORCH_ERF.vary(at_opset(OP_SINCE)), "Gelu"))
    for opset in (9, 12, 17, 23):
        yield recomposed(fused(HF_NEW.vary(at_opset(opset)), "FastGelu"))
    yield fused(HF_QUICK.vary(at_opset(17)), "QuickGelu")


def _types() -> Iterator[Recipe]:
    yield recomposed(TORCH_ERF.vary(HALF))
    yield TORCH_ERF.vary(HALF, at_opset(17)).stating(**HALF_GELU_REPORT)
    yield recomposed(TORCH_ERF.vary(HALF, at_opset(OP_SINCE)))
    yield recomposed(HF_NEW.vary(HALF))
    yield recomposed_or_left(HF_NEW.vary(DOUBLE))
    for subject in (HF_FAST, HF_QUICK):
        yield subject.vary(HALF)
    for subject in (HF_QUICK, TORCH_SILU):
        yield subject.vary(DOUBLE).stating(**QUICK_DOUBLE_FIX)
    brain = form(
        "hf-erf-bfloat16",
        "The erf form is a Gelu with its constants rounded to bfloat16 too.",
        "x = Cast <to = 16> (wide)",
        ERF_DIV,
        HALF_X,
        after="y = Cast <to = 1> (gelu)",
        feeds=({"wide": curve(2, HIDDEN)},),
        constants={name: np.array(CONSTANTS[name], ml_dtypes.bfloat16) for name in ("root2", "one", "half")},
    )
    yield recomposed(brain).stating(rtol=2e-2, atol=2e-2)  # 8 bits, rounded after each of five steps


def _casts() -> Iterator[Recipe]:
    yield fused(TORCH_ERF.vary(after_cast("x", np.float16)), "Gelu")
    yield HF_NEW.vary(after_cast("x", np.float16))
    for given in (np.float16, np.float32, np.float64):
        name = np.dtype(given).name
        yield form(
            f"cast-tanh-autocast-{name}",
            f"Under autocast the gate of the tanh form is float32, while x is halved as {name} and cast afterwards.",
            "x = Cast <to = 1> (given)",
            TANH_POW,
            "halved = Mul(given, half)  part = Cast <to = 1> (halved)  gate = Add(f, one)  gelu = Mul(part, gate)",
            feeds=({"given": curve(2, HIDDEN, dtype=given)},) * 2,
            constants={"half": given(0.5)},
        ).stating(rtol=1e-5, atol=1e-5)  # halving is exact
    truncated = form(
        "cast-erf-truncated",
        "A round trip through int32 before the Erf is no Cast that a fusion may look through.",
        "exact = Div(x, root2)  whole = Cast <to = 6> (exact)  arg = Cast <to = 1> (whole)  f = Erf(arg)",
        HALF_LAST,
    )
    yield not_recomposed(unfused(truncated))


def recipes() -> Iterator[Recipe]:
    yield from _opsets()
    yield from _types()
    yield from _casts()
