"""A case of a few nodes, in one call."""

import re
from typing import Any

from epgate.recipes.recipe import Recipe, recipe


def small(name: str, purpose: str, graph: str, opset: int = 13, /, **values: Any) -> Recipe:
    """Of `values`, those that the graph takes are fed, those that it only reads are constant, and the rest are dropped.

    The case is about the op of its last node.
    """
    inputs, read = (set(re.findall(r"\w+", text)) for text in graph.split("=>", 1))
    feed = {key: data for key, data in values.items() if key in inputs}
    constants = {key: data for key, data in values.items() if key in read - inputs}
    about = re.findall(r"= (?:[a-z.]+\.)?([A-Z]\w+)", graph)[-1:]
    return recipe(
        re.sub(r"[^a-z0-9]+", "-", name.lower()), purpose, graph, feed, constants=constants, opset=opset, about=about
    )
