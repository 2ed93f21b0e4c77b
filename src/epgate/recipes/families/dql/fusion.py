"""What the two fusions of a linear layer must look at: other readers, other scopes, and graphs that only look alike."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.data import floats
from epgate.recipes.families.dql._inputs import K, M, N, quantized, runs, scales, zero_points
from epgate.recipes.families.dql._layer import fused, half_fused, linear, unfused
from epgate.recipes.recipe import Recipe
from epgate.recipes.variations import in_branch, in_loop, read_in_branch, second_reader, tapped


def _readers_and_scopes() -> Iterator[Recipe]:
    layer = linear("int8-bias", "The bias is added after the scaling.", bias=[N])
    yield fused(layer, Add=0)
    for variation in (tapped("q"), tapped("x_scale"), tapped("x_zero"), second_reader("q"), read_in_branch("x_scale")):
        yield half_fused(layer.vary(variation))
    for variation in (tapped("sums"), second_reader("sums"), read_in_branch("sums")):
        yield unfused(layer.vary(variation))
    for variation in (tapped("wide"), tapped("scale"), tapped("w")):
        yield layer.vary(variation)
    for variation in (tapped("product"), second_reader("product")):
        yield fused(layer.vary(variation), Add=1)
    yield layer.vary(read_in_branch("product"))
    for variation in (in_branch(), in_loop()):
        yield fused(layer.vary(variation))


def _operand_orders() -> Iterator[Recipe]:
    yield fused(linear("scale-first", "The scale may be the first factor.", rescale="product = Mul(scale, wide)"))
    first = linear("bias-first", "The bias may be the first term.", bias=[N], finish="y = Add(bias, product)")
    yield fused(first, Add=0)
    swap = "scale = Mul(w_scale, x_scale)"
    yield linear("scales-swapped", "The scale of the weights may come before that of the input.", join=swap)
    purpose = "A row of scales that comes first is still that of the weights."
    yield linear("scales-swapped-per-channel", purpose, parameters=[N], bias=[N], join=swap)
    yield linear(
        "scales-one-by-one",
        "The sums may be multiplied by one scale and then by the other.",
        parameters=[N],
        join="partly = Mul(wide, x_scale)",
        rescale="product = Mul(partly, w_scale)",
    )
    yield linear(
        "input-on-the-right",
        "The weights may be the left operand, with a scale for each of their rows.",
        feeds=runs(K, M),
        size=(N, K),
        signed=False,
        constants={"w_scale": scales(N, 1)},
        multiply="sums = MatMulInteger(w, q, w_zero, x_zero)",
    )


def _zero_points() -> Iterator[Recipe]:
    purpose = "Symmetric weights need no zero point."
    yield fused(linear("no-weight-zero-point", purpose, bias=[N], multiply="sums = MatMulInteger(q, w, x_zero)"), Add=0)
    for name, purpose, operands in (
        ("no-zero-points", "A zero point that the graph does not subtract stays in the sums.", "q, w"),
        ("no-input-zero-point", "The input's zero point may be omitted before that of the weights.", "q, w, , w_zero"),
        ("foreign-zero-point", "A zero point that is not the quantization's own is the one to subtract.", "q, w, own"),
    ):
        multiply = f"sums = MatMulInteger({operands})"
        layer = linear(name, purpose, signed=False, constants={"own": zero_points()}, multiply=multiply)
        # With this reader the quantization has three, as many as in a layer that can be fused whole.
        yield layer.vary(second_reader("x_zero")).rewritten({"DynamicQuantizeMatMul": 0}, since="extended")
    yield linear(
        "zero-points-swapped",
        "Zero points go by their position, wherever they come from.",
        signed=False,
        multiply="sums = MatMulInteger(q, w, w_zero, x_zero)",
    )
    yield linear(
        "per-row-zero-point",
        "An input that is quantized token by token has a zero point and a scale for each row.",
        feeds=[{"q": quantized(M, K), "x_scale": scales(M, 1), "x_zero": zero_points(M)}] * 2,
        quantize="",
    ).stating(upstream=("https://github.com/microsoft/onnxruntime/issues/27897",))


def _other_types() -> Iterator[Recipe]:
    def scaled_in(name: str, dtype: type[np.floating], to: int) -> Recipe:
        return linear(
            f"scaled-in-{name}",
            f"Sums that are scaled in {dtype.__name__} give a result of that type.",
            constants={"w": quantized(K, N, dtype=np.int8).sample(name) // 4, "w_scale": dtype(1 / 128)},
            widen=f"wide = Cast <to = {to}> (sums)",
            join=f"cast_scale = Cast <to = {to}> (x_scale)  scale = Mul(cast_scale, w_scale)",
        )

    yield unfused(scaled_in("fp64", np.float64, 11))
    yield scaled_in("fp16", np.float16, 10)
    yield unfused(
        linear(
            "scaled-in-int64",
            "Fixed-point rescaling multiplies the sums by integers.",
            feeds=[{**run, "gain": gain} for run, gain in zip(runs(M, K), (1_000_003, -7), strict=True)],
            constants={"w_scale": [3, 5, 7, 11, 13]},
            widen="wide = Cast <to = 7> (sums)",
            join="scale = Mul(gain, w_scale)",
        )
    )
    yield linear(
        "sums-through-bool",
        "A Cast that loses values is not skipped on the way to float.",
        widen="flag = Cast <to = 9> (sums)  wide = Cast <to = 1> (flag)",
    )
    yield linear(
        "integer-bias",
        "A bias in int32 is added before the scaling.",
        constants={"offset": np.array([900, -4000, 17, 2500, -1], np.int32)},
        widen="shifted = Add(sums, offset)  wide = Cast <to = 1> (shifted)",
    )


def _look_alikes() -> Iterator[Recipe]:
    yield linear("scale-squared", "The input's scale may serve for both.", join="scale = Mul(x_scale, x_scale)")
    for name, purpose, finish in (
        ("added-to-itself", "A product that is added to itself has no bias.", "y = Add(product, product)"),
        ("scaled-after-bias", "A later factor scales the bias too.", "sum = Add(product, bias)  y = Mul(sum, bias)"),
    ):
        yield linear(name, purpose, bias=[N], finish=finish)
    yield linear(
        "levels-transposed",
        "A Transpose may stand between the levels and their product.",
        feeds=runs(K, K),
        multiply="turned = Transpose(q)  sums = MatMulInteger(turned, w, x_zero, w_zero)",
    )
    yield linear(
        "quantized-in-branch",
        "An If that gives levels, a scale and a zero point is no DynamicQuantizeLinear.",
        feeds=[{**run, "plain": plain} for run, plain in zip(runs(M, K), (True, False), strict=True)],
        quantize="""q, x_scale, x_zero = If <
            then_branch = as_is () => (uint8[3, 7] a, float b, uint8 c) { a, b, c = DynamicQuantizeLinear(x) },
            else_branch = negated () => (uint8[3, 7] d, float e, uint8 f) {
                minus = Neg(x)  d, e, f = DynamicQuantizeLinear(minus)
            }> (plain)""",
    )


def _quantized_elsewhere() -> Iterator[Recipe]:
    for name, dtype in (("uint8", np.uint8), ("int8", np.int8)):
        given = {"q": quantized(M, K, dtype=dtype), "x_scale": scales(), "x_zero": zero_points(dtype=dtype)}
        purpose = f"An input may arrive in {name}, with its scale and its zero point."
        layer = linear(f"fed-{name}-levels", purpose, feeds=[given] * 2, parameters=[N], bias=[N], quantize="")
        yield layer.rewritten({"MatMulIntegerToFloat": 1, "MatMulInteger|Add": 0}, since="extended")
    yield linear(
        "fed-int8-levels-uint8-weights",
        "An int8 input may meet uint8 weights.",
        feeds=[given] * 2,
        signed=False,
        quantize="",
    )
    yield linear(
        "fixed-quantization",
        "A QuantizeLinear keeps the scale that it is given, and clips what lies outside.",
        feeds=[{"x": floats(M, K), "x_scale": scale} for scale in (1 / 128, 1 / 32)],
        constants={"x_zero": zero_points()},
        quantize="q = QuantizeLinear(x, x_scale, x_zero)",
    ).rewritten({"DynamicQuantizeMatMul": 0, "MatMulIntegerToFloat": 1}, since="extended")


def recipes() -> Iterator[Recipe]:
    yield from _readers_and_scopes()
    yield from _operand_orders()
    yield from _zero_points()
    yield from _other_types()
    yield from _look_alikes()
    yield from _quantized_elsewhere()
