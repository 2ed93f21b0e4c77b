"""ONNX Runtime's searches for the next tokens of a decoder such as GPT-2."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from onnx.reference import ReferenceEvaluator

from epgate.reference.ops.tokens import repeating
from epgate.reference.registry import MICROSOFT, op
from epgate.tensors.values import Array


class _Decoder:
    """Scores the next token of whole sequences. It keeps no cache, where the runtime does."""

    def __init__(self, graph: ReferenceEvaluator, prompt_mask: Array) -> None:
        self._graph, self._prompt_mask = graph, prompt_mask

    def logits(self, entry: int, tokens: Sequence[int]) -> Array:
        mask = np.ones((1, len(tokens)), np.int32)
        mask[0, : self._prompt_mask.shape[1]] = self._prompt_mask[entry]
        positions = np.maximum(mask.cumsum(1, np.int32) - 1, 0) * mask
        shapes = ([dim.dim_value for dim in each.tensor_type.shape.dim] for each in self._graph.input_types[3:])
        pasts = [np.zeros((2, 1, heads, 0, size), np.float32) for _, _, heads, _, size in shapes]
        feed = dict(zip(self._graph.input_names, [np.array([tokens], np.int32), positions, mask, *pasts], strict=True))
        outputs: Any = self._graph.run(None, feed)
        return np.asarray(outputs[0][0, -1], np.float64)


def _restricted(
    scores: Array,
    tokens: Sequence[int],
    least: Array | None,
    penalty: Array | None,
    allowed: Array | None,
    stated: Mapping[str, Any],
) -> Array:
    """The scores, less a penalty for each token that has occurred, and without those that may not come next."""
    scores, seen = scores.copy(), sorted(set(tokens))
    if penalty is not None:
        scores[seen] = np.where(scores[seen] < 0, scores[seen] * penalty.item(), scores[seen] / penalty.item())
    if size := stated.get("no_repeat_ngram_size"):
        scores[repeating(tokens, size)] = -np.inf
    if least is not None and len(tokens) < least.item():
        scores[stated["eos_token_id"]] = -np.inf
    return scores if allowed is None else np.where(allowed, scores, -np.inf)


@op("Sampling", domain=MICROSOFT)
@op("GreedySearch", domain=MICROSOFT)
def greedy_search(
    ids: Array,
    length: Array,
    least: Array | None = None,
    penalty: Array | None = None,
    allowed: Array | None = None,
    *,
    decoder: ReferenceEvaluator,
    top_p: float = 1e-6,
    **stated: Any,
) -> Array:
    """Appends the best token, and padding once that was the end. So does Sampling, if `top_p` leaves it one token."""
    if not 0 < top_p <= 1e-3 or stated["eos_token_id"] != stated["pad_token_id"]:
        raise NotImplementedError("there is a reference only where the result is certain, and the end is the padding")
    model, rows = _Decoder(decoder, ids != stated["pad_token_id"]), ids.tolist()
    for entry, tokens in enumerate(rows):
        while len(tokens) < length.item():
            is_over = stated["eos_token_id"] in tokens[ids.shape[1] :]
            best = _restricted(model.logits(entry, tokens), tokens, least, penalty, allowed, stated).argmax()
            tokens.append(stated["pad_token_id"] if is_over else int(best))
    return np.array(rows, np.int32)


@op("BeamSearch", domain=MICROSOFT)
def beam_search(
    ids: Array,
    length: Array,
    least: Array,
    beams: Array,
    returned: Array,
    length_penalty: Array | None = None,
    penalty: Array | None = None,
    allowed: Array | None = None,
    *,
    decoder: ReferenceEvaluator,
    **stated: Any,
) -> Array:
    """Keeps the sequences with the largest sums of log probabilities, and returns the best of them first."""
    if least.item() < length.item():
        raise NotImplementedError("the schema does not say how a sequence that ends early is ranked")
    model, found = _Decoder(decoder, ids != stated["pad_token_id"]), []
    for entry, prompt in enumerate(ids.tolist()):
        kept = [(0.0, prompt)]
        for _ in range(length.item() - len(prompt)):
            longer = []
            for total, tokens in kept:
                logits = model.logits(entry, tokens)
                scores = _restricted(logits - np.logaddexp.reduce(logits), tokens, least, penalty, allowed, stated)
                longer += [(total + score, [*tokens, token]) for token, score in enumerate(scores.tolist())]
            kept = sorted(longer, reverse=True)[: beams.item()]
        found.append([tokens for _, tokens in kept[: returned.item()]])
    return np.array(found, np.int32)
