"""Biases and widths that do not fit. A fused kernel must refuse what the ops that it replaces refuse."""

from collections.abc import Iterator

from epgate.recipes.data import floats
from epgate.recipes.families.gelu._forms import CONSTANTS, ERF_DIV, HALF_X, TANH_POW
from epgate.recipes.families.gelu._inputs import HIDDEN, curve
from epgate.recipes.mistakes import mistake, with_mistakes
from epgate.recipes.recipe import Recipe

_ERF = {name: CONSTANTS[name] for name in ("root2", "half", "one")}
_TANH = {name: CONSTANTS[name] for name in ("three", "kappa", "beta", "half", "one")}


def _biases() -> Iterator[Recipe]:
    added = "x = Add(input, bias)"
    for name, subject, nodes, constants in (
        ("bias-gelu", "A BiasGelu", "y = com.microsoft.BiasGelu(input, bias)", {}),
        ("fast-gelu", "A FastGelu with a bias", "y = com.microsoft.FastGelu(input, bias)", {}),
        ("biased-erf", "An erf Gelu after the Add of a bias", f"{added} {ERF_DIV} {HALF_X} y = Neg(gelu)", _ERF),
        ("biased-tanh", "A tanh Gelu after the Add of a bias", f"{added} {TANH_POW} {HALF_X} y = Neg(gelu)", _TANH),
    ):
        yield from with_mistakes(
            name,
            subject,
            nodes,
            {"input": curve(2, 3, HIDDEN), "bias": floats(HIDDEN)},
            mistake("short-bias", "the bias is shorter than a row", bias=floats(HIDDEN - 1)),
            mistake("channels-first", "the input has its channels before its positions", input=curve(2, HIDDEN, 3)),
            constants=constants,
        )


def _layers() -> Iterator[Recipe]:
    yield from with_mistakes(
        "feed-forward",
        "A linear layer with its Gelu",
        f"product = MatMul(input, w)  x = Add(product, bias)  {ERF_DIV} {HALF_X} y = Neg(gelu)",
        {"input": floats(2, 3, 4)},
        mistake("other-width", "the input is wider than the weights", input=floats(2, 3, 6)),
        constants={**_ERF, "w": floats(4, HIDDEN, low=-0.5, high=0.5), "bias": floats(HIDDEN)},
    )
    yield from with_mistakes(
        "geglu",
        "A GEGLU, which gates one half of its input with the other,",
        f"value, x = Split <axis = -1> (input)  {ERF_DIV} {HALF_X} y = Mul(value, gelu)",
        {"input": curve(3, 8)},
        mistake("odd-width", "the input has no equal halves", input=curve(3, 7)),
        constants=_ERF,
    )


def recipes() -> Iterator[Recipe]:
    yield from _biases()
    yield from _layers()
