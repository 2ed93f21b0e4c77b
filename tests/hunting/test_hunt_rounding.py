from pathlib import Path

import numpy as np
import pytest

from epgate.cases.case import Case, CaseFolder
from epgate.judging.outputs import judge_outputs
from epgate.recipes.build_case import build_case
from epgate.recipes.data import floats
from epgate.recipes.sketch import sketch
from epgate.recipes.variations import in_branch, in_loop
from epgate.reference.rounding.allowance import with_rounding_allowed
from epgate.runtime.answers import Run

X = floats(1, 32).sample("x")
LEVELS = np.arange(-64, 64, 4, dtype=np.int8).reshape(32, 1)
SCALE = 1 / 16


def forgives(recipe, product):
    built = build_case(recipe)
    case = Case(CaseFolder("layer", Path()), Path(), built.model, built.data_sets[:1], built.metadata)
    (golden,) = case.data_sets[0].goldens.values()
    run = Run(outputs=[[np.full_like(golden, product.item())]])
    return judge_outputs(run, with_rounding_allowed(case, is_coarse=False)).outcome == "pass"


def in_int8(x):
    step = np.abs(x).max() / 127
    return np.rint(x / step) * step


@pytest.mark.parametrize("scope", [None, in_branch, in_loop])
def test_a_product_with_quantized_weights_may_round_its_activations_but_not_mistake_a_zero_point(scope):
    layer = sketch("layer", "", "w = DequantizeLinear(q, scale)  y = MatMul(x, w)", {"x": X}, q=LEVELS, scale=SCALE)
    layer = layer.vary(scope()) if scope else layer
    assert forgives(layer, in_int8(X) @ (LEVELS * SCALE))
    assert not forgives(layer, X @ ((LEVELS + 8) * SCALE))


def test_a_product_of_floats_may_not():
    weights = (LEVELS * SCALE).astype(np.float32)
    layer = sketch("layer", "", "y = MatMul(x, w)", {"x": X}, w=weights)
    assert forgives(layer, X @ weights)
    assert not forgives(layer, in_int8(X) @ weights)
