"""The layers of a second stage, which gets a batch of crops or tokens from the first, or none."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.data import Data, Draw, floats, integers
from epgate.recipes.families.dds.selection import after_compress
from epgate.recipes.recipe import Recipe
from epgate.recipes.sketch import sketch

_CROPS = floats(3, 2, 3, 4)
_TOKENS = floats(3, 2, 4)
_STEPS: dict[str, Data] = {"scale": 0.25, "zero": np.uint8(128)}
# One logit of each row is so far ahead that its share is 1 in any arithmetic.
_ONE_PEAK = Draw(lambda random: (np.eye(4)[random.permutation(4)] * 200).astype(np.uint8))


def _images() -> Iterator[Recipe]:
    yield after_compress(
        "conv",
        "Conv takes an empty batch.",
        "y = Conv <pads = [1, 1, 1, 1]> (kept, w, bias)",
        x=_CROPS,
        constants={"w": floats(2, 2, 3, 3), "bias": floats(2)},
    )
    yield after_compress(
        "conv-blocked-pool",
        "An empty batch passes through a Conv of 16 channels and a MaxPool, which x86 runs in a blocked layout.",
        "wide = Conv(kept, w)  y = MaxPool <kernel_shape = [3, 3]> (wide)",
        x=_CROPS,
        constants={"w": floats(16, 2, 1, 1)},
    )
    yield after_compress(
        "averagepool", "AveragePool takes an empty batch.", "y = AveragePool <kernel_shape = [2, 2]> (kept)", x=_CROPS
    )
    yield after_compress("globalmaxpool", "GlobalMaxPool takes an empty batch.", "y = GlobalMaxPool(kept)", x=_CROPS)
    yield after_compress(
        "resize-scales",
        "Resize scales an empty batch.",
        'y = Resize <mode = "linear"> (kept, , scales)',
        x=_CROPS,
        constants={"scales": [1.0, 1.0, 1.0, 2.0]},
    )
    yield after_compress(
        "resize-sizes",
        "Resize takes sizes whose first is the length of the batch, even 0.",
        """leading = Shape <end = 2> (kept)
           sizes = Concat <axis = 0> (leading, plane)
           y = Resize(kept, , , sizes)""",
        x=_CROPS,
        constants={"plane": [3, 8]},
        opset=15,
    )
    yield after_compress(
        "depthtospace",
        "DepthToSpace takes an empty batch.",
        "y = DepthToSpace <blocksize = 2> (kept)",
        x=floats(3, 4, 1, 2),
    )


def _normalizations() -> Iterator[Recipe]:
    yield after_compress(
        "hardmax-no-classes", "Hardmax takes rows that have no classes left.", "y = Hardmax(kept)", axis=1
    )
    yield after_compress("softmax-per-row", "Softmax within each of no rows is empty.", "y = Softmax(kept)")
    yield after_compress(
        "softmax-along", "Softmax along an empty axis that is not the last is empty.", "y = Softmax <axis = 0> (kept)"
    )
    yield after_compress(
        "logsoftmax-no-classes",
        "LogSoftmax takes rows that have no classes left, before opset 13.",
        "y = LogSoftmax(kept)",
        axis=1,
        opset=11,
    )
    yield after_compress(
        "lpnormalization-along", "LpNormalization along an empty axis is empty.", "y = LpNormalization(kept)", axis=1
    ).stating(upstream=("https://github.com/microsoft/onnxruntime/pull/32020",), fixed_by=(32020,))
    yield after_compress(
        "layernormalization",
        "LayerNormalization takes no tokens.",
        "y = LayerNormalization(kept, gamma, beta)",
        x=_TOKENS,
        constants={"gamma": floats(4), "beta": floats(4)},
        opset=17,
    )
    yield after_compress(
        "instancenormalization",
        "InstanceNormalization takes an empty batch.",
        "y = InstanceNormalization(kept, gamma, beta)",
        x=_CROPS,
        constants={"gamma": floats(2), "beta": floats(2)},
    )


def _sequences() -> Iterator[Recipe]:
    yield after_compress(
        "lstm-empty-batch",
        "LSTM takes an empty batch.",
        "y = LSTM <hidden_size = 2> (kept, w, r)",
        x=floats(2, 3, 3),
        axis=1,
        constants={"w": floats(1, 8, 3, low=-1, high=1), "r": floats(1, 8, 2, low=-1, high=1)},
        opset=14,
    )
    yield after_compress(
        "gru-empty-batch",
        "GRU takes an empty batch.",
        "y = GRU <hidden_size = 2> (kept, w, r)",
        x=floats(2, 3, 3),
        axis=1,
        constants={"w": floats(1, 6, 3, low=-1, high=1), "r": floats(1, 6, 2, low=-1, high=1)},
        opset=14,
    )
    yield after_compress(
        "attention-empty-batch",
        "Attention takes an empty batch.",
        "y = Attention(kept, kept, kept)",
        x=_CROPS,
        opset=23,
    )


def _quantized() -> Iterator[Recipe]:
    yield after_compress(
        "qdq-softmax",
        "A Softmax between QDQ pairs has an output even when it has no rows.",
        """real = DequantizeLinear(kept, scale, zero)
           shares = Softmax(real)
           q = QuantizeLinear(shares, step, zero)
           y = DequantizeLinear(q, step, zero)""",
        x=_ONE_PEAK,
        constants={"scale": 0.25, "zero": np.uint8(0), "step": 1 / 128},
    ).stating(about=("Compress", "Softmax"))
    yield after_compress(
        "qdq-add",
        "An Add between QDQ pairs broadcasts a row against no rows.",
        """real = DequantizeLinear(kept, scale, zero)
           offset = DequantizeLinear(row, scale, zero)
           sum = Add(real, offset)
           y = QuantizeLinear(sum, scale, zero)""",
        x=integers(3, 4, low=90, high=160, dtype=np.uint8),
        constants={**_STEPS, "row": integers(4, low=90, high=160, dtype=np.uint8)},
    ).stating(about=("Compress", "Add"))
    yield after_compress(
        "qlinearconv",
        "QLinearConv takes an empty batch.",
        "y = QLinearConv(kept, scale, zero, w, one, w_zero, scale, zero)",
        x=integers(3, 2, 3, 4, low=124, high=132, dtype=np.uint8),
        constants={
            **_STEPS,
            "w": integers(2, 2, 2, 2, low=-3, high=3, dtype=np.int8),
            "one": 1.0,
            "w_zero": np.int8(0),
        },
    )


def _no_rows() -> Iterator[Recipe]:
    yield sketch(
        "instance-norm-of-no-rows",
        "An image of which no row was kept is normalized to an image with no rows.",
        "kept = Compress <axis = 2> (x, keep)  y = InstanceNormalization(kept, scale, bias)",
        {"x": floats(2, 2, 2, 2), "keep": [False, False]},
        scale=[0.5, 2.0],
        bias=[-0.5, 1.0],
    ).stating(upstream=("https://github.com/microsoft/onnxruntime/pull/31647",))


def recipes() -> Iterator[Recipe]:
    yield from _images()
    yield from _normalizations()
    yield from _sequences()
    yield from _quantized()
    yield from _no_rows()
