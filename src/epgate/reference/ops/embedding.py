"""The first layer of BERT, as ONNX Runtime's tools fuse and quantize it."""

from typing import Any

import numpy as np

from epgate.reference.ops.layernorm import layer_normalization
from epgate.reference.ops.qlinear import real
from epgate.reference.registry import MICROSOFT, op
from epgate.tensors.values import Array


@op("EmbedLayerNormalization", domain=MICROSOFT)
def embed_layer_normalization(
    ids: Array,
    segment_ids: Array | None,
    words: Array,
    positions: Array,
    segments: Array | None,
    gamma: Array,
    beta: Array,
    mask: Array | None = None,
    position_ids: Array | None = None,
    *,
    epsilon: float = 1e-12,
    mask_index_type: int = 1,
) -> tuple[Array, Array, Array]:
    """The normalized sum of the embeddings, how many tokens the mask keeps of each entry, and the sum itself."""
    total = words[ids].astype(np.float64) + positions[np.arange(ids.shape[1]) if position_ids is None else position_ids]
    if segments is not None and segment_ids is not None:
        total += segments[segment_ids]
    kept = np.zeros(len(ids)) if mask is None else (mask == 1).sum(axis=1)
    y = layer_normalization(total, gamma, beta, epsilon=epsilon)[0]
    return y.astype(words.dtype), kept.astype(np.int32), total.astype(words.dtype)


@op("QEmbedLayerNormalization", domain=MICROSOFT)
def quantized_embed_layer_normalization(
    ids: Array, segment_ids: Array | None, *inputs: Any, epsilon: float = 1e-12
) -> tuple[Array, Array]:
    """The five tables come first, then the mask, then their five scales, and then their five zero points."""
    triples = zip(inputs[:5], inputs[6:11], inputs[11:16], strict=True)
    tables: list[Any] = [None if table is None else real(table, scale, zero) for table, scale, zero in triples]
    y, kept, _ = embed_layer_normalization(ids, segment_ids, *[*tables, inputs[5]], epsilon=epsilon)
    return y.astype(np.float32), kept


@op("WordConvEmbedding", domain=MICROSOFT)
def word_conv_embedding(words: Array, filters: Array, bias: Array, characters: Array, **_: int) -> Array:
    """For each word, the peak of tanh over its windows of characters. A word ends at its first 0."""
    width = filters.shape[2]
    y = np.zeros((len(words), len(filters)))
    for row, word in zip(y, words, strict=True):
        if length := np.count_nonzero(word):
            vectors = characters[word[: max(length, width)]].astype(np.float64)
            windows = np.lib.stride_tricks.sliding_window_view(vectors, width, axis=0)
            row[:] = np.tanh(np.einsum("pew,fwe->pf", windows, filters[:, 0]) + bias).max(axis=0)
    return y.astype(filters.dtype)
