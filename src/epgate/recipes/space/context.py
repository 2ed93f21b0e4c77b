"""A move is one random change to a graph. This is what it can see of the graph, and its source of chance."""

import random
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import onnx

from epgate.recipes.recipe import Recipe, Variation
from epgate.tensors.values import Array, Value

Option = TypeVar("Option")


class NoSuchMoveError(Exception):
    """The graph has no place for the move that was drawn."""


@dataclass(frozen=True)
class Move:
    variation: Variation
    is_sound: bool = True
    """A valid model stays valid. Otherwise only ONNX's checker and the reference say so, and both forgive much."""
    recipe: str = ""
    """The other recipe that it brings in."""
    kind: str = ""


class Dice:
    """Random choices, all made from `random()`: Python keeps no other stream the same in every release."""

    def __init__(self, seed: str) -> None:
        self._next = random.Random(seed).random

    def below(self, limit: int) -> int:
        return int(self._next() * limit)

    def chance(self, share: float) -> bool:
        return self._next() < share

    def pick(self, options: Iterable[Option]) -> Option:
        if not (listed := list(options)):
            raise NoSuchMoveError
        return listed[self.below(len(listed))]

    def shuffled(self, options: Iterable[Option]) -> list[Option]:
        return sorted(options, key=lambda _: self._next())

    def eighths(self, shape: Iterable[int], dtype: np.dtype[np.generic]) -> Array:
        """Values whose sums and products are exact in any order. None is zero."""
        sizes = tuple(shape)
        steps = np.array([self.pick((-12, -8, -4, -2, -1, 1, 2, 3, 4, 8, 16)) for _ in range(int(np.prod(sizes)))])
        return np.asarray(steps / 8 if dtype.kind == "f" else np.abs(steps) // 4 + 1).astype(dtype).reshape(sizes)


@dataclass(frozen=True)
class MoveContext:
    recipe: Recipe
    values: Mapping[str, Value]
    """Of the first data set."""
    dice: Dice
    another: Callable[[Dice], tuple[str, Recipe]]
    """Draws a recipe, and gives its name in the corpus too."""

    def array(self, name: str) -> Array:
        if not isinstance(value := self.values.get(name), np.ndarray):
            raise NoSuchMoveError
        return value

    def one_of(self, names: Iterable[str], fits: Callable[[Array], object] = lambda _: True) -> str:
        return self.dice.pick(n for n in names if isinstance(v := self.values.get(n), np.ndarray) and fits(v))

    def node(self, fits: Callable[[onnx.NodeProto], object]) -> onnx.NodeProto:
        return self.dice.pick(node for node in self.recipe.graph.node if node.output[0] and fits(node))

    @property
    def fed(self) -> list[str]:
        return [name for name in self.recipe.feeds[0] if all(name in feed for feed in self.recipe.feeds)]

    @property
    def constants(self) -> list[str]:
        inputs = {value.name for value in self.recipe.graph.input}
        return [tensor.name for tensor in self.recipe.graph.initializer if tensor.name not in inputs]

    @property
    def outputs(self) -> list[str]:
        return [value.name for value in self.recipe.graph.output]

    @property
    def inner(self) -> list[str]:
        nodes, outputs = (node for node in self.recipe.graph.node if node.op_type != "Constant"), self.outputs
        return [name for node in nodes for name in node.output if name and name not in outputs]


def is_float(value: Array) -> bool:
    return value.dtype.kind == "f"
