"""What exporters put after NonZero, Compress and Unique. Each graph meets an empty tensor between two full ones."""

from collections.abc import Iterator

from epgate.recipes.data import floats, integers
from epgate.recipes.families.dds.draws import SWINGS, mask, sparse
from epgate.recipes.recipe import Recipe, recipe


def _indexing() -> Iterator[Recipe]:
    yield recipe(
        "nonzero-gathernd",
        "`x[mask]` gathers as many elements as the mask has true ones.",
        """(x, keep) => (y) {
            found = NonZero(keep)
            indices = Transpose(found)
            y = GatherND(x, indices)
        }""",
        *({"x": floats(3, 4), "keep": mask(3, 4, count=count)} for count in SWINGS),
        about=["NonZero", "GatherND"],
    )
    yield recipe(
        "nonzero-squeeze-gather",
        "Squeeze removes only the axis that it names, even in a run where NonZero finds one element.",
        """(x, keep) => (y) {
            found = NonZero(keep)
            columns = Transpose(found)
            indices = Squeeze(columns, last)
            y = Gather <axis = 1> (x, indices)
        }""",
        *({"x": floats(2, 8), "keep": mask(8, count=count)} for count in SWINGS),
        constants={"last": [1]},
        about=["NonZero", "Gather"],
    )
    yield recipe(
        "nonzero-scatternd",
        "`x[mask] = -x[mask]` writes back whole rows, and copies `x` unchanged when there are none.",
        """(x, keep) => (y) {
            found = NonZero(keep)
            indices = Transpose(found)
            rows = GatherND(x, indices)
            negated = Neg(rows)
            y = ScatterND(x, indices, negated)
        }""",
        *({"x": floats(2, 4, 2), "keep": mask(2, 4, count=count)} for count in SWINGS),
        about=["NonZero", "GatherND", "ScatterND"],
    )
    yield recipe(
        "unique-scatter-add",
        "A sum per label scatters into a tensor that has as many elements as there are labels.",
        """(labels, x) => (distinct, sums) {
            distinct, , inverse = Unique(labels)
            size = Shape(distinct)
            zeros = ConstantOfShape(size)
            indices = Unsqueeze(inverse, last)
            sums = ScatterND <reduction = "add"> (zeros, indices, x)
        }""",
        *({"labels": integers(size, low=-2, high=2), "x": floats(size)} for size in SWINGS),
        constants={"last": [1]},
        opset=16,
        about=["Unique", "ScatterND"],
    )


def _sizes() -> Iterator[Recipe]:
    yield recipe(
        "nonzero-count-range",
        "The number of elements found is a value of each run, which no optimizer may fold.",
        """(x) => (count, numbers) {
            found = NonZero(x)
            size = Shape(found)
            count = Gather(size, one)
            numbers = Range(zero, count, one)
        }""",
        *({"x": sparse(2, 4, count=count)} for count in SWINGS),
        constants={"zero": 0, "one": 1},
        about=["NonZero"],
    )
    yield recipe(
        "nonzero-twice-concat",
        "Two NonZero nodes with inputs of one shape have sizes of their own, and either may be empty.",
        """(a, b) => (y) {
            in_a = NonZero(a)
            in_b = NonZero(b)
            y = Concat <axis = 1> (in_a, in_b)
        }""",
        *({"a": mask(2, 3, count=a), "b": mask(2, 3, count=b)} for a, b in ((2, 2), (0, 3), (0, 0), (5, 0))),
        about=["NonZero", "Concat"],
    )
    yield recipe(
        "compress-matmul",
        "An expert's MatMul and bias take the tokens routed to it, or none.",
        """(x, routed) => (y) {
            tokens = Compress <axis = 0> (x, routed)
            product = MatMul(tokens, w)
            y = Add(product, bias)
        }""",
        *({"x": floats(8, 3), "routed": mask(8, count=count)} for count in SWINGS),
        constants={"w": floats(3, 2), "bias": floats(2)},
        about=["Compress", "MatMul"],
    )


def _control_flow() -> Iterator[Recipe]:
    yield recipe(
        "compress-guards-if",
        "An If on the size of a selection keeps ArgMax from ever seeing an empty one.",
        """(x, keep) => (best) {
            kept = Compress(x, keep)
            count = Size(kept)
            is_empty = Equal(count, zero)
            best = If(is_empty) <
                then_branch = nothing () => (int64 none) { none = Constant <value = int64 {-1}> () },
                else_branch = something () => (int64 index) { index = ArgMax <keepdims = 0> (kept) }
            >
        }""",
        *({"x": floats(8), "keep": mask(8, count=count)} for count in SWINGS),
        constants={"zero": 0},
        about=["Compress"],
    )
    yield recipe(
        "nonzero-in-loop",
        "NonZero in a loop body gives another size in each iteration of a single run.",
        """(rows) => (all_found) {
            all_found = Loop(trips, go, none_found) <
                body = row (int64 number, bool again, int64[1, ?] before) => (bool still, int64[1, ?] after) {
                    x = Gather(rows, number)
                    found = NonZero(x)
                    after = Concat <axis = 1> (before, found)
                    still = Identity(again)
                }
            >
        }""",
        {"rows": [[0, 5, 0, 1], [0, 0, 0, 0], [2, 2, 0, 7]]},
        {"rows": [[0, 0, 0, 0], [1, 2, 3, 4], [0, 0, 9, 0]]},
        constants={"trips": 3, "go": True, "none_found": integers(1, 0, low=0, high=0)},
        about=["NonZero"],
    )


def recipes() -> Iterator[Recipe]:
    yield from _indexing()
    yield from _sizes()
    yield from _control_flow()
