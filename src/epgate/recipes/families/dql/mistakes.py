"""Operands, scales and zero points whose sizes do not fit each other."""

from collections.abc import Iterator

from epgate.recipes.data import floats
from epgate.recipes.families.dql._inputs import K, M, N, activations, quantized, scales, zero_points
from epgate.recipes.mistakes import mistake, with_mistakes
from epgate.recipes.recipe import Recipe

_SHORT_SCALE = mistake("short-scale", "the weights have fewer scales than columns", w_scale=scales(N - 1))
_SHORT_BIAS = mistake("short-bias", "the bias is shorter than a row of the product", bias=floats(N - 1), fixed_by=28499)
_NARROW = mistake("narrow-input", "the input is narrower than the weights", x=activations(M, K - 1))


def _products() -> Iterator[Recipe]:
    yield from with_mistakes(
        "matmul",
        "A MatMulInteger of fed operands",
        "y = MatMulInteger(a, b, a_zero, b_zero)",
        {"a": quantized(2, M, K), "b": quantized(2, K, N), "a_zero": zero_points(), "b_zero": zero_points(1)},
        mistake("transposed", "its second operand is transposed", b=quantized(2, N, K)),
        mistake("other-batch", "the batches do not broadcast", b=quantized(3, K, N)),
    )
    yield from with_mistakes(
        "matmul-weights",
        "A MatMulInteger with constant weights",
        "y = MatMulInteger(a, w, a_zero, w_zero)",
        {"a": quantized(M, K), "a_zero": zero_points(), "w_zero": zero_points(N)},
        mistake("wide-input", "the input is wider than the weights", a=quantized(M, K + 1)),
        mistake("zero-points-by-row", "the weights have a zero point for each row", w_zero=zero_points(K)),
        constants={"w": quantized(K, N)},
    )
    yield from with_mistakes(
        "linear",
        "A dynamically quantized linear layer",
        """q, x_scale, x_zero = DynamicQuantizeLinear(x)  sums = MatMulInteger(q, w, x_zero, w_zero)
           wide = Cast <to = 1> (sums)  scale = Mul(x_scale, w_scale)  product = Mul(wide, scale)
           y = Add(product, bias)""",
        {"x": activations(M, K), "w_scale": scales(N)},
        _NARROW,
        _SHORT_SCALE,
        constants={"w": quantized(K, N), "w_zero": zero_points(N), "bias": floats(N)},
    )


def _contrib() -> Iterator[Recipe]:
    per_column = {"w_scale": scales(N), "w_zero": zero_points(N), "bias": floats(N)}
    yield from with_mistakes(
        "dynamic-matmul",
        "A DynamicQuantizeMatMul",
        "y = com.microsoft.DynamicQuantizeMatMul(x, w, w_scale, w_zero, bias)",
        {"x": activations(M, K), **per_column},
        _NARROW,
        _SHORT_SCALE,
        _SHORT_BIAS,
        constants={"w": quantized(K, N)},
    )
    yield from with_mistakes(
        "matmul-to-float",
        "A MatMulIntegerToFloat",
        "y = com.microsoft.MatMulIntegerToFloat(a, w, a_scale, w_scale, a_zero, w_zero, bias)",
        {"a": quantized(M, K), "a_scale": scales(), "a_zero": zero_points(), **per_column},
        mistake("short-zero-point", "the weights have fewer zero points than columns", w_zero=zero_points(N - 1)),
        _SHORT_BIAS,
        constants={"w": quantized(K, N)},
    )


def _convolutions() -> Iterator[Recipe]:
    yield from with_mistakes(
        "padded-conv",
        "A ConvInteger of a fed image",
        "y = ConvInteger(x, w, x_zero)",
        {"x": quantized(1, 3, 5, 6)},
        mistake("grey-image", "the image has one channel for filters of three", x=quantized(1, 1, 5, 6)),
        mistake("channels-last", "the image has its channels last", x=quantized(1, 5, 6, 3)),
        mistake("tiny-image", "the image is so small that the result's height is negative", x=quantized(1, 3, 1, 6)),
        constants={"w": quantized(2, 3, 3, 3), "x_zero": zero_points()},
    )


def _scales() -> Iterator[Recipe]:
    yield from with_mistakes(
        "dequantize",
        "A DequantizeLinear along the columns",
        "y = DequantizeLinear <axis = 1> (q, scale, zero)",
        {"q": quantized(M, N), "scale": scales(N), "zero": zero_points(N)},
        mistake("by-row", "its scales and zero points are those of the rows", scale=scales(M), zero=zero_points(M)),
        mistake("short-zero-point", "it has fewer zero points than scales", zero=zero_points(N - 1)),
    )
    yield from with_mistakes(
        "quantize",
        "A QuantizeLinear along the columns",
        "y = QuantizeLinear <axis = 1> (x, scale, zero)",
        {"x": [[1.0, -2.0, 3.0], [4.0, 0.5, -6.0]], "scale": [0.5, 0.25, 0.125], "zero": zero_points(3)},
        mistake("transposed", "the input has fewer columns than there are scales", x=floats(3, 2)),
    )


def recipes() -> Iterator[Recipe]:
    yield from _products()
    yield from _contrib()
    yield from _convolutions()
    yield from _scales()
