"""Ops that move, join, repeat or broadcast a selection, which may be empty."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.data import floats
from epgate.recipes.families.dds.selection import after_compress
from epgate.recipes.recipe import Recipe


def _joining() -> Iterator[Recipe]:
    yield after_compress(
        "concat-other-axis",
        "Concat adds up the widths of inputs that have no rows.",
        "y = Concat <axis = -1> (kept, kept)",
    )
    yield after_compress(
        "split-other-axis",
        "Split divides the columns of no rows.",
        "y, rest = Split <axis = 1> (kept, sizes)",
        constants={"sizes": [1, 3]},
        outputs="y, rest",
    )
    yield after_compress(
        "split-by-count",
        "Split takes a size of 0 that was counted at run time.",
        """joined = Concat <axis = 0> (kept, x)
           count = Shape <end = 1> (kept)
           sizes = Concat <axis = 0> (count, three)
           y, rest = Split(joined, sizes)""",
        constants={"three": [3]},
        outputs="y, rest",
        opset=15,
    )
    yield after_compress(
        "sequence-of-rows",
        "SplitToSequence makes a sequence of no tensors out of no rows.",
        "rows = SplitToSequence(kept)  y = SequenceLength(rows)",
    )
    yield after_compress(
        "stack",
        "ConcatFromSequence stacks empty tensors along a new axis.",
        "pair = SequenceConstruct(kept, kept)  y = ConcatFromSequence <axis = 1, new_axis = 1> (pair)",
    )


def _shaping() -> Iterator[Recipe]:
    yield after_compress(
        "slice-first-two",
        "Slice clamps its end to a selection that is shorter, or empty.",
        "y = Slice(kept, start, end)",
        counts=(3, 0, 1),
        constants={"start": [0], "end": [2]},
    )
    yield after_compress(
        "slice-reversed",
        "Slice walks backward along an empty axis.",
        "y = Slice(kept, last, before_all, axes, last)",
        constants={"last": [-1], "before_all": [-(2**63)], "axes": [0]},
    )
    yield after_compress(
        "pad-to-fixed-length",
        "Pad fills a selection up to a fixed length, and fills all of it when the selection is empty.",
        """count = Shape(kept)
           missing = Sub(length, count)
           pads = Concat <axis = 0> (nothing, missing)
           y = Pad(kept, pads, filler)""",
        x=floats(5),
        constants={"length": [4], "nothing": [0], "filler": -1.0},
    )
    yield after_compress(
        "pad-edge",
        "Pad repeats the outer columns of no rows.",
        'y = Pad <mode = "edge"> (kept, pads)',
        constants={"pads": [0, 1, 0, 2]},
    )
    yield after_compress(
        "tile",
        "Tile repeats no rows, and widens them all the same.",
        "y = Tile(kept, repeats)",
        constants={"repeats": [2, 3]},
    )
    yield after_compress(
        "reshape-allowzero",
        "Reshape takes a counted 0 as a size when `allowzero` is set.",
        """size = Shape(kept)
           columns = Transpose(kept)
           y = Reshape <allowzero = 1> (columns, size)""",
        opset=14,
    )
    yield after_compress(
        "trilu",
        "Trilu masks a batch of matrices that have no rows.",
        "y = Trilu <upper = 0> (kept)",
        x=floats(2, 3, 4),
        axis=1,
        opset=14,
    )


def _broadcasting() -> Iterator[Recipe]:
    yield after_compress(
        "expand-to-count",
        "Expand takes an axis of size 1 to the length of a selection, even to 0.",
        "size = Shape(kept)  y = Expand(row, size)",
        constants={"row": floats(1, 4)},
    )
    yield after_compress(
        "where",
        "Where broadcasts a row and a scalar against an empty condition.",
        "positive = Greater(kept, zero)  y = Where(positive, row, zero)",
        constants={"zero": 0.0, "row": floats(1, 4)},
    )
    yield after_compress(
        "pairwise-difference",
        "Sub broadcasts a selection against itself, at lengths of 0 and 1 too.",
        "column = Unsqueeze(kept, second)  y = Sub(column, kept)",
        counts=(2, 0, 1),
        constants={"second": [1]},
    )
    yield after_compress(
        "max-of-three-fp16",
        "Max broadcasts three inputs of float16, of which the second is empty.",
        "y = Max(row, kept, least)",
        x=floats(3, 4, dtype=np.float16),
        constants={"row": floats(1, 4, dtype=np.float16), "least": np.float16(-1)},
    )


def recipes() -> Iterator[Recipe]:
    yield from _joining()
    yield from _shaping()
    yield from _broadcasting()
