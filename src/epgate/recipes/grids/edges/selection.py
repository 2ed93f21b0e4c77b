"""Clip and Where, which pass on one of their inputs unchanged."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from epgate.recipes.grids.edges._values import FLOATS, edges, in_every_lane, is_number, rotations, showing_signs, width
from epgate.recipes.grids.graphs import call, grid_case, linked
from epgate.recipes.recipe import Recipe


def _clips(dtype: str) -> Iterator[Recipe]:
    """An omitted bound is the type's largest finite value, so `x` holds no infinity where one is omitted."""
    values = edges(dtype, is_number)
    x = in_every_lane(values)[0]
    bounds = values[:: len(values) // 4]
    yield grid_case(
        f"clip-{dtype}",
        f"Clip holds the edges of {dtype} in every lane between fed bounds that are edges too.",
        {"y": call("Clip", "x", "low", "high")},
        *({"x": x, "low": low, "high": high} for low, high in combinations(bounds, 2)),
        rtol=0,
        atol=0,
    )
    yield grid_case(
        f"clip-{dtype}-constant-bounds",
        f"Clip holds the finite edges of {dtype} in every lane to small constant bounds, on both sides or on one.",
        {
            "both": call("Clip", "x", "low", "high"),
            "floor": call("Clip", "x", "low"),
            "ceiling": call("Clip", "x", '""', "high"),
        },
        *({"x": finite} for finite in in_every_lane(values[np.isfinite(values)])),
        constants={"low": np.array(1, dtype), "high": np.array(6, dtype)},
        rtol=0,
        atol=0,
    )


def _where(dtype: str) -> Recipe:
    values = edges(dtype)
    x = rotations(values, width(dtype))
    case = grid_case(
        f"where-{dtype}",
        f"Where passes on the edges of {dtype} from either side in every lane, and nothing of the other side.",
        {
            "rows": call("Where", "mask", "x", "y"),
            "scalar_right": call("Where", "mask", "x", "each"),
            "scalar_left": call("Where", "mask", "each", "y"),
        },
        *(
            {"mask": np.indices(x.shape)[1] % 2 == parity, "x": x, "y": x[::-1].copy(), "each": values[:, None]}
            for parity in (0, 1)
        ),
        rtol=0,
        atol=0,
    )
    return showing_signs(case, "rows", "scalar_right", "scalar_left") if dtype in FLOATS else case


def recipes() -> Iterator[Recipe]:
    for dtype in (*FLOATS, "int8", "uint8", "int32", "uint32", "int64", "uint64"):
        for case in _clips(dtype):
            yield linked(case, "pull/25280") if dtype == "int64" else case
    for dtype in (*FLOATS, "uint8", "int32", "int64"):
        yield _where(dtype)
