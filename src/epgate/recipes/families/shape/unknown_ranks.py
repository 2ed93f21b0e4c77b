"""A Squeeze without axes of a symbolic dimension. Its rank is unknown until the run, so nothing after it may fold."""

from collections.abc import Iterator

from epgate.recipes.families.shape.forms import graph, sized
from epgate.recipes.recipe import Recipe
from epgate.recipes.variations import at_opset

_REPORT = "https://github.com/onnx/onnx/issues/6313"


def recipes() -> Iterator[Recipe]:
    batches = sized((2, 1, 5), (1, 1, 5), (4, 1, 5))
    shape = graph(
        "squeeze-symbolic-then-shape",
        "The Shape of a squeezed batch has one entry less in a run whose batch is 1.",
        "(x) => (int64[?] y) { squeezed = Squeeze(x)  y = Shape(squeezed) }",
        "Squeeze",
        opset=11,
        x=batches,
    )
    yield shape.stating(upstream=(_REPORT,))
    yield from (shape.vary(at_opset(opset)) for opset in (9, 13, 21))
    yield graph(
        "squeeze-symbolic-then-size",
        "The Size of a squeezed batch follows each run.",
        "(x) => (y) { squeezed = Squeeze(x)  y = Size(squeezed) }",
        "Squeeze",
        opset=11,
        x=batches,
    )
    yield graph(
        "squeeze-symbolic-then-expand",
        "An Expand by a shape of ones gives a squeezed batch its first axis back only where it was lost.",
        "(x) => (float[?, ?] y) { squeezed = Squeeze(x)  rows = Expand(squeezed, [1, 1])  y = Neg(rows) }",
        "Squeeze Expand",
        opset=11,
        x=batches,
    )
    yield graph(
        "squeeze-symbolic-then-gather",
        "A squeezed batch is no scalar, so a Gather along its last axis loads.",
        "(x) => (float[?, ?] y) { squeezed = Squeeze(x)  y = Gather <axis = -1> (squeezed, [4, 0]) }",
        "Squeeze Gather",
        opset=11,
        x=sized((2, 1, 5), (3, 1, 5)),
    )
