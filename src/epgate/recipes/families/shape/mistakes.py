"""Shapes, axes and indices that the spec does not allow."""

from collections.abc import Iterator

from epgate.recipes.data import floats, integers
from epgate.recipes.mistakes import mistake, with_mistakes
from epgate.recipes.recipe import Recipe


def _shapes() -> Iterator[Recipe]:
    yield from with_mistakes(
        "reshape",
        "A Reshape to a fed shape",
        "y = Reshape(x, shape)",
        {"x": floats(2, 6), "shape": [3, 4]},
        mistake("other-batch", "the batch has grown and the shape has not", x=floats(3, 6)),
        mistake("too-large", "the shape holds more elements than the data", shape=[4, 4]),
        mistake("remainder", "no whole size can stand for its -1", shape=[-1, 5]),
        mistake("two-inferred", "two sizes are -1", shape=[-1, -1]),
        mistake("zero-past-rank", "a 0 copies an axis that the data lacks", shape=[3, 4, 0]),
    )
    yield from with_mistakes(
        "reshape-allowzero",
        "A Reshape with allowzero",
        "y = Reshape <allowzero = 1> (x, shape)",
        {"x": floats(2, 6), "shape": [2, -1]},
        mistake("zero-as-copy", "a 0 is meant to copy a size", shape=[0, 6]),
        mistake("zero-and-inferred", "the shape has both a 0 and a -1", shape=[0, -1]),
        opset=14,
    )
    yield from with_mistakes(
        "expand",
        "An Expand to a fed shape",
        "y = Expand(x, shape)",
        {"x": floats(3, 1), "shape": [3, 4]},
        mistake("mismatch", "a size other than 1 would have to change", shape=[6, 4]),
        mistake("minus-one", "a -1 is meant to keep a size, as in PyTorch", shape=[-1, 4]),
    )
    yield from with_mistakes(
        "tile",
        "A Tile with fed repeats",
        "y = Tile(x, repeats)",
        {"x": floats(2, 3), "repeats": [1, 2]},
        mistake("too-few", "the repeats leave out an axis, as NumPy allows", repeats=[2]),
        mistake("negative", "a count is negative", repeats=[-1, 2]),
    )
    yield from with_mistakes(
        "constant-of-shape",
        "A ConstantOfShape of a fed shape",
        "y = ConstantOfShape <value = float[1] {1.5}> (shape)",
        {"shape": [2, 3]},
        mistake("negative", "the -1 of an unknown batch is taken for a size", shape=[-1, 3]),
    )
    yield from with_mistakes(
        "pad",
        "A Pad by fed counts",
        "y = Pad(x, pads)",
        {"x": floats(2, 3), "pads": [0, 1, 0, 2]},
        mistake("last-axis-only", "the counts are those of the last axis alone, as in PyTorch", pads=[1, 2]),
    )
    yield from with_mistakes(
        "pad-axes",
        "A Pad of fed axes",
        'y = Pad(x, pads, "", axes)',
        {"x": floats(2, 3, 4), "pads": [1, 0, 2, 1], "axes": [1, 2]},
        mistake("every-axis", "there are counts for the axes that it does not name too", pads=[0, 1, 0, 0, 2, 1]),
        mistake("axis-past-rank", "an axis equals the rank", axes=[2, 3]),
        opset=18,
    )


def _operands() -> Iterator[Recipe]:
    yield from with_mistakes(
        "concat",
        "A Concat of a cache and a step",
        "y = Concat <axis = 1> (past, step)",
        {"past": floats(2, 3, 4), "step": floats(2, 1, 4)},
        mistake("other-batch", "their batches differ", step=floats(1, 1, 4)),
        mistake("other-width", "their widths differ", step=floats(2, 1, 5)),
    )
    yield from with_mistakes(
        "broadcast",
        "An Add of positions to tokens",
        "y = Add(tokens, positions)",
        {"tokens": floats(2, 5, 4), "positions": floats(5, 4)},
        mistake("longer", "there are more tokens than positions", tokens=floats(2, 6, 4)),
    )
    yield from with_mistakes(
        "split",
        "A Split into fed sizes",
        "a, b = Split <axis = 1> (x, sizes)",
        {"x": floats(2, 6), "sizes": [2, 4]},
        mistake("too-much", "the sizes add up to more than the axis", sizes=[3, 4]),
        mistake("too-little", "the sizes leave a rest", sizes=[2, 3]),
        mistake("too-many", "there are more sizes than outputs", sizes=[2, 2, 2]),
        mistake("minus-one", "a -1 is meant to take the rest, as in TensorFlow", sizes=[2, -1]),
        outputs="a, b",
    )


