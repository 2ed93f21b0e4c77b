"""Exports our PyTorch networks, and quantizes one with ONNX Runtime. usage: with_torch.py OUT

Frozen with torch 2.13.0, torchvision 0.28.0, onnxscript 0.7.2 and onnxruntime 1.32.0.
"""

import os
import sys
from pathlib import Path

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnx
import torch
import torchvision
from onnxruntime.quantization import QuantType, quantize_dynamic
from torch import nn

HIDDEN, HEADS = 16, 2


class Attention(nn.Module):
    """Splits and merges its heads by sizes that it reads from the input."""

    def __init__(self):
        super().__init__()
        self.query, self.key, self.value, self.out = (nn.Linear(HIDDEN, HIDDEN) for _ in range(4))

    def forward(self, x, mask):
        batch, tokens = x.shape[:2]
        q, k, v = (p(x).view(batch, tokens, HEADS, -1).transpose(1, 2) for p in (self.query, self.key, self.value))
        scores = q @ k.transpose(2, 3) / (HIDDEN // HEADS) ** 0.5 + (1 - mask[:, None, None, :].float()) * -10000
        return self.out((scores.softmax(-1) @ v).transpose(1, 2).reshape(batch, tokens, HIDDEN))


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.attention = Attention()
        self.feed_forward = nn.Sequential(nn.Linear(HIDDEN, 2 * HIDDEN), nn.GELU(), nn.Linear(2 * HIDDEN, HIDDEN))
        self.first_norm, self.second_norm = nn.LayerNorm(HIDDEN), nn.LayerNorm(HIDDEN)
        for parameter in (*self.first_norm.parameters(), *self.second_norm.parameters()):
            nn.init.uniform_(parameter, 0.5, 1.5)

    def forward(self, x, mask):
        x = self.first_norm(x + self.attention(x, mask))
        return self.second_norm(x + self.feed_forward(x))


class DetectionHead(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv, self.classify = nn.Conv2d(2, 4, 3, padding=1), nn.Linear(16, 3)

    def forward(self, image, boxes, scores):
        confident = scores > 0.5
        boxes, scores = boxes[confident], scores[confident]
        kept = boxes[torchvision.ops.nms(boxes, scores, 0.3)]
        regions = torch.cat([torch.zeros_like(kept[:, :1]), kept], 1)
        pooled = torchvision.ops.roi_align(self.conv(image).relu(), regions, 2, 0.5, 2, aligned=True)
        return kept, self.classify(pooled.reshape(-1, 16)).softmax(-1)


def main(out):
    torch.manual_seed(0)
    block, attention, head = Block().eval(), Attention().eval(), DetectionHead().eval()
    tokens = (torch.randn(2, 3, HIDDEN), torch.ones(2, 3, dtype=torch.int64))
    names = {"input_names": ["x", "mask"], "output_names": ["y"]}
    axes = {name: {0: "batch", 1: "tokens"} for name in ("x", "mask", "y")}
    for name, module, opset in (("block-13", block, 13), ("block-17", block, 17), ("attention", attention, 13)):
        torch.onnx.export(
            module, tokens, out / f"{name}.onnx", **names, dynamic_axes=axes, opset_version=opset, dynamo=False
        )

    shapes = [{0: "batch", 1: "tokens"}] * 2
    model = torch.onnx.export(block, tokens, **names, dynamic_shapes=shapes, opset_version=20, dynamo=True).model_proto
    for part in (model.graph, *model.graph.node, *model.graph.input, *model.graph.output, *model.graph.value_info):
        del part.metadata_props[:]  # stack traces, with the paths of the exporting machine
    onnx.save(model, out / "block-dynamo.onnx")

    for name, options in (("uint8", {"weight_type": QuantType.QUInt8}), ("per-channel", {"per_channel": True})):
        # Seven-bit weights keep clear of the saturation on AVX2, which the family `dql` has cases for.
        quantize_dynamic(out / "block-13.onnx", out / f"block-{name}.onnx", reduce_range=True, **options)

    boxes = torch.tensor([[0.0, 0, 4, 4], [5, 5, 9, 9]])
    torch.onnx.export(
        head,
        (torch.randn(1, 2, 6, 7), boxes, torch.tensor([0.9, 0.8])),
        out / "detection-head.onnx",
        input_names=["image", "boxes", "scores"],
        output_names=["kept", "classes"],
        dynamic_axes={"boxes": {0: "boxes"}, "scores": {0: "boxes"}, "kept": {0: "kept"}, "classes": {0: "kept"}},
        opset_version=16,
        dynamo=False,
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
