"""The Gelu ops, against the table of the normal distribution and the formulas as the spec writes them."""

import math

import numpy as np
import pytest

from epgate.recipes.build_case import build_case
from epgate.recipes.catalog import recipes_of
from epgate.reference.ops.gelu import bias_gelu, erf, fast_gelu, gelu, quick_gelu

X = np.array([-2.0, -1.0, 0.0, 1.0, 2.0])
NORMAL_DISTRIBUTION = np.array([0.0227501319, 0.1586552539, 0.5, 0.8413447461, 0.9772498681])


def test_gelu_is_x_times_the_normal_distribution():
    assert gelu(X) == pytest.approx(X * NORMAL_DISTRIBUTION, abs=1e-9)


def test_gelu_keeps_its_precision_in_the_left_tail():
    assert gelu(np.array(-10.0)) == pytest.approx(-7.619853e-23, rel=1e-6, abs=0)


def test_erf_of_a_double_has_double_precision():
    assert erf(np.array(1.0)) == pytest.approx(0.842700792949715, abs=1e-14)


def test_fast_gelu_is_its_documented_formula():
    documented = 0.5 * X * (1 + np.tanh(0.797885 * X + 0.035677 * X**3))
    assert fast_gelu(X) == pytest.approx(documented, abs=1e-6)


def test_a_bias_is_added_before_the_activation():
    x, bias = np.array([[0.0, 0.0], [1.0, 1.0]]), np.array([1.0, -2.0])
    assert bias_gelu(x, bias) == pytest.approx(np.array([[0.8413447, -0.0455003], [1.9544997, -0.1586553]]), abs=1e-7)
    assert fast_gelu(x, bias) == pytest.approx(np.array([[0.841192, -0.045402], [1.954598, -0.158808]]), abs=1e-6)


def test_quick_gelu_scales_only_the_argument_of_the_sigmoid():
    assert quick_gelu(np.array([1.0, -2.0]), alpha=math.log(3)) == pytest.approx([0.75, -0.2])
    assert quick_gelu(np.array(1.0)) == pytest.approx(0.845796, abs=1e-6)


@pytest.mark.parametrize(
    ("name", "other"),
    [("op-erf-scalar", "tanh"), ("op-tanh-sweep", "none"), ("contrib-fast", "none"), ("contrib-gelu", "tanh")],
)
def test_the_other_formula_fails_a_case(name, other):
    case = build_case(recipes_of("gelu")[f"gelu/{name}"])
    first = case.data_sets[0]
    mistaken = gelu(first.inputs["x"], approximate=other)
    assert not np.allclose(mistaken, first.goldens["y"], case.metadata.rtol, case.metadata.atol)
