"""MaxPool and AveragePool, against windows worked out from the spec's formulas, and against the stock ops."""

import numpy as np
import pytest
from onnx import helper

from epgate.reference.ops.pool import average_pool, max_pool
from epgate.reference.stock import run_stock


def row(*pixels):
    return np.float32([[pixels]])


@pytest.mark.parametrize(
    ("attributes", "peaks"),
    [
        ({"strides": [2], "auto_pad": "SAME_LOWER"}, [-2, -5, 6]),
        ({"strides": [2], "auto_pad": "SAME_UPPER"}, [-2, -3, 6]),
        ({"dilations": [2], "auto_pad": "SAME_UPPER"}, [-2, -5, -2, 6, -3, 6]),
        ({"pads": [1, 0]}, [-2, -2, -5, -3, 6]),
        ({"strides": [2], "ceil_mode": 1}, [-2, -3, 6]),
        ({"strides": [3], "ceil_mode": 1, "pads": [0, 1]}, [-2, 6]),
    ],
)
def test_windows_lie_where_the_spec_puts_them(attributes, peaks):
    (y,) = max_pool(row(-2, -5, -9, -9, -3, 6), kernel_shape=[3], output_count=1, **attributes)
    assert y.ravel().tolist() == peaks


@pytest.mark.parametrize(("count_include_pad", "means"), [(0, [4.5, 12]), (1, [3, 12])])
def test_what_lies_beyond_the_padding_is_never_counted(count_include_pad, means):
    attributes = {"kernel_shape": [3], "strides": [3], "pads": [1, 0], "ceil_mode": 1}
    assert average_pool(row(3, 6, 12), count_include_pad=count_include_pad, **attributes).ravel().tolist() == means


@pytest.mark.parametrize("storage_order", [0, 1])
def test_indices_count_through_batch_and_channels(storage_order):
    x = np.random.default_rng(0).permutation(120).astype(np.float32).reshape(2, 3, 4, 5)
    attributes = {"kernel_shape": [2, 3], "strides": [2, 2], "pads": [1, 0, 0, 1], "storage_order": storage_order}
    stock = run_stock(helper.make_node("MaxPool", ["x"], ["y", "at"], **attributes), 13, [x])
    for ours, theirs in zip(max_pool(x, output_count=2, **attributes), stock, strict=True):
        np.testing.assert_array_equal(ours, theirs)
