"""MoE, which came to the CPU with 1.23.1, and QMoE, which three patch releases changed."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.data import Data, floats, integers
from epgate.recipes.recipe import Recipe, recipe
from epgate.recipes.variations import fed

_EXPERTS = 3
_SWIGLU = 'activation_type = "swiglu", swiglu_fusion = 1, activation_alpha = 1.702, activation_beta = 1.0'


def _mixture(
    op: str, name: str, purpose: str, attributes: str, weights: dict[str, Data | None], *, hidden: int, k: int = 1
) -> Recipe:
    """`weights` are the node's inputs after the router, of which None is omitted."""
    constants = {key: data for key, data in weights.items() if data is not None}
    inputs = ", ".join(key if key in constants else '""' for key in weights).removesuffix(', ""')
    graph = f"""(x, router) => (y) {{
        y = com.microsoft.{op} <k = {k}, normalize_routing_weights = 1, {attributes}> (x, router, {inputs})
    }}"""
    favouring = [
        [1 / k if (expert - first) % _EXPERTS < k else 0.0 for expert in range(_EXPERTS)] for first in range(3)
    ]
    feeds: list[dict[str, Data]] = [
        {"x": floats(len(firsts), hidden, low=-1, high=1), "router": [favouring[first] for first in firsts]}
        for firsts in ([2, 0, 2, 2], [1])
    ]
    return recipe(f"{op.lower()}-{name}", f"{op} {purpose}.", graph, *feeds, constants=constants, about=[op])


def _plain(name: str, purpose: str, attributes: str, *, k: int = 1) -> Recipe:
    hidden, inner = 4, 6
    projected = inner * (2 if "swiglu" in attributes else 1)
    weights: dict[str, Data | None] = {
        "w1": floats(_EXPERTS, projected, hidden),
        "b1": floats(_EXPERTS, projected),
        "w2": floats(_EXPERTS, hidden, inner, low=-0.5, high=0.5),
        "b2": floats(_EXPERTS, hidden),
    }
    return _mixture("MoE", name, purpose, attributes, weights, hidden=hidden, k=k).stating(fixed_by=(25958,))


def _quantized(name: str, purpose: str, *, bits: int, block: int = 0, biased: bool = False, k: int = 1) -> Recipe:
    hidden, inner = (2 * block, block) if block else (16, 24)

    def layer(number: int, rows: int, columns: int) -> dict[str, Data | None]:
        scales = (_EXPERTS, rows, columns // block) if block else (_EXPERTS, rows)
        return {
            f"w{number}": integers(_EXPERTS, rows, columns * bits // 8, low=0, high=255, dtype=np.uint8),
            f"s{number}": floats(*scales, low=2 ** -(bits + 2), high=2**-bits),
            f"b{number}": floats(_EXPERTS, rows) if biased else None,
        }

    attributes = f"{_SWIGLU}, swiglu_limit = 7.0, expert_weight_bits = {bits}" + f", block_size = {block}" * bool(block)
    weights = layer(1, 2 * inner, hidden) | layer(2, hidden, inner)
    return _mixture("QMoE", name, purpose, attributes, weights, hidden=hidden, k=k)


def recipes() -> Iterator[Recipe]:
    yield _plain("swiglu", "clamps its gate above and its linear part on both sides", f"{_SWIGLU}, swiglu_limit = 1.5")
    yield _plain("two-experts", "takes the mean of two experts that score alike", _SWIGLU, k=2)
    yield _plain("relu", "sends each token through its own expert, with both biases", 'activation_type = "relu"')
    yield _quantized(
        "int8-bias", "adds the biases of each of two experts to products of bytes", bits=8, biased=True, k=2
    )
    # The schema lets blocks of 8-bit weights round their activations to 8 bits too.
    yield _quantized("int8-blocks", "has a scale for each block of 16 bytes", bits=8, block=16).stating(
        atol=0.03, fixed_by=(25641, 26009)
    )
    biased = _quantized("int4-bias", "adds each bias once to products of 4-bit weights", bits=4, biased=True)
    for case in (
        _quantized("int4", "unpacks two weights from a byte, with a scale per row", bits=4),
        biased,
        biased.vary(fed("w1", "w2")),
        _quantized("int4-blocks", "has a scale for each block of 16 4-bit weights", bits=4, block=16),
        _quantized("int4-blocks-bias", "adds each bias once with blocks of 32", bits=4, block=32, biased=True),
    ):
        yield case.stating(fixed_by=(27360, 27364))
