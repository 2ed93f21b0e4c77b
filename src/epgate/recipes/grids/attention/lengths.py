"""Attention over sequences that end inside a block, with heads on both sides of a vector's width."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from epgate.recipes.data import Data, floats, integers
from epgate.recipes.grids.graphs import call, grid_case
from epgate.recipes.recipe import Recipe

_HEADS, _SHARED_HEADS = 4, 2
_HEAD_SIZES = (8, 24, 64)
_TOLERANCE = {"rtol": 1e-4, "atol": 2e-5}
_QUERIES_AND_KEYS = ((1, 67), (33, 33), (17, 130))


def _unit(*shape: int) -> Data:
    return floats(*shape, low=-1, high=1)


def _plain(size: int) -> Iterator[Recipe]:
    width = _HEADS * size
    for name, node, opset in (
        ("multi-head", call("com.microsoft.MultiHeadAttention", "q", "k", "v", num_heads=_HEADS), 13),
        ("multi-head-bias", call("com.microsoft.MultiHeadAttention", "q", "k", "v", "bias", num_heads=_HEADS), 13),
        ("onnx", call("Attention", "q", "k", "v", q_num_heads=_HEADS, kv_num_heads=_HEADS), 23),
    ):
        yield grid_case(
            f"large-{name}-heads-of-{size}",
            f"The attention `{name}` weighs up to 130 keys for heads of {size}.",
            {"y": node},
            *(
                {"q": _unit(1, queries, width), "k": _unit(1, keys, width), "v": _unit(1, keys, width)}
                for queries, keys in _QUERIES_AND_KEYS
            ),
            constants={"bias": _unit(3 * width)},
            opset=opset,
        )
    for causal in (0, 1):
        yield grid_case(
            f"large-projecting-{'causal-' * causal}heads-of-{size}",
            f"The contrib Attention projects up to 67 tokens to heads of {size}{', and looks only back' * causal}.",
            {"y": call("com.microsoft.Attention", "x", "w", "bias", num_heads=_HEADS, unidirectional=causal)},
            *({"x": _unit(batch, tokens, 40)} for batch, tokens in ((1, 67), (3, 9))),
            constants={"w": floats(40, 3 * width, low=-0.25, high=0.25), "bias": _unit(3 * width)},
        )


def _grouped(size: int) -> Iterator[Recipe]:
    def step(cached: int, new: int, room: int) -> dict[str, Data]:
        return {
            "q": _unit(1, new, _HEADS * size),
            **{name: _unit(1, new, _SHARED_HEADS * size) for name in ("k", "v")},
            **{name: _unit(1, _SHARED_HEADS, room, size) for name in ("past_k", "past_v")},
            "last": np.array([cached + new - 1], np.int32),
            "total": np.array(cached + new, np.int32),
        }

    for name, steps in (("prompt", [(0, 33, 0), (0, 130, 0)]), ("next-token", [(31, 1, 31), (257, 1, 257)])):
        node = call("com.microsoft.GroupQueryAttention", *step(0, 1, 0), num_heads=_HEADS, kv_num_heads=_SHARED_HEADS)
        yield grid_case(
            f"large-grouped-{name}-heads-of-{size}",
            f"GroupQueryAttention shares keys among heads of {size}, and extends its cache, in the step `{name}`.",
            {"y, present_k, present_v": node},
            *(step(*each) for each in steps),
        )


def _rotary(size: int) -> Iterator[Recipe]:
    for interleaved, dtype in product((0, 1), ("float32", "float16")):
        yield grid_case(
            f"large-rotary-{'interleaved-' * interleaved}{dtype}-heads-of-{size}",
            f"RotaryEmbedding turns the {'pairs' if interleaved else 'halves'} of heads of {size} values of {dtype}.",
            {"y": call("com.microsoft.RotaryEmbedding", "x", "at", "cos", "sin", interleaved=interleaved)},
            *(
                {"x": floats(2, tokens, _HEADS * size, dtype=dtype), "at": integers(2, tokens, low=0, high=69)}
                for tokens in (2, 35)
            ),
            constants={name: floats(70, size // 2, low=-1, high=1, dtype=dtype) for name in ("cos", "sin")},
        )


def _softmax() -> Iterator[Recipe]:
    spans = {"vectors": (1, 3, 4, 7, 8, 9, 15, 16, 17, 31, 33, 65), "long": (200, 1027, 4099)}
    for op, (span, lengths) in product(("Softmax", "LogSoftmax"), spans.items()):
        yield grid_case(
            f"large-{op}-{span}",
            f"{op} normalizes rows and columns of {lengths[0]} to {lengths[-1]} scores.",
            {"rows": call(op, "x", axis=1), "columns": call(op, "x", axis=0)},
            *({"x": floats(5, length, low=-8, high=8)} for length in lengths),
            rtol=1e-4,
            atol=1e-9 if op == "Softmax" else 1e-5,
        )


def recipes() -> Iterator[Recipe]:
    for size in _HEAD_SIZES:
        yield from (case.stating(**_TOLERANCE) for case in (*_plain(size), *_grouped(size)))
        yield from _rotary(size)
    yield from _softmax()
