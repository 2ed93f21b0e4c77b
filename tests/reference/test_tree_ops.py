"""The tree ops where ONNX's stock ones cannot vouch for them."""

import math

import pytest

from epgate.recipes.build_case import build_case
from epgate.recipes.catalog import recipes_of


@pytest.mark.parametrize(
    ("case", "expected"),
    [
        ("leaf-without-votes", [8, 1.75, -3.75, 0.25]),
        ("double-thresholds", [1.5, 1.5, 2.5, 4.5]),
        ("logistic-one-target", [1 / (1 + math.exp(-total)) for total in (-10, -2, 1, 14)]),
        ("ensemble-set-with-zero", [2, 0, -3, 0, 0, 5, -3, 0, 2, 0, 0, 5]),
    ],
)
def test_goldens_are_what_a_walk_down_the_trees_gives(case, expected):
    golden = build_case(recipes_of("tree")[f"tree/{case}"]).data_sets[0].goldens["y"]
    assert golden.ravel().tolist() == pytest.approx(expected)
