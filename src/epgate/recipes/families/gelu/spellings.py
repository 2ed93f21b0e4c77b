"""True Gelus with their constants or their nodes written in another way."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.families.gelu._contracts import fused, recomposed, recomposed_or_left
from epgate.recipes.families.gelu._forms import CONSTANTS, ERF_DIV, HALF_LAST, HALF_X, TANH_POW, form
from epgate.recipes.families.gelu._inputs import HIDDEN, curve
from epgate.recipes.recipe import Recipe


def _digits() -> Iterator[Recipe]:
    """All are within the tolerance of a Gelu. The first two round to the usual float32, and the others do not."""
    for name, gate, constant, value, contract in (
        ("erf-eight-digits", ERF_DIV, "root2", 1.4142135, recomposed),
        ("tanh-seven-digits", TANH_POW, "beta", 0.7978846, recomposed),
        ("erf-seven-digits", ERF_DIV, "root2", 1.414214, recomposed_or_left),
        ("tanh-six-digits", TANH_POW, "beta", 0.797885, recomposed_or_left),
        ("erf-next-float", ERF_DIV, "half", 0.50000006, recomposed_or_left),
    ):
        purpose = f"A Gelu may write `{constant}` as {value}."
        yield contract(form(f"spelled-{name}", purpose, gate, HALF_X, constants={constant: value}))
    doubles = {name: np.float64(CONSTANTS[name]) for name in ("half", "one", "three", "kappa")}
    yield recomposed(
        form(
            "spelled-tanh-nine-digits-fp64",
            "A float64 Gelu may write `beta` with the nine digits of a float32.",
            TANH_POW,
            HALF_X,
            feeds=({"x": curve(2, HIDDEN, dtype=np.float64)},),
            constants={**doubles, "beta": np.float64(0.797884583)},
        )
    )


def _sources() -> Iterator[Recipe]:
    erf, tanh = ("root2", "one", "half"), ("three", "kappa", "beta", "one", "half")
    for name, source, nodes, opset in (
        ("constant-nodes", "Constant nodes", "{name} = Constant <value = float {{{value}}}> ()", 13),
        ("value-float", "the attribute `value_float`", "{name} = Constant <value_float = {value}> ()", 13),
        ("cast", "Casts", "{name}64 = Constant <value = double {{{value}}}> ()  {name} = Cast <to = 1> ({name}64)", 13),
        ("cast-like", "CastLikes", "{name}0 = Constant <value_float = {value}> ()  {name} = CastLike({name}0, x)", 15),
    ):
        for kind, gate, names, op in (("erf", ERF_DIV, erf, "Gelu"), ("tanh", TANH_POW, tanh, "FastGelu")):
            parts = [nodes.format(name=each, value=CONSTANTS[each]) for each in names]
            purpose = f"The {kind} form may take its constants from {source}."
            case = form(f"spelled-{kind}-{name}", purpose, *parts, gate, HALF_X, opset=opset)
            if name != "cast-like":  # which ONNX Runtime does not fold
                case = fused(case, op)
            yield recomposed_or_left(case) if kind == "tanh" and name.startswith("cast") else recomposed(case)


def _nodes() -> Iterator[Recipe]:
    for kind, gate in (("erf", ERF_DIV), ("tanh", TANH_POW)):
        summed = f"{gate}  {HALF_X}".replace("Add", "Sum")
        yield recomposed(form(f"spelled-{kind}-sum", f"The {kind} form may add with Sum.", summed))
        divided = HALF_LAST.replace("Mul(part, half)", "Div(part, two)")
        purpose = f"The {kind} form may divide by 2 where others multiply by 0.5."
        yield recomposed_or_left(form(f"spelled-{kind}-div-by-two", purpose, gate, divided))
    yield form(
        "spelled-tanh-integer-exponent",
        "The exponent of the tanh form may be an int64.",
        TANH_POW,
        HALF_X,
        constants={"three": 3},
    )


def recipes() -> Iterator[Recipe]:
    yield from _digits()
    yield from _sources()
    yield from _nodes()
