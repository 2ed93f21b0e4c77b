"""Computed entries of a shape, which ReshapeFusion replaces with 0 (copy the dimension) or -1 (take the rest)."""

from collections.abc import Iterator

from epgate.recipes.families.shape.forms import fixed, graph, sized
from epgate.recipes.recipe import Recipe
from epgate.recipes.variations import empty


def _as_zero() -> Iterator[Recipe]:
    yield graph(
        "entry-copied-under-allowzero",
        "Under allowzero a gathered dimension cannot be replaced with a 0, which would be a size.",
        """(x) => (y) {
            dims = Shape(x)  batch = Gather(dims, 0)  batch_1d = Unsqueeze(batch, [0])
            shape = Concat <axis = 0> (batch_1d, [2, 3])  y = Reshape <allowzero = 1> (x, shape)
        }""",
        "Reshape",
        opset=14,
        x=sized((2, 6), (3, 6)),
    )
    yield graph(
        "entry-from-partial-shape",
        "Index 0 of a Shape that starts at 1 is not the dimension that a 0 in first place would copy.",
        """(x) => (y) {
            tail = Shape <start = 1> (x)  length = Gather(tail, 0)  length_1d = Unsqueeze(length, [0])
            shape = Concat <axis = 0> (length_1d, [-1])  y = Reshape(x, shape)
        }""",
        "Reshape",
        opset=15,
        x=sized((2, 3, 2), (3, 4, 2)),
    )
    yield graph(
        "entry-from-input-with-unnamed-dimension",
        "Two dimensions that have neither a size nor a name are not thereby equal.",
        """(float[?, 6] x, float[?, 6] like) => (y) {
            dims = Shape(like)  rows = Gather(dims, 0)  rows_1d = Unsqueeze(rows, [0])
            shape = Concat <axis = 0> (rows_1d, [-1])  y = Reshape(x, shape)
        }""",
        "Reshape",
        x=sized((2, 6), (4, 6)),
        like=sized((3, 6), (1, 6)),
    )
    yield graph(
        "entry-after-longer-constant",
        "Behind a constant of two entries, the second input of a Concat is the third entry of the shape.",
        """(x) => (y) {
            dims = Shape(x)  length = Gather(dims, 1)  length_1d = Unsqueeze(length, [0])
            shape = Concat <axis = 0> ([2, -1], length_1d)  y = Reshape(x, shape)
        }""",
        "Reshape",
        x=sized((2, 3, 2), (2, 5, 2)),
    )
    yield graph(
        "entry-shared-by-two-reshapes",
        "A shape that copies a dimension for one Reshape does not copy it for a second one with other data.",
        """(x, flat) => (y, z) {
            dims = Shape(x)  batch = Gather(dims, 0)  batch_1d = Unsqueeze(batch, [0])
            shape = Concat <axis = 0> (batch_1d, [2, -1])  y = Reshape(x, shape)  z = Reshape(flat, shape)
        }""",
        "Reshape",
        x=sized((2, 4), (3, 4)),
        flat=fixed(12, times=2),
    )
    yield graph(
        "entry-copied-opset11",
        "The chain from Shape to Reshape is folded also where Unsqueeze has its axes as an attribute.",
        """(x) => (y) {
            dims = Shape(x)  batch = Gather(dims, 0)  batch_1d = Unsqueeze <axes = [0]> (batch)
            shape = Concat <axis = 0> (batch_1d, [-1])  y = Reshape(x, shape)
        }""",
        "Reshape",
        opset=11,
        x=sized((2, 3, 2), (3, 1, 2)),
    ).rewritten({"Shape|Gather|Unsqueeze|Concat": 0})


def _as_minus_one() -> Iterator[Recipe]:
    product = graph(
        "entry-product-of-dimensions",
        "A product of two dimensions, beside a copied one, is the size of the merged axes.",
        """(x) => (y) {
            dims = Shape(x)  batch = Gather(dims, 0)  height = Gather(dims, 1)  width = Gather(dims, 2)
            area = Mul(height, width)  batch_1d = Unsqueeze(batch, [0])  area_1d = Unsqueeze(area, [0])
            shape = Concat <axis = 0> (batch_1d, area_1d)  y = Reshape(x, shape)
        }""",
        "Reshape",
        x=sized((2, 3, 2), (3, 1, 4)),
    )
    yield product
    yield product.vary(empty("x"))
    yield graph(
        "entry-fed-beside-minus-one",
        "A fed entry cannot become a second -1.",
        "(x, heads) => (y) { shape = Concat <axis = 0> ([2], heads, [-1])  y = Reshape(x, shape) }",
        "Reshape",
        x=fixed(24),
        heads=([2], [3], [6]),
    )
    yield graph(
        "entry-fed-beside-literal-zero",
        "Beside a literal 0 a fed entry cannot become a -1, since no elements leave nothing to divide.",
        "(x, width) => (y) { shape = Concat <axis = 0> ([0], width)  y = Reshape <allowzero = 1> (x, shape) }",
        "Reshape",
        opset=14,
        x=sized((3, 0), (3, 0), (3, 0)),
        width=([2], [4], [5]),
    )
    yield graph(
        "entry-sliced-pair",
        "A Slice of a Shape that gives two entries cannot be replaced with one -1.",
        """(x) => (y) {
            dims = Shape(x)  leading = Slice(dims, [0], [2])
            shape = Concat <axis = 0> (leading, [2, 2])  y = Reshape(x, shape)
        }""",
        "Reshape",
        x=sized((2, 3, 4), (3, 1, 4)),
    )


def recipes() -> Iterator[Recipe]:
    yield from _as_zero()
    yield from _as_minus_one()
