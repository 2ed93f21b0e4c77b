"""A value inside a Gelu that something else needs too. Fused or not, it must still be computed."""

from collections.abc import Iterator

from epgate.recipes.families.gelu._contracts import fused, recomposed, recomposed_beside_its_parts
from epgate.recipes.families.gelu._forms import HALF_X, OP_SINCE, TANH_POW, form
from epgate.recipes.families.gelu._inputs import HALF
from epgate.recipes.families.gelu._subjects import HF_ERF, HF_FAST, HF_NEW, HF_QUICK, TORCH_ERF, TORCH_SILU
from epgate.recipes.families.gelu._upstream import QUICK_TAPPED_FIX
from epgate.recipes.recipe import Recipe
from epgate.recipes.variations import at_opset, read_in_branch, second_reader, tapped


def _erf() -> Iterator[Recipe]:
    for name in ("arg", "f", "gate", "part"):
        yield recomposed_beside_its_parts(HF_ERF.vary(tapped(name)))
    yield recomposed_beside_its_parts(HF_ERF.vary(second_reader("part")))
    yield HF_ERF.vary(read_in_branch("part"))
    yield TORCH_ERF.vary(tapped("part"))
    yield recomposed_beside_its_parts(TORCH_ERF.vary(second_reader("gate")))
    yield TORCH_ERF.vary(at_opset(OP_SINCE), tapped("f"))


def _tanh() -> Iterator[Recipe]:
    for name in ("cube", "poly", "f", "part"):
        yield recomposed_beside_its_parts(HF_NEW.vary(tapped(name)))
    for name in ("cube", "gate", "part"):
        yield recomposed_beside_its_parts(HF_NEW.vary(second_reader(name)))
    yield HF_NEW.vary(read_in_branch("part"))
    for name in ("kx", "bx"):
        yield HF_FAST.vary(tapped(name))
    for name in ("bx", "part"):
        yield HF_FAST.vary(second_reader(name))
    yield HF_FAST.vary(read_in_branch("part"))
    yield form(
        "erf-and-tanh-of-one-input",
        "Two Gelus of one input each halve it, and still work once both read a single 0.5 * x.",
        TANH_POW,
        HALF_X,
        "arg2 = Div(x, root2)  f2 = Erf(arg2)  part2 = Mul(x, half)  gate2 = Add(f2, one)  gelu2 = Mul(part2, gate2)",
        after="y = Sub(gelu, gelu2)",
    )


def _sigmoid() -> Iterator[Recipe]:
    for name in ("arg", "f"):
        yield HF_QUICK.vary(tapped(name)).stating(**QUICK_TAPPED_FIX)
        yield HF_QUICK.vary(second_reader(name))
    yield HF_QUICK.vary(HALF, tapped("f"))
    yield TORCH_SILU.vary(tapped("f")).stating(**QUICK_TAPPED_FIX)
    yield TORCH_SILU.vary(read_in_branch("f"))


def _results() -> Iterator[Recipe]:
    """The result itself may have any readers."""
    yield recomposed(fused(TORCH_ERF.vary(tapped("gelu")), "Gelu"))
    yield recomposed(HF_NEW.vary(tapped("gelu")))
    yield fused(HF_NEW.vary(read_in_branch("gelu")), "FastGelu")
    yield fused(HF_QUICK.vary(tapped("gelu")), "QuickGelu")


def recipes() -> Iterator[Recipe]:
    yield from _erf()
    yield from _tanh()
    yield from _sigmoid()
    yield from _results()
