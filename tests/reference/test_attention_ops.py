"""The contrib attention ops have no stock reference, so they are held against ONNX's Attention and small sums."""

import numpy as np
import pytest

from epgate.recipes.data import floats
from epgate.reference.ops.attention import attention
from epgate.reference.ops.contrib_attention import group_query_attention, multi_head_attention
from epgate.reference.ops.recurrent_state import causal_conv_with_state, linear_attention

Q, K, V = (floats(2, 3, 8).sample(name) for name in "qkv")


def test_a_padding_mask_hides_what_a_boolean_mask_does():
    seen = np.array([[1, 1, 0], [1, 0, 0]], np.int32)
    expected = attention(Q, K, V, seen[:, None, None] == 1, q_num_heads=2, kv_num_heads=2)[0]
    for mask in (seen, seen.sum(1)):
        np.testing.assert_allclose(multi_head_attention(Q, K, V, None, mask, num_heads=2)[0], expected, atol=1e-6)


def test_decoding_a_token_gives_the_last_row_of_the_prompt():
    def step(tokens, *past):
        total = np.array(tokens.stop)
        new = (Q[:, tokens], K[:, tokens, :4], V[:, tokens, :4])
        return group_query_attention(*new, *past, np.full(2, total - 1), total, num_heads=2, kv_num_heads=1)

    whole = attention(Q, K[..., :4], V[..., :4], is_causal=1, q_num_heads=2, kv_num_heads=1)[0]
    start, *cache = step(slice(0, 2), None, None)
    np.testing.assert_allclose(np.concatenate([start, step(slice(2, 3), *cache)[0]], axis=1), whole, atol=1e-6)


@pytest.mark.parametrize(
    ("attributes", "expected"),
    [({}, [6, 9, 12]), ({"local_window_size": 2}, [6, 9, 15]), ({"smooth_softmax": 1}, [3, 6, 9])],
)
def test_equal_scores_average_the_values_that_a_query_sees(attributes, expected):
    v = np.array([[[6.0], [12], [18]]])
    y, _, _ = group_query_attention(
        v * 0, v, v, None, None, np.array([2]), np.array(3), num_heads=1, kv_num_heads=1, **attributes
    )
    np.testing.assert_allclose(y.ravel(), expected)


def test_the_delta_rule_replaces_the_value_of_a_key_where_the_linear_rule_adds_to_it():
    one, v = np.ones((1, 2, 1)), np.array([[[3.0], [5]]])
    for rule, expected in (("delta", [3, 5]), ("linear", [3, 8])):
        y, _ = linear_attention(one, one, v, None, None, one, q_num_heads=1, kv_num_heads=1, update_rule=rule)
        assert y.ravel().tolist() == expected


def test_a_causal_convolution_looks_back_on_its_state():
    y, state = causal_conv_with_state(np.array([[[2.0, 3]]]), np.array([[[10.0, 1]]]), None, np.ones((1, 1, 1)))
    assert (y.ravel().tolist(), state.ravel().tolist()) == ([12, 23], [3])
