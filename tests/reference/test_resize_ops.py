"""The reference Resize, against values worked out by hand."""

import numpy as np
import pytest

from epgate.reference.ops.resize import resize, upsample


def row(values, *, scale=None, size=None, roi=None, dtype=np.float32, opset=19, **attributes):
    scales = None if scale is None else np.float32([scale])
    sizes = None if size is None else np.int64([size])
    box = None if roi is None else np.float32(roi)
    return resize(np.array(values, dtype), box, scales, sizes, opset=opset, **attributes).tolist()


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("half_pixel", [0, 3, 9, 12]),
        ("asymmetric", [0, 6, 12, 12]),
        ("align_corners", [0, 4, 8, 12]),
        ("tf_half_pixel_for_nn", [3, 9, 12, 12]),
    ],
)
def test_each_rule_places_the_pixels(rule, expected):
    assert row([0, 12], scale=2, mode="linear", coordinate_transformation_mode=rule) == expected


def test_the_symmetric_rule_centres_a_fractional_width():
    rule = "half_pixel_symmetric"
    assert row([0, 1, 2, 3, 4], scale=0.5, mode="linear", coordinate_transformation_mode=rule) == [1, 3]


@pytest.mark.parametrize(("rounding", "middle"), [("round_prefer_floor", 6), ("round_prefer_ceil", 7)])
def test_a_tie_is_exact_though_no_float_holds_the_scale(rounding, middle):
    assert row(range(14), size=9, nearest_mode=rounding)[4] == middle  # 4.5 * 14 / 9 - 0.5 = 6.5


@pytest.mark.parametrize(("mode", "expected"), [("nearest", [0, 0, 12, 12]), ("linear", [0, 6, 12, 12])])
def test_opset_10_takes_its_scales_second(mode, expected):
    assert resize(np.float32([0, 12]), np.float32([2]), mode=mode, opset=10).tolist() == expected
    assert upsample(np.float32([0, 12]), np.float32([2]), mode=mode).tolist() == expected


def test_cubic_weights_halfway_between_pixels():
    doubled = row([0, 0, 32, 0, 0], scale=2, mode="cubic", coordinate_transformation_mode="asymmetric")
    assert doubled[1:8] == [-3, 0, 19, 32, 19, 0, -3]


@pytest.mark.parametrize(("exclude_outside", "first"), [(0, 28), (1, 24)])
def test_antialias_repeats_or_drops_the_edge(exclude_outside, first):
    halved = row([56, 0, 0, 0], scale=0.5, mode="linear", antialias=1, exclude_outside=exclude_outside)
    assert halved == [first, 0]  # the weights are 1, 3, 3, 1, from the pixel -1 on


def test_a_box_is_extrapolated_outside_the_input():
    crop = {"coordinate_transformation_mode": "tf_crop_and_resize", "extrapolation_value": 9.0}
    assert row([0, 2, 4], size=3, roi=[0.25, 1.25], mode="linear", exclude_outside=1, **crop) == [1, 3, 9]


def test_integers_saturate():
    rule = "asymmetric"
    step = row([0, 0, 255, 255], scale=2, dtype=np.uint8, mode="cubic", coordinate_transformation_mode=rule)
    assert (step[1], step[5]) == (0, 255)


@pytest.mark.parametrize(("policy", "shape"), [("not_larger", (1, 3, 2)), ("not_smaller", (1, 10, 8))])
def test_a_policy_rounds_halves_up_on_the_named_axes(policy, shape):
    x = np.zeros((1, 5, 4), np.float32)
    assert resize(x, sizes=np.int64([2, 10]), axes=[-1, 1], keep_aspect_ratio_policy=policy, opset=18).shape == shape
