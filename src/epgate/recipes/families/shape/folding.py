"""Constant folding of shapes, and the merging of equal nodes and of equal constants."""

from collections.abc import Iterator

from epgate.recipes.data import floats
from epgate.recipes.families.shape.forms import fixed, graph, sized
from epgate.recipes.recipe import Recipe
from epgate.recipes.variations import in_branch, in_loop, overridable, read_in_branch, tapped


def _folding() -> Iterator[Recipe]:
    whole = graph(
        "fold-static-chain",
        "A chain from the Shape of a static input folds into a constant.",
        """(x) => (y) {
            dims = Shape(x)  turned = Gather(dims, [1, 0])  doubled = Mul(turned, [1, 2])
            half = Concat <axis = 0> (x, x)  y = Reshape(half, doubled)
        }""",
        "Reshape",
        x=fixed(2, 3, times=2),
    )
    yield whole.rewritten({"Shape|Gather|Mul": 0})
    yield whole.vary(tapped("dims"))
    yield whole.vary(in_loop()).rewritten({"Shape|Gather|Mul": 0})
    yield graph(
        "fold-shape-start-end",
        "A folded Shape clamps `start` and `end` as the kernel does.",
        """(x) => (y) {
            tail = Shape <start = -2> (x)  head = Shape <start = -9, end = -2> (x)
            over = Shape <start = 1, end = 9> (x)  y = Concat <axis = 0> (tail, head, over)
        }""",
        "Shape",
        opset=15,
        x=sized((2, 3, 1, 4)),
    ).rewritten({"Shape": 0})
    yield graph(
        "fold-shape-start-after-end",
        "A folded Shape whose `start` lies behind its `end` has no entries.",
        "(x) => (y) { none = Shape <start = 2, end = 1> (x)  y = Concat <axis = 0> (none, [7]) }",
        "Shape",
        opset=15,
        x=sized((2, 3, 4)),
    )
    yield (
        graph(
            "fold-shape-of-overridable",
            "The Shape of an initializer is not constant where a run may feed another size in its place.",
            "(x, table) => (y) { dims = Shape(table)  y = Expand(x, dims) }",
            "Expand",
            x=fixed(1, 2),
            table=sized((2, 2), (3, 2), (1, 2)),
        )
        .vary(overridable("table"))
        .rewritten({"Shape": 1})
    )
    unsqueezed = graph(
        "fold-unsqueeze-of-constant",
        "A folded Unsqueeze counts its negative and unsorted axes in the output.",
        "(x) => (y) { spread = Unsqueeze(table, [-1, 0, -3])  y = Add(x, spread) }",
        "Unsqueeze",
        constants={"table": floats(2, 3)},
        x=fixed(2, times=2),
    )
    yield unsqueezed.rewritten({"Unsqueeze": 0})
    yield unsqueezed.vary(overridable("table", floats(2, 3)))
    yield unsqueezed.vary(in_branch())
    yield graph(
        "fold-unsqueeze-attribute-opset11",
        "Unsqueezes of one constant by different attributes must not change it for each other.",
        """(x) => (y) {
            row = Unsqueeze <axes = [0]> (steps)  column = Unsqueeze <axes = [-1]> (steps)
            wide = Mul(x, row)  y = Add(wide, column)
        }""",
        "Unsqueeze",
        opset=11,
        constants={"steps": floats(3)},
        x=fixed(times=2),
    )
    yield graph(
        "fold-split-with-unread-parts",
        "A folded Split gives the right part where nothing reads the others, one of them empty.",
        "(x) => (y) { dims = Shape(x)  first, none, rest = Split(dims, [1, 0, 2])  y = Tile(rest, [2]) }",
        "Split",
        x=sized((2, 3, 4)),
    )


