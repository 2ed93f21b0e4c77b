"""The speed set: layers of real networks, which `--check speed` also times on threads and weighs."""

import itertools
import math
from collections.abc import Iterator

import numpy as np

from epgate.cases.metadata import Guard
from epgate.common.vocabulary import SPEED
from epgate.recipes.data import Draw, floats, integers
from epgate.recipes.families.tree._forest import Tree, chain, regressor
from epgate.recipes.grids.draws import activations, steps, weights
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
    yield from _layers()
    yield from _masks()
    yield from _slow_to_load()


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


def _layers() -> Iterator[Recipe]:
    """Their sums are exact, whatever the order."""
    convs = {
        "conv": ("A Conv of ResNet", (1, 64, 56, 56), (64, 64, 3, 3), 1),
        "conv-depthwise": ("A depthwise Conv of MobileNet", (1, 96, 56, 56), (96, 1, 3, 3), 96),
        "conv-3d": ("A Conv of a batch of volumes", (2, 8, 16, 48, 48), (8, 8, 3, 3, 3), 1),
    }
    for name, (what, image, filters, group) in convs.items():
        graph = f"(x) => (y) {{ c = Conv <pads = {[1, 1] * (len(image) - 2)}, group = {group}> (x, w)  y = Relu(c) }}"
        yield recipe(
            name,
            f"{what}, and its Relu.",
            graph,
            {"x": activations(*image)},
            constants={"w": weights(*filters)},
            about=["Conv"],
        )
    for name, rows in (("matmul-prompt", _TOKENS), ("matmul-decoding", 1)):
        yield recipe(
            name,
            f"The widest product of a decoder's layer, with 16 MiB of weights, for {rows} of its tokens at once.",
            "(x) => (y) { y = MatMul(x, w) }",
            {"x": activations(1, rows, 1024)},
            constants={"w": weights(1024, 4096)},
            about=["MatMul"],
        )
    heads = {name: steps(1, 12, _TOKENS, 64, most=8, step=1 / 8) for name in "qkv"}
    yield recipe(
        "attention",
        "The heads of a BERT layer attend, in parts.",
        """(q, k, v) => (y) {
            turned = Transpose <perm = [0, 1, 3, 2]> (k)  products = MatMul(q, turned)  scores = Mul(products, scale)
            shares = Softmax(scores)  y = MatMul(shares, v)
        }""",
        heads,
        constants={"scale": 0.125},
        about=["MatMul", "Softmax"],
    )
    yield recipe(
        "wide-activations",
        "A chain of ops on 8 MiB, whose memory a runtime should use again.",
        """(x) => (y) {
            a = Neg(x)  b = Abs(a)  c = Add(a, b)  d = Relu(c)  e = Sub(d, x)  y = ReduceMax <axes = [2, 3]> (e)
        }""",
        {"x": activations(2, 64, 128, 128)},
        about=["Add"],
    )


def _masks() -> Iterator[Recipe]:
    """The comparisons that ONNX defines by a function got their kernels at other opsets than the plain ones."""
    positions = np.arange(256)
    for op, opset in itertools.product(("Less", "GreaterOrEqual"), (13, 17)):
        yield recipe(
            f"mask-{op.lower()}-opset{opset}",
            f"A causal mask is made of constants with {op} at opset {opset}, and so only once.",
            f"(x) => (y) {{ seen = {op}(rows, columns)  mask = Where(seen, zero, hidden)  y = Add(x, mask) }}",
            {"x": activations(1, 2, 256, 256)},
            constants={"rows": positions[:, None], "columns": positions[None], "zero": 0.0, "hidden": -1024.0},
            opset=opset,
            about=["Add"],
        )


def _slow_to_load() -> Iterator[Recipe]:
    tree: Tree = 1.0
    for feature in range(5):
        tree = chain(range(1, 15), tree, feature / 8, feature=feature)
    yield regressor(
        "tree-shared-branches",
        "Tests for categories share their true branches, so that a walk of every path takes exponential time.",
        [tree],
        integers(64, 5, low=0, high=16, dtype=np.float32),
        shared=True,
    ).stating(upstream=("https://github.com/microsoft/onnxruntime/pull/27391",))
    layer = """p{n} = MatMul(x{n}, w)  s{n} = Add(p{n}, b)  t{n} = Transpose <perm = [0, 2, 1]> (s{n})
        r{n} = Relu(t{n})  u{n} = Transpose <perm = [0, 2, 1]> (r{n})
        shape{n} = Shape(x{n})  x{m} = Reshape(u{n}, shape{n})"""
    layers = 150
    yield recipe(
        "deep",
        "A thousand nodes, each of which some optimizer looks at.",
        f"(x0) => (x{layers}) {{ {' '.join(layer.format(n=n, m=n + 1) for n in range(layers))} }}",
        {"x0": activations(1, 4, 8)},
        constants={"w": np.eye(8, dtype=np.float32)[::-1], "b": weights(8)},
        about=["MatMul"],
    )
