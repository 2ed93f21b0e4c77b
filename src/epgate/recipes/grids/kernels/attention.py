"""Attention and rotary embeddings. The family `attention` has their masks and caches in depth."""

from collections.abc import Iterator, Sequence

import numpy as np

from epgate.recipes.data import Data, integers
from epgate.recipes.grids.graphs import Attribute
from epgate.recipes.grids.kernels._table import MICROSOFT, Table
from epgate.recipes.grids.kernels._target import Choices, Form, Target

recipes = Table()

_HEADS, _SIZE = 4, 16


def _tolerance(k: Target) -> float:
    return 1e-2 if k.dtype == "float16" else 2e-5


def _values(k: Target, **shapes: tuple[int, ...]) -> dict[str, Data]:
    return {name: k.numbers(*shape, low=-1, high=1) for name, shape in shapes.items()}


@recipes.of("Attention", by="T1", neighbours=False)
def _standard(k: Target) -> Iterator[Form]:
    feeds = [
        _values(
            k,
            q=(2, _HEADS, rows, 8),
            key=(2, 2, rows, 8),
            value=(2, 2, rows, 6),
            past_key=(2, 2, 3, 8),
            past_value=(2, 2, 3, 6),
            bias=(rows, rows),
            long_bias=(2, 1, rows, rows + 3),
        )
        | _values(k, q3=(2, rows, _HEADS * 8), key3=(2, rows, 16), value3=(2, rows, 12))
        | {"seen": np.tri(rows, dtype=bool)}
        for rows in (5, 2)
    ]
    nodes = k.each("q", "key", "value", is_causal=[0, 1], scale=[None, 0.5], softcap=[None, 0.75])
    nodes |= {name + "_masked": k.call("q", "key", "value", name) for name in ("bias", "seen")}
    nodes |= {"packed": k.call("q3", "key3", "value3", q_num_heads=_HEADS, kv_num_heads=2)}
    yield Form("", "causal and not, with each kind of mask", nodes, feeds, tolerance=_tolerance(k))
    nodes = k.each(
        "q",
        "key",
        "value",
        "long_bias",
        "past_key",
        "past_value",
        gives=("y", "keys", "values", "scores"),
        qk_matmul_output_mode=[0, 3],
    )
    yield Form("cache", "with a cache, and with its scores as an output", nodes, feeds[:1], tolerance=_tolerance(k))


@recipes.of("Attention", domain=MICROSOFT)
def _projecting(k: Target) -> Iterator[Form]:
    feeds = [
        _values(k, x=(2, rows, 8), past=(2, 2, 2, 3, 4), extra=(2, 2, rows, rows))
        | {
            "ends": np.array([rows, 1], np.int32),
            "spans": np.array([rows, rows, 0, 1], np.int32),
            "flags": np.array(np.arange(rows) < [[rows], [1]], np.int32),
            "table": np.array([np.tri(rows)] * 2, np.int32),
        }
        for rows in (5, 2)
    ]
    nodes = k.each("x", "w", "bias", num_heads=[2], unidirectional=[0, 1], scale=[None, 0.25])
    nodes |= {f"by_{mask}": k.call("x", "w", "bias", mask, num_heads=2) for mask in ("ends", "spans", "flags", "table")}
    nodes |= {
        "biased": k.call("x", "w", "bias", "", "", "extra", num_heads=2),
        "uneven": k.call("x", "w", "bias", num_heads=2, qkv_hidden_sizes=[6, 6, 12]),
    }
    nodes |= {"cached, present": k.call("x", "w", "bias", "", "past", num_heads=2, unidirectional=1)}
    yield Form(
        "",
        "with each kind of mask, and with a cache",
        nodes,
        feeds,
        _values(k, w=(8, 24), bias=(24,)),
        tolerance=_tolerance(k),
    )


@recipes.of("MultiHeadAttention", domain=MICROSOFT)
def _multi_head(k: Target) -> Iterator[Form]:
    feeds = [
        _values(
            k,
            q=(2, rows, 8),
            key=(2, rows, 8),
            value=(2, rows, 8),
            extra=(2, 2, rows, rows),
            past_key=(2, 2, 3, 4),
            past_value=(2, 2, 3, 4),
        )
        | {"flags": np.array(np.arange(rows) < [[rows], [1]], np.int32)}
        for rows in (5, 1)
    ]
    nodes = {
        "plain": k.call("q", "key", "value", num_heads=2),
        "biased": k.call("q", "key", "value", "bias", "flags", "extra", num_heads=2, scale=0.25),
        "cached, keys, values": k.call(
            "q", "key", "value", "bias", "", "", "past_key", "past_value", num_heads=2, unidirectional=1
        ),
        "across": k.call("q", "past_key", "past_value", num_heads=2),
    }
    yield Form(
        "", "with each optional input and without", nodes, feeds, _values(k, bias=(24,)), tolerance=_tolerance(k)
    )


