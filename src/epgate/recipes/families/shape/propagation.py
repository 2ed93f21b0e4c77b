"""Static shapes whose values shape inference follows through the graph, where a mistake gives a wrong static shape."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.data import Data, floats
from epgate.recipes.families.shape.forms import fixed, graph, sized
from epgate.recipes.recipe import Recipe
from epgate.recipes.sketch import sketch
from epgate.recipes.variations import in_branch, overridable

# `y` depends on the data, so it is not folded, while its Shape is folded from what inference believes.
_SEEN = "peak = ReduceMax <keepdims = 0> (x)  y = Mul(made, peak)  seen = Shape(y)"


def _filled(name: str, purpose: str, nodes: str, opset: int = 14, **constants: Data) -> Recipe:
    """`nodes` make `shape` from `dims`, which is [2, 1, 5]."""
    fill = f"made = ConstantOfShape <value = float[1] {{3}}> (shape)  {_SEEN}"
    text = f"(x) => (y, seen) {{ dims = Shape(x)  {nodes}  {fill} }}"
    x = fixed(2, 1, 5, times=2)
    return graph(f"infer-{name}", purpose, text, "ConstantOfShape", opset=opset, constants=constants, x=x)


def _counted(name: str, purpose: str, nodes: str) -> Recipe:
    """`nodes` make the scalar `limit` of a Range from `dims`, which is [2, 1, 5]."""
    count = f"steps = Range(-4, limit, 1)  made = Cast <to = 1> (steps)  {_SEEN}"
    text = f"(x) => (y, seen) {{ dims = Shape(x)  {nodes}  {count} }}"
    return graph(f"infer-{name}", purpose, text, "Range", opset=14, x=sized((2, 1, 5)))


def _vectors() -> Iterator[Recipe]:
    last = _filled(
        "gather-one-from-the-back",
        "One negative 1-D index gives a shape of one entry, not a scalar.",
        "shape = Gather(dims, index)",
        index=[-1],
    )
    yield last
    yield last.vary(overridable("index", [0]))
    yield last.vary(in_branch())
    yield _filled("gather-several", "Several indices give as many entries.", "shape = Gather(dims, [2, 0, 2])")
    yield _filled(
        "gather-int32-index",
        "An int32 index is not read as an int64.",
        "size = Gather(dims, index)  shape = Unsqueeze(size, [0])",
        index=np.int32(2),
    )
    yield _filled(
        "squeeze-keeps-entries-of-one",
        "Squeeze removes axes of the shape tensor, not its entries that are 1.",
        "shape = Squeeze(dims)",
    )
    yield _filled(
        "unsqueeze-then-squeeze",
        "An axis that is added to a shape tensor and removed again adds no entry.",
        "row = Unsqueeze(dims, [0])  shape = Squeeze(row, [0])",
    )
    yield _filled(
        "unsqueeze-then-gather-row",
        "Index 0 of a shape tensor that has become a row is the whole shape.",
        "row = Unsqueeze(dims, [0])  shape = Gather(row, 0)",
    )
    yield _filled(
        "stacked-shapes",
        "Shapes that are stacked as columns and flattened come out interleaved.",
        """column = Unsqueeze(dims, [1])  less = Sub(dims, [1, 0, 4])  other = Unsqueeze(less, [1])
        pairs = Concat <axis = 1> (column, other)  shape = Reshape(pairs, [-1])""",
    )
    yield _filled(
        "slice-backward",
        "A strided backward Slice of a shape picks its entries from the back.",
        "shape = Slice(dims, [-1], [-9], [0], [-2])",
    )
    yield _filled(
        "broadcast-arithmetic",
        "One entry broadcasts over a whole shape, on either side of an operator.",
        "first = Gather(dims, [0])  sum = Add(first, dims)  shape = Sub([8], sum)",
    )
    yield _filled(
        "cast-through-bool",
        "A Cast changes the values that pass through it: bool makes each size a 1.",
        "truth = Cast <to = 9> (dims)  shape = Cast <to = 7> (truth)",
    )
    yield _filled("shape-of-shape", "The Shape of a Shape is the rank.", "shape = Shape(dims)")
    yield _filled(
        "partial-shape",
        "A Shape with `start` and `end` passes on those dimensions alone.",
        "tail = Shape <start = -1> (x)  head = Shape <end = 1> (x)  shape = Concat <axis = 0> (tail, head, dims)",
        opset=15,
    )


def _scalars() -> Iterator[Recipe]:
    yield _counted(
        "size-of-shape", "The Size of a Shape is the rank, not the product of its entries.", "limit = Size(dims)"
    )
    yield _counted(
        "negative-quotient",
        "A negative quotient of two dimensions is cut toward zero.",
        "a = Gather(dims, 0)  b = Gather(dims, 2)  gap = Sub(a, b)  limit = Div(gap, a)",
    )
    yield _counted(
        "squeezed-product",
        "A product of 1-D entries becomes a scalar only at the Squeeze.",
        "a = Gather(dims, [0])  b = Gather(dims, [2])  area = Mul(a, b)  limit = Squeeze(area, [0])",
    )
    yield _counted(
        "quotient-in-float",
        "A quotient that is taken in float keeps its fraction for the product after it.",
        """real = Cast <to = 1> (dims)  a = Gather(real, 0)  b = Gather(real, 2)
        ratio = Div(b, a)  back = Mul(ratio, a)  limit = Cast <to = 7> (back)""",
    )


def _into_other_ops() -> Iterator[Recipe]:
    yield graph(
        "infer-topk-k-from-arithmetic",
        "The difference of two 1-D entries is 1-D, as the K of TopK must be.",
        """(x) => (values, indices) {
            dims = Shape(x)  rows = Gather(dims, [0])  columns = Gather(dims, [1])  k = Sub(columns, rows)
            values, indices = TopK(x, k)
        }""",
        "TopK",
        opset=14,
        x=fixed(2, 5, times=2),
    )
    yield graph(
        "infer-one-entry-into-tile-and-expand",
        "A gathered 1-D entry serves as the repeats of Tile, the shape of Expand and the end of a Slice.",
        """(x, like) => (tiled, spread, cut) {
            dims = Shape(like)  size = Gather(dims, [1])
            tiled = Tile(x, size)  spread = Expand(x, size)  cut = Slice(like, [1], size)
        }""",
        "Tile Expand Slice",
        x=fixed(1, times=2),
        like=fixed(4, 3, times=2),
    )
    yield graph(
        "infer-symbolic-beside-static",
        "A shape with one symbolic and one static entry gives a static size on that axis alone.",
        """(x) => (y, seen) {
            dims = Shape(x)  turned = Gather(dims, [1, 0])  shape = Mul(turned, [1, 2])
            y = ConstantOfShape <value = float[1] {3}> (shape)  seen = Shape(y)
        }""",
        "ConstantOfShape",
        opset=14,
        x=sized((1, 3), (2, 3)),
    )


def _axes_and_casts() -> Iterator[Recipe]:
    yield sketch(
        "shape-unsqueezed-and-squeezed",
        "A shape that gains an axis and loses it again is still the shape of a ConstantOfShape.",
        """dims = Shape(x)  row = Unsqueeze(dims, axes)  shape = Squeeze(row, axes)
           zeros = ConstantOfShape(shape)  y = Mul(zeros, factor)""",
        {"x": floats(1, 2, 1), "factor": floats()},
        opset=14,
        axes=[-2],
    )
    # The product depends on the data, so it is not folded, while its Shape is folded from what inference believes.
    seen = "made = ConstantOfShape(shape)  product = Mul(made, factor)  turned = Transpose(product)  y = Shape(turned)"
    inputs = {"x": floats(2, 1, 5), "factor": floats()}
    yield sketch(
        "squeeze-of-shape-with-a-one",
        "A Squeeze of a shape tensor removes axes of that tensor, and not those of its entries that are 1.",
        f"dims = Shape(x)  shape = Squeeze(dims)  {seen}",
        inputs,
    )
    yield sketch(
        "shape-unsqueezed-from-the-back",
        "A shape tensor that gains and loses an axis, counted from the back, keeps its entries.",
        f"dims = Shape(x)  row = Unsqueeze(dims, axes)  shape = Squeeze(row, axes)  {seen}",
        inputs | {"x": floats(2, 3, 5)},
        axes=[-2],
    )
    yield sketch(
        "shape-cast-through-bool-then-transposed",
        "A shape tensor that is cast to bool and back has ones for entries.",
        f"dims = Shape(x)  truth = Cast <to = 9> (dims)  shape = Cast <to = 7> (truth)  {seen}",
        inputs,
    )


def recipes() -> Iterator[Recipe]:
    yield from _vectors()
    yield from _scalars()
    yield from _into_other_ops()
    yield from _axes_and_casts()
