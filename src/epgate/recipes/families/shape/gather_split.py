"""Gathers and Slices that share out an axis, which GatherSliceToSplitFusion turns into one Split."""

from collections.abc import Iterator

from epgate.recipes.data import Data
from epgate.recipes.families.shape.forms import PULLS, fixed, graph, sized
from epgate.recipes.recipe import Recipe
from epgate.recipes.variations import at_opset, in_loop, negative_axes, overridable, read_in_branch, tapped


def _parts(name: str, purpose: str, nodes: str, **constants: Data) -> Recipe:
    """`nodes` take the parts `a`, `b` and `c` from `packed`, whose shape is [N, 3, 4]."""
    text = f"(x) => (a, b, c) {{ packed = Reshape(x, [0, 3, 4])  {nodes} }}"
    return graph(f"parts-{name}", purpose, text, "Reshape", constants=constants, x=sized((1, 12), (2, 12)))


def _whole_axis() -> Iterator[Recipe]:
    scalars = _parts(
        "scalar-indices",
        "Three Gathers with scalar indices, out of order, each drop the axis that they share out.",
        "a = Gather <axis = 1> (packed, 2)  b = Gather <axis = 1> (packed, 0)  c = Gather <axis = 1> (packed, middle)",
        middle=1,
    )
    yield scalars.rewritten({"Gather": 0, "Split": 1}, since="extended")
    yield scalars.vary(at_opset(18)).rewritten({"Gather": 0, "Split": 1}, since="extended")
    yield scalars.vary(at_opset(11))
    yield scalars.vary(negative_axes())
    yield scalars.vary(tapped("packed"))
    yield scalars.vary(read_in_branch("packed"))
    yield scalars.vary(overridable("middle", 0)).rewritten({"Split": 0})
    yield scalars.vary(in_loop())
    yield _parts(
        "indices-of-mixed-rank",
        "A scalar index drops the axis, and a 1-D one beside it keeps it.",
        "a = Gather <axis = 1> (packed, 0)  b = Gather <axis = 1> (packed, [1])  c = Gather <axis = 1> (packed, -1)",
    ).stating(upstream=(f"{PULLS}/19600",))
    yield _parts(
        "index-of-rank-two",
        "An index of shape [1, 1] has one element, but adds an axis.",
        "a = Gather <axis = 1> (packed, 0)  b = Gather <axis = 1> (packed, cell)  c = Gather <axis = 1> (packed, 2)",
        cell=[[1]],
    )
    mixed = _parts(
        "slice-and-gathers",
        "A Slice and two Gathers from the back share out an axis in unequal parts, as multi-query attention does.",
        "a = Slice(packed, [0], [-2], [2])  b = Gather <axis = 2> (packed, [-2])  c = Gather <axis = 2> (packed, [-1])",
    )
    yield mixed.rewritten({"Gather|Slice": 0, "Split": 1}, since="extended")
    yield mixed.vary(at_opset(18))
    yield graph(
        "parts-of-a-vector",
        "Scalar indices into a graph input of rank 1 give scalars.",
        "(x) => (y) { a = Gather(x, 0)  b = Gather(x, 1)  y = Sub(a, b) }",
        "Gather",
        x=fixed(2, times=2),
    )
    yield graph(
        "parts-slices-without-axes",
        "Slices with an omitted `axes` and a given step share out the first axis.",
        "(x) => (a, b) { a = Slice(x, [0], [1], , [1])  b = Slice(x, [1], [99], , [1]) }",
        "Slice",
        x=fixed(3, 2, times=2),
    )


def _no_split() -> Iterator[Recipe]:
    yield _parts(
        "overlap-and-gap",
        "Slices whose sizes add up to the axis, but that overlap and leave a gap, are no Split.",
        "a = Slice(packed, [0], [2], [2])  b = Slice(packed, [1], [2], [2])  c = Slice(packed, [3], [4], [2])",
    )
    yield _parts(
        "strided-slice",
        "A Slice with a step of 2 does not take all that lies between its bounds.",
        "a = Slice(packed, [0], [2], [2], [2])  b = Slice(packed, [2], [3], [2])  c = Slice(packed, [3], [4], [2])",
    )
    yield _parts(
        "on-different-axes",
        "Indices 0, 1 and 2 share out nothing when one of them is on another axis.",
        "a = Gather <axis = 1> (packed, 0)  b = Gather <axis = 2> (packed, 1)  c = Gather <axis = 1> (packed, 2)",
    )
    yield _parts(
        "same-index-from-both-ends",
        "The indices 2 and -1 name the same part, so that one part is read twice and another never.",
        "a = Gather <axis = 1> (packed, 0)  b = Gather <axis = 1> (packed, 2)  c = Gather <axis = 1> (packed, -1)",
    )


def _after_concat() -> Iterator[Recipe]:
    yield graph(
        "parts-of-concat-in-other-order",
        "Slices that undo a Concat give back its inputs, each at its own bounds.",
        """(x, z) => (y) {
            both = Concat <axis = 0> (x, z)  back = Slice(both, [2], [4], [0])  front = Slice(both, [0], [2], [0])
            y = Sub(back, front)
        }""",
        "Concat Slice",
        x=fixed(2, 3, times=2),
        z=fixed(2, 3, times=2),
    )
    yield graph(
        "parts-of-concat-across-the-seam",
        "Slices with the sizes of a Concat's inputs, but on another axis, do not undo it.",
        """(x, z) => (y) {
            both = Concat <axis = 0> (x, z)  left = Slice(both, [0], [2], [1])  right = Slice(both, [2], [4], [1])
            y = Sub(left, right)
        }""",
        "Concat Slice",
        x=fixed(2, 4, times=2),
        z=fixed(2, 4, times=2),
    )


def recipes() -> Iterator[Recipe]:
    yield from _whole_axis()
    yield from _no_split()
    yield from _after_concat()
