"""TreeEnsembleRegressor: comparisons, missing values, leaves, aggregates and types."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.data import floats
from epgate.recipes.families.tree._forest import Split, Tree, column, regressor
from epgate.recipes.recipe import Recipe

_ORDERINGS = ("LEQ", "LT", "GTE", "GT")
_ROWS = (floats(6, 2), floats(1, 2))


def _comparisons() -> Iterator[Recipe]:
    yield regressor(
        "every-comparison",
        "Each of the six comparisons decides rightly below, at and above its threshold, and at the infinities.",
        [Split(0, mode, 1.5, 2**bit, 0) for bit, mode in enumerate((*_ORDERINGS, "EQ", "NEQ"))],
        column(1.25, 1.5, 1.75),
        column(-np.inf, np.inf),
    )
    yield regressor(
        "missing-values",
        "A NaN takes the branch that each node names for it.",
        [Split(0, mode, 0, 2**bit, 0, bit % 2 == 0) for bit, mode in enumerate((*_ORDERINGS, "EQ", "EQ"))],
        column(np.nan, -1, 0, 1),
    )
    yield regressor(
        "missing-values-one-mode",
        "A NaN takes the branch named for it when all nodes compare alike, which has a loop of its own.",
        [Split(0, "LT", 0, Split(1, "LT", 1, 1, 2), Split(1, "LT", -1, 4, 8, True), True)],
        [[np.nan, 0.0], [np.nan, np.nan], [1.0, np.nan], [1.0, 0.0]],
    )
    yield regressor(
        "missing-value-at-not-equal",
        "A NaN takes the false branch of BRANCH_NEQ when the node says so, though it is unequal to everything.",
        [Split(0, "NEQ", 2, 1, 0), Split(0, "NEQ", 2, 2, 0, True)],
        column(2, 3, np.nan),
    )


def _leaves() -> Iterator[Recipe]:
    yield regressor(
        "leaf-without-votes",
        "A leaf without votes adds nothing to the sum.",
        [Split(0, "LEQ", 0, {}, Split(1, "LEQ", 0, 1.5, -4)), Split(1, "GT", 1, 8, 0.25)],
        [[-1.0, 2.0], [1.0, -1.0], [1.0, 0.5], [0.0, 0.0]],
    ).stating(fixed_by=(17449,))
    yield regressor(
        "leaves-vote-for-some-targets",
        "A leaf may vote for any of the targets, in any order, and each target has its own base value.",
        [Split(0, "LEQ", 0, {2: 1, 0: 2}, {1: 4}), Split(1, "LEQ", 0, {1: 8, 2: -8, 0: 3}, {0: 16, 1: 32, 2: 64})],
        *_ROWS,
        base_values=[0.5, -0.25, 0.125],
    )
    yield regressor(
        "base-value-without-votes",
        "A target that gets no vote still has its base value.",
        [Split(0, "LEQ", 0, {0: 2}, {1: 4})],
        column(-1, 1),
        base_values=[0.5, -0.25],
    )
    yield regressor(
        "tree-of-one-leaf",
        "A tree that is only a leaf votes for every row.",
        [3, Split(1, "LT", 0, 1, -1), 0.5],
        *_ROWS,
    )
    deep = Split(1, "LEQ", 0, 1, 2)
    yield regressor(
        "shared-true-subtree",
        "Two true branches may lead to one subtree.",
        [Split(0, "LEQ", -1, deep, Split(0, "GT", 1, deep, 4))],
        [[-2.0, -1.0], [-2.0, 1.0], [2.0, -1.0], [2.0, 1.0], [0.0, 0.0]],
        shared=True,
    )


def _aggregates() -> Iterator[Recipe]:
    weights = ((-3, 5), (-1, 2), (-6, 7))
    single = [Split(0, "LEQ", at / 4, low, high) for at, (low, high) in enumerate(weights)]
    double = [Split(0, "LEQ", at / 4, {0: low, 1: high}, {0: high, 1: low}) for at, (low, high) in enumerate(weights)]
    rows = column(-1, 0.125, 0.375, 1)
    for function in ("AVERAGE", "MIN", "MAX"):
        said = f"{function} takes in the votes alone, even when all have one sign, and the base value comes after"
        name = function.lower()
        yield regressor(name, f"{said}.", single, rows, aggregate_function=function, base_values=[0.5])
        yield regressor(
            f"{name}-two-targets",
            f"{said}, for each of two targets.",
            double,
            rows,
            aggregate_function=function,
            base_values=[0.5, -10.0],
        )
    yield regressor(
        "logistic-one-target",
        "LOGISTIC applies to a regressor with one target.",
        single,
        rows,
        post_transform="LOGISTIC",
    ).stating(upstream=("https://github.com/microsoft/onnxruntime/pull/26896",))
    yield regressor(
        "logistic-two-targets", "LOGISTIC applies to each of two targets.", double, rows, post_transform="LOGISTIC"
    )


def _sizes() -> Iterator[Recipe]:
    """ONNX Runtime divides the work by tree above 80 trees, and by row above 50 and 128 rows."""
    batches = [floats(rows, 1) for rows in (1, 7, 60, 131)]
    single: list[Tree] = [Split(0, "LEQ", at / 32 - 1.25, at, -1) for at in range(83)]
    yield regressor("many-trees", "Every tree counts once, however the work is divided.", single, *batches)
    double = [Split(0, "LEQ", at / 32 - 1.25, {0: at + 1, 1: -at - 1}, {0: 99, 1: -99}) for at in range(83)]
    yield regressor(
        "many-trees-min",
        "The least votes of groups of trees merge into the least of all, for each target.",
        double,
        *batches,
        aggregate_function="MIN",
    )
    yield regressor("empty-batch", "A batch may be empty.", single[40:43], floats(3, 1), floats(0, 1), floats(2, 1))


def _types() -> Iterator[Recipe]:
    yield regressor(
        "double-thresholds",
        "Thresholds given as doubles tell apart values that are one float.",
        [Split(0, "LEQ", 1 + 2**-40, 1, Split(0, "LT", 1 + 2**-30, 2, 4))],
        np.array(column(1, 1 + 2**-40, 1 + 2**-35, 1 + 2**-30)),
        doubles=True,
        base_values=[0.5],
    )


def recipes() -> Iterator[Recipe]:
    for group in (_comparisons, _leaves, _aggregates, _sizes, _types):
        yield from group()
