"""Transpose, Concat, Split, Slice, Pad, Expand, Tile and their like, for each width of element."""

from collections.abc import Callable, Iterator, Mapping
from itertools import permutations, product

import numpy as np

from epgate.recipes.data import Data
from epgate.recipes.grids.draws import anything, int64s
from epgate.recipes.grids.graphs import call, grid_case, label
from epgate.recipes.recipe import Recipe

_WIDTHS = ("uint8", "float16", "float32", "int64")
_END = 2**31


def _transposes(dtype: str) -> Iterator[Recipe]:
    matrices = ((4, 4), (7, 9), (8, 8), (16, 16), (15, 33), (17, 24), (64, 3), (3, 200), (130, 67))
    yield grid_case(
        f"large-transpose-matrix-{dtype}",
        f"Transpose turns matrices of {dtype} whose sides lie around the tiles of 4, 8 and 16.",
        {"y": call("Transpose", "x")},
        *({"x": anything(dtype, *shape)} for shape in matrices),
    )
    for shape, perms in (
        ((9, 17, 35), list(permutations(range(3)))[1:]),
        ((2, 19, 12, 16), [(0, 2, 3, 1), (0, 3, 1, 2), (0, 2, 1, 3), (2, 0, 3, 1), (3, 2, 1, 0)]),
        ((2, 3, 7, 4, 9, 4), [(0, 1, 3, 2, 4, 5), (0, 3, 4, 1, 5, 2), (0, 1, 4, 2, 5, 3)]),
    ):
        yield grid_case(
            f"large-transpose-rank{len(shape)}-{dtype}",
            f"Transpose moves one axis or several of {dtype}{list(shape)}.",
            {label("perm", perm): call("Transpose", "x", perm=perm) for perm in perms},
            {"x": anything(dtype, *shape)},
        )


def _joins(dtype: str) -> Iterator[Recipe]:
    shape = (5, 23, 37)
    yield grid_case(
        f"large-concat-{dtype}",
        f"Concat joins thick and thin pieces of {dtype} along each axis.",
        {f"axis{axis}": call("Concat", "x", f"thin{axis}", "z", axis=axis) for axis in range(3)},
        {
            "x": anything(dtype, *shape),
            "z": anything(dtype, *shape),
            **{f"thin{axis}": anything(dtype, *shape[:axis], 1, *shape[axis + 1 :]) for axis in range(3)},
        },
    )
    sizes = ((1, 4, 2), (16, 1, 14), (33, 31, 3))
    yield grid_case(
        f"large-split-{dtype}",
        f"Split cuts {dtype}[7, 31, 67] into uneven pieces along each axis.",
        {
            ", ".join(f"axis{axis}_piece{piece}" for piece in range(3)): call("Split", "x", f"sizes{axis}", axis=axis)
            for axis in range(3)
        },
        {"x": anything(dtype, 7, 31, 67)},
        constants={f"sizes{axis}": int64s(*sizes[axis]) for axis in range(3)},
    )


def _slices(dtype: str) -> Iterator[Recipe]:
    # Starts, ends, axes and steps.
    slices = {
        "planes": ([1], [-1], [0], [1]),
        "rows": ([3], [20], [1], [1]),
        "columns": ([1], [66], [2], [1]),
        "one_column": ([-1], [_END], [2], [1]),
        "every_other": ([0, 1], [_END, _END], [1, 2], [2, 2]),
        "reversed": ([-1], [-_END], [2], [-1]),
        "backward_rows": ([-2, 5], [0, 60], [1, 2], [-3, 1]),
    }
    parts = ("starts", "ends", "axes", "steps")
    yield grid_case(
        f"large-slice-{dtype}",
        f"Slice takes blocks, strides and reversals of {dtype}[5, 29, 67].",
        {name: call("Slice", "x", *(f"{name}_{part}" for part in parts)) for name in slices},
        {"x": anything(dtype, 5, 29, 67)},
        constants={
            f"{name}_{part}": int64s(*values)
            for name, row in slices.items()
            for part, values in zip(parts, row, strict=True)
        },
    )


def _by_constants(
    op: str, dtype: str, what: str, rows: Mapping[str, tuple[tuple[int, ...], tuple[int, ...]]]
) -> Recipe:
    """Each row has the shape of an input, and the op's second input."""
    return grid_case(
        f"large-{op}-{dtype}",
        f"{op} {what} of {dtype} thousands of times.",
        {name: call(op, f"{name}_x", f"{name}_by") for name in rows},
        {f"{name}_x": anything(dtype, *shape) for name, (shape, _) in rows.items()},
        constants={f"{name}_by": int64s(*by) for name, (_, by) in rows.items()},
    )


