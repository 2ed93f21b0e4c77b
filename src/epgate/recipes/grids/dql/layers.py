"""DynamicQuantizeLinear at real lengths, and the linear layers that the optimizer makes one node of."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from epgate.recipes.data import Draw, floats
from epgate.recipes.families.dql._inputs import activations, quantized, scales, zero_points
from epgate.recipes.grids.dql._sizes import INNER_AND_COLUMNS, TYPE_PAIRS, full_range, pair_name
from epgate.recipes.grids.graphs import call, grid_case
from epgate.recipes.recipe import Recipe
from epgate.tensors.values import Array

_LENGTHS = {
    "vectors": (2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65),
    "blocks": (127, 128, 129, 255, 257, 1023, 1025),
    "tasks": (4095, 4097, 16385, 70001),
}
_LINEAR = """q, x_scale, x_zero = DynamicQuantizeLinear(x)  sums = MatMulInteger(q, w, x_zero, w_zero)
             wide = Cast <to = 1> (sums)  scale = Mul(x_scale, w_scale)  product = Mul(wide, scale)"""


def _with_ends_at(length: int, place: str) -> Draw:
    """Activations whose only smallest and largest values stand where a search for them may not look."""

    def make(random: np.random.RandomState) -> Array:
        values = activations(length).make(random)
        ends, others = np.sort(values)[[0, -1]], np.delete(values, [values.argmin(), values.argmax()])
        return np.insert(others, {"head": 0, "middle": length // 2 - 1, "tail": length - 2}[place], ends)

    return Draw(make)


def _quantizing() -> Iterator[Recipe]:
    for (span, lengths), place in product(_LENGTHS.items(), ("head", "middle", "tail")):
        yield grid_case(
            f"large-quantize-{span}-ends-in-{place}",
            f"DynamicQuantizeLinear finds its range in the {place} of {lengths[0]} to {lengths[-1]} values.",
            {"y, scale, zero_point": call("DynamicQuantizeLinear", "x")},
            *({"x": _with_ends_at(length, place)} for length in lengths),
            opset=11,
            atol=0,
        )


def _linear(dtype: str, inner: int, columns: int, *, per_column: bool) -> Recipe:
    shape, how = ((columns,), "column") if per_column else ((), "tensor")
    return grid_case(
        f"large-linear-{dtype}-per-{how}-k{inner}-n{columns}",
        f"A quantized linear layer of {dtype}[{inner}, {columns}], with a scale per {how}, takes 1 to 48 rows.",
        {"y": call("Add", "product", "bias")},
        {"x": activations(1, 1, inner)},
        {"x": activations(1, 32, inner, zero_point=170, step=0.0061)},
        {"x": activations(2, 24, inner)},
        before=_LINEAR,
        constants={
            "w": quantized(inner, columns, dtype=dtype),
            "w_zero": zero_points(*shape, dtype=dtype),
            "w_scale": scales(*shape),
            "bias": floats(columns),
        },
        about=["DynamicQuantizeLinear", "MatMulInteger"],
    )


def _to_float() -> Iterator[Recipe]:
    for (left, right), (inner, columns) in product(TYPE_PAIRS, ((8, 28), (65, 47), (256, 200))):
        inputs = ("a", "w", "a_scale", "w_scale", "a_zero", "w_zero", "bias")
        yield grid_case(
            f"large-to-float-{pair_name(left, right)}-k{inner}-n{columns}",
            f"MatMulIntegerToFloat scales each column of a product of {left} and {right}[{inner}, {columns}].",
            {"y": call("com.microsoft.MatMulIntegerToFloat", *inputs)},
            *({"a": full_range(rows, inner, dtype=left)} for rows in (1, 32, 48)),
            constants={
                "w": quantized(inner, columns, dtype=right),
                "a_scale": scales(),
                "w_scale": scales(columns),
                "a_zero": zero_points(dtype=left),
                "w_zero": zero_points(columns, dtype=right),
                "bias": floats(columns),
            },
        )


def recipes() -> Iterator[Recipe]:
    yield from _quantizing()
    for dtype, (number, sizes) in product(("uint8", "int8"), enumerate(INNER_AND_COLUMNS[2::2])):
        yield _linear(dtype, *sizes, per_column=number % 3 > 0)
    yield from _to_float()
