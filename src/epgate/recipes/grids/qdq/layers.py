"""Layers between quantization nodes, which the optimizer turns into integer kernels, and QLinearMatMul itself."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import product

import numpy as np

from epgate.recipes.data import Data, integers
from epgate.recipes.families.dql._inputs import quantized
from epgate.recipes.grids.dql._sizes import AMX_REPORT, INNER_AND_COLUMNS, TYPE_PAIRS, full_range, pair_name
from epgate.recipes.grids.graphs import Attributes, call, grid_case, linked
from epgate.recipes.recipe import Recipe

_STEP, _WEIGHT_STEP = 2.0**-4, 2.0**-6
_PAIRS = (("uint8", "int8"), ("uint8", "uint8"), ("int8", "int8"))
_SAME: Attributes = {"pads": [1, 1, 1, 1]}
# Each has its kernel, its attributes, and rows of channels, filters and groups.
_CONVS: dict[str, tuple[tuple[int, ...], Attributes, tuple[tuple[int, int, int], ...]]] = {
    "pointwise": ((1, 1), {}, ((8, 20, 1), (16, 24, 1), (24, 28, 1), (64, 60, 1), (65, 33, 1), (256, 200, 1))),
    "3x3": ((3, 3), _SAME, ((3, 32, 1), (8, 8, 1), (16, 24, 1), (17, 31, 1), (32, 64, 1), (32, 48, 2))),
    "3x3-strided": ((3, 3), {**_SAME, "strides": [2, 2]}, ((3, 24, 1), (32, 32, 32))),
    "depthwise": ((3, 3), _SAME, ((7, 7, 7), (16, 16, 16), (24, 24, 24), (48, 48, 48), (67, 67, 67))),
    "5x5": ((5, 5), {"pads": [2, 2, 2, 2]}, ((32, 32, 32), (4, 20, 1))),
    "signal": ((5,), {"pads": [2, 2]}, ((32, 28, 1), (24, 24, 24))),
}
_IMAGES = {1: ((1, 201), (2, 17)), 2: ((1, 7, 29), (2, 4, 8))}


def _middle(dtype: str, offset: int = 0) -> Data:
    return np.array((128 if dtype == "uint8" else 0) + offset, dtype)


def _product_constants(left: str, right: str, shape: Sequence[int], inner: int) -> dict[str, Data]:
    """The output's step spreads the sums over its type, and lets a few saturate."""
    spread = 74 * (74 if right == "uint8" else 37) * math.sqrt(inner)
    return {
        "x_scale": _STEP,
        "x_zero": _middle(left, -6),
        "w": quantized(*shape, dtype=right),
        "w_scale": _WEIGHT_STEP,
        "w_zero": _middle(right, 4 * (right == "uint8")),
        "y_scale": _STEP * _WEIGHT_STEP * 2.0 ** round(math.log2(spread / 48)),
        "y_zero": _middle(left, 10),
    }


def _between(
    name: str, purpose: str, nodes: str, feeds: Sequence[Mapping[str, Data]], constants: Mapping[str, Data], op: str
) -> Recipe:
    """`nodes` make `result` of `real`, which is the input as floats."""
    return grid_case(
        f"large-{name}",
        purpose,
        {"y": call("QuantizeLinear", "result", "y_scale", "y_zero")},
        *feeds,
        before=f"real = DequantizeLinear(x, x_scale, x_zero)  {nodes}",
        constants=constants,
        about=[op],
    )