@recipes.of("DecoderMaskedMultiHeadAttention", domain=MICROSOFT, neighbours=False)
def _decoding(k: Target) -> Iterator[Form]:
    cache = (2, 2, 6, 4)
    feeds = [_values(k, q=(2, 1, 8), key=(2, 1, 8), value=(2, 1, 8), past_key=cache, past_value=cache)]
    yield Form(
        "",
        "across to the keys of an encoder",
        {"y": k.call("q", "past_key", "past_value", num_heads=2)},
        feeds,
        tolerance=_tolerance(k),
    )


@recipes.of("GroupQueryAttention", domain=MICROSOFT, neighbours=False)
def _grouped(k: Target) -> Iterator[Form]:
    heads: dict[str, Attribute] = {"num_heads": _HEADS, "kv_num_heads": 2}
    feeds = [
        _values(
            k,
            q=(2, rows, _HEADS * _SIZE),
            key=(2, rows, 2 * _SIZE),
            value=(2, rows, 2 * _SIZE),
            packed=(2, rows, 8 * _SIZE),
        )
        | _values(k, past_key=(2, 2, past, _SIZE), past_value=(2, 2, past, _SIZE), bias=(2, 1, rows, past + rows))
        | {
            "lengths": np.array([past + rows - 1] * 2, np.int32),
            "total": np.int32(past + rows),
            "places": np.tile(np.arange(past, past + rows), (2, 1)),
        }
        for rows, past in ((5, 0), (1, 4))
    ]
    usual = ("q", "key", "value", "past_key", "past_value", "lengths", "total")
    ways: dict[str, tuple[Sequence[str], dict[str, Attribute]]] = {
        "": (usual, {}),
        "packed-rotary": (("packed", "", "", *usual[3:], "cos", "sin"), {"do_rotary": 1}),
        "interleaved-window": (
            (*usual, "cos", "sin"),
            {"do_rotary": 1, "rotary_interleaved": 1, "local_window_size": 2},
        ),
        "capped-smooth": (usual, {"softcap": 0.75, "smooth_softmax": 1, "scale": 0.5}),
        "bias-sink": ((*usual, "", "", "", "bias", "sink"), {}),
    }
    constants = _values(k, cos=(8, _SIZE // 2), sin=(8, _SIZE // 2), sink=(_HEADS,))
    for name, (inputs, stated) in ways.items():
        nodes = {"y, keys, values": k.call(*inputs, **heads, **stated)}
        yield Form(
            name,
            f"on a prompt and on a next token ({name or 'plain'})",
            nodes,
            feeds,
            constants,
            tolerance=_tolerance(k),
        )


@recipes.of("RotaryEmbedding")
@recipes.of("RotaryEmbedding MRotaryEmbedding", domain=MICROSOFT)
def _rotary(k: Target) -> Iterator[Form]:
    is_multimodal = k.op == "MRotaryEmbedding"
    feeds = [
        _values(k, x=(2, 2, rows, _SIZE), packed=(2, rows, 2 * _SIZE))
        | {"at": integers(*[3] * is_multimodal, 2, rows, low=0, high=6)}
        for rows in (3, 1)
    ]
    nodes: dict[str, str] = {}
    for name, pairs in (("whole", _SIZE // 2), ("part", 4)):
        tables = (f"{name}_cos", f"{name}_sin")
        rest = ("at", *tables) if k.domain == MICROSOFT else (*tables, "at")
        stated: Choices = {
            "interleaved": [0, 1],
            "num_heads": [2],
            "rotary_embedding_dim": [2 * pairs],
        }
        stated |= (
            {"mrope_section": [[pairs // 2, pairs // 4, pairs // 4]], "mrope_layout": [0, 1]} if is_multimodal else {}
        )
        nodes |= k.each("x", *rest, gives=[name], **stated) | k.each(
            "packed", *rest, gives=[f"{name}_packed"], **stated
        )
    constants = _values(k, whole_cos=(7, _SIZE // 2), whole_sin=(7, _SIZE // 2), part_cos=(7, 4), part_sin=(7, 4))
    yield Form("", "for whole heads and parts, interleaved and not", nodes, feeds, constants)
