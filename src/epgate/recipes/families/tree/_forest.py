"""Trees as nested values, and the parallel lists of attributes that the ops want instead."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from onnx import helper, numpy_helper

from epgate.recipes.data import Data
from epgate.recipes.recipe import Recipe, recipe

Leaf: TypeAlias = float | Mapping[int, float]
"""A weight for each target or class that the leaf votes for. A bare number is a vote for the first."""
Tree: TypeAlias = "Split | Leaf"


@dataclass(frozen=True, eq=False)
class Split:
    feature: int
    mode: str
    threshold: float
    yes: Tree
    no: Tree
    nan_is_true: bool = False


def chain(categories: Sequence[float], yes: Tree, no: Tree, *, feature: int = 0) -> Tree:
    """A test for membership of a set, spelled as one test for equality per member."""
    for category in reversed(categories):
        no = Split(feature, "EQ", category, yes, no)
    return no


def column(*values: float) -> list[list[float]]:
    return [[float(value)] for value in values]


def regressor(name: str, purpose: str, trees: Sequence[Tree], *inputs: Data, **options: Any) -> Recipe:
    """`options` are attributes of the node, or the keywords of `tree_attributes`."""
    attributes = tree_attributes(trees, "target", **options)
    attributes["n_targets"] = max(attributes["target_ids"]) + 1
    return one_node(name, purpose, "TreeEnsembleRegressor", "y", attributes, inputs)


def classifier(name: str, purpose: str, trees: Sequence[Tree], *inputs: Data, **options: Any) -> Recipe:
    attributes = tree_attributes(trees, "class", **options)
    return one_node(name, purpose, "TreeEnsembleClassifier", "label, scores", attributes, inputs)


def one_node(
    name: str, purpose: str, op: str, outputs: str, attributes: Mapping[str, Any], inputs: Sequence[Data]
) -> Recipe:
    graph = f"(x) => ({outputs}) {{ {outputs} = ai.onnx.ml.{op}(x) }}"
    made = recipe(name, purpose, graph, *({"x": x} for x in inputs), about=[op])
    for key, value in sorted(attributes.items()):
        stated = numpy_helper.from_array(value) if isinstance(value, np.ndarray) else value
        made.graph.node[0].attribute.append(helper.make_attribute(key, stated))
    return made


def tree_attributes(
    trees: Sequence[Tree], prefix: str, *, shared: bool = False, doubles: bool = False, **others: Any
) -> dict[str, Any]:
    """With `shared`, a subtree that several branches lead to is stored once. With `doubles`, numbers are 64 bits."""
    nodes = [{"treeids": number, **node} for number, tree in enumerate(trees) for node in _breadth_first(tree, shared)]
    votes = [
        {"treeids": node["treeids"], "nodeids": node["nodeids"], "ids": target, "weights": float(weight)}
        for node in nodes
        for target, weight in node.pop("votes").items()
    ]
    attributes: dict[str, Any] = {f"nodes_{key}": [node[key] for node in nodes] for key in nodes[0]}
    attributes |= {f"{prefix}_{key}": [vote[key] for vote in votes] for key in votes[0]} | others
    if doubles:
        for key in sorted({"nodes_values", f"{prefix}_weights", "base_values"} & attributes.keys()):
            attributes[f"{key}_as_tensor"] = np.array(attributes.pop(key), np.float64)
    return attributes


def _breadth_first(root: Tree, shared: bool) -> list[dict[str, Any]]:
    queue = [root]

    def number(child: Tree) -> int:
        if shared and child in queue:
            return queue.index(child)
        queue.append(child)
        return len(queue) - 1

    nodes = []
    for at, tree in enumerate(queue):  # the queue grows as it is read
        split = tree if isinstance(tree, Split) else None
        nodes.append(
            {
                "nodeids": at,
                "modes": f"BRANCH_{split.mode}" if split else "LEAF",
                "featureids": split.feature if split else 0,
                "values": float(split.threshold) if split else 0.0,
                "truenodeids": number(split.yes) if split else 0,
                "falsenodeids": number(split.no) if split else 0,
                "missing_value_tracks_true": int(split.nan_is_true) if split else 0,
                "votes": {} if split else tree if isinstance(tree, Mapping) else {0: tree},
            }
        )
    return nodes
