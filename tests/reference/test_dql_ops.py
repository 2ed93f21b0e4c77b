"""The dynamic quantization ops, against values worked out by hand."""

import numpy as np
import pytest

from epgate.recipes.build_case import build_case
from epgate.recipes.catalog import recipes_of
from epgate.reference.ops import dql


def u8(values):
    return np.array(values, np.uint8)


def f32(values):
    return np.array(values, np.float32)


@pytest.mark.parametrize(
    ("x", "levels", "scale", "zero_point"),
    [
        ([-202, 308, 1, 3], [0, 255, 101, 103], 2, 101),
        ([-1.5, 253.5], [0, 255], 1, 2),
        ([-0.5, 254.5], [0, 254], 1, 0),
        (-510, 0, 2, 255),
        ([0, 0], [0, 0], 1, 0),
        ([], [], 1, 0),
    ],
)
def test_dynamic_quantize_linear(x, levels, scale, zero_point):
    assert [output.tolist() for output in dql.dynamic_quantize_linear(f32(x))] == [levels, scale, zero_point]


def test_zero_points_follow_the_rows_of_a_and_the_columns_of_b():
    product = dql.matmul_integer(u8([[1, 2], [13, 14]]), u8([[5, 0], [6, 2]]), u8([1, 10]), u8([5, 3]))
    assert product.tolist() == [[1, -1], [4, -13]]


@pytest.mark.parametrize(("auto_pad", "sums"), [("SAME_UPPER", [21, 32, 3]), ("SAME_LOWER", [10, 21, 32])])
def test_conv_integer_pads_with_the_zero_point(auto_pad, sums):
    assert dql.conv_integer(u8([[[8, 9, 10]]]), u8([[[1, 10]]]), u8(7), auto_pad=auto_pad).tolist() == [[sums]]


def test_conv_integer_takes_a_zero_point_for_each_filter():
    sums = dql.conv_integer(u8([[[1, 2], [3, 4]]]), u8([[[5]], [[5]]]), None, u8([3, 6]), group=2)
    assert sums.tolist() == [[[2, 4], [-3, -4]]]


def test_the_contrib_ops_scale_each_column_and_then_add_the_bias():
    b, scale, zero_point, bias = u8([[2, 0], [1, 4]]), f32([0.5, 0.25]), u8([1, 2]), f32([1, -1])
    assert dql.matmul_integer_to_float(u8([[0, 255]]), b, f32(2), scale, u8(5), zero_point, bias).tolist() == [
        [-4, 254]
    ]
    assert dql.dynamic_quantize_matmul(f32([[-10, 500]]), b, scale, zero_point, bias).tolist() == [[-4, 254]]


def test_no_case_quantizes_next_to_a_tie_unless_its_arithmetic_is_exact():
    for name, recipe in recipes_of("dql").items():
        build_case(recipe, trace := [])
        for step in trace:
            if step.op.name.startswith("DynamicQuantize"):
                x = step.call.inputs[0]
                scale = float(dql.dynamic_quantize_linear(x)[1])
                is_power_of_two = np.frexp(scale)[0] == 0.5
                assert is_power_of_two or np.all(np.abs(x.astype(np.float64) / scale % 1 - 0.5) > 1e-3), name


@pytest.mark.parametrize("name", ["quantize-tiny-range", "conv-1d", "linear-int8-bias", "dynamic-matmul-int8"])
def test_a_scale_that_divides_by_256_fails_a_case(name, monkeypatch):
    recipe = recipes_of("dql")[f"dql/{name}"]
    case = build_case(recipe)
    monkeypatch.setattr(dql, "_QMAX", 256)
    mistaken = build_case(recipe).data_sets[0].goldens
    floats = {output: golden for output, golden in case.data_sets[0].goldens.items() if golden.dtype == np.float32}
    [(output, golden)] = floats.items()
    assert not np.allclose(mistaken[output], golden, case.metadata.rtol, case.metadata.atol)
