"""An Add before a Gelu, which BiasGeluFusion takes for a bias along the last axis."""

from collections.abc import Iterator

from epgate.recipes.data import floats
from epgate.recipes.families.gelu._contracts import fused, recomposed
from epgate.recipes.families.gelu._forms import (
    ERF_DIV,
    ERF_OP,
    HALF_LAST,
    HALF_X,
    OP_SINCE,
    TANH_OP,
    TANH_POW,
    form,
    swapped,
)
from epgate.recipes.families.gelu._inputs import DOUBLE, HALF, HIDDEN
from epgate.recipes.families.gelu._upstream import BIAS_AT_OPSET_20_FIX, NO_WIDTH_FIX
from epgate.recipes.recipe import Recipe
from epgate.recipes.variations import (
    at_opset,
    between_transposes,
    fed,
    in_branch,
    overridable,
    read_in_branch,
    same_value,
    second_reader,
    symbolic,
    tapped,
)

# The words for each kind of Gelu, its nodes, and its opset.
_KINDS = {
    "torch-erf": ("erf Gelu", f"{ERF_DIV}  {HALF_LAST}", 13),
    "hf-new": ("tanh Gelu", f"{TANH_POW}  {HALF_X}", 13),
    "op-erf": ("op Gelu", ERF_OP, OP_SINCE),
    "op-tanh": ("op Gelu in its tanh mode", TANH_OP, OP_SINCE),
}


def _added(kind: str, name: str, purpose: str, product: tuple[int, ...], bias: tuple[int, ...]) -> Recipe:
    words, nodes, opset = _KINDS[kind]
    return form(
        f"{kind}-after-{name}",
        f"{purpose}, before the {words} that follows it.",
        "x = Add(bias, product)",
        nodes,
        feeds=({"product": floats(*product, low=-4, high=4)},) * 2,
        constants={"bias": floats(*bias)},
        opset=opset,
    )


def _linear(kind: str) -> Recipe:
    return _added(kind, "bias", "The bias of a linear layer is added once", (2, 3, HIDDEN), (HIDDEN,))


def _absorbed(case: Recipe, op: str) -> Recipe:
    return fused(case, op).rewritten({"Add": 0}, since="extended")


def _fusions() -> Iterator[Recipe]:
    erf, tanh = _linear("torch-erf"), _linear("hf-new")
    yield recomposed(_absorbed(erf, "BiasGelu"))
    yield recomposed(_absorbed(tanh, "FastGelu"))
    for variation in (swapped("x"), overridable("bias", floats(HIDDEN)), in_branch(), at_opset(17)):
        yield _absorbed(erf.vary(variation), "BiasGelu")
    yield _absorbed(tanh.vary(fed("bias")), "FastGelu")
    for case, op in (
        (erf.vary(at_opset(OP_SINCE)), "BiasGelu"),
        (_linear("op-erf"), "BiasGelu"),
        (_linear("op-tanh"), "FastGelu"),
    ):
        yield _absorbed(case, op).stating(**BIAS_AT_OPSET_20_FIX)


def _obstacles() -> Iterator[Recipe]:
    erf, op_erf, op_tanh = _linear("torch-erf"), _linear("op-erf"), _linear("op-tanh")
    yield erf.vary(tapped("x"))
    yield erf.vary(read_in_branch("x"))
    yield _linear("hf-new").vary(second_reader("x"))
    yield op_erf.vary(tapped("x"))
    yield erf.vary(between_transposes("product", perm=(0, 2, 1)))
    for case in (erf, op_erf, op_tanh):
        yield case.vary(HALF)
    yield op_tanh.vary(DOUBLE)
    yield form(
        "contrib-fast-bias-after-bias",
        "A FastGelu that has a bias already keeps both it and the Add before it.",
        "x = Add(product, first)  gelu = com.microsoft.FastGelu(x, second)",
        feeds=({"product": floats(3, HIDDEN)},) * 2,
        constants={"first": floats(HIDDEN), "second": floats(HIDDEN)},
    )


def _shapes() -> Iterator[Recipe]:
    for kind, name, what, product, bias in (
        ("torch-erf", "unit-bias", "A bias of one element is added to all", (3, HIDDEN), (1,)),
        ("torch-erf", "column-bias", "A column is added along the first axis of a square", (4, 4), (4, 1)),
        ("torch-erf", "wider-bias", "A bias widens a single column", (3, 1), (HIDDEN,)),
        ("torch-erf", "taller-bias", "A constant matrix is added to a fed vector", (HIDDEN,), (3, HIDDEN)),
        ("hf-new", "scalar-bias", "A scalar is added to all", (3, HIDDEN), ()),
        ("op-erf", "rank-raising-bias", "A bias of rank 3 raises the rank of a matrix", (3, HIDDEN), (1, 1, HIDDEN)),
    ):
        yield _added(kind, name, what, product, bias)
    open_width = _added("torch-erf", "open-bias", "A bias of unknown length may broadcast", (3, HIDDEN), (1,))
    yield open_width.vary(fed("bias"), symbolic("product", "bias"))
    vector = _added("torch-erf", "vector", "One vector is added to another", (HIDDEN,), (HIDDEN,))
    yield vector.vary(same_value("product", "bias"))
    yield _added("torch-erf", "bias-no-rows", "A bias is added to an empty batch", (0, HIDDEN), (HIDDEN,))
    for kind in _KINDS:
        case = _added(kind, "empty-bias", "An empty bias is added to rows of no elements", (2, 0), (0,))
        yield case.vary(fed("bias")).stating(**NO_WIDTH_FIX)


def recipes() -> Iterator[Recipe]:
    yield from _fusions()
    yield from _obstacles()
    yield from _shapes()
