"""The subgraph that ONNX Runtime's quantizer writes for a linear layer, and what its optimizer should make of it."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from epgate.recipes.data import Data, floats
from epgate.recipes.families.dql._inputs import K, M, N, quantized, runs, scales, zero_points
from epgate.recipes.recipe import Recipe, recipe

EITHER_FUSED_OP = "DynamicQuantizeMatMul|MatMulIntegerToFloat"

_STEPS = {
    "quantize": "q, x_scale, x_zero = DynamicQuantizeLinear(x)",
    "multiply": "sums = MatMulInteger(q, w, x_zero, w_zero)",
    "widen": "wide = Cast <to = 1> (sums)",
    "join": "scale = Mul(x_scale, w_scale)",
    "rescale": "product = Mul(wide, scale)",
}


def assembled(
    name: str,
    purpose: str,
    body: str,
    feeds: Sequence[Mapping[str, Data]],
    offered: Mapping[str, Data],
    outputs: str = "y",
) -> Recipe:
    """A recipe from the nodes of its graph, with those of the `offered` constants that they read."""
    words = set(re.findall(r"\w+", body))
    constants = {key: value for key, value in offered.items() if key in words}
    about = [op for op in ("DynamicQuantizeLinear", "MatMulInteger") if op in words]
    graph = f"({', '.join(feeds[0])}) => ({outputs}) {{ {body} }}"
    return recipe(name, purpose, graph, *feeds, constants=constants, about=about)


def linear(
    name: str,
    purpose: str,
    *,
    feeds: Sequence[Mapping[str, Data]] = runs(2, M, K),
    size: Sequence[int] = (K, N),
    signed: bool = True,
    parameters: Sequence[int] = (),
    bias: Sequence[int] | None = None,
    constants: Mapping[str, Data] | None = None,
    **steps: str,
) -> Recipe:
    """A quantized linear layer. `parameters` is the shape of the weights' scale and zero point.

    As in the quantizer, int8 weights are symmetric about a zero point of 0, and uint8 weights are not.
    `constants` and `steps` replace those of the same name. The step `finish` leads from `product` to `y`.
    """
    values: dict[str, Data] = {
        "w": quantized(*size, dtype=np.int8 if signed else np.uint8),
        "w_scale": scales(*parameters),
        "w_zero": np.zeros(parameters, np.int8) if signed else zero_points(*parameters),
    }
    if bias is not None:
        values["bias"] = floats(*bias)
        steps = {"finish": "y = Add(product, bias)", **steps}
    body = "  ".join((_STEPS | steps).values())
    if "finish" not in steps:
        body = body.replace("product", "y")
    return assembled(f"linear-{name}", purpose, body, feeds, {**values, **(constants or {})})


def fused(layer: Recipe, **others: int) -> Recipe:
    """The layer becomes one DynamicQuantizeMatMul. `others` counts more ops, such as the Add of a bias."""
    ops = {"DynamicQuantizeMatMul": 1, "DynamicQuantizeLinear": 0, "MatMulInteger": 0}
    return layer.rewritten(ops | others, since="extended")


def half_fused(layer: Recipe, **others: int) -> Recipe:
    """The quantization has other readers and stays, and what follows it becomes a MatMulIntegerToFloat."""
    ops = {"MatMulIntegerToFloat": 1, "DynamicQuantizeLinear": 1, "MatMulInteger": 0}
    return layer.rewritten(ops | others, since="extended")


def unfused(layer: Recipe) -> Recipe:
    """No fused op can give what the graph needs of the integer product."""
    return layer.rewritten({"MatMulInteger": 1, EITHER_FUSED_OP: 0}, since="extended")
