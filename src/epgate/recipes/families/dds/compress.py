"""Compress alone: each axis, conditions that end early, and results that are empty."""

from collections.abc import Iterator, Sequence

import numpy as np

from epgate.recipes.data import Data, floats
from epgate.recipes.families.dds.draws import mask
from epgate.recipes.recipe import Recipe, recipe
from epgate.recipes.variations import at_opset, constant, in_type


def _compress(name: str, purpose: str, axis: int | None, runs: Sequence[tuple[Data, Data]]) -> Recipe:
    attribute = "" if axis is None else f"<axis = {axis}>"
    graph = f"(x, keep) => (y) {{ y = Compress {attribute} (x, keep) }}"
    feeds = [{"x": x, "keep": keep} for x, keep in runs]
    return recipe(f"compress-{name}", f"Compress {purpose}.", graph, *feeds, about=["Compress"])


def recipes() -> Iterator[Recipe]:
    rows = _compress(
        "rows",
        "keeps some rows, then none, then all",
        0,
        [(floats(4, 3), mask(4, count=count)) for count in (2, 0, 4)],
    )
    yield rows
    yield rows.vary(at_opset(9))
    middle = _compress(
        "middle-axis",
        "strides over the axes on both sides of its own",
        1,
        [(floats(2, 4, 3), mask(4, count=count)) for count in (3, 0, 1)],
    )
    yield middle
    yield middle.vary(in_type(np.float16))
    yield middle.vary(constant("keep"))
    yield _compress(
        "negative-axis",
        "counts a negative axis from the back",
        -1,
        [(floats(2, 3, 5), mask(5, count=count)) for count in (2, 4)],
    )
    yield _compress(
        "flattened",
        "flattens its input when there is no axis",
        None,
        [(floats(2, 5), mask(10, count=count)) for count in (4, 0, 9)],
    )
    yield _compress(
        "short-condition",
        "drops the columns beyond the end of the condition, but still steps over them",
        1,
        [(floats(3, 5), [True, False, True]), (floats(3, 5), [True]), (floats(3, 5), mask(0, count=0))],
    )
    yield _compress(
        "flattened-short-condition",
        "drops the elements beyond a condition that ends inside a row",
        None,
        [(floats(3, 4), mask(6, count=4)), (floats(3, 4), mask(9, count=2))],
    )
    yield _compress(
        "empty-other-axis",
        "counts the kept columns even when there is no row",
        1,
        [(floats(rows, 4), mask(4, count=count)) for rows, count in ((2, 2), (0, 3), (3, 1))],
    )
    words = [["ant", ""], ["a string too long to be stored in place", "żuk"], ["bee", "fly"]]
    yield _compress(
        "strings",
        "copies strings as objects, not as bytes",
        0,
        [(words, [False, True, True]), (words, [True, False, False])],
    )
