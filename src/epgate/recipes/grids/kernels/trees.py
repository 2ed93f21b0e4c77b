"""Ensembles of trees. A kernel has a loop for each aggregate, one target or more, and few or many rows and trees."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from epgate.recipes.data import Data, Draw
from epgate.recipes.families.tree._forest import Split, Tree, tree_attributes
from epgate.recipes.grids.kernels._table import ML, Table
from epgate.recipes.grids.kernels._target import Form, Target

recipes = Table()

_FEATURES = 4
_MODES = ("LEQ", "LT", "GTE", "GT", "EQ", "NEQ")
_MANY_TREES = 81


def _tree(random: np.random.RandomState, depth: int, targets: int, modes: Sequence[str], *, tracks_nan: bool) -> Tree:
    """Votes are multiples of 1/64, so they add up exactly. Each target's own offset rules out a tie for the label."""
    if not depth:
        return {target: int(random.randint(-16, 17)) / 64 + target * 2**-15 for target in range(targets)}
    test = int(random.randint(_FEATURES)), modes[random.randint(len(modes))], int(random.randint(-1, 2))
    yes, no = (_tree(random, depth - 1, targets, modes, tracks_nan=tracks_nan) for _ in range(2))
    return Split(*test, yes, no, tracks_nan and bool(random.randint(2)))


def _forest(count: int, targets: int, modes: Sequence[str] = ("LEQ",), *, tracks_nan: bool = False) -> list[Tree]:
    random = np.random.RandomState(count + targets)
    return [
        _tree(random, 1 if count == _MANY_TREES else 2, targets, modes, tracks_nan=tracks_nan) for _ in range(count)
    ]


def _feeds(k: Target, *rows: int, has_nan: bool = False) -> list[dict[str, Data]]:
    """A wide batch makes the case one for the mode `threads`, under which a kernel takes its other loops."""
    values = k.array([-1, 0, 1, 2, *[np.nan] * (has_nan and k.is_float)])
    width = 32 if max(rows) > 100 else _FEATURES

    def drawn(count: int) -> Draw:
        return Draw(lambda random: values[random.randint(len(values), size=(count, width))])

    return [{"x": drawn(count)} for count in rows]


def _node(k: Target, trees: Sequence[Tree], targets: int, **stated: Any) -> str:
    if k.op == "TreeEnsemble":
        return k.call("x", n_targets=targets, **_as_lists(trees, k.dtype, **stated))
    doubles = k.dtype == "float64" and k.opset >= 3
    if k.op == "TreeEnsembleRegressor":
        return k.call("x", n_targets=targets, **tree_attributes(trees, "target", doubles=doubles, **stated))
    labels = range(10, 10 + max(targets, 2))
    named = (
        {"classlabels_strings": list(map(str, labels))} if k.other == "string" else {"classlabels_int64s": list(labels)}
    )
    return k.call("x", **tree_attributes(trees, "class", doubles=doubles, **stated), **named)


def _as_lists(
    trees: Sequence[Tree], dtype: str, aggregate_function: str = "SUM", post_transform: str = "NONE"
) -> dict[str, Any]:
    """The attributes of TreeEnsemble, whose leaves have one vote each: for the target that their number picks."""
    nodes: list[dict[str, Any]] = []
    leaves: list[tuple[int, float]] = []

    def add(tree: Tree) -> tuple[int, int]:
        if not isinstance(tree, Split):
            votes = list(dict(tree).items()) if isinstance(tree, Mapping) else [(0, tree)]
            leaves.append(votes[len(leaves) % len(votes)])
            return len(leaves) - 1, 1
        nodes.append(node := {"featureids": tree.feature, "modes": _MODES.index(tree.mode), "splits": tree.threshold})
        at, node["missing_value_tracks_true"] = len(nodes) - 1, int(tree.nan_is_true)
        for side, child in (("true", tree.yes), ("false", tree.no)):
            node[f"{side}nodeids"], node[f"{side}leafs"] = add(child)
        return at, 0

    lists: dict[str, Any] = {"tree_roots": [add(tree)[0] for tree in trees]}
    lists |= {f"nodes_{key}": [node[key] for node in nodes] for key in nodes[0]}
    return lists | {
        "nodes_modes": np.array(lists["nodes_modes"], np.uint8),
        "nodes_splits": np.array(lists["nodes_splits"], dtype),
        "leaf_targetids": [target for target, _ in leaves],
        "leaf_weights": np.array([weight for _, weight in leaves], dtype),
        "aggregate_function": ("AVERAGE", "SUM", "MIN", "MAX").index(aggregate_function),
        "post_transform": ("NONE", "SOFTMAX", "LOGISTIC", "SOFTMAX_ZERO").index(post_transform),
    }


@recipes.of("TreeEnsembleRegressor TreeEnsemble", domain=ML)
@recipes.of("TreeEnsembleClassifier", by="T1 T2", domain=ML)
def _ensemble(k: Target) -> Iterator[Form]:
    is_classifier = k.op == "TreeEnsembleClassifier"

    def named(*words: object) -> str:
        name = "_".join(map(str, words)).lower()
        return f"{name}_label, {name}" if is_classifier else name

    widths = (3,) if is_classifier else (1, 3)
    transforms = ("SOFTMAX", "LOGISTIC", "SOFTMAX_ZERO")
    yield Form("", "for three small trees", {named("y"): _node(k, _forest(3, 3), 3)}, _feeds(k, 7, 1), tolerance=1e-6)
    nodes = {named(each): _node(k, _forest(3, 3), 3, post_transform=each) for each in transforms}
    yield Form("transforms", "with each transform", nodes, _feeds(k, 7, 1), tolerance=1e-6)
    if is_classifier:
        two = {named(each): _node(k, _forest(3, 2), 2, post_transform=each) for each in ("NONE", "SOFTMAX")}
        yield Form("two-classes", "for two classes that both get votes", two, _feeds(k, 7, 1), tolerance=1e-6)
    elif k.op == "TreeEnsembleRegressor":  # a probit takes a probability, and ORT's is an approximation
        shares = {
            named("y", width): _node(k, _forest(1, width), width, post_transform="PROBIT", base_values=[0.5] * width)
            for width in widths
        }
        yield Form("probit", "with base values and a probit", shares, _feeds(k, 7, 1), tolerance=2e-3)
    tests = {**{mode: (mode,) for mode in _MODES[:5]}, "mixed": _MODES[:5]}
    nodes = {
        named(name, tracks): _node(k, _forest(3, widths[0], modes, tracks_nan=bool(tracks)), widths[0])
        for name, modes in tests.items()
        for tracks in (0, 1)
    }
    yield Form(
        "tests", "for each kind of test, and for missing values", nodes, _feeds(k, 19, has_nan=True), tolerance=1e-6
    )
    for name, count in (("few", 3), ("many", _MANY_TREES)):
        aggregates = (
            [{}] if is_classifier else [{"aggregate_function": each} for each in ("SUM", "AVERAGE", "MIN", "MAX")]
        )
        nodes = {
            named("y", *each.values(), width): _node(k, _forest(count, width), width, **each)
            for each in aggregates
            for width in widths
        }
        if k.op == "TreeEnsemble":  # the spec does not say whether a tree that gives a target no vote counts
            del nodes["y_average_3"]
        yield Form(name, f"for {count} trees, on one row and on many", nodes, _feeds(k, 131, 1, 9, 60), tolerance=1e-6)
