"""TreeEnsemble, and the regressor and classifier before it: each row walks down every tree, and the leaves vote."""

import itertools
import math
import operator
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from statistics import NormalDist, fmean
from typing import Any

import numpy as np

from epgate.reference.registry import ML, Call, Dissent, op
from epgate.tensors.values import Array

# TreeEnsemble numbers these three lists in the same order.
_COMPARISONS = {
    "BRANCH_LEQ": operator.le,
    "BRANCH_LT": operator.lt,
    "BRANCH_GTE": operator.ge,
    "BRANCH_GT": operator.gt,
    "BRANCH_EQ": operator.eq,
    "BRANCH_NEQ": operator.ne,
}
_AGGREGATES: dict[str, Callable[[list[float]], float]] = {"AVERAGE": fmean, "SUM": sum, "MIN": min, "MAX": max}
_TRANSFORMS = ("NONE", "SOFTMAX", "LOGISTIC", "SOFTMAX_ZERO", "PROBIT")


def _numbers(attributes: Mapping[str, Any], name: str) -> list[float]:
    """A list of floats, which a tensor of doubles may stand in for."""
    return [float(number) for number in attributes.get(f"{name}_as_tensor", attributes.get(name, ()))]


def _leaves(x: Array, attributes: Mapping[str, Any]) -> Iterator[list[tuple[int, int]]]:
    """For each row, the tree and node ids of the leaf that it reaches in each tree. A tree's first node is its root."""
    trees, nodes = attributes["nodes_treeids"], attributes["nodes_nodeids"]
    places = {ids: place for place, ids in enumerate(zip(trees, nodes, strict=True))}
    roots = [trees.index(tree) for tree in dict.fromkeys(trees)]
    thresholds = _numbers(attributes, "nodes_values")
    nan_is_true = attributes.get("nodes_missing_value_tracks_true", [0] * len(nodes))

    def leaf(row: Sequence[float], at: int) -> tuple[int, int]:
        while (mode := attributes["nodes_modes"][at]) != "LEAF":
            value = row[attributes["nodes_featureids"][at]]
            holds = nan_is_true[at] if math.isnan(value) else _COMPARISONS[mode](value, thresholds[at])
            at = places[trees[at], attributes["nodes_truenodeids" if holds else "nodes_falsenodeids"][at]]
        return trees[at], nodes[at]

    return ([leaf(row, root) for root in roots] for row in x.tolist())


def _scores(x: Array, attributes: Mapping[str, Any], prefix: str, width: int) -> Array:
    """The votes for each target or class, aggregated over the trees, plus its base value."""
    votes = defaultdict(list)
    columns = [attributes[f"{prefix}_{name}"] for name in ("treeids", "nodeids", "ids")]
    for tree, node, target, weight in zip(*columns, _numbers(attributes, f"{prefix}_weights"), strict=True):
        votes[tree, node, target].append(weight)
    aggregate = _AGGREGATES[attributes.get("aggregate_function", "SUM")]
    scores = np.zeros((len(x), width))
    for number, leaves in enumerate(_leaves(x, attributes)):
        for target in range(width):
            scores[number, target] = aggregate([w for leaf in leaves for w in votes[*leaf, target]] or [0.0])
    return scores + (_numbers(attributes, "base_values") or 0)


def transformed(scores: Array, transform: str) -> Array:
    if transform == "LOGISTIC":
        scores = 1 / (1 + np.exp(-scores))
    elif transform == "PROBIT":
        scores = np.vectorize(NormalDist().inv_cdf)(scores)
    elif transform in ("SOFTMAX", "SOFTMAX_ZERO"):
        powers = np.exp(scores - scores.max(axis=1, keepdims=True))
        if transform == "SOFTMAX_ZERO":
            powers[scores == 0] = 0
        scores = powers / powers.sum(axis=1, keepdims=True)
    return scores


def _has_silent_leaf(call: Call) -> bool:
    named = call.attributes
    prefix = "target" if "target_ids" in named else "class"
    voting = set(zip(named[f"{prefix}_treeids"], named[f"{prefix}_nodeids"], strict=True))
    nodes = zip(named["nodes_treeids"], named["nodes_nodeids"], named["nodes_modes"], strict=True)
    return any(mode == "LEAF" and (tree, node) not in voting for tree, node, mode in nodes)


