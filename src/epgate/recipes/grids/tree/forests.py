"""Forests around 80 trees, and 50 and 128 rows, where a kernel changes how it splits its work."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.data import Draw, floats
from epgate.recipes.families.tree._forest import Split, Tree, classifier, regressor
from epgate.recipes.recipe import Recipe

_FEATURES = 33


def _tree(random: np.random.RandomState, depth: int, targets: int) -> Tree:
    """Votes are multiples of 1/64, so they add up exactly. Each target's own offset rules out a tie for the label."""
    if not depth:
        return {target: int(random.randint(-64, 65)) / 64 + target * 2**-15 for target in range(targets)}
    feature, threshold = int(random.randint(_FEATURES)), int(random.randint(-8, 9)) / 8
    return Split(feature, "LEQ", threshold, _tree(random, depth - 1, targets), _tree(random, depth - 1, targets))


def _forest(count: int, targets: int) -> list[Tree]:
    random = np.random.RandomState(count + targets)
    return [_tree(random, 3, targets) for _ in range(count)]


def _batches() -> list[Draw]:
    return [floats(rows, _FEATURES) for rows in (1, 50, 131)]


def recipes() -> Iterator[Recipe]:
    for count, targets, aggregate in ((3, 1, "SUM"), (83, 1, "SUM"), (3, 3, "MIN"), (83, 3, "AVERAGE"), (83, 1, "MAX")):
        yield regressor(
            f"forest-{count}-trees-{aggregate.lower()}-{targets}-targets",
            f"A regressor takes the {aggregate} of {count} trees for scores of width {targets}, on up to 131 rows.",
            _forest(count, targets),
            *_batches(),
            aggregate_function=aggregate,
        )
    for count in (3, 83):
        yield classifier(
            f"forest-{count}-trees-three-classes",
            f"A classifier of {count} trees scores three classes, on up to 131 rows.",
            _forest(count, 3),
            *_batches(),
            classlabels_int64s=[10, 20, 30],
            post_transform="SOFTMAX",
        )
