"""Writes a small decoder, classifier and vocoder, and each form that ORT's tools make of them and of the encoder.

Run it in epgate's own environment, with the folder of the frozen models. It was run with onnxruntime 1.32.0.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper

from epgate.adding.published import networks
from epgate.adding.published.download import converted

WIDTH, WORDS = 16, 12
FORMS = {
    "block-17": ("float16", "qdq", "4-bit"),
    "cached": ("float16", "int8", "qdq", "4-bit"),
    "classifier": ("float16", "int8", "qdq", "qoperator"),
    "vocoder": ("float16", "int8", "qdq"),
}
random = np.random.default_rng(0)


def drawn(*shape, size=0.3, around=0):
    return (around + size * random.uniform(-1, 1, shape)).astype(np.float32)


def cached():
    weights = {"wte.weight": drawn(WORDS, WIDTH, size=1), "wpe.weight": drawn(WORDS, WIDTH)}
    for norm in ("h.0.ln_1", "h.0.ln_2", "ln_f"):
        weights |= {f"{norm}.weight": drawn(WIDTH, around=1), f"{norm}.bias": drawn(WIDTH)}
    for name, rows, columns in (("attn.c_attn", 1, 3), ("attn.c_proj", 1, 1), ("mlp.c_fc", 1, 2), ("mlp.c_proj", 2, 1)):
        weights |= {
            f"h.0.{name}.weight": drawn(rows * WIDTH, columns * WIDTH),
            f"h.0.{name}.bias": drawn(columns * WIDTH),
        }
    return networks.gpt2(weights, heads=2)


def classifier():
    weights = {"fc.weight": drawn(5, 8, size=1), "fc.bias": drawn(5)}
    for conv, norm, shape in (
        ("conv1", "bn1", (4, 3, 3, 3)),
        ("layer.conv1", "layer.bn1", (8, 4, 3, 3)),
        ("layer.conv2", "layer.bn2", (8, 8, 3, 3)),
        ("layer.downsample.0", "layer.downsample.1", (8, 4, 1, 1)),
    ):
        weights[f"{conv}.weight"] = drawn(*shape)
        for part, around in (("weight", 1), ("bias", 0), ("running_mean", 0), ("running_var", 1)):
            weights[f"{norm}.{part}"] = drawn(shape[0], around=around)
    return networks.resnet(weights)


def vocoder():
    model = onnx.parser.parse_model("""
        <ir_version: 8, opset_import: ["" : 17]>
        vocoder (float[batch, 4, frames] mel) => (float[batch, 1, samples] audio) <int64[1] one = {1}> {
            wide = Conv <pads = [1, 1]> (mel, wide_weight, wide_bias)
            active = LeakyRelu <alpha = 0.1> (wide)
            by_time = Transpose <perm = [2, 0, 1]> (active)
            states = LSTM <hidden_size = 8> (by_time, w, r, b)
            forward = Squeeze(states, one)
            by_channel = Transpose <perm = [1, 2, 0]> (forward)
            longer = ConvTranspose <strides = [2], pads = [1, 1]> (by_channel, longer_weight, longer_bias)
            bent = LeakyRelu <alpha = 0.1> (longer)
            narrow = Conv <pads = [2, 2], dilations = [2]> (bent, narrow_weight, narrow_bias)
            audio = Tanh(narrow)
        }""")
    shapes = {"wide_weight": (8, 4, 3), "wide_bias": (8,), "w": (1, 32, 8), "r": (1, 32, 8), "b": (1, 64)}
    shapes |= {"longer_weight": (8, 4, 4), "longer_bias": (4,), "narrow_weight": (1, 4, 3), "narrow_bias": (1,)}
    model.graph.initializer.extend(numpy_helper.from_array(drawn(*s, size=0.7), name) for name, s in shapes.items())
    return model


def main(out):
    for network in (cached, classifier, vocoder):
        onnx.save(network(), out / f"{network.__name__}.onnx")
    for name, forms in FORMS.items():
        for form in forms:
            with tempfile.TemporaryDirectory() as scratch:
                made = converted(out / f"{name}.onnx", form, Path(scratch, "made.onnx"), [])
                (out / f"{name}-{form}.onnx").write_bytes(made.read_bytes())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
