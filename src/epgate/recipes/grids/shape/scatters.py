"""ScatterND and ScatterElements with thousands of updates. Under a reduction, many aim at the same place."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from epgate.recipes.data import Draw, flags
from epgate.recipes.grids.draws import anything, positions, shuffled, steps
from epgate.recipes.grids.graphs import call, grid_case, linked
from epgate.recipes.recipe import Recipe

_SINCE = {"add": 16, "mul": 16, "max": 18, "min": 18}


def _operands(reduction: str, dtype: str, *shape: int) -> Draw:
    """Values that the reduction combines exactly, in any order: small whole numbers to add, and signs to multiply."""
    if reduction == "mul":
        return Draw(lambda random: np.where(flags(*shape).make(random), 1, -1).astype(dtype))
    return steps(*shape, most=100, step=1, dtype=dtype) if reduction == "add" else anything(dtype, *shape)


def _distinct(count: int, within: tuple[int, ...]) -> Draw:
    """Indices into several axes, no two alike."""
    flat = shuffled(int(np.prod(within)), count)
    return Draw(lambda random: np.stack(np.unravel_index(flat.make(random), within), -1).astype(np.int64))


def _orders(shape: tuple[int, ...], axis: int, keep: int) -> Draw:
    """Indices along `axis`, no two alike in one line."""
    ranks = anything("int32", *shape)
    return Draw(lambda random: ranks.make(random).argsort(axis, kind="stable").take(range(keep), axis).astype(np.int64))


def _replacing(dtype: str) -> Iterator[Recipe]:
    shape = (11, 29, 35)
    yield grid_case(
        f"large-scatter-nd-{dtype}",
        f"ScatterND replaces planes, rows and single values of {dtype}{list(shape)}.",
        {f"depth{depth}": call("ScatterND", "x", f"at{depth}", f"updates{depth}") for depth in (1, 2, 3)},
        {
            "x": anything(dtype, *shape),
            **{f"at{depth}": _distinct(count, shape[:depth]) for depth, count in ((1, 5), (2, 200), (3, 2000))},
            **{f"updates{depth}": anything(dtype, n, *shape[depth:]) for depth, n in ((1, 5), (2, 200), (3, 2000))},
        },
    )
    shape = (7, 19, 35)
    yield grid_case(
        f"large-scatter-elements-{dtype}",
        f"ScatterElements replaces five values in each line of {dtype}{list(shape)}, along each axis.",
        {f"axis{axis}": call("ScatterElements", "x", f"at{axis}", f"updates{axis}", axis=axis) for axis in range(3)},
        {
            "x": anything(dtype, *shape),
            **{f"at{axis}": _orders(shape, axis, 5) for axis in range(3)},
            **{f"updates{axis}": anything(dtype, *shape[:axis], 5, *shape[axis + 1 :]) for axis in range(3)},
        },
    )


def _reducing(reduction: str, dtype: str) -> Iterator[Recipe]:
    edges, nodes, width = 12001, 6, 72
    messages = grid_case(
        f"large-scatter-nd-{reduction}-repeated-rows-{dtype}",
        f"As in a graph network, ScatterND combines {edges:,} gathered rows of {dtype} into {nodes} by `{reduction}`.",
        {"y": call("ScatterND", "x", "targets", "messages", reduction=reduction)},
        {
            "x": _operands(reduction, dtype, nodes, width),
            "features": _operands(reduction, dtype, 50, width),
            "sources": positions(edges, within=50, dtype="int32"),
            "targets": positions(edges, 1, within=nodes),
        },
        before="messages = Gather(features, sources)",
        opset=_SINCE[reduction],
    )
    yield linked(messages, "issues/23396") if reduction == "add" else messages
    yield grid_case(
        f"large-scatter-elements-{reduction}-repeated-{dtype}",
        f"ScatterElements combines thousands of {dtype} values into a few by `{reduction}`, along each axis.",
        {
            f"axis{axis}": call("ScatterElements", "x", "at", "updates", axis=axis, reduction=reduction)
            for axis in range(2)
        },
        {
            "x": _operands(reduction, dtype, 67, 67),
            "at": positions(67, 65, within=9),
            "updates": _operands(reduction, dtype, 67, 65),
        },
        opset=_SINCE[reduction],
    )


def recipes() -> Iterator[Recipe]:
    for dtype in ("uint8", "float16", "float32", "int64"):
        yield from _replacing(dtype)
    for reduction, dtype in product(_SINCE, ("float32", "int64")):
        yield from _reducing(reduction, dtype)
