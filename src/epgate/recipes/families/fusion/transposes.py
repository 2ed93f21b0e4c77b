"""A Transpose that is pushed through another op, whose axes and other inputs must follow."""

from collections.abc import Iterator, Sequence

import numpy as np

from epgate.recipes.data import Data, floats
from epgate.recipes.recipe import Recipe
from epgate.recipes.sketch import sketch
from epgate.recipes.variations import fed, in_branch, overridable, read_in_branch

_IN = "t = Transpose <perm = [1, 2, 0]> (x)"


def _through(
    name: str,
    purpose: str,
    nodes: str,
    back: Sequence[int] = (2, 0, 1),
    *,
    x: Sequence[int] = (2, 3, 4),
    opset: int = 13,
    **constants: Data,
) -> Recipe:
    """`nodes` take `t`, which is 3x4x2, to `r`. The permutation is not its own inverse, so a mix-up shows."""
    graph = f"{_IN}  {nodes}  y = Transpose <perm = {list(back)}> (r)"
    return sketch(f"transpose-{name}", purpose, graph, {"x": floats(*x)}, opset=opset, outputs="y", **constants)


def _broadcasts() -> Iterator[Recipe]:
    add = _through(
        "add",
        "A constant of lower rank is laid out anew when a Transpose passes its Add.",
        "r = Add(t, k)",
        k=floats(4, 2),
    )
    yield add.rewritten({"Transpose": 0})
    yield add.vary(overridable("k", floats(4, 2)))
    yield add.vary(in_branch())
    yield add.vary(read_in_branch("k"))
    yield _through(
        "add-higher-rank",
        "A constant of higher rank adds an axis that the Transpose does not know.",
        "r = Add(t, k)",
        (0, 3, 1, 2),
        k=floats(2, 1, 4, 1),
    )
    yield _through(
        "where-one-constant-twice",
        "A constant that serves as two inputs is laid out anew once.",
        "above = Greater(t, k)  r = Where(above, k, t)",
        k=floats(4, 2),
    )
    yield _through(
        "max-one-constant-twice",
        "A constant that one node reads twice is transposed once.",
        "r = Max(k, t, k)",
        k=floats(3, 4, 2),
    )


def _reductions() -> Iterator[Recipe]:
    yield _through(
        "reduce-sum",
        "The axes of a sum follow a Transpose, and the dropped one leaves its permutation.",
        "r = ReduceSum <keepdims = 0> (t, axes)",
        (1, 0),
        axes=[-2],
    ).rewritten({"Transpose": 0})
    yield _through(
        "reduce-max-axes-input",
        "A reduction of opset 18 has its axes as an input.",
        "r = ReduceMax(t, axes)",
        opset=18,
        axes=[0],
    )
    yield _through(
        "reduce-nothing",
        "A reduction over no axes that is a no-op keeps the Transpose's effect.",
        "r = ReduceSum <keepdims = 0, noop_with_empty_axes = 1> (t, axes)",
        (1, 0, 2),
        axes=floats(0, dtype="int64"),
    )
    yield _through(
        "argmax", "The default axis of an ArgMax follows a Transpose.", "r = ArgMax <keepdims = 0> (t)", (1, 0)
    )
    yield _through(
        "softmax", "The default axis of a Softmax is the last one after the Transpose.", "r = Softmax(t)"
    ).rewritten({"Transpose": 0})


