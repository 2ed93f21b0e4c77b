"""The shape and indexing ops against values worked out by hand."""

import numpy as np
import onnx
import pytest

from epgate.reference.evaluator import Reference
from epgate.reference.ops.indexing import gather, pad, slice_of, top_k
from epgate.reference.ops.shape import constant_of_shape, expand, range_of, reshape, squeeze, tile, unsqueeze

LOWEST, HIGHEST = -(2**63), 2**63 - 1


@pytest.mark.parametrize(
    ("start", "end", "step", "expected"),
    [
        (-9, 9, 2, [0, 2, 4]),
        (HIGHEST, LOWEST, -2, [4, 2, 0]),
        (-9, LOWEST, -1, [0]),
        (-1, HIGHEST, -1, []),
        (3, -1, -1, []),
        (1, HIGHEST, HIGHEST, [1]),
    ],
)
def test_slice_clamps_as_the_spec_says(start, end, step, expected):
    assert slice_of(np.arange(5), [start], [end], None, [step]).tolist() == expected


def test_slice_backward_of_an_empty_axis_is_empty():
    assert slice_of(np.zeros((2, 0)), [-1], [LOWEST], [1], [-1]).shape == (2, 0)


def test_a_zero_in_reshape_copies_unless_allowed():
    assert reshape(np.zeros((0, 4)), [0, 0]).shape == (0, 4)
    assert reshape(np.zeros((0, 4)), [0, 0], allowzero=1).shape == (0, 0)


def test_axes_of_squeeze_and_unsqueeze_do_not_shift_each_other():
    assert unsqueeze(np.zeros((2, 3)), [2, 0]).shape == (1, 2, 1, 3)
    assert squeeze(np.zeros((1, 2, 1, 3)), [2, 0]).shape == (2, 3)


def test_expand_broadcasts_both_ways():
    assert expand(np.array([["a"], ["b"]], object), np.array([1, 2])).tolist() == [["a", "a"], ["b", "b"]]


def test_tile_does_not_broadcast_its_repeats():
    with pytest.raises(ValueError, match="needs 2 repeats"):
        tile(np.zeros((2, 3)), np.array([2]))


def test_constant_of_an_empty_shape_is_a_scalar():
    assert constant_of_shape(np.zeros(0, np.int64), value=np.array([7])).tolist() == 7


def test_range_is_exact_beyond_float64():
    start = 2**62 + 1
    assert range_of(np.array(start), np.array(start + 5), np.array(2)).tolist() == [start, start + 2, start + 4]


def test_gather_of_one_string_is_a_tensor():
    assert gather(np.array(["a", "b"], object), np.array(-1)).dtype == object


def test_pad_removes_and_adds_on_the_named_axes():
    padded = pad(np.array([[1, 2, 3], [4, 5, 6]]), [-1, 2], np.array(9), [-1])
    assert padded.tolist() == [[2, 3, 9, 9], [5, 6, 9, 9]]


def test_pad_fills_strings_with_the_empty_string():
    padded = pad(np.array(["a"], object), [1, 0])
    assert padded.tolist() == ["", "a"]
    assert all(type(element) is str for element in padded)


@pytest.mark.parametrize(("largest", "expected"), [(1, [1, 3, 2]), (0, [0, 4, 2])])
def test_top_k_prefers_the_lower_index(largest, expected):
    assert top_k(np.array([0, 255, 7, 255, 0], np.uint8), 3, largest=largest)[1].tolist() == expected


def test_top_none_is_empty():
    assert [output.shape for output in top_k(np.zeros((2, 3)), np.array([0]))] == [(2, 0), (2, 0)]


def test_an_uneven_split_shortens_its_last_part():
    model = onnx.parser.parse_model("""<opset_import: ["" : 18]>
        main (int64[5] x) => (a, b, c) { a, b, c = Split <num_outputs = 3> (x) }""")
    parts = Reference(model).outputs({"x": np.arange(5)})
    assert [part.tolist() for part in parts.values()] == [[0, 1], [2, 3], [4]]
