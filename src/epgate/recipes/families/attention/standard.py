"""ONNX's Attention, from opset 23."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.data import floats
from epgate.recipes.families.attention._node import HALF, PULLS, Node, from_pull
from epgate.recipes.recipe import Recipe
from epgate.recipes.sketch import sketch

# A batch of 2, with 2 heads of size 4, 3 queries and 5 keys.
_CROSS = Node(
    "onnx",
    "Attention",
    ("q", "k", "v", "mask", "past_key", "past_value", "lengths"),
    {"q": floats(2, 2, 3, 4), "k": floats(2, 2, 5, 4), "v": floats(2, 2, 5, 4)},
    opset=23,
)
_CAUSAL = _CROSS.having(is_causal=1)
_CACHED = _CROSS.given(
    k=floats(2, 2, 3, 4), v=floats(2, 2, 3, 4), past_key=floats(2, 2, 2, 4), past_value=floats(2, 2, 2, 4)
).giving("y", "present_key", "present_value")
_SOME_KEYS = np.array([[1, 0, 1, 1, 0], [0, 1, 1, 0, 1], [1, 1, 0, 0, 0]], bool)


def _heads() -> Iterator[Recipe]:
    plain = _CROSS.case("cross", "attends to more keys than it has queries")
    yield plain
    yield plain.vary(HALF)
    yield (
        _CROSS.given(v=floats(2, 2, 5, 3))
        .having(scale=0.25)
        .case("scale-and-value-size", "takes a scale, and values of another size than the keys")
    )
    grouped = _CROSS.given(q=floats(2, 4, 3, 4)).case("grouped-heads", "gives consecutive query heads one key head")
    yield grouped.stating(upstream=(f"{PULLS}/26057",))
    merged = _CROSS.given(q=floats(2, 3, 8), k=floats(2, 5, 8), v=floats(2, 5, 6)).having(q_num_heads=2, kv_num_heads=2)
    rank3 = merged.case("rank3", "splits the heads out of inputs of rank 3")
    yield rank3
    yield rank3.vary(HALF)
    grouped = merged.given(q=floats(2, 3, 16)).having(q_num_heads=4).case("rank3-grouped", "groups heads at rank 3")
    yield grouped
    yield grouped.vary(HALF)
    yield (
        merged.given(k=floats(2, 5, 4), v=floats(2, 5, 3))
        .having(kv_num_heads=1)
        .case("rank3-one-key-head", "lets every query head read a single key head")
    )
    yield (
        merged.given(past_key=floats(2, 2, 1, 4), past_value=floats(2, 2, 1, 3))
        .giving(*_CACHED.outputs)
        .case("rank3-past", "appends keys of rank 3 to a cache of rank 4")
    )


def _masks() -> Iterator[Recipe]:
    for name, shape, what in (
        ("per-entry", (2, 1, 3, 5), "each entry of the batch"),
        ("per-head", (1, 2, 3, 5), "each head"),
        ("rank3", (2, 3, 5), "each head when it has rank 3"),
        ("rank1", (5,), "each key alone"),
        ("per-key", (2, 1, 1, 5), "each entry and key, the same for all queries"),
    ):
        yield _CROSS.given(mask=floats(*shape)).case(f"mask-{name}", f"adds a mask that has values for {what}")
    yield _CROSS.given(q=floats(2, 4, 3, 4), mask=floats(1, 4, 3, 5)).case(
        "mask-per-query-head", "takes a mask for each query head when they share key heads"
    )
    flags = _CROSS.given(mask=_SOME_KEYS).case("boolean-mask", "sees only the keys that a boolean mask allows")
    yield flags
    yield flags.vary(HALF)
    yield _CROSS.given(mask=_SOME_KEYS & [[True], [False], [True]]).case(
        "row-without-keys", "gives zeros for a query that may see no key"
    )
    yield _CROSS.at(24).given(mask=floats(3, 4)).case("short-mask", "hides the keys that lie beyond the mask")
    yield _CROSS.at(24).given(lengths=[4, 2]).case("unpadded-lengths", "hides the padding of each entry")
    yield _CROSS.having(softcap=1.5).case("softcap", "caps its scores")
    yield from_pull(
        _CROSS.having(softcap=1.5).given(mask=_SOME_KEYS).case("softcap-mask", "masks after the cap, so no key leaks"),
        28379,
    )


def _causality() -> Iterator[Recipe]:
    yield _CAUSAL.case("causal", "aligns its causal mask with the first key when it has no cache")
    one_query = _CAUSAL.given(q=floats(2, 2, 1, 4))
    yield from_pull(one_query.case("causal-one-query", "shows a lone causal query the first key alone"), 29050)
    yield _CAUSAL.given(mask=floats(2, 2, 3, 5)).case("causal-mask", "applies a mask and causality together")
    yield (
        _CAUSAL.at(24)
        .given(lengths=[5, 4])
        .case("causal-unpadded-lengths", "aligns its causal mask with the last unpadded key of each entry")
    )
    yield _CACHED.having(is_causal=1).case("causal-past", "shifts its causal mask by the length of the cache")
    yield (
        _CACHED.having(is_causal=1)
        .given(q=floats(2, 2, 1, 4))
        .case("causal-past-one-query", "shows a lone causal query the cache and the first of several new keys")
    )
    step = floats(2, 2, 1, 4)
    yield (
        _CACHED.having(is_causal=1)
        .given(q=floats(2, 4, 1, 4), k=step, v=step)
        .case("decoding-grouped-heads", "shows the whole cache of its group to a new token")
    )


def _outputs() -> Iterator[Recipe]:
    staged = _CACHED.given(mask=floats(3, 5)).giving(*_CACHED.outputs, "scores")
    raw = staged.case("scores-raw", "shows its scores without the mask")
    yield raw
    yield raw.vary(HALF)
    for mode, name, stage in ((1, "capped", "cap"), (2, "masked", "mask"), (3, "normalized", "softmax")):
        node = staged.having(qk_matmul_output_mode=mode, softcap=1.5 if mode == 1 else 0.0)
        yield node.case(f"scores-{name}", f"shows its scores after the {stage}")
    yield _CROSS.giving("y", "", "", "scores").case("scores-without-present", "shows its scores after omitted caches")


def _unused_output() -> Iterator[Recipe]:
    yield sketch(
        "attention-scores-alone",
        "Only the scores of an Attention are read, and its first output is left unused.",
        'unused, "", "", scores = Attention(q, k, v)  y = Transpose(scores)',
        {"q": floats(1, 2, 3, 4), "k": floats(1, 2, 3, 4), "v": floats(1, 2, 3, 4)},
        opset=23,
    )


def recipes() -> Iterator[Recipe]:
    yield from _heads()
    yield from _masks()
    yield from _causality()
    yield from _outputs()
    yield from _unused_output()
