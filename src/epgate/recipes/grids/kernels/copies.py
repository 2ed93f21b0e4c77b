"""Ops that move the elements of a tensor, or give it another shape."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.data import Data
from epgate.recipes.grids.draws import int64s
from epgate.recipes.grids.graphs import Attribute
from epgate.recipes.grids.kernels._table import MICROSOFT, Table
from epgate.recipes.grids.kernels._target import Form, Target

recipes = Table(data_sets=1)

_SHAPES = ((2, 3, 4, 19), (1, 3, 4, 5), (0, 3, 4, 1))


def _feeds(k: Target) -> list[dict[str, Data]]:
    return [{"x": k.anything(*shape)} for shape in _SHAPES]


def _listed(
    k: Target, since: int, key: str, lists: dict[str, list[int]], **attributes: Attribute
) -> tuple[dict[str, str], dict[str, Data]]:
    """A node for each list, which is an attribute in old opsets and an input from `since` on."""
    nodes = {
        names: k.call("x", f"list{at}", **attributes)
        if k.opset >= since
        else k.call("x", **{key: values}, **attributes)
        for at, (names, values) in enumerate(lists.items())
    }
    return nodes, {f"list{at}": int64s(*values) for at, values in enumerate(lists.values())}


@recipes.of("Identity", by="V")
@recipes.of("Size")
def _whole(k: Target) -> Iterator[Form]:
    yield Form("", "on tensors of several sizes", {"y": k.call("x")}, _feeds(k))


@recipes.of("Shape")
def _shape(k: Target) -> Iterator[Form]:
    yield Form(
        "",
        "on tensors of several sizes",
        k.each("x", start=[None, *k.since(15, 1, -2, 9)], end=[None, *k.since(15, -1)]),
        _feeds(k),
    )


@recipes.of("Flatten")
def _flatten(k: Target) -> Iterator[Form]:
    yield Form("", "at each axis", k.each("x", axis=[None, 0, 4, *k.since(11, -1)]), _feeds(k))


@recipes.of("Reshape")
def _reshape(k: Target) -> Iterator[Form]:
    nodes, constants = _listed(k, 5, "shape", {"flat": [-1], "copied": [0, 12, -1], "same_rank": [0, 4, 3, -1]})
    yield Form("", "with sizes that are copied and inferred", nodes, _feeds(k)[:2], constants)


@recipes.of("Squeeze")
def _squeeze(k: Target) -> Iterator[Form]:
    nodes, constants = _listed(k, 13, "axes", {"first": [0], "both": [0, 2], "from_back": [-2 if k.opset >= 11 else 2]})
    yield Form(
        "", "for one axis and for several", nodes, [{"x": k.anything(1, 3, 1, size)} for size in (5, 0)], constants
    )


@recipes.of("Unsqueeze")
def _unsqueeze(k: Target) -> Iterator[Form]:
    nodes, constants = _listed(k, 13, "axes", {"first": [0], "both": [1, 3], "last": [-1 if k.opset >= 11 else 4]})
    yield Form("", "for one axis and for several", nodes, _feeds(k), constants)


@recipes.of("ExpandDims", domain=MICROSOFT)
def _expand_dims(k: Target) -> Iterator[Form]:
    axes = {name: np.int32(axis) for name, axis in (("first", 0), ("middle", 2), ("last", -1))}
    yield Form("", "at each end and between", {f"at_{name}": k.call("x", name) for name in axes}, _feeds(k), axes)


@recipes.of("Transpose")
def _transpose(k: Target) -> Iterator[Form]:
    perms = [None, [0, 1, 2, 3], [0, 2, 3, 1], [0, 3, 1, 2], [1, 0, 2, 3], [0, 1, 3, 2], [2, 0, 3, 1], [0, 2, 1, 3]]
    yield Form("", "for each kind of permutation", k.each("x", perm=perms), _feeds(k))


@recipes.of("Concat")
def _concat(k: Target) -> Iterator[Form]:
    nodes = k.each("x", "z", "x", axis=[0, 1, 3, *k.since(11, -2)]) | {"alone": k.call("x", axis=1)}
    yield Form("", "along each axis", nodes, [{"x": k.anything(*shape), "z": k.anything(*shape)} for shape in _SHAPES])


@recipes.of("Split")
def _split(k: Target) -> Iterator[Form]:
    nodes, constants = _listed(k, 13, "split", {"a, b": [1, 3], "c, none, d": [3, 0, 1]}, axis=2)
    nodes["e, f, g"] = k.call("x", axis=1, num_outputs=3 if k.opset >= 18 else None)
    nodes |= {"long, short": k.call("x", axis=-3, num_outputs=2)} if k.opset >= 18 else {}
    yield Form("", "into equal and unequal pieces", nodes, _feeds(k), constants)


@recipes.of("Slice DynamicSlice", by="T Tind")
def _slice(k: Target) -> Iterator[Form]:
    cuts = {"inner": ([1], [99], [3]), "outer": ([1, -3], [3, -1], [1, 2]), "nothing": ([2], [1], [1])}
    if k.op == "Slice" and k.opset < 10:
        nodes = {name: k.call("x", starts=s, ends=e, axes=a) for name, (s, e, a) in cuts.items()}
        yield Form("", "for inner and outer axes", nodes, _feeds(k))
        return
    stepping = {"strided": ([0, 1], [99, 99], [2, 3], [2, 3]), "backward": ([-1, 2], [-99, 0], [3, 1], [-2, -1])}
    lists = cuts | (stepping if k.op == "Slice" else {})
    nodes = {name: k.call("x", *(f"{name}{at}" for at in range(len(each)))) for name, each in lists.items()}
    constants = {
        f"{name}{at}": k.array(values, k.other) for name, each in lists.items() for at, values in enumerate(each)
    }
    yield Form("", "for inner and outer axes", nodes, _feeds(k), constants)


@recipes.of("Tile Expand")
def _repeat(k: Target) -> Iterator[Form]:
    tiles = {
        "inner": [1, 1, 1, 3],
        "outer": [2, 1, 1, 1],
        "second": [1, 2, 1, 1],
        "batched": [2, 3, 1, 1],
        "mixed": [2, 1, 3, 2],
        "same": [1] * 4,
        "none": [1, 0, 1, 1],
    }
    shapes = {"inner": [5], "middle": [4, 1, 1], "both": [1, 4, 3, 2], "higher": [2, 1, 1, 1, 1], "same": [1]}
    nodes, constants = _listed(k, 0, "", tiles if k.op == "Tile" else shapes)
    yield Form(
        "", "along inner and outer axes", nodes, [{"x": k.anything(rows, 1, 3, 1)} for rows in (2, 1, 0)], constants
    )


@recipes.of("Pad")
@recipes.of("Pad", domain=MICROSOFT)
def _pad(k: Target) -> Iterator[Form]:
    since = 0 if k.domain == MICROSOFT else 11
    pads = {"image": [0, 0, 1, 2, 0, 0, 2, 1], "outer": [0, 2, 0, 0, 0, 1, 0, 0], "cropped": [0, 0, -1, 1, 0, 0, 1, -1]}
    nodes: dict[str, str] = {}
    for mode in ("constant", "reflect", "edge", *k.since(19, "wrap")):
        lists = {f"{mode}_{name}": values for name, values in pads.items() if mode == "constant" or name != "cropped"}
        nodes |= _listed(k, since, "pads", lists, mode=mode)[0]
    constants = _listed(k, since, "pads", pads)[1] | {
        "value": k.array([1] if k.domain == MICROSOFT else 1),
        "two": [1, 2],
        "axes": [-2],
    }
    nodes["filled"] = k.call("x", "list0", "value") if k.opset >= since else k.call("x", pads=pads["image"], value=1.5)
    nodes |= {"on_axes": k.call("x", "two", "value", "axes")} if k.opset >= 18 else {}
    yield Form("", "in each mode", nodes, _feeds(k)[:2], constants)


@recipes.of("DepthToSpace SpaceToDepth")
def _blocks(k: Target) -> Iterator[Form]:
    modes = k.since(11 if k.op == "DepthToSpace" else 28, "CRD")
    feeds = [
        {"x": k.anything(rows, 36, 3, 9) if k.op == "DepthToSpace" else k.anything(rows, 2, 6, 54)} for rows in (2, 1)
    ]
    yield Form("", "for blocks of several sizes", k.each("x", blocksize=[1, 2, 3], mode=[None, *modes]), feeds)


@recipes.of("Trilu")
@recipes.of("Trilu", domain=MICROSOFT)
def _triangle(k: Target) -> Iterator[Form]:
    diagonals = {"above": 2, "below": -1, "beyond": 99}
    nodes = k.each("x", upper=[None, 0])
    for name in diagonals:
        nodes |= k.each("x", name, gives=[f"from_{name}"], upper=[1, 0])
    yield Form("", "on both sides of each diagonal", nodes, _feeds(k), diagonals)


@recipes.of("ReverseSequence")
def _reverse(k: Target) -> Iterator[Form]:
    nodes = {"time_first": k.call("x", "lengths"), "batch_first": k.call("x", "lengths", batch_axis=0, time_axis=1)}
    feeds = [
        {"x": k.anything(4, 4, size), "lengths": lengths} for size, lengths in ((3, [1, 4, 2, 3]), (1, [4, 0, 4, 1]))
    ]
    yield Form("", "with either axis first", nodes, feeds)


@recipes.of("UnfoldTensor", domain=MICROSOFT)
def _unfold(k: Target) -> Iterator[Form]:
    yield Form(
        "", "for windows along each axis", k.each("x", dim=[None, 1, 2], size=[3], step=[None, 2]), _feeds(k)[:2]
    )


@recipes.of("Crop")
def _crop(k: Target) -> Iterator[Form]:
    yield Form(
        "",
        "by borders and by a size",
        k.each("x", border=[[1, 0, 2, 1], [0, 1, 0, 0]], scale=[None, [2, 2]]),
        _feeds(k)[:2],
    )
