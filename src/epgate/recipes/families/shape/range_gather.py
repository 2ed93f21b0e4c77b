"""A Gather whose indices are a Range, which GatherToSliceFusion turns into a Slice."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.families.shape.forms import fixed, graph, sized
from epgate.recipes.recipe import Recipe
from epgate.recipes.variations import at_opset, in_branch, negative_axes, read_in_branch, second_reader, tapped

_GATHER = "indices = Range(start, limit, delta)  y = Gather <axis = 1> (x, indices)"


def _as_slice() -> Iterator[Recipe]:
    prefix = graph(
        "range-gather",
        "A Range from 0 selects the first columns, as a Slice does.",
        f"(x, limit) => (y) {{ {_GATHER} }}",
        "Range Gather",
        opset=11,
        constants={"start": 0, "delta": 1},
        x=fixed(2, 5),
        limit=(0, 3, 5),
    )
    yield prefix
    yield prefix.vary(tapped("indices"))
    yield prefix.vary(second_reader("indices"))
    yield prefix.vary(read_in_branch("indices"))
    yield prefix.vary(at_opset(13), negative_axes())
    yield prefix.vary(at_opset(13), in_branch())
    yield graph(
        "range-gather-int32-strided",
        "An int32 Range with a stride selects every other column.",
        f"(x, limit) => (y) {{ {_GATHER} }}",
        "Range Gather",
        constants={"start": np.int32(1), "delta": np.int32(2)},
        x=fixed(2, 7),
        limit=list(np.array([2, 5, 7], np.int32)),
    )
    yield graph(
        "range-gather-positions",
        "Position embeddings that are gathered by a Range over the input's length need no Gather of the table.",
        """(x, table) => (y) {
            dims = Shape(x)  length = Gather(dims, 0)  positions = Range(0, length, 1)
            rows = Gather(table, positions)  y = Add(x, rows)
        }""",
        "Range",
        x=sized((2, 3), (5, 3)),
        table=fixed(6, 3, times=2),
    ).rewritten({"Range": 0, "Slice": 1}, since="extended")


def _unlike_a_slice() -> Iterator[Recipe]:
    yield graph(
        "range-gather-negative-up-to-zero",
        "Negative indices up to a limit of 0 are the last columns, where a Slice that ends at 0 is empty.",
        f"(x, start) => (y) {{ {_GATHER} }}",
        "Range Gather",
        constants={"limit": 0, "delta": 1},
        x=fixed(2, 5),
        start=(-5, -3, -1),
    )
    yield graph(
        "range-gather-across-zero",
        "Indices that run from negative to positive wrap round the axis, which no Slice does.",
        f"(x, limit) => (y) {{ {_GATHER} }}",
        "Range Gather",
        constants={"start": -2, "delta": 1},
        x=fixed(2, 5),
        limit=(1, 2, 5),
    )
    yield graph(
        "range-gather-down-to-minus-one",
        "A Range down to a limit of -1 reverses the axis, where a Slice that ends at -1 is empty.",
        "(x) => (y) { dims = Shape(x)  size = Gather(dims, 1)  start = Sub(size, 1)  " + _GATHER + " }",
        "Range Gather",
        constants={"limit": -1, "delta": -1},
        x=sized((2, 3), (2, 5)),
    )
    yield graph(
        "range-gather-negative-limit-is-empty",
        "A Range from 0 up to a negative limit is empty, where a Slice would count that end from the back.",
        f"(x, limit) => (y) {{ {_GATHER} }}",
        "Range Gather",
        constants={"start": 0, "delta": 1},
        x=fixed(2, 5),
        limit=(-2, -1, 2),
    )
    yield graph(
        "range-as-data-of-gather",
        "A Range that is the data of a Gather, and not its indices, stays a Range.",
        "(limit) => (y) { values = Range(3, limit, 2)  y = Gather(values, [-1, 0]) }",
        "Range Gather",
        limit=(6, 9, 14),
    ).rewritten({"Range": 1, "Slice": 0})


def recipes() -> Iterator[Recipe]:
    yield from _as_slice()
    yield from _unlike_a_slice()
