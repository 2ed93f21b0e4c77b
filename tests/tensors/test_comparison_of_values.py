"""The strict comparison of a value with its golden."""

import ml_dtypes
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from epgate.tensors.compare import difference
from epgate.tensors.tolerance import Tolerance

DEFAULT = Tolerance()
ONE = np.ones(2, np.float32)

shapes = arrays.array_shapes(min_dims=0, min_side=0, max_side=3)
any_floats = arrays.arrays(st.sampled_from([np.float16, np.float32, np.float64]), shapes)


@given(any_floats, st.data())
def test_floats_are_judged_as_numpy_judges_them(golden, data):
    actual = data.draw(arrays.arrays(golden.dtype, golden.shape) | st.just(golden.copy()))
    with np.errstate(all="ignore"):
        wrong = ~np.isclose(actual.astype(np.float64), golden.astype(np.float64), 0.1, 0.5, equal_nan=True)
    found = difference(actual, golden, Tolerance(0.1, 0.5))
    assert str(found).startswith(f"{wrong.sum()} of {golden.size} ") if wrong.any() else found is None


@pytest.mark.parametrize(
    ("actual", "golden"),
    [
        (ONE.astype(np.float64), ONE),
        (ONE[None], ONE),
        (np.zeros((0, 2)), np.zeros((2, 0))),
        (np.array(np.inf), np.array(-np.inf)),
        (np.array(1e308), np.array(np.inf)),
        (np.array(2**63 - 1), np.array(2**63 - 2)),
        (np.array(True), np.array(False)),
        (np.array(["a"], object), np.array(["b"], object)),
        ([ONE], [ONE, ONE]),
        ([ONE, ONE], [ONE, 2 * ONE]),
        ({1: ONE}, {2: ONE}),
        (None, ONE),
        ([ONE], ONE),
    ],
)
def test_what_no_tolerance_forgives(actual, golden):
    assert difference(actual, golden, Tolerance(0.01, 0.5)) is not None
    assert difference(golden, golden, Tolerance(0, 0)) is None


@pytest.mark.parametrize(
    ("dtype", "near", "far"),
    [(np.float32, 1.0009, 1.0011), (np.float16, 1.003, 1.006), (ml_dtypes.bfloat16, 1.03, 1.06)],
)
def test_the_default_is_onnxs_and_wider_for_narrow_types(dtype, near, far):
    assert difference(np.array(near, dtype), np.array(1, dtype), DEFAULT) is None
    assert difference(np.array(far, dtype), np.array(1, dtype), DEFAULT) is not None
