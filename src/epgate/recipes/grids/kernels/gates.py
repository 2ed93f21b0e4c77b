"""The contrib ops for the gates, the streams, the routers and the states of recent language models."""

from collections.abc import Iterator, Mapping

import numpy as np

from epgate.recipes.data import Data, Draw, floats
from epgate.recipes.grids.kernels._table import MICROSOFT, Table
from epgate.recipes.grids.kernels._target import Form, Target

recipes = Table()

_ROWS = ((2, 3), (1, 1))


def _form(
    k: Target, what: str, nodes: dict[str, str], constants: Mapping[str, Data] | None = None, **tails: tuple[int, ...]
) -> Form:
    """Each input has a batch, tokens, and then the axes that `tails` gives it."""
    feeds = [{name: k.numbers(*rows, *tail, low=-1, high=1) for name, tail in tails.items()} for rows in _ROWS]
    return Form("", what, nodes, feeds, constants or {})


@recipes.of("BranchwiseRMSNorm", domain=MICROSOFT)
def _branchwise(k: Target) -> Iterator[Form]:
    constants = {"flat_scale": k.numbers(38), "each_scale": k.numbers(2, 19), "one_scale": k.numbers(19)}
    nodes = {f"by_{name}": k.call("x", name) for name in constants} | {
        "flattened": k.call("flat", num_branches=2, epsilon=0.25)
    }
    yield _form(k, "for each shape of its scale", nodes, constants, x=(2, 19), flat=(38,))


@recipes.of("GatedRMSNorm", domain=MICROSOFT)
def _gated_norm(k: Target) -> Iterator[Form]:
    nodes = k.each("x", "scale", "gate", activation=[None, "swish", "sigmoid"], epsilon=[None, 0.25])
    yield _form(k, "with each activation", nodes, {"scale": k.numbers(19)}, x=(38,), gate=(38,))


@recipes.of("GatedAdd", domain=MICROSOFT)
def _gated_add(k: Target) -> Iterator[Form]:
    yield _form(k, "with a gate for each row", {"z": k.call("x", "y", "gate")}, x=(19,), y=(19,), gate=(1,))


@recipes.of("ScaledSiLU", domain=MICROSOFT)
def _scaled_silu(k: Target) -> Iterator[Form]:
    nodes = k.each("x", alpha=[None, 2.5]) | {"by_input": k.call("x", "scale", alpha=9.0)}
    yield _form(k, "with its scale as an attribute and as an input", nodes, {"scale": k.array(-1.5)}, x=(19,))


@recipes.of("LinearAttentionGate", domain=MICROSOFT)
def _decay(k: Target) -> Iterator[Form]:
    nodes = {"y": k.call("a", "bias", "scale"), "decay, beta": k.call("a", "bias", "scale", "b")}
    yield _form(k, "with a rate and without", nodes, {"bias": floats(5), "scale": floats(5, high=0)}, a=(5,), b=(5,))


@recipes.of("EngramGate", domain=MICROSOFT)
def _engram(k: Target) -> Iterator[Form]:
    inputs, scales = (
        ("key", "query", "value"),
        {name: k.numbers(2, 19) for name in ("key_scale", "query_scale", "scale")},
    )
    nodes = {"y": k.call(*inputs, *list(scales)[:2]), "z, normalized": k.call(*inputs, *scales, epsilon=0.25)}
    yield _form(k, "with its second norm and without", nodes, scales, key=(2, 19), query=(2, 19), value=(19,))


@recipes.of("HyperConnectionPreMix HyperConnectionPostMix", domain=MICROSOFT)
def _mix(k: Target) -> Iterator[Form]:
    block = ["block"] * ("Post" in k.op)
    nodes = {f"by_{name}": k.call("x", *block, name) for name in ("branch", "column", "feature")}
    nodes["flattened"] = k.call(
        "flat", *block, "branch", *["mix"] * len(block), num_branches=2, reduction_scale=None if block else 0.5
    )
    yield _form(
        k,
        "for each shape of its gates",
        nodes,
        x=(2, 19),
        flat=(38,),
        block=(19,),
        branch=(2,),
        column=(2, 1),
        feature=(2, 19),
        mix=(2, 2),
    )


@recipes.of("MoEGroupRouter", domain=MICROSOFT, neighbours=False)
def _route(k: Target) -> Iterator[Form]:
    logits = Draw(lambda random: np.array([(random.permutation(12) - 5) / 4 for _ in range(5)], k.dtype))
    nodes = k.each("logits", "bias", top_k=[1, 3], n_group=[1, 3], group_topk=[None, 1], router_sentinel=[-64.0])
    yield Form("", "with groups and without", nodes, [{"logits": logits}], {"bias": floats(12, low=-0.25, high=0.25)})


@recipes.of("CausalConvWithState", domain=MICROSOFT)
def _causal(k: Target) -> Iterator[Form]:
    nodes = k.each("x", "w", "bias", "past", gives=("y", "state"), activation=["none", "silu"]) | {
        "first, first_state": k.call("x", "w")
    }
    feeds = [{"x": k.numbers(2, 5, length), "past": k.numbers(2, 5, 3)} for length in (7, 1)]
    yield Form("", "on a prompt and on a next token", nodes, feeds, {"w": k.numbers(5, 1, 4), "bias": k.numbers(5)})


@recipes.of("VarlenCausalConvWithState", domain=MICROSOFT, neighbours=False)
def _packed_causal(k: Target) -> Iterator[Form]:
    nodes = k.each("x", "w", "starts", "bias", "past", gives=("y", "state"), activation=["none", "silu"])
    nodes["dilated, long_state"] = k.call("x", "w", "starts", "", "long_past", dilation=2)
    feeds = [
        {
            "x": k.numbers(8, 5),
            "starts": np.array([0, 1, 6, 8], np.int32),
            "past": k.numbers(3, 5, 2),
            "long_past": k.numbers(3, 5, 4),
        }
    ]
    yield Form(
        "",
        "on sequences of several lengths",
        nodes,
        feeds,
        {"w": k.numbers(5, 1, 3, low=-1, high=1), "bias": k.numbers(5)},
    )


@recipes.of("LinearAttention", domain=MICROSOFT, neighbours=False)
def _linear(k: Target) -> Iterator[Form]:
    rules = ["linear", "gated", "delta", "gated_delta"]
    nodes = k.each(
        "q",
        "key",
        "value",
        "past",
        "decay",
        "beta",
        gives=("y", "state"),
        update_rule=rules,
        q_num_heads=[4],
        kv_num_heads=[2],
    )
    feeds = [
        {
            name: k.numbers(2, length, width, low=-0.5, high=0.5)
            for name, width in (("q", 16), ("key", 8), ("value", 6), ("decay", 8), ("beta", 2))
        }
        | {"past": k.numbers(2, 2, 4, 3)}
        for length in (5, 1)
    ]
    yield Form("", "under each rule", nodes, feeds)
