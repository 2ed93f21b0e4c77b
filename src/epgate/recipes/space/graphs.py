"""Every graph has a name, such as `7/1234.3`, and is a function of that name alone.

The first number is the seed, and the second counts its graphs. Each further one is a variant of the graph before it.
"""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from epgate.model.edits import copy_of, undeclare_outputs
from epgate.recipes.build_case import BuiltCase, build_case
from epgate.recipes.recipe import Recipe
from epgate.recipes.space.context import Dice, Move, MoveContext
from epgate.recipes.space.moves import draw_move
from epgate.recipes.space.origins import draw_committed, draw_origin, recipe_named
from epgate.recipes.space.validity import MOST_VALUES, is_defined
from epgate.reference.size_limit import size_limit

_TRIES_FOR_A_MOVE = 12
_MOST_DATA_SETS = 2
_RECIPES_KEPT = 2000
_ROOM = 4 * MOST_VALUES  # a move may turn a bound of a Range into its step


@dataclass(frozen=True)
class Graph:
    origin: str
    """The recipe that it began as."""
    moves: Sequence[Move]
    recipe: Recipe
    built: BuiltCase

    @property
    def recipes(self) -> list[str]:
        return [self.origin, *(move.recipe for move in self.moves if move.recipe)]

    @property
    def is_sound(self) -> bool:
        return all(move.is_sound for move in self.moves)

    @property
    def story(self) -> str:
        return (
            f"{self.origin}, where {', and '.join(move.variation.clause for move in self.moves) or 'nothing differs'}"
        )


class Space:
    def __init__(self, chosen: Sequence[str] = ()) -> None:
        """Graphs begin as one of the `chosen` recipes, or else as any."""
        self._chosen = chosen
        self.graph = lru_cache(maxsize=32)(self._graph)

    @size_limit(_ROOM)
    def _graph(self, name: str) -> Graph | None:
        """The graph of this name: a recipe after one move or more. None if no move gave a valid graph."""
        parent, is_variant, _ = name.rpartition(".")
        dice = Dice(name)
        if is_variant:
            start = self.graph(parent)
        else:
            start = plain(dice.pick(self._chosen) if self._chosen else draw_origin(dice))
        graph = start
        for _ in range(dice.pick((1, 1, 2) if is_variant else (1, 2, 2, 3))):
            graph = graph and (self._moved(graph, dice) or graph)
        return None if graph is start else graph

    def _moved(self, graph: Graph, dice: Dice) -> Graph | None:
        for _ in range(_TRIES_FOR_A_MOVE):
            try:
                move = draw_move(MoveContext(graph.recipe, graph.built.values[0], dice, _another))
            except Exception:  # most often NoSuchMoveError, but a draw may assume anything of a value
                continue
            if moved := _after(graph, move):
                return moved
        return None


@lru_cache(maxsize=_RECIPES_KEPT)
def plain(origin: str) -> Graph | None:
    """The graph of a recipe, before any move."""
    recipe = _bare(origin)
    built = recipe and _built(recipe)
    return Graph(origin, (), recipe, built) if recipe and built else None


@size_limit(_ROOM)
def replayed(origin: str, moves: Sequence[Move]) -> Graph | None:
    graph = plain(origin)
    for move in moves:
        graph = graph and _after(graph, move)
    return graph


def _after(graph: Graph, move: Move) -> Graph | None:
    try:
        recipe = graph.recipe.vary(move.variation)
    except Exception:  # a variation is written for the graphs that it fits
        return None
    is_same = (recipe.graph, recipe.opset) == (graph.recipe.graph, graph.recipe.opset) and _data(recipe) == _data(
        graph.recipe
    )
    built = None if is_same else _built(recipe)
    return Graph(graph.origin, (*graph.moves, move), recipe, built) if built else None


def _data(recipe: Recipe) -> object:
    return [{name: (value.shape, value.tobytes()) for name, value in feed.items()} for feed in recipe.feeds]


def _built(recipe: Recipe) -> BuiltCase | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            built = build_case(recipe)
            return built if is_defined(built.model.graph, built.values) else None
    except Exception:  # the checker and NumPy refuse a model in any number of ways
        return None


def _another(dice: Dice) -> tuple[str, Recipe]:
    recipe = _bare(name := draw_committed(dice))
    assert recipe
    return name, recipe


@lru_cache(maxsize=_RECIPES_KEPT)
def _bare(name: str) -> Recipe | None:
    """The recipe without its metadata, and without the declarations that a move would make false."""
    if (recipe := recipe_named(name)) is None:
        return None
    undeclare_outputs(graph := copy_of(recipe.graph))
    bare = replace(recipe, graph=graph, feeds=recipe.feeds[:_MOST_DATA_SETS])
    return bare.stating(about=(), upstream=(), fixed_by=(), guards=(), rewrites=(), placement=(), purpose="")
