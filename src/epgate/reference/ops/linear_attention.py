"""The contrib ops that carry a state of fixed size from token to token, from their documented schemas."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from epgate.reference.ops.attention import merge_heads, split_heads
from epgate.reference.registry import MICROSOFT, op
from epgate.tensors.values import Array


@op("LinearAttention", domain=MICROSOFT)
def linear_attention(
    query: Array,
    key: Array,
    value: Array,
    past_state: Array | None = None,
    decay: Array | None = None,
    beta: Array | None = None,
    *,
    q_num_heads: int,
    kv_num_heads: int,
    scale: float = 0,
    update_rule: str = "gated_delta",
) -> tuple[Array, Array]:
    """A gated rule lets the state decay first. A delta rule stores only what the state does not yet recall."""
    q = split_heads(query.astype(np.float64), q_num_heads)
    k, v = (split_heads(x.astype(np.float64), kv_num_heads) for x in (key, value))
    state = np.zeros((*k.shape[:2], k.shape[3], v.shape[3])) + (0 if past_state is None else past_state)
    rows = []
    for token in range(q.shape[2]):
        news = v[:, :, token]
        if "gated" in update_rule and decay is not None:
            state = state * np.exp(split_heads(decay.astype(np.float64), kv_num_heads)[:, :, token, :, None])
        if "delta" in update_rule and beta is not None:
            news = beta[:, token, :, None] * (news - np.einsum("bhk,bhkv->bhv", k[:, :, token], state))
        state = state + k[:, :, token, :, None] * news[:, :, None]
        rows.append(np.einsum("bhk,bhkv->bhv", q[:, :, token], state.repeat(q_num_heads // kv_num_heads, axis=1)))
    y = merge_heads(np.stack(rows, axis=2)) * (scale or 1 / np.sqrt(q.shape[3]))
    return y.astype(query.dtype), state.astype(query.dtype)


@op("CausalConvWithState", domain=MICROSOFT)
def causal_conv_with_state(
    x: Array, weight: Array, bias: Array | None = None, past_state: Array | None = None, *, activation: str = "none"
) -> tuple[Array, Array]:
    """Convolves each channel with its own kernel, along one axis. The state is what the next call must look back on."""
    width = weight.shape[2]
    before = np.zeros((*x.shape[:2], width - 1), x.dtype) if past_state is None else past_state
    padded = np.concatenate([before, x], axis=2)
    y = (sliding_window_view(padded.astype(np.float64), width, axis=2) * weight).sum(-1)
    if bias is not None:
        y = y + bias[:, None]
    if activation in ("silu", "swish"):
        y = y / (1 + np.exp(-y))
    return y.astype(x.dtype), padded[:, :, x.shape[2] :]
