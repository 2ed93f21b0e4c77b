"""Gather, GatherElements, GatherND and OneHot with thousands of indices, half of them negative."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from epgate.recipes.data import Draw, integers
from epgate.recipes.grids.draws import anything, positions
from epgate.recipes.grids.graphs import call, grid_case
from epgate.recipes.recipe import Recipe

_TYPES = (("uint8", "int64"), ("float16", "int32"), ("float32", "int64"), ("float32", "int32"), ("int64", "int64"))
_SHAPE = (7, 19, 35)


def _tuples(*shape: int, within: tuple[int, ...]) -> Draw:
    """Indices into several axes, along a last axis of their own."""
    return Draw(lambda random: np.stack([positions(*shape, within=length).make(random) for length in within], -1))


def _along_each_axis(dtype: str, index: str) -> Iterator[Recipe]:
    x = anything(dtype, *_SHAPE)
    yield grid_case(
        f"large-gather-{dtype}-by-{index}",
        f"Gather copies planes, rows and single values of {dtype}{list(_SHAPE)} by {index} indices.",
        {f"axis{axis}": call("Gather", "x", f"at{axis}", axis=axis) for axis in range(3)},
        {"x": x, **{f"at{axis}": positions(3, n, within=n, dtype=index) for axis, n in enumerate(_SHAPE)}},
    )
    shapes = ((9, 19, 35), (6, 33, 17), (7, 18, 67))
    yield grid_case(
        f"large-gather-elements-{dtype}-by-{index}",
        f"GatherElements reads {dtype}{list(_SHAPE)} along each axis, by {index} indices of other shapes.",
        {f"axis{axis}": call("GatherElements", "x", f"at{axis}", axis=axis) for axis in range(3)},
        {"x": x, **{f"at{axis}": positions(*shapes[axis], within=n, dtype=index) for axis, n in enumerate(_SHAPE)}},
    )
    if index == "int64":
        yield grid_case(
            f"large-gather-nd-{dtype}",
            f"GatherND reads rows and single values of {dtype}{list(_SHAPE)}, with and without batch axes.",
            {
                "rows": call("GatherND", "x", "of_rows"),
                "values": call("GatherND", "x", "of_values"),
                "batched_rows": call("GatherND", "x", "in_planes", batch_dims=1),
                "batched_values": call("GatherND", "x", "in_rows", batch_dims=2),
            },
            {
                "x": x,
                "of_rows": _tuples(601, within=_SHAPE[:2]),
                "of_values": _tuples(3, 700, within=_SHAPE),
                "in_planes": _tuples(7, 41, within=(19,)),
                "in_rows": _tuples(7, 19, 9, within=(35,)),
            },
        )


def _embeddings() -> Iterator[Recipe]:
    for dtype, width in product(("float32", "float16", "int8"), (28, 200)):
        yield grid_case(
            f"large-embedding-{dtype}-{width}-wide",
            f"Gather looks up one token and a batch of them in a constant table of {dtype}[300, {width}].",
            {"y": call("Gather", "table", "tokens")},
            *({"tokens": integers(*shape, low=0, high=299)} for shape in ((1, 1), (3, 77))),
            constants={"table": anything(dtype, 300, width)},
        )


def _one_hot() -> Iterator[Recipe]:
    for dtype in ("float32", "int64"):
        yield grid_case(
            f"large-one-hot-{dtype}",
            f"OneHot writes 37 classes of {dtype} along each axis of 9 by 23 labels.",
            {f"axis{axis}": call("OneHot", "labels", "depth", "values", axis=axis) for axis in range(3)},
            {"labels": positions(9, 23, within=37)},
            constants={"depth": 37, "values": np.array([-1, 3], dtype)},
        )


def recipes() -> Iterator[Recipe]:
    for dtype, index in _TYPES:
        yield from _along_each_axis(dtype, index)
    yield from _embeddings()
    yield from _one_hot()
