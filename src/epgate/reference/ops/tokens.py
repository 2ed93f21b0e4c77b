"""ONNX Runtime's contrib ops on text and on sequences of tokens."""

import itertools
import re
from collections.abc import Sequence

import numpy as np

from epgate.reference.registry import MICROSOFT, op
from epgate.tensors.values import Array

_WORD = 2**32 - 1


@op("Tokenizer", domain=MICROSOFT)
def tokenizer(
    x: Array, *, mark: int, mincharnum: int, pad_value: str, separators: Sequence[str] = (), tokenexp: str = ""
) -> Array:
    """Splits each string at the separators or into characters, or finds each match. Python's `re` stands for RE2."""

    def tokens(text: str) -> list[str]:
        if tokenexp or list(separators) == [""]:
            found = [match[0] for match in re.finditer(tokenexp or ".", text)]
        else:
            found = re.split("|".join(separators), text)
        return [*["\x02"] * mark, *(token for token in found if len(token) >= mincharnum), *["\x03"] * mark]

    rows = [tokens(text) for text in x.flat]
    width = max(map(len, rows), default=0)
    return np.array([row + [pad_value] * (width - len(row)) for row in rows], object).reshape(*x.shape, width)


@op("MurmurHash3", domain=MICROSOFT)
def murmur_hash(x: Array, *, positive: int = 1, seed: int = 0) -> Array:
    """MurmurHash3_x86_32 of each element's bytes: UTF-8, or little-endian."""
    keys = (each.encode() if isinstance(each, str) else each.tobytes() for each in x.flat)
    hashes = np.array([_murmur(key, int(seed) & _WORD) for key in keys], np.uint32).reshape(x.shape)
    return hashes if positive else hashes.view(np.int32)


def _murmur(key: bytes, state: int) -> int:
    def turned(word: int, bits: int) -> int:
        return (word << bits | word >> 32 - bits) & _WORD

    for at in range(0, len(key), 4):
        state ^= turned(int.from_bytes(key[at : at + 4], "little") * 0xCC9E2D51 & _WORD, 15) * 0x1B873593 & _WORD
        if at + 4 <= len(key):
            state = (turned(state, 13) * 5 + 0xE6546B64) & _WORD
    state ^= len(key)
    for shift, factor in ((16, 0x85EBCA6B), (13, 0xC2B2AE35), (16, 1)):
        state = (state ^ state >> shift) * factor & _WORD
    return state


def repeating(tokens: Sequence[int], size: int) -> list[int]:
    """The tokens that, if they came next, would repeat an n-gram of this size."""
    grams = [tokens[at : at + size] for at in range(len(tokens) - size + 1)]
    return [gram[-1] for gram in grams if gram[:-1] == tokens[len(tokens) - size + 1 :]]


@op("NGramRepeatBlock", domain=MICROSOFT)
def ngram_repeat_block(ids: Array, scores: Array, *, ngram_size: int) -> Array:
    y = scores.copy()
    for row, tokens in zip(y, ids.tolist(), strict=True):
        row[repeating(tokens, ngram_size)] = -np.inf
    return y


@op("NGramHashMapping", domain=MICROSOFT)
def ngram_hash_mapping(
    ids: Array,
    multipliers: Array,
    vocabularies: Array,
    past: Array | None = None,
    offsets: Array | None = None,
    *,
    max_ngram_size: int,
    n_head_per_ngram: int,
    pad_id: int,
) -> tuple[Array, Array]:
    """For each n from 2 up, the XOR of the last n ids, each times its multiplier, modulo each head's vocabulary."""
    length, reach = ids.shape[1], max_ngram_size - 1
    history = np.hstack([np.full((len(ids), reach), pad_id, ids.dtype) if past is None else past, ids])
    terms = np.stack([history[:, reach - back :][:, :length] * multipliers[back] for back in range(reach + 1)], -1)
    mixed = np.bitwise_xor.accumulate(terms, -1)[..., 1:].repeat(n_head_per_ngram, -1)
    return (mixed % vocabularies + (0 if offsets is None else offsets)).astype(ids.dtype), history[:, length:]


@op("DynamicTimeWarping", domain=MICROSOFT)
def dynamic_time_warping(costs: Array) -> Array:
    """The rows and the columns of the cheapest path from the first cell to the last. Ties are left open."""
    cells = costs.reshape(costs.shape[-2:])
    best: dict[tuple[int, ...], tuple[float, list[tuple[int, int]]]] = {(-1, -1): (0, [])}
    for row, column in itertools.product(range(len(cells)), range(costs.shape[-1])):
        before = ((row - 1, column - 1), (row - 1, column), (row, column - 1))
        total, path = min(best[cell] for cell in before if cell in best)
        best[row, column] = total + float(cells[row, column]), [*path, (row, column)]
    return np.array(best[len(cells) - 1, costs.shape[-1] - 1][1], np.int32).T


@op("BifurcationDetector", domain=MICROSOFT)
def bifurcation_detector(
    source: Array,
    current: Array,
    start: Array,
    predicted: Array | None = None,
    *,
    min_ngram_size: int = 1,
    max_ngram_size: int = 3,
) -> tuple[Array, Array]:
    """Appends the predicted tokens up to the first that departs from the source, and finds the result's end in that.

    The schema says that the index is where the n-gram starts. A caller goes on behind it, and gets that place.
    """
    text, tokens = source.tolist(), current.tolist()
    if predicted is not None:
        agreed = len(list(itertools.takewhile(bool, predicted[:-1] == source[start.item() :])))
        tokens += predicted[: agreed + 1].tolist()
    found = -1
    for size in range(min_ngram_size, min(max_ngram_size, len(tokens)) + 1):
        ends = [at for at in range(size, len(text) + 1) if text[at - size : at] == tokens[-size:]]
        if not ends:
            break
        found = ends[0] if len(ends) == 1 else -1
    return np.array(tokens, np.int64), np.full(start.shape, found, np.int64)
