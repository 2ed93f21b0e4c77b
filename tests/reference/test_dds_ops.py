"""The reference ops with data-dependent shapes, against values worked out by hand."""

import numpy as np
import pytest

from epgate.reference.ops.data_dependent import compress, non_zero, unique
from epgate.reference.ops.non_max_suppression import non_max_suppression
from epgate.reference.ops.roi_align import roi_align

RAMP = np.array([[[[0, 1, 2, 3], [10, 11, 12, 13], [20, 21, 22, 23]]]], np.float32)
"""The pixel in row y and column x is 10 y + x, and so is any bilinear sample between pixels."""


def pooled(region, opset=16, **attributes):
    return roi_align(RAMP, np.array([region], np.float32), np.array([0]), opset=opset, **attributes)[0, 0].tolist()


def survivors(boxes, scores, *thresholds):
    scalars = map(np.float32, thresholds)
    return non_max_suppression(np.float32([boxes]), np.float32([[scores]]), np.int64(9), *scalars)[:, 2].tolist()


@pytest.mark.parametrize(("value", "shape"), [(7, (0, 1)), (0, (0, 0))])
def test_non_zero_of_a_scalar_has_no_rows(value, shape):
    assert non_zero(np.array(value)).shape == shape


def test_compress_drops_what_lies_beyond_the_condition():
    assert compress(np.array([[1, 2, 3], [4, 5, 6]]), np.array([False, True]), axis=1).tolist() == [[2], [5]]


@pytest.mark.parametrize(
    ("ascending", "expected"),
    [
        (1, [[[2, 5], [9, 0]], [1, 0], [1, 0, 1], [1, 2]]),
        (0, [[[5, 2], [0, 9]], [0, 1], [0, 1, 0], [2, 1]]),
    ],
)
def test_unique_columns(ascending, expected):
    outputs = unique(np.array([[5, 2, 5], [0, 9, 0]]), axis=1, sorted=ascending)
    assert [output.tolist() for output in outputs] == expected


def test_unique_sorts_the_numbers_around_a_nan():
    np.testing.assert_array_equal(unique(np.array([3, np.nan, 1, 2]))[0], [1, 2, 3, np.nan])


def test_only_scores_above_the_threshold_stay():
    apart = [[0, 0, 1, 1], [2, 2, 3, 3], [4, 4, 5, 5]]
    assert survivors(apart, [0.5, 0.25, 0.75], 0.5, 0.375) == [2, 0]


@pytest.mark.parametrize(("iou", "expected"), [(0.7, [0, 1]), (0.69, [0])])
def test_an_overlap_at_the_threshold_stays(iou, expected):
    assert survivors([[0, 0, 1, 10], [1, 7, 0, 0]], [2, 1], iou) == expected


@pytest.mark.parametrize(("opset", "expected"), [(10, 11.5), (16, 6)])
def test_roi_align_shifts_only_from_opset_16(opset, expected):
    assert pooled([1, 0.5, 2, 1.5], opset) == [[expected]]


def test_roi_align_interpolates_before_it_takes_the_maximum():
    assert pooled([0.5, 0.5, 2.5, 2.5], mode="max", sampling_ratio=2) == [[16.5]]


def test_roi_align_extends_the_edge_by_one_pixel():
    assert pooled([3, 1, 6, 2], output_width=3) == [[13, 13, 0]]
