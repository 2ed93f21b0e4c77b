"""Softmax and LogSoftmax, on both sides of opset 13."""

import numpy as np
import pytest

from epgate.reference.ops.softmax import log_softmax, softmax


@pytest.mark.parametrize(
    ("opset", "axis", "row"), [(13, None, 5), (13, 1, 3), (12, None, 15), (12, -1, 5), (11, 0, 30)]
)
def test_below_opset_13_a_row_has_every_axis_from_the_named_one_on(opset, axis, row):
    x = np.full((2, 3, 5), 1000, np.float32)
    np.testing.assert_allclose(softmax(x, axis=axis, opset=opset), 1 / row, rtol=1e-6)
    np.testing.assert_allclose(log_softmax(x, axis=axis, opset=opset), -np.log(row), rtol=1e-6)


def test_a_share_too_small_for_a_float_keeps_its_logarithm():
    assert log_softmax(np.float32([0, -2000]), opset=13).tolist() == [0, -2000]
