"""A short way to write a recipe whose subject is the shape of its graph, and not its data."""

import re
from collections.abc import Mapping

from epgate.recipes.data import Data
from epgate.recipes.recipe import Recipe, recipe


def sketch(
    name: str,
    purpose: str,
    nodes: str,
    inputs: Mapping[str, Data],
    *,
    opset: int = 13,
    outputs: str = "y",
    **constants: Data,
) -> Recipe:
    """A recipe that draws its inputs twice, and is about every op of its graph."""
    graph = f"({', '.join(inputs)}) => ({outputs}) {{ {nodes} }}"
    ops = dict.fromkeys(re.findall(r"= (?:com\.microsoft\.)?([A-Z]\w+)", nodes))
    return recipe(name, purpose, graph, inputs, inputs, constants=constants, opset=opset, about=list(ops))
