"""The recipes that a graph may begin as: those of the committed cases, and those of the grids."""

import math
import warnings
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import TypeVar

import numpy as np

from epgate.cases.generated import list_generated
from epgate.cases.grids import find_grids
from epgate.recipes.catalog import recipes_in, recipes_of
from epgate.recipes.recipe import Recipe
from epgate.recipes.space.context import Dice
from epgate.recipes.space.validity import MOST_VALUES

# Each family's share of the draws. The others have inputs that no move leaves meaningful.
_COMMITTED = {
    "shape": 4,
    "dds": 2,
    "resize": 3,
    "gelu": 2,
    "dql": 3,
    "layernorm": 3,
    "fusion": 4,
    "qdq": 4,
    "attention": 1,
}
_GENERATED = {("kernels",): 4, ("optimizers",): 4, ("edges",): 1, tuple(_COMMITTED): 1}

_Key = TypeVar("_Key")


def every_origin() -> Iterator[str]:
    for family in _COMMITTED:
        yield from _committed(family)
    for families in _GENERATED:
        yield from _generated(families)


def draw_origin(dice: Dice) -> str:
    families = dice.pick([*_deck(_GENERATED), *[()] * sum(_COMMITTED.values())])
    return dice.pick(names) if (names := _generated(families)) else draw_committed(dice)


def draw_committed(dice: Dice) -> str:
    return dice.pick(_committed(dice.pick(_deck(_COMMITTED))))


def is_committed(name: str) -> bool:
    """Whether the rules of `validity` were written for the ops of this recipe."""
    family = name.partition("/")[0]
    return family in _COMMITTED and name in _committed(family)


def recipe_named(name: str) -> Recipe | None:
    """None if no move can be made on it."""
    family = name.partition("/")[0]
    return _committed(family)[name] if is_committed(name) else _movable_in(_generated((family,))[name]).get(name)


def _deck(shares: dict[_Key, int]) -> list[_Key]:
    return [key for key, share in shares.items() for _ in range(share)]


@cache
def _committed(family: str) -> dict[str, Recipe]:
    return recipes_of(family)


@cache
def _generated(families: tuple[str, ...]) -> dict[str, Path]:
    """The module of each generated case, from the indexes in the cache. A module is imported when it is drawn."""
    modules = {grid.folder: grid.file for grid in find_grids(families)}
    return {case.folder.name: modules[case.folder.path.parent] for case in list_generated(families)}


@cache
def _movable_in(module: Path) -> dict[str, Recipe]:
    with warnings.catch_warnings(action="ignore"):  # of values that overflow on purpose
        return {name: recipe for name, recipe in recipes_in(module) if _is_movable(recipe)}


def _is_movable(recipe: Recipe) -> bool:
    fed = [value for feed in recipe.feeds for value in feed.values()]
    if recipe.metadata.refused or not all(isinstance(value, np.ndarray) for value in fed):
        return False
    sizes = (*(value.size for value in fed), *(math.prod(tensor.dims) for tensor in recipe.graph.initializer))
    return all(size <= MOST_VALUES for size in sizes)
