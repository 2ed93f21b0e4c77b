"""The cases that `--check speed` times by default. They have the sizes of real networks, so none is committed."""

import math
from collections.abc import Iterator

import numpy as np

from epgate.cases.metadata import Guard
from epgate.common.vocabulary import SPEED
from epgate.recipes.data import Draw, floats, integers
from epgate.recipes.recipe import Recipe, recipe
from epgate.tensors.values import Array

# BERT-base on 128 tokens.
_TOKENS, _HIDDEN, _INNER = 128, 768, 3072

_FASTER_ON_ONEDNN = Guard(12403, "dnnl", SPEED)


def recipes() -> Iterator[Recipe]:
    yield from (case.stating(guards=(_FASTER_ON_ONEDNN,)) for case in _dql())
    yield from _resize()
    yield from _gelu()
    yield _gemm()


def _clear_of_ties(*shape: int) -> Draw:
    """Draws floats that quantize with a scale of 1/64, none of them near a rounding tie."""

    def make(random: np.random.RandomState) -> Array:
        quarters = 4 * random.randint(-128, 128, shape) + random.randint(-1, 2, shape)
        return np.asarray(np.clip(quarters, -512, 508) / 256, np.float32)

    return Draw(make)


def _dql() -> Iterator[Recipe]:
    yield recipe(
        "dql-quantize",
        "DynamicQuantizeLinear alone, on the widest activation of a BERT layer.",
        "(x) => (y, scale, zero) { y, scale, zero = DynamicQuantizeLinear(x) }",
        {"x": _clear_of_ties(1, _TOKENS, _INNER)},
        about=["DynamicQuantizeLinear"],
        upstream=["https://github.com/microsoft/onnxruntime/pull/12403"],
    )
    yield recipe(
        "dql-linear",
        "A quantized linear layer of BERT. Its weights have 7 bits, so that no CPU's products saturate.",
        """(x) => (y) {
            q, x_scale, x_zero = DynamicQuantizeLinear(x)
            sums = MatMulInteger(q, w, x_zero, w_zero)
            wide = Cast <to = 1> (sums)
            scale = Mul(x_scale, w_scale)
            y = Mul(wide, scale)
        }""",
        {"x": _clear_of_ties(1, _TOKENS, _HIDDEN)},
        constants={
            "w": integers(_HIDDEN, _HIDDEN, low=-63, high=63, dtype=np.int8),
            "w_zero": np.int8(0),
            "w_scale": 1 / 1024,
        },
        about=["DynamicQuantizeLinear", "MatMulInteger"],
    )


def _resize() -> Iterator[Recipe]:
    for mode in ("linear", "nearest"):
        yield recipe(
            f"resize-nhwc-{mode}",
            f"A {mode} Resize doubles an NHWC feature map between two Transposes, as in a converted TensorFlow model.",
            f"""(x) => (y) {{
                nchw = Transpose <perm = [0, 3, 1, 2]> (x)
                resized = Resize <mode = "{mode}"> (nchw, , scales)
                y = Transpose <perm = [0, 2, 3, 1]> (resized)
            }}""",
            {"x": floats(1, 56, 56, 64)},
            constants={"scales": [1.0, 1.0, 2.0, 2.0]},
            about=["Resize"],
            upstream=["https://github.com/microsoft/onnxruntime/pull/17664"],
        )


def _gelu() -> Iterator[Recipe]:
    activation = {"x": floats(1, _TOKENS, _INNER, low=-4, high=4)}
    product = "gate = Add(f, one)  part = Mul(x, half)  gelu = Mul(part, gate)"
    yield recipe(
        "gelu-erf",
        "The erf Gelu of a BERT layer, in the parts that an exporter writes.",
        f"(x) => (gelu) {{ arg = Div(x, root2)  f = Erf(arg)  {product} }}",
        activation,
        constants={"root2": math.sqrt(2), "one": 1.0, "half": 0.5},
        about=["Erf"],
    )
    yield recipe(
        "gelu-tanh",
        "The tanh Gelu of a GPT-2 layer, in parts. An Add follows, since ORT fuses none that is a graph output.",
        f"""(x) => (y) {{
            cube = Pow(x, three)  term = Mul(cube, kappa)  poly = Add(x, term)  arg = Mul(poly, beta)  f = Tanh(arg)
            {product}
            y = Add(gelu, one)
        }}""",
        activation,
        constants={"three": 3.0, "kappa": 0.044715, "beta": math.sqrt(2 / math.pi), "one": 1.0, "half": 0.5},
        about=["Tanh"],
    )


def _gemm() -> Recipe:
    """A float16 Gemm of the values -1, 0 and 1, whose sums are exact even in a kernel that adds in 16 bits."""
    return recipe(
        "gemm-fp16",
        "A float16 Gemm with constant, transposed weights, which a CPU without float16 arithmetic should widen.",
        "(x) => (y) { y = Gemm <transB = 1> (x, w) }",
        {"x": integers(16, 384, low=-1, high=1, dtype=np.float16)},
        constants={"w": integers(384, 384, low=-1, high=1, dtype=np.float16)},
        about=["Gemm"],
        upstream=["https://github.com/microsoft/onnxruntime/issues/32255"],
    )
