"""ONNX Runtime's contrib ops for language models that carry a state of fixed size from one token to the next."""

import numpy as np

from epgate.reference.registry import MICROSOFT, op
from epgate.tensors.values import Array


@op("CausalConvWithState", domain=MICROSOFT)
def causal_conv_with_state(
    x: Array,
    weight: Array,
    bias: Array | None = None,
    past: Array | None = None,
    *,
    activation: str = "none",
    ndim: int = 1,
) -> tuple[Array, Array]:
    """Each channel is convolved with its own kernel over the past and the input, whose end is the next past."""
    if ndim != 1:
        raise NotImplementedError("the schema gives the shape of the state only for ndim = 1")
    length, width = x.shape[2], weight.shape[2]
    history = np.concatenate([np.zeros((*x.shape[:2], width - 1)) if past is None else past, x], 2, dtype=np.float64)
    y = np.sum([history[..., tap : tap + length] * weight[:, :, tap] for tap in range(width)], axis=0)
    if bias is not None:
        y += bias[:, None]
    if activation != "none":
        y /= 1 + np.exp(-y)
    return y.astype(x.dtype), history[..., length:].astype(x.dtype)


@op("LinearAttention", domain=MICROSOFT)
def linear_attention(
    query: Array,
    key: Array,
    value: Array,
    past: Array | None = None,
    decay: Array | None = None,
    beta: Array | None = None,
    *,
    q_num_heads: int,
    kv_num_heads: int,
    update_rule: str = "gated_delta",
    scale: float = 0.0,
    chunk_size: int = 64,
) -> tuple[Array, Array]:
    """For each token the state decays, takes in key ⊗ value, and is read by the query. `chunk_size` is only a hint.

    The delta rules write only the share beta of what the state does not yet give for the key.
    """
    batch, length, _ = query.shape

    def heads(packed: Array, count: int) -> Array:
        return packed.astype(np.float64).reshape(batch, length, count, -1)

    q, k, v = heads(query, q_num_heads), heads(key, kv_num_heads), heads(value, kv_num_heads)
    state = np.zeros((batch, kv_num_heads, k.shape[3], v.shape[3])) if past is None else past.astype(np.float64)
    read = np.empty((batch, length, q_num_heads, v.shape[3]))
    for token in range(length):
        if decay is not None and "gated" in update_rule:
            state = state * np.exp(heads(decay, kv_num_heads)[:, token, :, :, None])
        written = v[:, token]
        if beta is not None and "delta" in update_rule:
            written = beta[:, token, :, None] * (written - np.einsum("bhk,bhkv->bhv", k[:, token], state))
        state = state + k[:, token, :, :, None] * written[:, :, None, :]
        read[:, token] = np.einsum("bhk,bhkv->bhv", q[:, token], state.repeat(q_num_heads // kv_num_heads, axis=1))
    output = read.reshape(batch, length, -1) * (scale or k.shape[3] ** -0.5)
    return output.astype(query.dtype), state.astype(query.dtype)


@op("VarlenCausalConvWithState", domain=MICROSOFT)
def packed_causal_conv(
    x: Array,
    weight: Array,
    starts: Array,
    bias: Array | None,
    past: Array,
    *,
    activation: str = "none",
    dilation: int = 1,
) -> tuple[Array, Array]:
    """CausalConvWithState of each sequence, where `x` has their tokens end to end."""
    spaced = np.zeros((*weight.shape[:2], (weight.shape[2] - 1) * dilation + 1))
    spaced[..., ::dilation] = weight
    wide_bias = None if bias is None else bias.astype(np.float64)
    each = [
        causal_conv_with_state(tokens.T[None], spaced, wide_bias, state[None], activation=activation)
        for tokens, state in zip(np.split(x, starts[1:-1]), past, strict=True)
    ]
    return np.concatenate([y[0].T for y, _ in each]), np.concatenate([state for _, state in each])
