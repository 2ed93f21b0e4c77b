"""MatMulInteger in every pair of types. The sums are exact, so a single wrong lane shows."""

from collections.abc import Iterator
from itertools import product

from epgate.recipes.families.dql._inputs import quantized, zero_points
from epgate.recipes.grids.dql._sizes import AMX_REPORT, INNER_AND_COLUMNS, ROWS, TYPE_PAIRS, full_range, pair_name
from epgate.recipes.grids.graphs import call, grid_case, linked
from epgate.recipes.recipe import Recipe


def _product(left: str, right: str, inner: int, columns: int) -> Recipe:
    return grid_case(
        f"large-matmul-{pair_name(left, right)}-k{inner}-n{columns}",
        f"MatMulInteger multiplies from 1 to 67 rows of {left} by {right}[{inner}, {columns}], packed and fed.",
        {
            "packed": call("MatMulInteger", "a", "w", "a_zero", "w_zero"),
            "by_column": call("MatMulInteger", "a", "w", "a_zero", "column_zeros"),
            "symmetric": call("MatMulInteger", "a", "w"),
            "fed": call("MatMulInteger", "a", "b", "a_zero", "w_zero"),
        },
        *({"a": full_range(rows, inner, dtype=left), "b": quantized(inner, columns, dtype=right)} for rows in ROWS),
        constants={
            "w": quantized(inner, columns, dtype=right),
            "a_zero": zero_points(dtype=left),
            "w_zero": zero_points(dtype=right),
            "column_zeros": zero_points(columns, dtype=right),
        },
        opset=10,
    )


def _batched() -> Iterator[Recipe]:
    shapes = {"heads": ((2, 3, 33, 24), (2, 3, 24, 35)), "shared-right": ((3, 17, 72), (72, 28))}
    for (left, right), (name, (a, b)) in product(TYPE_PAIRS, shapes.items()):
        yield grid_case(
            f"large-matmul-{pair_name(left, right)}-batch-{name}",
            f"MatMulInteger broadcasts {left}{list(a)} against {right}{list(b)}.",
            {"y": call("MatMulInteger", "a", "b", "a_zero", "b_zero")},
            {"a": full_range(*a, dtype=left), "b": quantized(*b, dtype=right)},
            constants={"a_zero": zero_points(dtype=left), "b_zero": zero_points(dtype=right)},
            opset=10,
        )


def recipes() -> Iterator[Recipe]:
    for (left, right), sizes in product(TYPE_PAIRS, INNER_AND_COLUMNS):
        case = _product(left, right, *sizes)
        is_reported = (left, right, sizes) in (("uint8", "uint8", (8, 28)), ("uint8", "int8", (256, 200)))
        yield linked(case, AMX_REPORT) if is_reported else case
    yield from _batched()
