"""Quantized layers as models combine them: sharing an input or weights, in a chain, and beside other fusions."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from epgate.recipes.data import Data, floats
from epgate.recipes.families.dql._inputs import K, M, N, activations, quantized, runs, scales, zero_points
from epgate.recipes.families.dql._layer import EITHER_FUSED_OP, assembled, fused, linear
from epgate.recipes.recipe import Recipe


def _quantize(x: str, name: str = "q") -> str:
    return f"{name}, {name}_scale, {name}_zero = DynamicQuantizeLinear({x})"


def _dense(y: str, a: str, b: str) -> str:
    return f"""{y}_sums = MatMulInteger({a}, {b}, {a}_zero, {b}_zero)  {y}_wide = Cast <to = 1> ({y}_sums)
               {y}_factor = Mul({a}_scale, {b}_scale)  {y} = Mul({y}_wide, {y}_factor)"""


def _weights(name: str, rows: int = K, columns: int = N) -> dict[str, Data]:
    return {name: quantized(rows, columns), f"{name}_scale": scales(columns), f"{name}_zero": zero_points(columns)}


def _block(
    name: str,
    purpose: str,
    *steps: str,
    outputs: str = "y",
    feeds: Sequence[Mapping[str, Data]] = runs(M, K),
    constants: Mapping[str, Data] | None = None,
) -> Recipe:
    """The weights `w` and `v` and a `bias` are there for a graph that reads them."""
    offered = {**_weights("w"), **_weights("v"), "bias": floats(N), **(constants or {})}
    return assembled(f"block-{name}", purpose, "  ".join(steps), feeds, offered, outputs)


def _all_fused(block: Recipe, products: int) -> Recipe:
    return block.rewritten({EITHER_FUSED_OP: products, "MatMulInteger": 0}, since="extended")


def _shared_input() -> Iterator[Recipe]:
    both = (_quantize("x"), _dense("a", "q", "w"), _dense("b", "q", "v"))
    yield _block(
        "query-key-value",
        "One quantization feeds three projections, and is done once.",
        *both,
        _dense("c", "q", "u"),
        "y = Add(a, bias)",
        outputs="y, b, c",
        constants=_weights("u", columns=2),
    ).rewritten({"DynamicQuantizeLinear": 1, "MatMulIntegerToFloat": 3, "MatMulInteger": 0}, since="extended")
    yield _all_fused(_block("sum-of-products", "Neither of two products is a bias.", *both, "y = Add(a, b)"), 2)
    gated = ("gate = Sigmoid(a)", "silu = Mul(a, gate)", "y = Mul(silu, b)")
    yield _all_fused(_block("gated", "In a gated unit, one projection multiplies the other.", *both, *gated), 2)
    twice = (*both[:2], _quantize("x", "r"), _dense("b", "r", "v"))
    yield _all_fused(_block("quantized-twice", "Two layers quantize the same input.", *twice, outputs="a, b"), 2)
    yield _block(
        "equal-scales",
        "Two weights with equal scales make one Mul of two, which both layers then read.",
        *both,
        outputs="a, b",
        constants={"w_scale": 0.004, "v_scale": 0.004},
    )
    yield _block(
        "one-product-left-in-integers",
        "One reader of a quantization can be fused, and the other cannot.",
        *both[:2],
        "b = MatMulInteger(q, v, q_zero, v_zero)",
        outputs="a, b",
    ).rewritten({"DynamicQuantizeLinear": 1, "MatMulIntegerToFloat": 1, "MatMulInteger": 1}, since="extended")
    yield _block(
        "overlapping-patterns",
        "The last Mul of one layer is also the Mul of scales that a second layer seems to have.",
        *both[:2],
        "sums = MatMulInteger(q, v, q_zero, v_zero)  wide = Cast <to = 1> (sums)  y = Mul(wide, a)",
    ).stating(upstream=("https://github.com/microsoft/onnxruntime/pull/32038",), fixed_by=(32038,))


def _shared_weights() -> Iterator[Recipe]:
    two = [{**run, "z": activations(2, K, zero_point=31, step=0.004)} for run in runs(M, K)]
    first = (_quantize("x"), _dense("a", "q", "w"))
    siamese = (*first, _quantize("z", "r"), _dense("b", "r", "w"))
    purpose = "Two layers pack the same weights, and each keeps the range of its own input."
    yield _all_fused(_block("shared-weights", purpose, *siamese, outputs="a, b", feeds=two), 2)
    yield _block(
        "shared-weights-other-zero-points",
        "Weights that two layers share may have other zero points in each.",
        *first,
        "b = MatMulInteger(q, w, q_zero, v_zero)",
        outputs="a, b",
    )
    yield _block(
        "shared-weights-both-signs",
        "Weights that are packed for a uint8 input are packed anew for an int8 one.",
        "a = MatMulInteger(unsigned, w)  b = MatMulInteger(signed, w)",
        outputs="a, b",
        feeds=[{"unsigned": quantized(M, K), "signed": quantized(M, K, dtype=np.int8)}] * 2,
        constants={"w": quantized(K, N, dtype=np.int8)},
    )
    yield _block(
        "tied-embedding",
        "Weights that a layer packs are still there for a Gather.",
        *first,
        "b = Gather(w, ids)",
        outputs="a, b",
        feeds=[{**run, "ids": [6, 0, -2]} for run in runs(M, K)],
    )
    same_bytes = quantized(K, N).sample("same bytes") // 4
    yield _block(
        "equal-bytes-other-shape",
        "Weights with the same bytes in another shape are other weights.",
        "a = MatMulInteger(x, w)  b = MatMulInteger(z, v)",
        outputs="a, b",
        feeds=[{"x": quantized(M, K), "z": quantized(M, N)}] * 2,
        constants={"w": same_bytes, "v": same_bytes.reshape(N, K)},
    )


def _two_activations() -> Iterator[Recipe]:
    feeds = [{**run, "keys": activations(2, K, N, zero_point=150, step=0.009)} for run in runs(2, M, K)]
    multiply = f"{_quantize('keys', 'k')}  sums = MatMulInteger(q, k, x_zero, k_zero)"
    for name, purpose, factors in (
        ("two-activations", "In attention, both sides of a product are quantized at run time.", "x_scale, k_scale"),
        ("two-activations-swapped", "The scale of the keys may come before that of the queries.", "k_scale, x_scale"),
    ):
        yield _all_fused(linear(name, purpose, feeds=feeds, multiply=multiply, join=f"scale = Mul({factors})"), 1)
    yield _block(
        "squared", "One quantization gives both operands.", _quantize("x"), _dense("y", "q", "q"), feeds=runs(N, N)
    )


def _chains() -> Iterator[Recipe]:
    yield _block(
        "feed-forward",
        "The second layer of two quantizes what the first gives, after a Relu.",
        _quantize("x"),
        _dense("a", "q", "w"),
        "biased = Add(a, bias)  hidden = Relu(biased)",
        _quantize("hidden", "r"),
        _dense("y", "r", "u"),
        constants=_weights("u", N, 2),
    ).rewritten({"DynamicQuantizeMatMul": 2, "Add": 0}, since="extended")
    yield _block(
        "back-to-back",
        "One layer's result goes straight into the next one's quantization.",
        _quantize("x"),
        _dense("a", "q", "w"),
        _quantize("a", "r"),
        _dense("y", "r", "w"),
        constants=_weights("w", K, K),
    ).rewritten({"DynamicQuantizeMatMul": 2}, since="extended")
    yield _block(
        "dequantized-operands",
        "A float MatMul may read both sides through DequantizeLinear.",
        _quantize("x"),
        "a = DequantizeLinear(q, q_scale, q_zero)  b = DequantizeLinear(w, w_scale, w_zero)  y = MatMul(a, b)",
        constants={"w_scale": scales(), "w_zero": zero_points()},
    )


def _neighbours() -> Iterator[Recipe]:
    residual = linear(
        "residual",
        "The input that is quantized is also added to the result, as it was.",
        size=(K, K),
        bias=[K],
        finish="biased = Add(product, bias)  y = Add(biased, x)",
    )
    yield fused(residual, Add=1)
    yield fused(
        linear(
            "transposed-weights",
            "Weights that are stored as [N, K] are turned at load.",
            size=(N, K),
            parameters=[N],
            multiply="turned = Transpose(w)  sums = MatMulInteger(q, turned, x_zero, w_zero)",
        ),
        Transpose=0,
    )
    yield fused(
        linear(
            "into-gelu",
            "The bias is added once, though a fusion of the Gelu would take it too.",
            bias=[N],
            finish="biased = Add(product, bias)  y = com.microsoft.Gelu(biased)",
        )
    )
    yield fused(
        linear(
            "between-transposes",
            "Scales and biases stay with their columns where the layout changes around a layer.",
            feeds=runs(2, K, N),
            parameters=[N],
            bias=[N],
            quantize="turned = Transpose <perm = [0, 2, 1]> (x)  q, x_scale, x_zero = DynamicQuantizeLinear(turned)",
            finish="biased = Add(product, bias)  y = Transpose <perm = [0, 2, 1]> (biased)",
        )
    )


def recipes() -> Iterator[Recipe]:
    yield from _shared_input()
    yield from _shared_weights()
    yield from _two_activations()
    yield from _chains()
    yield from _neighbours()
