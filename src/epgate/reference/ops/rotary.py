"""Rotary position embeddings: ONNX's op, the contrib op that came before it, and the one for images."""

from collections.abc import Sequence

import numpy as np

from epgate.reference.ops.attention import merge_heads, split_heads
from epgate.reference.registry import MICROSOFT, op
from epgate.tensors.values import Array


def rotated(x: Array, cos: Array, sin: Array, interleaved: int) -> Array:
    """Turns pairs of each head's leading values by the angles of (batch, token, pair). The rest stay as they are."""
    pairs = np.arange(cos.shape[-1])
    real, imaginary = (2 * pairs, 2 * pairs + 1) if interleaved else (pairs, pairs + len(pairs))
    y = x.astype(np.float64)
    a, b, cos, sin = y[..., real], y[..., imaginary], cos[:, None], sin[:, None]
    y[..., real], y[..., imaginary] = a * cos - b * sin, a * sin + b * cos
    return y.astype(x.dtype)


@op("RotaryEmbedding")
def rotary_embedding(
    x: Array,
    cos: Array,
    sin: Array,
    position_ids: Array | None = None,
    *,
    interleaved: int = 0,
    num_heads: int = 0,
    rotary_embedding_dim: int = 0,
) -> Array:
    """Without positions, the caches have a row for each token. Their width is half of `rotary_embedding_dim`."""
    if position_ids is not None:
        cos, sin = cos[position_ids], sin[position_ids]
    y = rotated(split_heads(x, num_heads), cos, sin, interleaved)
    return merge_heads(y) if x.ndim == 3 else y


@op("RotaryEmbedding", domain=MICROSOFT)
def contrib_rotary_embedding(
    x: Array,
    position_ids: Array,
    cos: Array,
    sin: Array,
    *,
    interleaved: int = 0,
    num_heads: int = 0,
    rotary_embedding_dim: int = 0,
) -> Array:
    """A lone position is that of the first token. Without `num_heads`, a head is twice as wide as the caches."""
    if position_ids.ndim == 1:
        position_ids = position_ids[:, None] + np.arange(x.shape[-2])
    heads = num_heads or x.shape[-1] // (2 * cos.shape[-1])
    return rotary_embedding(x, cos, sin, position_ids, interleaved=interleaved, num_heads=heads)


@op("MRotaryEmbedding", domain=MICROSOFT)
def multimodal_rotary_embedding(
    x: Array,
    position_ids: Array,
    cos: Array,
    sin: Array,
    *,
    mrope_section: Sequence[int],
    mrope_layout: int = 0,
    interleaved: int = 0,
    num_heads: int = 0,
    rotary_embedding_dim: int = 0,
) -> Array:
    """Each pair takes its angle at the token's time, height or width: in three runs of pairs, or in turns."""
    pairs = np.arange(cos.shape[-1])
    in_turns = np.where(pairs < 3 * np.take(mrope_section, pairs % 3), pairs % 3, 0)
    positions = np.moveaxis(position_ids[in_turns if mrope_layout else np.repeat(range(3), mrope_section)], 0, -1)
    heads = num_heads or x.shape[-1] // (2 * len(pairs))
    return rotary_embedding(x, cos[positions, pairs], sin[positions, pairs], interleaved=interleaved, num_heads=heads)
