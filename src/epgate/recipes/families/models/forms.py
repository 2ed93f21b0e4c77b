"""An encoder, a decoder with a cache, a classifier and a vocoder, in each form that ORT's tools give them."""

from collections.abc import Callable, Iterator

from epgate.recipes.data import Data, floats
from epgate.recipes.families.models.networks import frozen_network
from epgate.recipes.recipe import Recipe

Feeds = list[dict[str, Data]]

_HOW = {
    "": "in float32",
    "float16": "in float16",
    "int8": "dynamically quantized",
    "qdq": "statically quantized, as QDQ",
    "qoperator": "statically quantized, with integer ops",
    "4-bit": "with weights of 4 bits",
}
_HALF = {"rtol": 0.01, "atol": 0.01}
"""A runtime may keep float32 between the nodes, where the reference rounds after each."""

# A draw that keeps every quantized value clear of a rounding tie, which a test checks.
SEEDS_CLEAR_OF_TIES = {
    "transformer-qdq": 31,
    "cached-decoder-int8": 1,
    "cached-decoder-qdq": 295,
    "classifier-int8": 2,
    "classifier-qdq": 42,
    "classifier-qoperator": 42,
    "vocoder-int8": 0,
    "vocoder-qdq": 4,
}


def _tokens(seed: str) -> Feeds:
    return [{"x": floats(1, length, 16).sample(f"{seed} {length}"), "mask": [[1] * length]} for length in (1, 2)]


def _steps(seed: str) -> Feeds:
    def step(ids: list[int], past: int) -> dict[str, Data]:
        caches = {f"past_key_values.0.{part}": floats(1, 2, past, 8).sample(seed + part) for part in ("key", "value")}
        mask, positions = [[1] * (past + len(ids))], [list(range(past, past + len(ids)))]
        return {"input_ids": [ids], "attention_mask": mask, "position_ids": positions, **caches}

    return [step([int(seed) % 12, int(seed) // 12 % 12], 0), step([7], 2)]


def _images(seed: str) -> Feeds:
    return [{"image": floats(1, 3, 9, width).sample(f"{seed} {width}")} for width in (9, 5)]


def _frames(seed: str) -> Feeds:
    return [{"mel": floats(1, 4, frames).sample(f"{seed} {frames}")} for frames in (4, 1)]


_NETWORKS: dict[str, tuple[str, str, Callable[[str], Feeds], dict[str, str]]] = {
    "transformer": (
        "block-17",
        "A transformer block",
        _tokens,
        {"float16": "MatMul", "qdq": "QuantizeLinear", "4-bit": "MatMulNBits"},
    ),
    "cached-decoder": (
        "cached",
        "A decoder that runs a prompt and then one token on a cache",
        _steps,
        {"": "MatMul", "float16": "MatMul", "int8": "MatMulInteger", "qdq": "QuantizeLinear", "4-bit": "MatMulNBits"},
    ),
    "classifier": (
        "classifier",
        "A residual image classifier",
        _images,
        {"": "Conv", "float16": "Conv", "int8": "ConvInteger", "qdq": "Conv", "qoperator": "QLinearConv"},
    ),
    "vocoder": (
        "vocoder",
        "A vocoder with an LSTM",
        _frames,
        {"": "LSTM", "float16": "LSTM", "int8": "ConvInteger", "qdq": "Conv"},
    ),
}


def in_form(network: str, form: str, seed: int) -> Recipe:
    file, what, feeds, subjects = _NETWORKS[network]
    name, file = (f"{each}-{form}".rstrip("-") for each in (network, file))
    made = frozen_network(name, file, f"{what}, {_HOW[form]}.", feeds(str(seed)), subjects[form])
    return made.stating(**_HALF) if form == "float16" else made


def recipes() -> Iterator[Recipe]:
    for network, (*_, subjects) in _NETWORKS.items():
        yield from (in_form(network, form, SEEDS_CLEAR_OF_TIES.get(f"{network}-{form}", 0)) for form in subjects)
