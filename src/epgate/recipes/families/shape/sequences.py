"""SplitToSequence, whose sizes are a shape tensor, and the ops that read its pieces."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.families.shape.forms import ISSUES, graph, sized
from epgate.recipes.recipe import Recipe
from epgate.recipes.variations import in_type

_WORDS = [["north", "a word too long for a small-string buffer", "east"], ["", "south", "west"]]


def recipes() -> Iterator[Recipe]:
    report = {"upstream": (f"{ISSUES}/19726",), "fixed_by": (19942,)}
    yield graph(
        "sequence-of-strings",
        "Each piece of a split string tensor holds its own element, and not the first.",
        "(x) => (y) { pieces = SplitToSequence(x)  y = SequenceAt(pieces, -1) }",
        "SplitToSequence",
        opset=11,
        x=_WORDS,
    ).stating(**report)
    yield graph(
        "sequence-of-string-columns",
        "Unequal pieces of strings on an inner axis start at their own offsets in every row.",
        "(x) => (y) { pieces = SplitToSequence <axis = 1> (x, [1, 2])  y = SequenceAt(pieces, 1) }",
        "SplitToSequence",
        opset=11,
        x=[_WORDS],
    ).stating(**report)
    yield graph(
        "sequence-chunks-of-scalar-size",
        "A scalar size gives equal pieces and a smaller last one, as many as each run's input has room for.",
        """(x) => (last, count) {
            pieces = SplitToSequence <axis = -1> (x, 3)  last = SequenceAt(pieces, -1)  count = SequenceLength(pieces)
        }""",
        "SplitToSequence",
        opset=11,
        x=sized((2, 7), (2, 6), (2, 2)),
    )
    unbound = graph(
        "sequence-drops-axis",
        "Without sizes, `keepdims = 0` drops the axis, so that the pieces can be stacked on another one.",
        """(x) => (y) {
            pieces = SplitToSequence <axis = 1, keepdims = 0> (x)
            y = ConcatFromSequence <axis = 0, new_axis = 1> (pieces)
        }""",
        "SplitToSequence",
        opset=11,
        x=sized((2, 3, 2), (1, 4, 2)),
    )
    yield unbound
    yield unbound.vary(in_type(np.float16))
    yield unbound.vary(in_type(np.int64))
    yield graph(
        "sequence-size-overrules-keepdims",
        "`keepdims = 0` is ignored where a size is given, even a size of 1.",
        "(x) => (y) { pieces = SplitToSequence <keepdims = 0> (x, 1)  y = SequenceAt(pieces, 1) }",
        "SplitToSequence",
        opset=11,
        x=sized((3, 2), (2, 2)),
    )
