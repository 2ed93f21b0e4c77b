"""Chains of BRANCH_EQ, which a runtime may merge into one test for membership of a set."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.families.tree._forest import Split, chain, column, regressor
from epgate.recipes.recipe import Recipe

_REPORT = ("https://github.com/microsoft/onnxruntime/issues/24636",)
_SMALL = column(*range(6))


def _members() -> Iterator[Recipe]:
    yield regressor("chain", "Each member of a chain takes the true branch.", [chain([1, 4, 2], 7, -1)], _SMALL)
    yield regressor(
        "chain-with-zero", "Category 0 is a member like any other.", [chain([0, 3, 5], 7, -1)], _SMALL
    ).stating(upstream=_REPORT, fixed_by=(24654,))
    yield regressor(
        "chain-ends-with-zero", "Category 0 may be the last member of a chain.", [chain([3, 5, 0], 7, -1)], _SMALL
    )
    yield regressor(
        "chain-wide-categories",
        "Members on both sides of 32 and 64, the widths of a bit mask, are kept apart.",
        [chain([2, 31, 32, 33, 64, 65, 1000], 7, -1)],
        column(0, 1, 2, 30, 31, 32, 33, 34, 63, 64, 65, 66, 1000),
    )
    yield regressor(
        "chain-odd-members",
        "A member may be negative or a fraction.",
        [chain([-2, 1.5, 3], 7, -1)],
        column(-2, -1, 1, 1.5, 2, 3),
    )
    yield regressor(
        "chain-fractional-feature",
        "A feature between two whole members equals neither.",
        [chain([1, 2, 4], 7, -1)],
        column(1, 1.5, 2, 2.25, 4.75),
    )
    yield regressor(
        "chain-feature-out-of-range",
        "A feature that is negative, or a member plus the width of a bit mask, is no member.",
        [chain([1, 2, 4], 7, -1)],
        column(2, -1, -31, 33, 34, 68, 1e10),
    )
    yield regressor(
        "chain-missing-value",
        "A NaN takes the true branch of the second link of a chain, though not of the first.",
        [Split(0, "EQ", 1, 7, Split(0, "EQ", 2, 7, -1, nan_is_true=True))],
        column(1, 2, 3, np.nan),
    )


def _branches() -> Iterator[Recipe]:
    pairs = [[float(category), side] for category in (1, 2, 3) for side in (-1.0, 1.0)]
    yield regressor(
        "chain-shared-leaf",
        "All links of a chain may lead to one stored leaf.",
        [chain([1, 4, 2], 7, -1)],
        _SMALL,
        shared=True,
    ).stating(upstream=_REPORT, fixed_by=(24654,))
    yield regressor(
        "chain-leaves-differ-in-target",
        "Links whose leaves give one weight to different targets stay apart.",
        [Split(0, "EQ", 1, {0: 7}, Split(0, "EQ", 2, {1: 7}, {0: -1}))],
        _SMALL,
    )
    yield regressor(
        "chain-leaves-differ-in-second-vote",
        "Links whose leaves agree in their first vote alone stay apart.",
        [Split(0, "EQ", 1, {0: 7, 1: 2}, Split(0, "EQ", 2, {0: 7, 1: 3}, {0: -1, 1: -1}))],
        _SMALL,
    )
    yield regressor(
        "chain-subtrees-differ-in-threshold",
        "Links whose subtrees have the same leaves under different thresholds stay apart.",
        [Split(0, "EQ", 1, Split(1, "LEQ", 0, 2, 4), Split(0, "EQ", 2, Split(1, "LEQ", 2, 2, 4), -1))],
        pairs,
    )
    yield regressor(
        "chain-changes-feature",
        "Links that test different features stay apart.",
        [chain([2], 7, chain([1], 7, -1, feature=1))],
        pairs,
    )


def recipes() -> Iterator[Recipe]:
    yield from _members()
    yield from _branches()
