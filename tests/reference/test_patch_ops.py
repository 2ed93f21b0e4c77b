"""The contrib ops that patch releases brought, against values worked out from their formulas."""

import numpy as np
import pytest

from epgate.reference.ops import bnb4, experts, recurrent_state


def f32(values):
    return np.array(values, np.float32)


def test_causal_conv_continues_from_its_past():
    y, state = recurrent_state.causal_conv_with_state(f32([[[3]]]), f32([[[100, 10, 1]]]), f32([0.5]), f32([[[1, 2]]]))
    assert (y.tolist(), state.tolist()) == ([[[123.5]]], [[[2, 3]]])


@pytest.mark.parametrize(("rule", "state"), [("linear", 14), ("gated", 12), ("delta", 3.25), ("gated_delta", 2.25)])
def test_linear_attention_updates_its_state_by_each_rule(rule, state):
    query, key, value, decay, beta = (f32([[[number]]]) for number in (3, 2, 5, np.log(0.5), 0.125))
    past = f32([[[[4]]]])
    y, got = recurrent_state.linear_attention(
        query, key, value, past, decay, beta, q_num_heads=1, kv_num_heads=1, update_rule=rule
    )
    assert (y.item(), got.item()) == pytest.approx((3 * state, state))


@pytest.mark.parametrize(("quant_type", "expected"), [(0, [1 / 192, -1 / 6]), (1, [-0.6961928, 0.7229568])])
def test_bnb4_decodes_the_high_half_first(quant_type, expected):
    packed = np.array([0x1E], np.uint8)
    y = bnb4.matmul_bnb4(f32([1]), packed, f32([1]), block_size=16, quant_type=quant_type, N=2, K=1)
    assert y == pytest.approx(expected, abs=1e-6)


def test_qmoe_decodes_the_low_half_first_around_eight():
    first, second = np.array([[[0x9A], [0x87]]], np.uint8), np.array([[[0x89], [0x98]]], np.uint8)
    y = experts.quantized_moe(
        f32([[1, 10]]), f32([[1]]), first, f32([[0.5, 1]]), None, second, f32([[1, 1]]), normalize_routing_weights=1
    )
    assert y.tolist() == [[6, 0]]


def test_moe_gives_no_golden_where_the_schema_is_silent():
    weights = np.ones((2, 1, 1), np.float32)
    with pytest.raises(NotImplementedError):
        experts.moe(f32([[1]]), f32([[0.75, 0.25]]), weights, None, weights, k=2, normalize_routing_weights=1)
