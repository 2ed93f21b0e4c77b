"""LinearAttention and CausalConvWithState, which came with 1.25.1."""

from collections.abc import Iterator

from epgate.recipes.data import Data, floats
from epgate.recipes.recipe import Recipe, recipe
from epgate.recipes.variations import constant

_ADDED_BY = (27842, 27907)
_BATCH, _KV_HEADS, _KEY_SIZE, _VALUE_SIZE = 2, 2, 4, 3


def _attention(
    name: str, purpose: str, optional: str, attributes: str, *, q_heads: int = 2, decays: int = 2, betas: int = 2
) -> Recipe:
    """`optional` lists the node's last inputs. One run is a prompt of five tokens, and the next a single token."""
    names = ["q", "k", "v", *filter(None, optional.split(", "))]

    def feed(length: int) -> dict[str, Data]:
        drawn = {
            "q": floats(_BATCH, length, q_heads * _KEY_SIZE),
            "k": floats(_BATCH, length, _KV_HEADS * _KEY_SIZE, low=-0.5, high=0.5),
            "v": floats(_BATCH, length, _KV_HEADS * _VALUE_SIZE),
            "past": floats(_BATCH, _KV_HEADS, _KEY_SIZE, _VALUE_SIZE),
            "decay": floats(_BATCH, length, decays, low=-1, high=0),
            "beta": floats(_BATCH, length, betas, low=0, high=1),
        }
        return {key: drawn[key] for key in names if key in drawn}

    graph = f"""({", ".join(feed(1))}) => (y, state) {{
        y, state = com.microsoft.LinearAttention <q_num_heads = {q_heads}, kv_num_heads = {_KV_HEADS}{attributes}>
            ({", ".join(names)})
    }}"""
    return recipe(
        f"linear-attention-{name}",
        f"LinearAttention {purpose}.",
        graph,
        feed(5),
        feed(1),
        about=["LinearAttention"],
        fixed_by=_ADDED_BY,
    )


def _conv(name: str, purpose: str, optional: str, *, width: int = 4, activation: str = "none") -> Recipe:
    """The runs are longer than the kernel, shorter, and one step."""
    names = ["x", "weight", *filter(None, optional.split(", "))]
    shapes = {"weight": (3, 1, width), "bias": (3,), "past": (_BATCH, 3, width - 1)}
    feeds = [
        {"x": floats(_BATCH, 3, length), **{key: floats(*shapes[key]) for key in names if key in shapes}}
        for length in (6, 2, 1)
    ]
    graph = f"""({", ".join(feeds[0])}) => (y, state) {{
        y, state = com.microsoft.CausalConvWithState <activation = "{activation}"> ({", ".join(names)})
    }}"""
    return recipe(
        f"causal-conv-{name}",
        f"CausalConvWithState {purpose}.",
        graph,
        *feeds,
        about=["CausalConvWithState"],
        fixed_by=_ADDED_BY,
    )


def recipes() -> Iterator[Recipe]:
    yield _attention("linear", "starts each run from zeros when it has no past", "", ', update_rule = "linear"')
    yield _attention(
        "gated",
        "decays each row of its state at that row's own rate",
        "past, decay",
        ', update_rule = "gated"',
        decays=_KV_HEADS * _KEY_SIZE,
    )
    yield _attention(
        "delta",
        "finds beta after an omitted decay, and shares one beta among its heads",
        'past, "", beta',
        ', update_rule = "delta"',
        betas=1,
    )
    yield _attention("gated-delta", "by default decays its state before it corrects it", "past, decay, beta", "")
    yield _attention(
        "grouped-heads",
        "lets neighbouring query heads read one state, under a stated scale and over several chunks",
        '"", decay, beta',
        ", scale = 0.75, chunk_size = 2",
        q_heads=4,
    )
    yield _conv("no-past", "pads with zeros on the left, in its output and in its state", "")
    yield _conv("past-without-bias", "keeps the end of its past when the input is short", '"", past', width=5)
    yield _conv("silu", "adds its bias before the activation", "bias, past", activation="silu").vary(
        constant("weight", "bias")
    )
    yield _conv("width-one", "has an empty state when its kernel is one wide", "bias", width=1)
