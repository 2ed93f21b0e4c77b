"""SkipLayerNormalization and its Simplified form, whose CPU kernel 1.20.0 broke and 1.20.1 repaired."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from epgate.recipes.data import floats
from epgate.recipes.recipe import Recipe, recipe
from epgate.recipes.variations import constant, in_type

_HIDDEN = 8
_FULL, _SIMPLIFIED = "SkipLayerNormalization", "SkipSimplifiedLayerNormalization"
_HALF = in_type(np.float16)
_REPAIR = (22862,)


def _skip(
    name: str,
    purpose: str,
    op: str,
    parameters: Sequence[str],
    *,
    shape: Sequence[int] = (2, 3),
    skip: Sequence[int] | None = None,
    outputs: str = "y",
) -> Recipe:
    """One node, run twice with other values. An empty name among the parameters is an omitted input."""
    given = [parameter for parameter in parameters if parameter]
    feed = {
        "x": floats(*shape, _HIDDEN),
        "skip": floats(*(shape if skip is None else skip), _HIDDEN),
        **{parameter: floats(_HIDDEN) for parameter in given},
    }
    graph = f"""(x, skip, {", ".join(given)}) => ({outputs.replace(" ,", "")}) {{
        {outputs} = com.microsoft.{op} <epsilon = 1e-5> (x, skip, {", ".join(parameters)})
    }}"""
    return recipe(name, purpose, graph, feed, feed, about=[op])


def _forms() -> Iterator[tuple[Recipe, Sequence[str]]]:
    for name, op, parameters, what in (
        ("skip-gamma", _FULL, ["gamma"], "gamma alone"),
        ("skip-beta", _FULL, ["gamma", "beta"], "gamma and beta"),
        ("skip-beta-bias", _FULL, ["gamma", "beta", "bias"], "gamma, beta and a bias"),
        ("skip-bias-without-beta", _FULL, ["gamma", "", "bias"], "a bias after an omitted beta"),
        ("skip-simplified", _SIMPLIFIED, ["gamma"], "gamma alone"),
        ("skip-simplified-bias", _SIMPLIFIED, ["gamma", "bias"], "a bias, which is its fourth input"),
    ):
        yield _skip(name, f"{op} applies {what}.", op, parameters), [p for p in parameters if p]


def _parameters() -> Iterator[Recipe]:
    """The kernel converts float16 parameters ahead of time if they are initializers, and at each run if not."""
    for form, parameters in _forms():
        drops_bias = form.name == "skip-simplified-bias"
        base = form.stating(fixed_by=_REPAIR) if drops_bias else form
        yield base
        yield base.vary(constant(*parameters))
        yield form.vary(_HALF).stating(fixed_by=_REPAIR)
        yield form.vary(_HALF, constant(*parameters)).stating(fixed_by=_REPAIR)
        if len(parameters) > 1:
            yield form.vary(_HALF, constant(parameters[-1])).stating(fixed_by=_REPAIR)


def _layouts(op: str, prefix: str, parameters: Sequence[str]) -> Iterator[Recipe]:
    def case(name: str, purpose: str, shape: Sequence[int] = (2, 3), skip: Sequence[int] | None = None) -> Recipe:
        return _skip(f"{prefix}-{name}", f"{op} {purpose}.", op, parameters, shape=shape, skip=skip)

    one_row = case("one-row", "uses the values of each run, not those of the first", shape=(1, 1))
    rows = case("rows", "adds to each row its own row of skip, in a single run", shape=(1, 4))
    for base in (
        one_row,
        replace(rows, feeds=rows.feeds[:1]),
        case("rank2", "takes tokens that have no batch axis", shape=(5,)),
        case("batch-of-one-skip", "broadcasts a skip of batch size 1", skip=(1, 3)),
        case("rank2-skip", "broadcasts a skip that has no batch axis", skip=(3,)),
        _skip(f"{prefix}-sum", f"{op} gives the sum as its fourth output.", op, parameters, outputs="y, , , total"),
    ):
        yield base
        yield base.vary(_HALF).stating(fixed_by=_REPAIR)
    yield one_row.vary(_HALF, constant("skip")).stating(fixed_by=_REPAIR)


def recipes() -> Iterator[Recipe]:
    yield from _parameters()
    yield from _layouts(_FULL, "skip", ["gamma", "beta", "bias"])
    yield from _layouts(_SIMPLIFIED, "skip-simplified", ["gamma"])
