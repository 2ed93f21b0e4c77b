"""LinearAttention and the convolution that feeds it, which came with the patch release 1.25.1."""

from collections.abc import Iterator

from epgate.recipes.data import floats
from epgate.recipes.families.attention._node import Node, from_pull
from epgate.recipes.recipe import Recipe

_LINEAR = Node(
    "linear",
    "com.microsoft.LinearAttention",
    ("q", "k", "v", "past", "decay", "beta"),
    {"q": floats(2, 3, 8), "k": floats(2, 3, 8, low=-0.5, high=0.5), "v": floats(2, 3, 6)},
    {"q_num_heads": 2, "kv_num_heads": 2},
    ("y", "present"),
)
_CONVOLUTION = Node(
    "linear-conv",
    "com.microsoft.CausalConvWithState",
    ("x", "weight", "bias", "past"),
    {"x": floats(2, 3, 5), "weight": floats(3, 1, 4, low=-1, high=1)},
    outputs=("y", "present"),
)


def _cases() -> Iterator[Recipe]:
    yield _LINEAR.given(
        past=floats(2, 2, 4, 3), decay=floats(2, 3, 2, low=-1, high=0), beta=floats(2, 3, 2, low=0, high=1)
    ).case("gated-delta", "lets its state decay, and then corrects it by each token")
    yield (
        _LINEAR.given(q=floats(2, 3, 16), decay=floats(2, 3, 8, low=-1, high=0))
        .having(q_num_heads=4, update_rule='"gated"', scale=0.25)
        .case("gated-grouped-heads", "shares a state between query heads, with a decay for each value of a key")
    )
    yield _CONVOLUTION.case("prompt", "pads with zeros when it has no state")
    yield (
        _CONVOLUTION.given(x=floats(2, 3, 1), bias=floats(3), past=floats(2, 3, 3))
        .having(activation='"silu"')
        .case("decoding", "shifts a new token into its state, and applies its bias and activation")
    )


def recipes() -> Iterator[Recipe]:
    return (from_pull(case, 27907) for case in _cases())
