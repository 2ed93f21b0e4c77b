"""ONNX Runtime's own attention ops, from their documented schemas."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from epgate.reference.ops.attention import (
    appended,
    capped,
    distances,
    merge_heads,
    per_entry,
    scores_of,
    softmax,
    split_heads,
    weighted,
)
from epgate.reference.ops.rotary import rotated
from epgate.reference.registry import MICROSOFT, op
from epgate.tensors.values import Array


def _unpadded(mask: Array, batch: int, keys: int) -> Array:
    """A mask has a flag for each key, or for each query and key, or it lists the ends and then perhaps the starts."""
    if mask.ndim > 1:
        return np.asarray(mask.reshape(batch, 1, -1, keys) != 0)
    ends, starts = mask[:batch], mask[batch:] if len(mask) > batch else 0
    return (per_entry(starts) <= np.arange(keys)) & (np.arange(keys) < per_entry(ends))


@op("MultiHeadAttention", domain=MICROSOFT)
def multi_head_attention(
    query: Array,
    key: Array,
    value: Array,
    bias: Array | None = None,
    key_padding_mask: Array | None = None,
    attention_bias: Array | None = None,
    past_key: Array | None = None,
    past_value: Array | None = None,
    *,
    num_heads: int,
    mask_filter_value: float = -10000,
    scale: float | None = None,
    unidirectional: int = 0,
) -> tuple[Array, Array, Array]:
    """`bias` is that of the three projections, end to end. Padding adds `mask_filter_value` to a score."""
    if bias is not None:
        parts = np.split(bias, [query.shape[-1], 2 * query.shape[-1]])
        query, key, value = query + parts[0], key + parts[1], value + parts[2]
    keys = appended(past_key, split_heads(key, num_heads))
    values = appended(past_value, split_heads(value, num_heads))
    scores = scores_of(split_heads(query, num_heads), keys, scale)
    batch, _, queries, total = scores.shape
    if attention_bias is not None:
        scores = scores + attention_bias
    if key_padding_mask is not None:
        scores = scores + np.where(_unpadded(key_padding_mask, batch, total), 0, mask_filter_value)
    if unidirectional:
        past = 0 if past_key is None else past_key.shape[2]
        scores = np.where(distances(queries, total, past) >= 0, scores, -np.inf)
    return merge_heads(weighted(softmax(scores), values)).astype(query.dtype), keys, values


@op("Attention", domain=MICROSOFT)
def projecting_attention(
    x: Array,
    weights: Array,
    bias: Array | None = None,
    mask_index: Array | None = None,
    past: Array | None = None,
    attention_bias: Array | None = None,
    *,
    num_heads: int,
    mask_filter_value: float = -10000,
    qkv_hidden_sizes: Sequence[int] = (),
    scale: float | None = None,
    unidirectional: int = 0,
) -> tuple[Array, ...]:
    """Projects the input to queries, keys and values first. Its cache is one tensor: keys, then values."""
    projected = x.astype(np.float64) @ weights.astype(np.float64)
    q, k, v = np.split(projected, np.cumsum(qkv_hidden_sizes[:2]) if len(qkv_hidden_sizes) else 3, axis=-1)
    y, keys, values = multi_head_attention(
        q,
        k,
        v,
        bias,
        mask_index,
        attention_bias,
        *(() if past is None else past),
        num_heads=num_heads,
        mask_filter_value=mask_filter_value,
        scale=scale,
        unidirectional=unidirectional,
    )
    present = [np.stack([keys, values]).astype(x.dtype)] if keys.shape == values.shape else []
    return y.astype(x.dtype), *present


def _stored(past: Array | None, new: Array, cached: Array, total: int) -> Array:
    """Each entry's new tokens follow its cached ones. The schema leaves the rows after them unspecified."""
    past = new[:, :, :0] if past is None else past
    present = np.zeros((*new.shape[:2], max(total, past.shape[2]), new.shape[3]), new.dtype)
    for entry, length in enumerate(cached):
        present[entry, :, : length + new.shape[2]] = np.concatenate([past[entry, :, :length], new[entry]], axis=1)
    return present


@op("GroupQueryAttention", domain=MICROSOFT)
def group_query_attention(
    query: Array,
    key: Array | None,
    value: Array | None,
    past_key: Array | None,
    past_value: Array | None,
    seqlens_k: Array,
    total_sequence_length: Array,
    cos: Array | None = None,
    sin: Array | None = None,
    position_ids: Array | None = None,
    attention_bias: Array | None = None,
    head_sink: Array | None = None,
    *,
    num_heads: int,
    kv_num_heads: int,
    do_rotary: int = 0,
    local_window_size: int = -1,
    rotary_interleaved: int = 0,
    scale: float | None = None,
    smooth_softmax: int = 0,
    softcap: float = 0,
) -> tuple[Array, Array, Array]:
    """Causal attention over a cache that each entry has filled to its own length. A window counts the query's token."""
    if key is None or value is None:
        packed = split_heads(query, num_heads + 2 * kv_num_heads)
        query, key, value = np.split(packed, [num_heads, num_heads + kv_num_heads], axis=1)
    q, k, v = split_heads(query, num_heads), split_heads(key, kv_num_heads), split_heads(value, kv_num_heads)
    queries, total = q.shape[2], total_sequence_length.item()
    cached = np.maximum(seqlens_k + 1 - queries, 0)
    if do_rotary and cos is not None and sin is not None:
        positions = cached[:, None] + np.arange(queries) if position_ids is None else position_ids
        q, k = (rotated(x, cos[positions], sin[positions], rotary_interleaved) for x in (q, k))
    keys, values = _stored(past_key, k, cached, total), _stored(past_value, v, cached, total)
    scores = capped(scores_of(q, keys, scale), softcap)
    if attention_bias is not None:
        scores = scores + attention_bias
    behind = distances(queries, keys.shape[2], cached)
    seen = (behind >= 0) & (behind < (local_window_size if local_window_size > 0 else total))
    sink = (0.0 if smooth_softmax else -np.inf) if head_sink is None else head_sink[:, None, None]
    y = weighted(softmax(np.where(seen, scores, -np.inf), sink), values)
    return merge_heads(y).astype(q.dtype), keys, values


@op("DecoderMaskedMultiHeadAttention", domain=MICROSOFT)
def decoder_attention(
    query: Array,
    key: Array,
    value: Array,
    mask: Array | None = None,
    attention_bias: Array | None = None,
    past_key: Array | None = None,
    past_value: Array | None = None,
    past_length: Array | None = None,
    *,
    past_present_share_buffer: int = 0,
    **stated: Any,
) -> tuple[Array, ...]:
    """MultiHeadAttention of one token, whose key and value are written into a cache of a fixed length."""
    if past_key is None or past_value is None or past_length is None:
        return multi_head_attention(query, key, value, None, mask, attention_bias, **stated)[:1]
    at = past_length.item()
    y, *grown = multi_head_attention(
        query, key, value, None, mask, attention_bias, past_key[:, :, :at], past_value[:, :, :at], **stated
    )
    return y, *(
        np.concatenate([new, old[:, :, at + 1 :]], 2) for new, old in zip(grown, (past_key, past_value), strict=True)
    )
