"""The contrib ops Attention and MultiHeadAttention, which share their masks and most of a kernel."""

from collections.abc import Iterator

from epgate.recipes.data import floats
from epgate.recipes.families.attention._node import Node, from_pull, int32
from epgate.recipes.recipe import Recipe
from epgate.recipes.variations import constant

# Both have a batch of 2, with 2 heads of size 4, 3 queries and 3 keys.
_PROJECTING = Node(
    "contrib",
    "com.microsoft.Attention",
    ("x", "weights", "bias", "mask", "past", "attention_bias"),
    {"x": floats(2, 3, 4), "weights": floats(4, 24, low=-0.5, high=0.5), "bias": floats(24, low=-1, high=1)},
    {"num_heads": 2},
)
_MULTI_HEAD = Node(
    "multi-head",
    "com.microsoft.MultiHeadAttention",
    ("q", "k", "v", "bias", "mask", "attention_bias", "past_key", "past_value"),
    {"q": floats(2, 3, 8), "k": floats(2, 3, 8), "v": floats(2, 3, 8)},
    {"num_heads": 2},
)
_PADDING = int32([[1, 1, 0], [1, 0, 1]])


def _masks(node: Node) -> Iterator[Recipe]:
    yield node.given(mask=int32([2, 1])).case("mask-lengths", "hides the keys beyond the length of each entry")
    yield node.given(mask=_PADDING).case("mask-per-key", "hides the keys that a mask marks with 0")
    yield node.given(mask=int32([[[1, 0, 1], [0, 1, 0], [1, 1, 0]], [[0, 1, 1], [1, 1, 1], [1, 0, 0]]])).case(
        "mask-per-query", "takes a mask with a row for each query"
    )
    yield node.having(unidirectional=1).case("causal", "hides the later tokens from each query")
    per_entry = node.given(attention_bias=floats(2, 1, 3, 3))
    yield from_pull(per_entry.case("bias-per-entry", "adds each entry's own attention bias to all its heads"), 24017)
    yield node.given(attention_bias=floats(1, 2, 3, 3)).case(
        "bias-per-head", "adds each head's own attention bias in every entry"
    )
    yield node.given(attention_bias=floats(1, 1, 3, 3)).case("bias-shared", "adds one attention bias everywhere")
    yield node.given(attention_bias=floats(2, 2, 3, 3), mask=_PADDING).case(
        "bias-and-mask", "applies an attention bias and a padding mask together"
    )


def _projecting() -> Iterator[Recipe]:
    scaled = _PROJECTING.having(scale=0.25).case("scale", "projects its input, and takes a scale")
    yield scaled
    yield scaled.vary(constant("weights", "bias"))
    yield (
        _PROJECTING.given(weights=floats(4, 20, low=-0.5, high=0.5), bias=floats(20, low=-1, high=1))
        .having(qkv_hidden_sizes=[8, 8, 4])
        .case("narrow-values", "packs weights whose values are narrower than their keys")
        .vary(constant("weights"))
    )
    yield _PROJECTING.given(bias=None).case("unbiased", "needs no bias for its projections")
    yield _PROJECTING.given(mask=int32([3, 2, 1, 0])).case("mask-ends-and-starts", "hides padding on either side")
    yield (
        _PROJECTING.given(past=floats(2, 2, 2, 2, 4))
        .having(unidirectional=1)
        .giving("y", "present")
        .case("causal-past", "appends to its cache, and shifts its causal mask by it")
    )


def _multi_head() -> Iterator[Recipe]:
    yield (
        _MULTI_HEAD.given(k=floats(2, 5, 8), v=floats(2, 5, 6))
        .having(scale=0.25)
        .case("cross", "takes a scale, more keys than queries, and values of another size")
    )
    yield _MULTI_HEAD.given(bias=floats(24, low=-1, high=1)).case("projection-bias", "adds the projections' biases")
    yield _MULTI_HEAD.given(k=floats(2, 2, 5, 4), v=floats(2, 2, 5, 4)).case(
        "split-keys", "takes keys and values whose heads are already apart"
    )
    presenting = _MULTI_HEAD.giving("y", "present_key", "present_value")
    yield presenting.case("present-without-past", "starts a cache from its keys and values")
    cached = presenting.given(past_key=floats(2, 2, 2, 4), past_value=floats(2, 2, 2, 4))
    yield cached.having(unidirectional=1).case("causal-past", "shifts its causal mask by the length of the cache")
    yield cached.giving("y").case("past-without-present", "reads a cache that it is not asked to extend")
    token = floats(2, 1, 8)
    step = cached.given(q=token, k=token, v=token)
    yield step.given(bias=floats(24, low=-1, high=1)).case("decoding", "adds its bias to a new token, not to the cache")
    yield from_pull(step.given(mask=_PADDING).case("decoding-mask", "takes a mask that covers the cache too"), 18021)


def recipes() -> Iterator[Recipe]:
    yield from _masks(_PROJECTING)
    yield from _masks(_MULTI_HEAD)
    yield from _projecting()
    yield from _multi_head()