def _equal_nodes() -> Iterator[Recipe]:
    twice = graph(
        "common-shape-chains",
        "Two equal chains from one Shape, with constants of their own, are computed once.",
        """(x) => (y) {
            dims = Shape(x)  again = Shape(x)  rows = Gather(dims, first)  more = Gather(again, second)
            shape = Concat <axis = 0> (rows, more)  y = ConstantOfShape <value = float[1] {2}> (shape)
        }""",
        "ConstantOfShape",
        constants={"first": [0], "second": [0]},
        x=sized((2, 3), (4, 1)),
    )
    yield twice.rewritten({"Shape": 1, "Gather": 1})
    yield twice.vary(tapped("rows", "more"))
    yield twice.vary(read_in_branch("more"))
    yield twice.vary(tapped("second"))
    yield twice.vary(overridable("second", [1])).rewritten({"Gather": 2})
    yield graph(
        "common-shapes-differ-in-attribute-name",
        "A Shape that starts at 1 and one that ends at 1 are not the same node.",
        "(x) => (y) { tail = Shape <start = 1> (x)  head = Shape <end = 1> (x)  y = Concat <axis = 0> (tail, head) }",
        "Shape",
        opset=15,
        x=sized((2, 3), (4, 1)),
    )
    yield graph(
        "common-fills-differ-in-value",
        "ConstantOfShape nodes that differ only in the value or the type of a tensor attribute stay apart.",
        """(shape) => (y, z) {
            two = ConstantOfShape <value = float[1] {2}> (shape)  five = ConstantOfShape <value = float[1] {5}> (shape)
            zero = ConstantOfShape <value = float[1] {0}> (shape)  none = ConstantOfShape <value = int64[1] {0}> (shape)
            y = Concat <axis = 0> (two, five, zero)  z = Add(none, 3)
        }""",
        "ConstantOfShape",
        shape=([1, 1], [1, 2], [2, 3]),
    )
    yield graph(
        "common-splits-differ-in-output-count",
        "Splits of one input with equal attributes are not the same node when one has more outputs.",
        """(x) => (y) {
            left, right = Split(x)  first, second, third = Split(x)  y = Concat <axis = 0> (right, second, left, third)
        }""",
        "Split",
        x=sized((6,), (12,)),
    )
    yield graph(
        "common-slices-differ-in-omitted-input",
        "The same tensor as the `axes` of one Slice and as the `steps` of another makes two nodes.",
        """(x) => (y, z) {
            columns = Slice(x, [1], [3], [1])  rows = Slice(x, [1], [3], , [1])  y = Neg(columns)  z = Neg(rows)
        }""",
        "Slice",
        x=sized((3, 4), (4, 5)),
    )


def _equal_constants() -> Iterator[Recipe]:
    yield graph(
        "common-constants-differ-in-rank",
        "Indices with the same values in different shapes are different constants.",
        "(x) => (a, b, c, d) { a = Gather(x, 1)  b = Gather(x, [1])  c = Gather(x, row)  d = Gather(x, column) }",
        "Gather",
        constants={"row": [[1, 0]], "column": [[1], [0]]},
        x=sized((2, 3), (4, 3)),
    )
    yield graph(
        "common-constants-differ-in-last-bit",
        "int64 constants that are equal as floats are different constants.",
        "(x) => (y) { dims = Shape(x)  a = Add(dims, even)  b = Add(dims, odd)  y = Concat <axis = 0> (a, b) }",
        "Shape",
        constants={"even": 2**60, "odd": 2**60 + 1},
        x=sized((2, 3), (4, 1)),
    )
    yield graph(
        "common-constants-differ-in-sign-of-zero",
        "0.0 and -0.0 compare as equal, but are different constants: dividing by them gives opposite infinities.",
        "(x) => (y) { up = Div(x, 0.0)  down = Div(x, -0.0)  y = Concat <axis = 0> (up, down) }",
        "Div",
        x=([1.0, -2.0], [-0.5, 3.0]),
    )


def recipes() -> Iterator[Recipe]:
    yield from _folding()
    yield from _equal_nodes()
    yield from _equal_constants()
