"""ONNX Runtime's WhisperBeamSearch with one beam, which is a greedy search."""

from typing import Any

import numpy as np
from onnx.reference import ReferenceEvaluator

from epgate.reference.registry import MICROSOFT, op
from epgate.tensors.values import Array


def _run(graph: ReferenceEvaluator, *inputs: Array) -> Any:
    return graph.run(None, dict(zip(graph.input_names, inputs, strict=True)))


@op("WhisperBeamSearch", domain=MICROSOFT)
def whisper_beam_search(
    features: Array,
    max_length: Array,
    min_length: Array | None,
    beams: Array,
    returned: Array,
    length_penalty: Array | None = None,
    *,
    encoder: ReferenceEvaluator,
    decoder: ReferenceEvaluator,
    decoder_start_token_id: int,
    eos_token_id: int,
    **unused: Any,
) -> Array:
    """The encoder gives the first logits and fills the caches, and the decoder gives each later token's.

    The inputs about length matter only to a sequence that ends early, and the ids of Whisper's other special tokens
    only to inputs and outputs that this reference does not take.
    """
    if beams.item() != 1 or returned.item() != 1:
        raise NotImplementedError("the schema does not say how several beams are scored")
    tokens = [np.full((len(features), 1), decoder_start_token_id, np.int32)]
    logits, _, *caches = _run(encoder, features, tokens[0])
    cross_caches = caches[len(caches) // 2 :]
    self_caches = caches[: len(caches) // 2]
    while len(tokens) < max_length.item():
        tokens.append(logits[:, -1:].argmax(axis=-1).astype(np.int32))
        if eos_token_id in tokens[-1]:
            raise NotImplementedError("the schema does not say how a sequence that ends early is ranked")
        logits, *self_caches = _run(decoder, tokens[-1], *self_caches, *cross_caches)
    return np.hstack(tokens)[:, None, :]
