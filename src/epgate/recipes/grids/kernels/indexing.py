"""Ops that read or write at indices, and those that find indices."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.data import Draw, flags, floats, integers
from epgate.recipes.grids.draws import positions
from epgate.recipes.grids.graphs import Attribute
from epgate.recipes.grids.kernels._table import MICROSOFT, Table
from epgate.recipes.grids.kernels._target import Form, Target
from epgate.tensors.values import Array

recipes = Table()

_SHAPE = (3, 4, 5)


def _distinct(*shape: int, axis: int, within: int, dtype: str) -> Draw:
    """Indices that do not repeat along an axis. Some count from the back."""

    def make(random: np.random.RandomState) -> Array:
        full = (*shape[:axis], within, *shape[axis + 1 :])
        places = random.permutation(int(np.prod(full))).reshape(full).argsort(axis).take(range(shape[axis]), axis)
        return np.where(flags(*shape).make(random), places - within, places).astype(dtype)

    return Draw(make)


@recipes.of("Gather", by="T Tind")
def _gather(k: Target) -> Iterator[Form]:
    nodes = k.each("x", "table", axis=[None, 1, -1]) | k.each("x", "one", gives=["single"], axis=[0, 2])
    low = -3 if k.opset >= 11 else 0
    feeds = [{"x": k.anything(*_SHAPE), "table": integers(rows, 2, low=low, high=2, dtype=k.other)} for rows in (3, 0)]
    yield Form("", "along each axis, for a table of indices and for one", nodes, feeds, {"one": k.array(1, k.other)})


@recipes.of("GatherElements", by="T Tind")
def _gather_elements(k: Target) -> Iterator[Form]:
    feeds = [
        {"x": k.anything(*_SHAPE), "at": positions(*shape, within=3, dtype=k.other)} for shape in (_SHAPE, (2, 3, 4))
    ]
    yield Form("", "along each axis", k.each("x", "at", axis=[None, 1, -1]), feeds[:1])
    yield Form("part", "for fewer indices than there are elements", k.each("x", "at", axis=[0, 2]), feeds[1:])


@recipes.of("GatherND")
@recipes.of("GatherND", by="T Tind", domain=MICROSOFT)
def _gather_nd(k: Target) -> Iterator[Form]:
    dtype = k.types.get("Tind", "int64")
    nodes = {f"by_{name}": k.call("x", name) for name in ("rows", "elements")}
    nodes |= {"batched": k.call("x", "rows", batch_dims=1)} if k.opset >= 12 else {}
    indices = {"rows": positions(3, 2, 1, within=3, dtype=dtype), "elements": positions(4, 3, within=3, dtype=dtype)}
    yield Form("", "for slices and for elements", nodes, [{"x": k.anything(*_SHAPE), **indices}])


def _reductions(k: Target) -> list[Attribute]:
    """The spec defines no sum of strings or of bools, and ORT has none in 16 bits."""
    is_number = k.dtype not in ("string", "bool", "float16", "bfloat16")
    return [*k.since(16, "add", "mul"), *k.since(18, "min", "max")] if is_number else []


@recipes.of("Scatter ScatterElements", by="T Tind")
def _scatter_elements(k: Target) -> Iterator[Form]:
    nodes = {f"along_{axis}": k.call("x", f"at{axis}", "updates", axis=axis) for axis in range(3)}
    at = {f"at{axis}": _distinct(2, 3, 4, axis=axis, within=_SHAPE[axis], dtype=k.other) for axis in range(3)}
    yield Form("", "along each axis", nodes, [{"x": k.anything(*_SHAPE), "updates": k.anything(2, 3, 4), **at}])
    for reduction in _reductions(k):
        feed = {
            "x": k.numbers(*_SHAPE, high=1, low=-1),
            "updates": k.numbers(2, 2, 4, low=-1, high=1),
            "at": positions(2, 2, 4, within=2, dtype=k.other),
        }
        yield Form(
            str(reduction),
            "where indices repeat",
            k.each("x", "at", "updates", axis=[0, 1], reduction=[reduction]),
            [feed],
        )


@recipes.of("ScatterND")
def _scatter_nd(k: Target) -> Iterator[Form]:
    nodes = {"rows": k.call("x", "row_at", "new_rows"), "elements": k.call("x", "element_at", "new_elements")}
    constants = {"row_at": [[2], [0]], "element_at": [[0, 1, 2], [-1, 3, 0], [1, -4, 4]], "twice": [[1], [0], [1]]}
    feed = {"x": k.anything(*_SHAPE), "new_rows": k.anything(2, 4, 5), "new_elements": k.anything(3)}
    yield Form("", "for slices and for elements", nodes, [feed], constants)
    for reduction in _reductions(k):
        feed = {"x": k.numbers(*_SHAPE, low=-1, high=1), "updates": k.numbers(3, 4, 5, low=-1, high=1)}
        constants["twice"] = [[1], [0], [2]]  # rows that repeat are raced for, which another case shows
        yield Form(
            str(reduction),
            f"with the reduction {reduction}",
            {"y": k.call("x", "twice", "updates", reduction=reduction)},
            [feed],
            constants,
        )


@recipes.of("TensorScatter")
def _tensor_scatter(k: Target) -> Iterator[Form]:
    nodes = k.each("cache", "update", "at", mode=["linear", "circular"], axis=[None, 2])
    nodes |= {"from_start": k.call("cache", "update"), "wrapping": k.call("cache", "update", "late", mode="circular")}
    feeds = [
        {"cache": k.anything(2, 3, 6, 4), "update": k.anything(2, 3, size, 4), "at": [3, 0], "late": [5, 10]}
        for size in (3, 1)
    ]
    yield Form("", "in a linear and in a circular cache", nodes, feeds)


@recipes.of("Compress")
def _compress(k: Target) -> Iterator[Form]:
    feeds = [{"x": k.anything(*_SHAPE), "keep": keep} for keep in ([True, False, True], [False, False], [False, True])]
    yield Form("", "along each axis and along none", k.each("x", "keep", axis=[None, 0, 1, *k.since(11, -1)]), feeds)


@recipes.of("NonZero")
def _non_zero(k: Target) -> Iterator[Form]:
    feeds = [{"x": integers(*shape, low=0, high=1, dtype=k.dtype)} for shape in (_SHAPE, (1, 0, 2))]
    yield Form("", "where half of the values are zero", {"y": k.call("x")}, feeds)


@recipes.of("Unique")
@recipes.of("Unique", domain=MICROSOFT)
def _unique(k: Target) -> Iterator[Form]:
    few = np.array(["b", "a"], object) if k.dtype == "string" else k.array([2, 1])
    shape = (9,) if k.domain == MICROSOFT else (6, 2, 1)
    feeds = [{"x": Draw(lambda random: few[integers(*shape, low=0, high=1).make(random)])}] * 2
    if k.domain == MICROSOFT:
        yield Form("", "among repeated values", {"y, inverse, counts": k.call("x")}, feeds)
    else:
        nodes = k.each("x", gives=("y", "first", "inverse", "counts"), axis=[None, 0, -2], sorted=[1, 0])
        yield Form("", "for values and for slices, sorted or not", nodes, feeds)
        nodes = k.each("x", gives=("y", "first", "inverse", "counts"), axis=[None, 0], sorted=[1, 0])
        yield Form(
            "many",
            "among many values, in a tensor of high rank",
            nodes,
            [{"x": k.numbers(40, 1, 1, 1, 1, 2, low=0, high=1)}],
        )


@recipes.of("OneHot", by="T3 T1 T2")
def _one_hot(k: Target) -> Iterator[Form]:
    values = np.array(["off", "on"], object) if k.dtype == "string" else k.array([2, 5])
    feeds = [{"at": integers(rows, 3, low=-4 if k.opset >= 11 else 0, high=5, dtype=k.types["T1"])} for rows in (4, 1)]
    constants = {"depth": k.array(4, k.other), "values": values}
    yield Form(
        "",
        "along each axis, and for indices out of range",
        k.each("at", "depth", "values", axis=[None, 0, 1]),
        feeds,
        constants,
    )


@recipes.of("NonMaxSuppression", by="", neighbours=False)
def _suppression(k: Target) -> Iterator[Form]:
    scores = Draw(lambda random: (random.permutation(60).reshape(2, 3, 10) / 64).astype(np.float32))
    feeds = [{"boxes": floats(2, 10, 4, low=0.5, high=4.5), "scores": scores}]
    nodes = k.each("boxes", "scores", "most", "overlap", "least", center_point_box=[0, 1])
    yield Form("", "for corners and for centres", nodes, feeds, {"most": [4], "overlap": [0.3], "least": [0.2]})
