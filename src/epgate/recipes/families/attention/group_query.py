"""The contrib op GroupQueryAttention, on a prompt and on the tokens that follow one."""

from collections.abc import Iterator

from epgate.recipes.data import floats
from epgate.recipes.families.attention._node import HALF, Node, from_pull, int32
from epgate.recipes.recipe import Recipe

_SLOTS = ("q", "k", "v", "past_key", "past_value", "last", "total", "cos", "sin", "positions", "bias", "sink")


def _step(tokens: int, *, past: int = 0, batch: int = 2, heads: int = 2, kv_heads: int = 1, size: int = 8) -> Node:
    """The kernel wants a head size that is a multiple of 8, or of 16 if it rotates."""
    new = floats(batch, tokens, kv_heads * size, low=-1, high=1)
    cache = floats(batch, kv_heads, past, size, low=-1, high=1) if past else None
    return Node(
        "group-query",
        "com.microsoft.GroupQueryAttention",
        _SLOTS,
        {"q": floats(batch, tokens, heads * size), "k": new, "v": new, "past_key": cache, "past_value": cache},
        {"num_heads": heads, "kv_num_heads": kv_heads},
        ("y", "present_key", "present_value"),
    ).given(last=int32([past + tokens - 1] * batch), total=int32(past + tokens))


def _caches() -> Iterator[Recipe]:
    prompt = _step(3, batch=1, heads=4, kv_heads=2).case("prompt", "gives consecutive query heads one key head")
    decoding = _step(1, past=3).case("decoding", "appends a token to the cache of each entry")
    for case in (prompt, decoding):
        yield case
        yield case.vary(HALF)
    yield _step(2, past=3, batch=1).case("second-prompt", "appends several tokens to a cache at once")
    output_alone = ("y", "unread_key", "unread_value")
    yield (
        _step(1, past=3)
        .given(last=int32([1, 3]))
        .giving(*output_alone)
        .case("ragged-decoding", "puts a new token after each entry's own length, and hides the rest of its cache")
    )
    yield (
        _step(1, past=5)
        .given(last=int32([2, 2]), total=int32(3))
        .giving(*output_alone)
        .case("spare-capacity", "reads only the filled rows of a cache that has room to spare")
    )
    yield _step(3).given(q=floats(2, 3, 32), k=None, v=None).case("packed", "takes queries, keys and values in one")


def _scores() -> Iterator[Recipe]:
    prompt = _step(3)
    yield prompt.having(scale=0.125).case("scale", "takes a scale")
    yield prompt.having(softcap=1.5).case("softcap", "caps its scores")
    yield from_pull(prompt.having(smooth_softmax=1).case("smooth-softmax", "adds 1 to the softmax's divisor"), 21867)
    yield prompt.given(sink=floats(2)).case("head-sink", "adds each head's sink to the softmax's divisor")
    yield prompt.given(bias=floats(2, 1, 3, 3)).case("bias-per-entry", "adds each entry's bias to all its heads")
    yield (
        _step(1, past=3)
        .given(bias=floats(1, 2, 1, 4))
        .case("decoding-bias-per-head", "adds each head's bias over the cache and the new token")
    )
    for name, node in (("prompt", _step(4, batch=1)), ("decoding", _step(1, past=3))):
        window = node.having(local_window_size=2)
        yield from_pull(window.case(f"{name}-window", f"counts the query's own token in a {name} window"), 25927)


def _rotations() -> Iterator[Recipe]:
    angles = floats(5, 8, low=-1, high=1)
    prompt, decoding = (
        node.given(cos=angles, sin=angles).having(do_rotary=1)
        for node in (_step(2, size=16), _step(1, past=2, size=16))
    )
    yield prompt.case("rotary-prompt", "rotates the queries and the keys of a prompt")
    yield prompt.given(q=floats(2, 2, 64, low=-1, high=1), k=None, v=None).case(
        "rotary-packed", "rotates packed queries and keys, and leaves the values"
    )
    yield decoding.having(rotary_interleaved=1).case(
        "rotary-decoding", "rotates neighbouring pairs of a new token by its place after the cache"
    )
    yield decoding.given(positions=[[4], [1]]).case("rotary-positions", "rotates a new token by the position given")


def recipes() -> Iterator[Recipe]:
    yield from _caches()
    yield from _scores()
    yield from _rotations()