_SILENT_LEAF = Dissent("The stock op raises on a leaf without votes.", _has_silent_leaf)
_NO_DOUBLES = Dissent(
    "The stock op takes no doubles as attributes.", lambda c: "nodes_values_as_tensor" in c.attributes
)
_NO_TRANSFORMS = Dissent(
    "The stock op has no transforms.", lambda c: c.attributes.get("post_transform", 0) not in (0, "NONE")
)
_REGRESSOR_DISSENTS = (
    _SILENT_LEAF,
    _NO_DOUBLES,
    _NO_TRANSFORMS,
    Dissent("The stock op answers in the type of its input.", lambda call: call.inputs[0].dtype == np.float64),
)


@op("TreeEnsembleRegressor", domain=ML, dissents=_REGRESSOR_DISSENTS)
def regressor(x: Array, *, n_targets: int, post_transform: str = "NONE", **attributes: Any) -> Array:
    return transformed(_scores(x, attributes, "target", n_targets), post_transform).astype(np.float32)


@op("TreeEnsembleClassifier", domain=ML, dissents=[_SILENT_LEAF, _NO_DOUBLES])
def classifier(x: Array, *, post_transform: str = "NONE", **attributes: Any) -> tuple[Array, Array]:
    """The label of the top class, and the score of every class.

    The spec is silent on two classes with votes for one id alone, which is how converters write a binary model. As in
    ONNX's reference, those votes are the second class's: its probability or, before a transform, its margin.
    """
    strings = attributes.get("classlabels_strings")
    labels = np.array(strings, object) if strings else np.array(attributes["classlabels_int64s"], np.int64)
    if len(labels) == 2 and set(attributes["class_ids"]) == {0}:
        second = _scores(x, attributes, "class", 1)
        scores = np.hstack([1 - second if post_transform in ("NONE", "PROBIT") else -second, second])
    else:
        scores = _scores(x, attributes, "class", len(labels))
    return labels[scores.argmax(axis=1)], transformed(scores, post_transform).astype(np.float32)


_ZERO_ENDS_SET = Dissent(
    "The stock op takes the member 0 for the end of a set.", lambda c: 0 in c.attributes.get("membership_values", ())
)


@op("TreeEnsemble", domain=ML, dissents=[_ZERO_ENDS_SET, _NO_TRANSFORMS])
def ensemble(x: Array, *, n_targets: int, aggregate_function: int = 1, post_transform: int = 0, **lists: Any) -> Array:
    """Leaves have lists of their own, and one vote each. The nodes that test a set take their sets in order."""
    comparisons = list(_COMPARISONS.values())
    runs = itertools.groupby(lists.get("membership_values", ()), np.isnan)
    sets = (set(members) for is_delimiter, members in runs if not is_delimiter)
    tests = [
        (comparisons[mode], split) if mode < len(comparisons) else (lambda value, among: value in among, next(sets))
        for mode, split in zip(lists["nodes_modes"], lists["nodes_splits"], strict=True)
    ]
    nan_is_true = lists.get("nodes_missing_value_tracks_true", [0] * len(tests))

    def leaf(row: Array, at: int) -> int:
        value, (test, operand) = row[lists["nodes_featureids"][at]], tests[at]
        side = "true" if (nan_is_true[at] if np.isnan(value) else test(value, operand)) else "false"
        child: int = lists[f"nodes_{side}nodeids"][at]
        return child if lists[f"nodes_{side}leafs"][at] else leaf(row, child)

    aggregate = list(_AGGREGATES.values())[aggregate_function]
    scores = np.zeros((len(x), n_targets))
    for number, row in enumerate(x):
        leaves = [leaf(row, root) for root in lists["tree_roots"]]
        for target in range(n_targets):
            votes = [float(lists["leaf_weights"][at]) for at in leaves if lists["leaf_targetids"][at] == target]
            scores[number, target] = aggregate(votes or [0.0])
    return transformed(scores, _TRANSFORMS[post_transform]).astype(x.dtype)
