"""Strings, shape tensors, narrow types and constants that share their bytes. Each must be saved and loaded whole."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.data import flags, floats, integers
from epgate.recipes.families.session._layers import linked, weights
from epgate.recipes.recipe import Recipe
from epgate.recipes.sketch import sketch
from epgate.recipes.variations import in_branch, in_loop

_WORDS = ["", "naïve", "two words", "longer than a small-string buffer", *(f"label {number}" for number in range(36))]


def _strings() -> Iterator[Recipe]:
    places = {"places": integers(12, low=0, high=5)}
    labels = sketch(
        "string-table", "A Gather reads a stored table of strings.", "y = Gather(words, places)", places, words=_WORDS
    )
    yield labels
    yield labels.vary(in_branch())
    yield labels.vary(in_branch(own_constants=True))
    yield linked(labels.vary(in_loop(own_constants=True)), 29397)
    folded = sketch(
        "string-table-folded",
        "Two stored tables of strings are joined before the first run.",
        "words = Concat <axis = 0> (few, many)  y = Gather(words, places)",
        places,
        few=_WORDS[:3],
        many=_WORDS[3:],
    )
    yield linked(folded, 17422, issue=17392)


def _shape_tensors() -> Iterator[Recipe]:
    """Shape inference reads these values at each load, wherever they are stored."""
    heads = sketch(
        "shapes-beside-weights",
        "The stored shapes and bounds of a layer that splits its heads are saved beside its weights.",
        "p = MatMul(x, w)  split = Reshape(p, shape)  part = Slice(split, start, end, axis)  y = Unsqueeze(part, axis)",
        {"x": floats(3, 10)},
        w=weights(10, 12),
        shape=[0, 4, 3],
        start=[1],
        end=[3],
        axis=[1],
    )
    yield heads
    yield heads.vary(in_branch())
    yield heads.vary(in_loop(own_constants=True))
    yield sketch(
        "shape-folded-beside-weights",
        "A shape that is folded from the Shape of weights is saved as a new constant.",
        "dims = Shape(w)  square = Reshape(x, dims)  y = Mul(square, w)",
        {"x": floats(80)},
        w=floats(8, 10),
    )
    yield sketch(
        "long-split-sizes",
        "Sizes of a split that are as long as weights may be stored like them, and must still be read at load.",
        "parts = SplitToSequence(x, sizes)  y = SequenceAt(parts, last)",
        {"x": floats(48)},
        sizes=[1, 2] * 16,
        last=-1,
    )
    yield sketch(
        "resize-parameters-beside-weights",
        "The empty region and the scales of a Resize are saved beside the filters of a Conv.",
        "c = Conv(x, w)  y = Resize(c, roi, scales)",
        {"x": floats(1, 6, 3, 3)},
        opset=11,
        w=weights(4, 6, 2, 2),
        roi=np.zeros(0, np.float32),
        scales=[1.0, 1.0, 2.0, 2.0],
    )


def _types() -> Iterator[Recipe]:
    yield sketch(
        "tables-of-odd-lengths",
        "Tables of 1, 2 and 8 bytes to the element, of odd lengths, lie side by side in one file of weights.",
        "a = Gather(bytes, at)  b = Gather(doubles, at)  c = Gather(truths, at)  d = Gather(halves, at)"
        "  e = Gather(longs, at)",
        {"at": [0, 1, 17, -2, -1]},
        outputs="a, b, c, d, e",
        bytes=integers(257, low=-128, high=127, dtype=np.int8),
        doubles=floats(33, dtype=np.float64),
        truths=flags(259),
        halves=floats(129, dtype=np.float16),
        longs=integers(35, low=-(2**40), high=2**40),
    )
    yield sketch(
        "weights-folded-to-views",
        "Weights that folding only gives another shape outlive the initializer whose memory they share.",
        "square = Reshape(flat, shape)  wider = Unsqueeze(square, axes)  y = Add(x, wider)",
        {"x": floats(2, 8, 10)},
        flat=floats(80),
        shape=[8, 10],
        axes=[0],
    )
    same = np.linspace(-1, 1, 100, dtype=np.float32)
    yield sketch(
        "equal-weights-in-two-shapes",
        "Two weights with the same bytes and other shapes are not one.",
        "hidden = MatMul(x, wide)  y = MatMul(hidden, tall)",
        {"x": weights(2, 5)},
        wide=same.reshape(5, 20),
        tall=same.reshape(20, 5),
    )


def recipes() -> Iterator[Recipe]:
    yield from _strings()
    yield from _shape_tensors()
    yield from _types()