def _convs() -> Iterator[Recipe]:
    for (left, right), (name, (kernel, attributes, rows)) in product(_PAIRS, _CONVS.items()):
        for number, (channels, filters, group) in enumerate(rows):
            shape = (filters, channels // group, *kernel)
            constants = _product_constants(left, right, shape, math.prod(shape[1:]))
            scales = np.resize(np.array([_WEIGHT_STEP, _WEIGHT_STEP / 2], np.float32), filters if number % 2 else ())
            constants |= {
                "w_scale": scales,
                "w_zero": np.full(scales.shape, constants["w_zero"]),
                "b": integers(filters, low=-3000, high=3000, dtype=np.int32),
                "b_scale": np.float32(_STEP) * scales,
            }
            case = _between(
                f"conv-{pair_name(left, right)}-{name}-{channels}-to-{filters}",
                f"A Conv `{name}` by {right} filters takes {channels} channels of {left} to {filters}.",
                f"""filters = DequantizeLinear <axis = 0> (w, w_scale, w_zero)
                    bias = DequantizeLinear <axis = 0> (b, b_scale)
                    result = {call("Conv", "real", "filters", "bias", group=group, **attributes)}""",
                [{"x": full_range(batch, channels, *image, dtype=left)} for batch, *image in _IMAGES[len(kernel)]],
                constants,
                "Conv",
            )
            yield linked(case, AMX_REPORT) if (left, right, name, filters) == ("uint8", "int8", "3x3", 24) else case


def _products() -> Iterator[Recipe]:
    for (left, right), (inner, columns) in product(TYPE_PAIRS, INNER_AND_COLUMNS[2::3]):
        name = f"{pair_name(left, right)}-k{inner}-n{columns}"
        feeds = [{"x": full_range(rows, inner, dtype=left)} for rows in (1, 32, 48)]
        constants = _product_constants(left, right, (inner, columns), inner)
        yield grid_case(
            f"large-qlinear-matmul-{name}",
            f"QLinearMatMul rounds a product of {left} and {right}[{inner}, {columns}].",
            {"y": call("QLinearMatMul", "x", *constants)},
            *feeds,
            constants=constants,
        )
        if (left, right) in _PAIRS and inner % 8:
            yield _between(
                f"gemm-{name}",
                f"A Gemm of {left} by {right}[{columns}, {inner}] transposes its weights, and adds a bias.",
                """weights = DequantizeLinear(w, w_scale, w_zero)  bias = DequantizeLinear(b, b_scale)
                   result = Gemm <transB = 1> (real, weights, bias)""",
                feeds,
                _product_constants(left, right, (columns, inner), inner)
                | {"b": integers(columns, low=-3000, high=3000, dtype=np.int32), "b_scale": _STEP * _WEIGHT_STEP},
                "Gemm",
            )


def _others() -> Iterator[Recipe]:
    other = "second = DequantizeLinear(z, z_scale, x_zero)"
    lengths: list[tuple[int, ...]] = [(length,) for length in (1, 7, 8, 9, 17, 33, 65, 4099)]
    images: list[tuple[int, ...]] = [(1, 5, 8, 8), (2, 67, 8, 16)]
    for dtype, (name, (op, nodes, shapes, step)) in product(
        ("uint8", "int8"),
        {
            "add": ("Add", f"{other}  result = Add(real, second)", lengths, 2 * _STEP),
            "mul": ("Mul", f"{other}  result = Mul(real, second)", lengths, 2 * _STEP),
            "concat": ("Concat", f"{other}  result = Concat <axis = 0> (real, second)", lengths, _STEP),
            "leaky-relu": ("LeakyRelu", "result = LeakyRelu <alpha = 0.25> (real)", lengths, _STEP / 2),
            "max-pool": ("MaxPool", "result = MaxPool <kernel_shape = [3, 3]> (real)", images, _STEP),
            "average-pool": ("AveragePool", "result = AveragePool <kernel_shape = [2, 2]> (real)", images, _STEP / 2),
            "global-pool": ("GlobalAveragePool", "result = GlobalAveragePool(real)", images, _STEP / 4),
        }.items(),
    ):
        steps: dict[str, Data] = {"x_scale": _STEP, "z_scale": _STEP / 2, "y_scale": step}
        yield _between(
            f"{name}-{dtype}",
            f"{op} between quantization nodes rounds {dtype} alike in its vectors and in their tails.",
            nodes,
            [{"x": full_range(*shape, dtype=dtype), "z": full_range(*shape, dtype=dtype)} for shape in shapes],
            steps | {"x_zero": _middle(dtype, -6), "y_zero": _middle(dtype, -6)},
            op,
        )


def recipes() -> Iterator[Recipe]:
    yield from _convs()
    yield from _products()
    yield from _others()
