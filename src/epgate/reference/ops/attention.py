"""ONNX's Attention, and the steps that the contrib attention ops share with it.

The steps work on tensors of (batch, head, token, size), and add up in float64.
"""

import numpy as np

from epgate.reference.registry import op
from epgate.tensors.values import Array


def split_heads(x: Array, heads: int) -> Array:
    """From (batch, token, head * size). A tensor of rank 4 has its heads apart already."""
    return x if x.ndim == 4 else x.reshape(*x.shape[:2], heads, x.shape[2] // heads).swapaxes(1, 2)


def merge_heads(x: Array) -> Array:
    batch, heads, tokens, size = x.shape
    return x.swapaxes(1, 2).reshape(batch, tokens, heads * size)


def appended(past: Array | None, new: Array) -> Array:
    return new if past is None else np.concatenate([past, new], axis=2)


def per_entry(values: Array | int) -> Array:
    """One number for each entry of the batch, shaped to broadcast against the scores."""
    return np.reshape(values, (-1, 1, 1, 1))


def distances(queries: int, keys: int, offset: Array | int) -> Array:
    """How many tokens each key lies behind each query, when `offset` keys precede the first query."""
    return np.asarray(per_entry(offset) + np.arange(queries)[:, None] - np.arange(keys))


def scores_of(q: Array, k: Array, scale: float | None) -> Array:
    factor = 1 / np.sqrt(q.shape[-1]) if scale is None else float(scale)
    return np.asarray(q.astype(np.float64) @ _for_each_query_head(k, q).swapaxes(2, 3) * factor)


def capped(scores: Array, softcap: float) -> Array:
    return np.tanh(scores / softcap) * softcap if softcap else scores


def softmax(scores: Array, sink: Array | float = -np.inf) -> Array:
    """`sink` is one more score, which joins the denominator alone. A row that may see no key gets zeros."""
    peak = np.maximum(scores.max(-1, keepdims=True), sink)
    peak = np.where(np.isneginf(peak), 0, peak)
    weights = np.exp(scores - peak)
    total = weights.sum(-1, keepdims=True) + np.exp(sink - peak)
    return np.asarray(weights / np.where(total == 0, 1, total))


def weighted(weights: Array, v: Array) -> Array:
    return np.asarray(weights @ _for_each_query_head(v, weights))


def _for_each_query_head(x: Array, like: Array) -> Array:
    """Consecutive query heads share one head of keys and values."""
    return np.repeat(x.astype(np.float64), like.shape[1] // x.shape[1], axis=1)


def _as_bias(mask: Array, keys: int) -> Array:
    """A mask that is shorter than the keys hides the rest."""
    bias = np.where(mask, 0.0, -np.inf) if mask.dtype == bool else mask.astype(np.float64)
    return np.pad(bias, [(0, 0)] * (mask.ndim - 1) + [(0, keys - mask.shape[-1])], constant_values=-np.inf)


@op("Attention")
def attention(
    q: Array,
    k: Array,
    v: Array,
    attn_mask: Array | None = None,
    past_key: Array | None = None,
    past_value: Array | None = None,
    nonpad_kv_seqlen: Array | None = None,
    *,
    is_causal: int = 0,
    q_num_heads: int = 0,
    kv_num_heads: int = 0,
    qk_matmul_output_mode: int = 0,
    scale: float | None = None,
    softcap: float = 0,
    softmax_precision: int | None = None,
) -> tuple[Array, Array, Array, Array]:
    """Scores, then the cap, then the masks, then the softmax. The fourth output is one of those four stages."""
    keys = appended(past_key, split_heads(k, kv_num_heads))
    values = appended(past_value, split_heads(v, kv_num_heads))
    scores = scores_of(split_heads(q, q_num_heads), keys, scale)
    queries, total = scores.shape[2:]
    masked = bounded = capped(scores, softcap)
    offset: Array | int = 0 if past_key is None else past_key.shape[2]
    if attn_mask is not None:
        masked = masked + _as_bias(attn_mask, total)
    if nonpad_kv_seqlen is not None:
        masked = np.where(np.arange(total) < per_entry(nonpad_kv_seqlen), masked, -np.inf)
        offset = nonpad_kv_seqlen - queries
    if is_causal:
        masked = np.where(distances(queries, total, offset) >= 0, masked, -np.inf)
    weights = softmax(masked)
    y = weighted(weights, values).astype(q.dtype)
    stage = (scores, bounded, masked, weights)[qk_matmul_output_mode]
    return merge_heads(y) if q.ndim == 3 else y, keys, values, stage.astype(q.dtype)