def _repeats(dtype: str) -> Iterator[Recipe]:
    expansions = {
        "scalar": ((1,), (4099,)),
        "row": ((1, 37), (131, 37)),
        "column": ((1031, 1), (1031, 5)),
        "middle": ((7, 1, 33), (7, 21, 33)),
        "alternate": ((1, 9, 1, 5), (3, 9, 35, 5)),
    }
    yield _by_constants("Expand", dtype, "repeats scalars, rows, columns and inner axes", expansions)
    tilings = {
        "whole": ((3, 37), (41, 1)),
        "batched": ((7, 1, 33), (2, 11, 1)),
        "columns": ((131, 1), (1, 35)),
        "every_axis": ((3, 5, 9), (2, 3, 7)),
    }
    yield _by_constants("Tile", dtype, "repeats whole tensors, batches and single values", tilings)


def _pads() -> Iterator[Recipe]:
    counts = {
        "image": (0, 0, 3, 3, 0, 0, 3, 3),
        "uneven": (0, 0, 0, 17, 0, 0, 5, 1),
        "rows": (0, 0, 2, 0, 0, 0, 1, 0),
        "channels": (0, 1, 0, 0, 0, 2, 0, 0),
    }
    for mode, dtype in product(("constant", "reflect", "edge", "wrap"), ("uint8", "float32", "int64")):
        constants: dict[str, Data] = {f"{name}_pads": int64s(*pads) for name, pads in counts.items()}
        value = ["value"] if mode == "constant" else []
        yield grid_case(
            f"large-pad-{mode}-{dtype}",
            f"Pad in the mode `{mode}` surrounds the inner and the outer axes of {dtype}[2, 3, 19, 37].",
            {name: call("Pad", "x", f"{name}_pads", *value, mode=mode) for name in counts},
            {"x": anything(dtype, 2, 3, 19, 37)},
            constants={**constants, "value": anything(dtype)},
            opset=19 if mode == "wrap" else 13,
        )


def _blocks() -> Iterator[Recipe]:
    for dtype in ("float32", "float64"):
        yield grid_case(
            f"large-depth-and-space-{dtype}",
            f"DepthToSpace and SpaceToDepth move blocks of 2 and 3 in {dtype}[1, 36, 6, 30].",
            {
                **{
                    f"{mode.lower()}{size}": call("DepthToSpace", "x", blocksize=size, mode=mode)
                    for mode, size in product(("DCR", "CRD"), (2, 3))
                },
                **{f"depth{size}": call("SpaceToDepth", "x", blocksize=size) for size in (2, 3)},
            },
            {"x": anything(dtype, 1, 36, 6, 30)},
        )
    for dtype in ("float32", "int64"):
        yield grid_case(
            f"large-trilu-{dtype}",
            f"Trilu keeps either triangle of a batch of {dtype} matrices of 35 by 67.",
            {"upper": call("Trilu", "x", "k"), "lower": call("Trilu", "x", "k", upper=0)},
            *({"x": anything(dtype, 2, 35, 67), "k": k} for k in (1, -17)),
            opset=14,
        )


def _ranges() -> Iterator[Recipe]:
    """Float steps are powers of two, so that adding them up gives what multiplying does."""
    for dtype, start, delta in (
        ("int16", -30000, 7),
        ("int32", 2**31 - 1, -3),
        ("int64", 2**40 + 1, 2**33 + 1),
        ("float32", -100.5, 0.125),
        ("float64", 2**40, -0.25),
    ):
        rows = ({"start": start, "limit": start + count * delta, "delta": delta} for count in (17, 1000, 4099))
        yield grid_case(
            f"large-range-{dtype}",
            f"Range counts up to 4,099 values of {dtype} from {start} in steps of {delta}.",
            {"y": call("Range", "start", "limit", "delta")},
            *({key: np.array(value, dtype) for key, value in row.items()} for row in rows),
            rtol=0,
            atol=0,
        )


def recipes() -> Iterator[Recipe]:
    tables: tuple[Callable[[str], Iterator[Recipe]], ...] = (_transposes, _joins, _slices, _repeats)
    for table, dtype in product(tables, _WIDTHS):
        yield from table(dtype)
    yield from _slices("string")
    yield from _pads()
    yield from _blocks()
    yield from _ranges()