def _axes() -> Iterator[Recipe]:
    yield from with_mistakes(
        "squeeze",
        "A Squeeze of fed axes",
        "y = Squeeze(x, axes)",
        {"x": floats(1, 3, 2), "axes": [0]},
        mistake("batch-of-two", "the size of its axis is not 1", x=floats(2, 3, 2)),
        mistake("axis-past-rank", "its axis equals the rank", axes=[3]),
    )
    yield from with_mistakes(
        "unsqueeze",
        "An Unsqueeze at fed axes",
        "y = Unsqueeze(x, axes)",
        {"x": floats(2, 3), "axes": [0, 3]},
        mistake("axis-past-rank", "an axis equals the rank of the result", axes=[0, 4]),
        mistake("repeated-axis", "it names an axis twice", axes=[0, 0]),
    )
    yield from with_mistakes(
        "slice",
        "A Slice with fed bounds",
        "y = Slice(x, starts, ends, axes, steps)",
        {"x": floats(4, 5), "starts": [1, 0], "ends": [3, 5], "axes": [0, 1], "steps": [1, 2]},
        mistake("zero-step", "a step is 0", steps=[1, 0]),
        mistake("axis-past-rank", "an axis equals the rank", axes=[1, 2]),
        mistake("too-few-ends", "it has fewer ends than starts", ends=[3]),
    )
    yield from with_mistakes(
        "reduce-sum",
        "A ReduceSum over fed axes",
        "y = ReduceSum(x, axes)",
        {"x": floats(2, 3), "axes": [1]},
        mistake("axis-past-rank", "its axis equals the rank", axes=[2]),
    )
    yield from with_mistakes(
        "squeezed-transpose",
        "A Transpose after a Squeeze without axes",
        "squeezed = Squeeze(x)  y = Transpose <perm = [0, 2, 1]> (squeezed)",
        {"x": floats(2, 1, 3, 4)},
        mistake("batch-of-one", "the Squeeze has taken a batch of one too", x=floats(1, 1, 3, 4)),
    )
    yield from with_mistakes(
        "topk",
        "A TopK of a fed count",
        "y, places = TopK(x, k)",
        {"x": [[0.5, 2.0, -1.0, 1.5], [3.0, -2.0, 0.25, 1.0]], "k": [2]},
        mistake("too-many", "the count exceeds the axis", k=[5]),
        mistake("negative", "a -1 is meant to take all", k=[-1]),
        outputs="y, places",
    )


def _indices() -> Iterator[Recipe]:
    yield from with_mistakes(
        "gather",
        "A Gather from a table of embeddings",
        "y = Gather(table, tokens)",
        {"tokens": [[0, 4, -5]]},
        mistake("past-end", "a token equals the number of rows", tokens=[[0, 5, -5]]),
        mistake("before-start", "a negative token counts back past the first row", tokens=[[0, 4, -6]]),
        constants={"table": floats(5, 3)},
    )
    yield from with_mistakes(
        "gather-elements",
        "A GatherElements of each row's label",
        "y = GatherElements <axis = 1> (x, labels)",
        {"x": floats(3, 4), "labels": [[3], [0], [2]]},
        mistake("past-end", "the labels count from 1", labels=[[4], [1], [3]]),
    )
    yield from with_mistakes(
        "gather-nd",
        "A GatherND with a batch axis",
        "y = GatherND <batch_dims = 1> (x, places)",
        {"x": floats(4, 5), "places": [[4], [0], [-5], [2]]},
        mistake("smaller-batch", "the indices have a smaller batch than the data", places=[[4], [0]], fixed_by=27090),
        mistake("larger-batch", "the indices have twice the batch of the data", x=floats(2, 5)),
        mistake("past-end", "an index equals the size of its axis", places=[[5], [0], [-5], [2]]),
        mistake("too-deep", "an index has more coordinates than there are axes", places=integers(4, 3, low=0, high=1)),
    )
    yield from with_mistakes(
        "scatter-nd",
        "A ScatterND of rows into a cache",
        "y = ScatterND(cache, places, rows)",
        {"cache": floats(4, 3), "places": [[3], [1]], "rows": floats(2, 3)},
        mistake("past-end", "a place lies just past the cache", places=[[4], [1]]),
        mistake("other-width", "the rows are narrower than the cache", rows=floats(2, 2)),
    )


def recipes() -> Iterator[Recipe]:
    yield from _shapes()
    yield from _operands()
    yield from _axes()
    yield from _indices()
