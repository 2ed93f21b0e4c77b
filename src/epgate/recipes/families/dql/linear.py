"""A quantized linear layer as the quantizer writes it: its weights, its inputs and its shapes."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.families.dql._inputs import K, M, N, activations, quantized, runs, scales, zero_points
from epgate.recipes.families.dql._layer import fused, linear
from epgate.recipes.recipe import Recipe
from epgate.recipes.variations import at_opset, constant, fed, overridable


def _weights() -> Iterator[Recipe]:
    default = linear("int8", "The quantizer's default is int8 weights with one scale.")
    yield fused(default).rewritten({"MatMulInteger": 1}, until="basic")
    yield from (fused(default.vary(at_opset(opset))) for opset in (11, 14, 21))
    yield fused(linear("uint8", "uint8 weights have a zero point to subtract.", signed=False))
    yield fused(linear("one-element-parameters", "A scale and a zero point may be vectors of one.", parameters=[1]))
    yield fused(linear("int8-per-channel", "Each column of the weights has its own scale.", parameters=[N]))
    yield linear(
        "int8-asymmetric",
        "int8 weights may have negative zero points.",
        parameters=[N],
        constants={"w_zero": zero_points(N, dtype=np.int8)},
    )
    yield linear(
        "per-channel-zero-point-one-scale",
        "Zero points may follow the columns where the scale does not.",
        signed=False,
        constants={"w_zero": zero_points(N)},
    )
    yield linear(
        "zero-and-negative-scales",
        "A pruned column has a scale of 0, and one with a folded normalization may have a negative one.",
        bias=[N],
        constants={"w_scale": [0.004, 0.0, -0.007, 0.009, -0.002]},
    ).stating(upstream=("https://github.com/microsoft/onnxruntime/pull/25814",))
    yield linear(
        "full-range-weights",
        "int8 weights use all 8 bits unless the quantizer is told to reduce their range.",
        feeds=[{"x": np.array([[255, 250, 240, 0], [201, 230, 255, 254]], np.float32) / 64}],
        constants={"w": np.array([[127, -127, 5], [126, -120, -9], [99, -90, 2], [113, -127, 7]], np.int8)},
    ).stating(upstream=("https://github.com/microsoft/onnxruntime/issues/7524",))


def _parameters_at_run_time() -> Iterator[Recipe]:
    purpose = "Each column has its own scale, zero point and bias."
    full = linear("uint8-per-channel-bias", purpose, signed=False, parameters=[N], bias=[N])
    yield fused(full, Add=0)
    yield fused(full.vary(fed("w", "w_scale", "w_zero")))
    yield fused(full.vary(overridable("w", quantized(K, N))))
    yield full.vary(overridable("w_scale", scales(N)))
    yield full.vary(overridable("bias", scales(N)))
    yield full.vary(constant("x"))
    symmetric = linear("symmetric-by-default", "A zero point of 0 may be dropped only if it is a constant.")
    yield symmetric.vary(overridable("w_zero", -11)).stating(
        upstream=("https://github.com/microsoft/onnxruntime/pull/25544",)
    )
    unit = linear("unit-scale", "A weight scale of 1 leaves the scale of the input.", constants={"w_scale": 1.0})
    yield unit.vary(overridable("w_scale", 0.004))


def _inputs() -> Iterator[Recipe]:
    first = activations(M, K)
    for name, purpose, then in (
        ("all-zero", "An input of zeros leaves the bias alone.", np.zeros((M, K), np.float32)),
        ("positive", "An input after a Relu has a zero point of 0.", activations(M, K, zero_point=0)),
        ("negative", "A negative input has a zero point of 255.", activations(M, K, zero_point=255)),
        ("one-token", "One token follows a prompt, as in decoding.", activations(1, K, zero_point=140)),
        ("empty-batch", "An empty batch gives an empty result.", np.zeros((0, K), np.float32)),
    ):
        yield linear(name, purpose, feeds=[{"x": first}, {"x": then}], bias=[N])
    ties = np.array([[-101, 154, 0.5, 1.5, 2.5, -0.5, -1.5], [-101.5, 153.5, 0, 3.5, 4.5, -2.5, 9]], np.float32) / 16
    purpose = "A fused layer rounds ties to even and saturates, as DynamicQuantizeLinear does."
    yield linear("ties", purpose, feeds=[{"x": row[np.newaxis]} for row in ties])
    yield linear(
        "rows-of-unlike-range",
        "A fused layer has one range for all rows, though a range for each would be more accurate.",
        feeds=[{"x": np.array([[-100, 155, 31, -77, 9, 120, 64], [0.25, -1.25, 2.75, 0.375, -2, 1, 3]], np.float32)}],
        parameters=[N],
    )


def _shapes() -> Iterator[Recipe]:
    x: tuple[int, ...]
    for name, purpose, x, w in (
        ("square-per-channel", "Scales follow the columns, even where the rows are as many.", (N, N), (N, N)),
        ("one-input-feature", "Each sum has one term.", (M, 1), (1, N)),
        ("one-output-feature", "A head that gives one score has one column.", (M, K), (K, 1)),
        ("no-output-features", "Weights without columns give an empty result.", (M, K), (K, 0)),
    ):
        yield linear(name, purpose, feeds=runs(*x), size=w, parameters=w[-1:])
    for name, purpose, x, w in (
        ("past-one-tile", "Scales and biases stay with their columns past a kernel's first 16.", (7, 21), (21, 19)),
        ("past-one-panel", "Scales and biases stay with their columns past the first 256.", (2, 3), (3, 261)),
        ("deep", "The bias is added once, though a long sum is taken in several passes.", (1, 1031), (1031, 2)),
        ("vector-input", "An input of rank 1 gives a result of rank 1.", (K,), (K, N)),
    ):
        yield fused(linear(name, purpose, feeds=runs(*x), size=w, parameters=w[-1:], bias=w[-1:]), Add=0)
    yield linear("vector-weights", "Weights of rank 1 take the last axis away.", size=(K,), signed=False)
    yield linear("dot-product", "Two vectors give a scalar.", feeds=runs(K), size=(K,), signed=False)
    yield fused(linear("batched-weights", "Each matrix of a batch has its own weights.", size=(2, K, N), bias=[N]))
    yield linear("batched-weights-one-input", "One input meets a batch of weights.", feeds=runs(M, K), size=(2, K, N))
    yield linear("weights-batch-of-one", "Weights of shape [1, K, N] add an axis.", feeds=runs(M, K), size=(1, K, N))
    yield linear(
        "batched-per-channel",
        "Each column of each matrix of weights has its own scale and zero point.",
        size=(2, K, N),
        signed=False,
        parameters=[2, 1, N],
        bias=[N],
    )
    yield linear(
        "no-input-features",
        "Sums without terms leave the bias.",
        feeds=[{"x": np.zeros((rows, 0), np.float32)} for rows in (M, M, 2)],
        size=(0, N),
        bias=[N],
    )


def recipes() -> Iterator[Recipe]:
    yield from _weights()
    yield from _parameters_at_run_time()
    yield from _inputs()
    yield from _shapes()