def _shapes() -> Iterator[Recipe]:
    yield _through(
        "pad", "The pads of each axis follow a Transpose.", "r = Pad(t, pads)", pads=[1, 0, 0, 0, 2, 1]
    ).vary(fed("pads"))
    yield _through(
        "pad-axes",
        "A Pad that names all its axes, in another order, follows a Transpose.",
        'r = Pad(t, pads, "", axes)',
        opset=18,
        pads=[1, 0, 0, 0, 2, 1],
        axes=[2, 0, 1],
    )
    yield _through(
        "pad-one-axis",
        "A Pad that names one axis has only two pads to follow a Transpose.",
        'r = Pad(t, pads, "", axes)',
        opset=18,
        pads=[1, 2],
        axes=[1],
    )
    yield _through(
        "slice-default-axes",
        "A Slice with no axes cuts the first ones after the Transpose.",
        'r = Slice(t, starts, ends, "", steps)',
        starts=[1, 3],
        ends=[3, 0],
        steps=[1, -2],
    )
    yield _through(
        "tile", "The repeats of a Tile follow a Transpose.", "r = Tile(t, repeats)", repeats=[1, 2, 3]
    ).rewritten({"Transpose": 0})
    yield _through(
        "split-concat",
        "The axes of a Split and a Concat follow a Transpose.",
        "p, q = Split <axis = -2> (t, sizes)  r = Concat <axis = 1> (q, p)",
        sizes=[1, 3],
    )
    yield _through(
        "squeeze-all",
        "A Squeeze with no axes drops the unit axis wherever the Transpose put it.",
        "r = Squeeze(t)",
        (1, 0),
        x=(2, 1, 4),
    )
    yield _through(
        "unsqueeze",
        "New axes that count from the back shift the permutation.",
        "r = Unsqueeze(t, axes)",
        (3, 0, 1, 2, 4),
        axes=[-1, 1],
    )
    yield _through(
        "gather-scalar",
        "A Gather of one index drops an axis from the permutation.",
        "r = Gather <axis = -2> (t, index)",
        (1, 0),
        index=-1,
    )
    yield _through(
        "reshape-moves-unit-axis",
        "A Reshape that only moves a unit axis is a Transpose too.",
        "r = Reshape(t, shape)",
        x=(3, 1, 3),
        shape=[3, 3, 1],
    )
    yield _through(
        "reshape-same-sizes",
        "A Reshape to the sizes from before the Transpose does not undo it.",
        "r = Reshape(t, shape)",
        (0, 2, 1),
        shape=[2, 3, 4],
    )
    yield _through(
        "reshape-splits-axis",
        "A Reshape that splits one axis keeps the order of the others.",
        "r = Reshape(t, shape)",
        (3, 0, 1, 2),
        shape=[0, 2, -1, 2],
    )


def _unusual_graphs() -> Iterator[Recipe]:
    yield sketch(
        "transpose-of-rank-16",
        "A Transpose takes a tensor of any rank.",
        "y = Transpose(x)",
        {"x": floats(2, *[1] * 14, 3)},
    )
    yield sketch(
        "transpose-pad-axes-reordered",
        "Pads for every axis follow the order of `axes`, also between Transposes that swap two of them.",
        """t = Transpose <perm = [0, 2, 1]> (x)  padded = Pad(t, pads, "", axes)
           y = Transpose <perm = [0, 2, 1]> (padded)""",
        {"x": floats(2, 3, 4)},
        opset=18,
        pads=[1, 0, 0, 0, 2, 0],
        axes=[1, 2, 0],
    )
    yield sketch(
        "sub-of-row-after-transposed-sum",
        "A row is subtracted along the last axis, after a sum between two Transposes.",
        """turned = Transpose <perm = [1, 2, 0]> (x)  sums = ReduceSum <keepdims = 0> (turned, axes)
           back = Transpose(sums)  y = Sub(back, row)""",
        {"x": floats(2, 2, 1)},
        axes=[-2],
        row=[[0.125, 0.25]],
    )
    yield sketch(
        "transpose-keeps-shape",
        "A Transpose moves the values even where the shape stays as it was.",
        "y = Transpose(x)",
        {"x": floats(2, 1, 2)},
    ).vary(read_in_branch("y"))
    yield sketch(
        "transpose-of-argmax",
        "The indices of an ArgMax are transposed into an int64 output.",
        "best = ArgMax(x)  y = Transpose(best)",
        {"x": np.array([[[0, 5, 1], [4, 0, 2]], [[3, 1, 0], [2, 6, 7]]], np.float32)},
    )


def recipes() -> Iterator[Recipe]:
    yield from _broadcasts()
    yield from _reductions()
    yield from _shapes()
    yield from _unusual_graphs()
