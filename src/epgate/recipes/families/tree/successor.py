"""TreeEnsemble, which replaces both older ops: leaves have lists of their own, and a node may test a set."""

from collections.abc import Iterator, Sequence

import numpy as np

from epgate.recipes.data import Data
from epgate.recipes.families.tree._forest import column, one_node
from epgate.recipes.recipe import Recipe

_ISSUES = "https://github.com/microsoft/onnxruntime/issues"
_LEQ, _MEMBER = 0, 6


def _two_nodes(name: str, purpose: str, x: Data, *, first_leaf: int = 0, sets: Sequence[Sequence[int]] = ()) -> Recipe:
    """The root leads to a leaf or to node 1, which leads to the other two leaves. Without sets, both compare."""
    second_leaf, third_leaf = sorted({0, 1, 2} - {first_leaf})
    attributes = {
        "n_targets": 2,
        "tree_roots": [0],
        "nodes_featureids": [0, 0],
        "nodes_modes": np.full(2, _MEMBER if sets else _LEQ, np.uint8),
        "nodes_splits": np.array([1, 3], np.float32),
        "nodes_truenodeids": [first_leaf, second_leaf],
        "nodes_trueleafs": [1, 1],
        "nodes_falsenodeids": [1, third_leaf],
        "nodes_falseleafs": [0, 1],
        "leaf_targetids": [0, 1, 0],
        "leaf_weights": np.array([2, 5, -3], np.float32),
    }
    if sets:
        attributes["membership_values"] = np.array([m for members in sets for m in (*members, np.nan)], np.float32)
    return one_node(f"ensemble-{name}", purpose, "TreeEnsemble", "y", attributes, [x])


def recipes() -> Iterator[Recipe]:
    small = column(*range(6))
    yield _two_nodes("thresholds", "TreeEnsemble tells the index of a leaf from that of a node.", small)
    yield _two_nodes(
        "leaf-and-node-share-index",
        "A root whose branches are leaf 1 and node 1 is no tree of one leaf.",
        small,
        first_leaf=1,
    ).stating(upstream=(f"{_ISSUES}/24679",))
    yield _two_nodes("sets", "Each BRANCH_MEMBER node tests its own set.", small, sets=[[1, 4], [2, 4, 5]])
    yield _two_nodes("set-with-zero", "A set may have category 0.", small, sets=[[0, 4], [2, 5]])
    yield _two_nodes(
        "large-sets",
        "A set may have more members, and larger ones, than a bit mask holds.",
        column(1, 2, 3, 33, 64, 127, 128, 500, 501),
        sets=[range(1, 128, 2), [64, 500]],
    ).stating(upstream=(f"{_ISSUES}/25400",))
