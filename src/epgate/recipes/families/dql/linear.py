"""The subgraph that ONNX Runtime's quantizer writes for a linear layer."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from epgate.recipes.data import Data, floats
from epgate.recipes.families.dql._inputs import activations, quantized, runs, scales, zero_points
from epgate.recipes.recipe import Recipe, recipe
from epgate.recipes.variations import fed, tapped

_M, _K, _N = 3, 7, 5
_ABOUT = ("DynamicQuantizeLinear", "MatMulInteger")


def linear(
    name: str,
    purpose: str,
    *,
    feeds: Sequence[Mapping[str, Data]] = runs(2, _M, _K),
    size: tuple[int, int] = (_K, _N),
    signed: bool = True,
    parameters: Sequence[int] = (),
    bias: Sequence[int] | None = None,
) -> Recipe:
    """A quantized linear layer. `parameters` is the shape of the weights' scale and zero point.

    As in the quantizer, int8 weights are symmetric about a zero point of 0, and uint8 weights are not.
    """
    constants: dict[str, Data] = {
        "w": quantized(*size, dtype=np.int8 if signed else np.uint8),
        "w_scale": scales(*parameters),
        "w_zero": np.zeros(parameters, np.int8) if signed else zero_points(*parameters),
    }
    if bias is not None:
        constants["bias"] = floats(*bias)
    graph = f"""(x) => (y) {{
        q, x_scale, x_zero = DynamicQuantizeLinear(x)
        sums = MatMulInteger(q, w, x_zero, w_zero)
        wide = Cast <to = 1> (sums)
        scale = Mul(x_scale, w_scale)
        {"y = Mul(wide, scale)" if bias is None else "product = Mul(wide, scale)  y = Add(product, bias)"}
    }}"""
    return recipe(f"linear-{name}", purpose, graph, *feeds, constants=constants, about=_ABOUT)


def _layers() -> Iterator[Recipe]:
    yield linear("int8", "The quantizer's default is int8 weights with one scale.")
    yield linear("uint8", "uint8 weights have a zero point to subtract.", signed=False)
    yield linear("one-element-parameters", "A scale and a zero point may be vectors of one.", parameters=[1])
    biased = linear("int8-bias", "The bias is added after the scaling.", bias=[_N])
    yield biased
    yield biased.vary(tapped("x_scale"))
    yield linear("int8-per-channel", "Each column of the weights has its own scale.", parameters=[_N])
    full = linear(
        "uint8-per-channel-bias",
        "Each column has its own scale, zero point and bias.",
        signed=False,
        parameters=[_N],
        bias=[_N],
    )
    yield full
    yield full.vary(fed("w", "w_scale", "w_zero"))
    yield linear(
        "square-per-channel",
        "Scales follow the columns, even where the rows are as many.",
        feeds=runs(_N, _N),
        size=(_N, _N),
        parameters=[_N],
    )
    yield linear(
        "past-one-tile",
        "Scales and biases stay with their columns past a kernel's first 16.",
        feeds=runs(7, 21),
        size=(21, 19),
        parameters=[19],
        bias=[19],
    )
    yield linear("bias-raises-rank", "A bias of a higher rank adds an axis.", feeds=runs(_M, _K), bias=[1, 1, _N])


def _layer_inputs() -> Iterator[Recipe]:
    first = activations(_M, _K)
    for name, purpose, then in (
        ("all-zero", "An input of zeros leaves the bias alone.", np.zeros((_M, _K), np.float32)),
        ("positive", "An input after a Relu has a zero point of 0.", activations(_M, _K, zero_point=0)),
        ("negative", "A negative input has a zero point of 255.", activations(_M, _K, zero_point=255)),
        ("one-token", "One token follows a prompt, as in decoding.", activations(1, _K, zero_point=140)),
        ("empty-batch", "An empty batch gives an empty result.", np.zeros((0, _K), np.float32)),
    ):
        yield linear(name, purpose, feeds=[{"x": first}, {"x": then}], bias=[_N])
    ties = np.array([[-101, 154, 0.5, 1.5, 2.5, -0.5, -1.5], [-101.5, 153.5, 0, 3.5, 4.5, -2.5, 9]], np.float32) / 16
    purpose = "A fused layer rounds ties to even and saturates, as DynamicQuantizeLinear does."
    yield linear("ties", purpose, feeds=[{"x": row[np.newaxis]} for row in ties])


def _two_activations() -> Recipe:
    return recipe(
        "linear-two-activations",
        "In attention, both sides of a product are quantized at run time.",
        """(x, keys) => (y) {
            q, x_scale, x_zero = DynamicQuantizeLinear(x)
            k, k_scale, k_zero = DynamicQuantizeLinear(keys)
            sums = MatMulInteger(q, k, x_zero, k_zero)
            wide = Cast <to = 1> (sums)
            scale = Mul(x_scale, k_scale)
            y = Mul(wide, scale)
        }""",
        *({**run, "keys": activations(2, _K, _N, zero_point=150, step=0.009)} for run in runs(2, _M, _K)),
        about=_ABOUT,
    )


def recipes() -> Iterator[Recipe]:
    yield from _layers()
    yield from _layer_inputs()
    yield _two_activations()
