"""The frozen networks. `scripts/freeze/` made them, and a hash stands in for the tools that it needs."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
import onnx

from epgate.common.errors import FileError
from epgate.common.files import MIB, read_bytes, read_text
from epgate.recipes.data import Data, floats
from epgate.recipes.recipe import Recipe, recipe
from epgate.recipes.variations import static

FROZEN = Path(__file__).with_name("frozen")
_HIDDEN = 16

# Inputs that keep every quantized value of the block clear of a rounding tie, which a test checks. One step that tips
# would spread through the rest of the network.
_SEEDS_CLEAR_OF_TIES = {"uint8": (0, 0), "per-channel": (10, 0)}


def frozen_model(file: Path) -> onnx.ModelProto:
    content = read_bytes(file, MIB)
    if f"{hashlib.sha256(content).hexdigest()}  {file.name}" not in read_text(FROZEN / "SHA256SUMS", MIB).splitlines():
        raise FileError(file, "does not have the hash that SHA256SUMS gives it")
    return onnx.load_from_string(content)


def frozen_network(name: str, file: str, purpose: str, feeds: Sequence[Mapping[str, Data]], *about: str) -> Recipe:
    model = frozen_model(FROZEN / f"{file}.onnx")
    opset = next(imported.version for imported in model.opset_import if not imported.domain)
    return recipe(name, purpose, model.graph, *feeds, opset=opset, about=about)


def _tokens(*masks: Sequence[Sequence[int]]) -> list[dict[str, Data]]:
    return [{"x": floats(*np.shape(mask), _HIDDEN), "mask": mask} for mask in masks]


def _transformers() -> Iterator[Recipe]:
    batches = _tokens([[1, 1, 1], [1, 1, 0]], [[1]], [[1, 1, 1, 1, 0]], [[1, 0, 0], [1, 1, 1]])
    attention = frozen_network(
        "attention-dynamic-reshape",
        "attention",
        "Attention splits and merges its heads by a batch and a length that it reads from each run's input.",
        batches,
        "Reshape",
        "Softmax",
    )
    yield attention
    yield attention.vary(static()).rewritten({"Shape": 0})
    for name, file, how, op in (
        ("transformer-opset13", "block-13", "with its layer norms and its Gelu spelled out", "Erf"),
        ("transformer-opset17", "block-17", "with LayerNormalization nodes", "LayerNormalization"),
        ("transformer-dynamo", "block-dynamo", "through torch.export, with a Gelu node", "Gelu"),
    ):
        block = frozen_network(name, file, f"A transformer block as PyTorch exports it {how}.", batches, "MatMul", op)
        yield block.rewritten({"Erf": 0, "ReduceMean": 0, "Gelu|BiasGelu": 1}, since="extended")


def _quantized() -> Iterator[Recipe]:
    for (weights, seeds), how in zip(_SEEDS_CLEAR_OF_TIES.items(), ("uint8", "per-channel int8"), strict=True):
        feeds: list[dict[str, Data]] = [
            {"x": floats(1, length, _HIDDEN).sample(str(seed)), "mask": [[1] * length]}
            for length, seed in enumerate(seeds, 2)
        ]
        yield frozen_network(
            f"transformer-quantized-{weights}",
            f"block-{weights}",
            f"A transformer block as ORT's dynamic quantizer writes it, with {how} weights.",
            feeds,
            "DynamicQuantizeLinear",
            "MatMulInteger",
        ).rewritten({"MatMulInteger": 0, "DynamicQuantizeMatMul": 3, "MatMulIntegerToFloat": 3}, since="extended")


def _vision() -> Iterator[Recipe]:
    decoder = frozen_network(
        "decoder-nhwc",
        "decoder",
        "A channels-last decoder from TensorFlow enlarges to the size of its skip input, and then doubles.",
        [{"code": floats(1, 2, 3, 4), "skip": floats(1, h, w, 2)} for h, w in ((4, 6), (3, 5), (4, 6))],
        "Conv",
        "Resize",
    )
    yield decoder
    yield decoder.vary(static()).rewritten({"Shape": 0})
    boxes = np.array([[0, 0, 6, 5], [1, 0, 6, 6], [7, 4, 13, 11], [2, 7, 5, 10]], np.float32)
    yield frozen_network(
        "detection-head",
        "detection-head",
        "A torchvision head filters by score, suppresses overlaps and pools what is left: three boxes, none, and one.",
        [
            {"image": floats(1, 2, 6, 7), "boxes": boxes[: len(scores)], "scores": scores}
            for scores in ([0.7, 0.9, 0.6, 0.8], [0.1, 0.2], [0.9, 0.8, 0.3])
        ],
        "NonZero",
        "NonMaxSuppression",
        "RoiAlign",
    )


def recipes() -> Iterator[Recipe]:
    yield from _transformers()
    yield from _quantized()
    yield from _vision()
