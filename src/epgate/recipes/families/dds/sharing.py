"""What two data-dependent nodes may share, a result or a buffer, and what they may not."""

from collections.abc import Iterator

from epgate.recipes.data import floats, integers
from epgate.recipes.families.dds.draws import IOU_WITHOUT_TIES, SWINGS, crowd, mask, ranks, sparse
from epgate.recipes.recipe import Recipe, recipe
from epgate.recipes.variations import in_loop, tapped


def _two_uniques(name: str, purpose: str, first: str, second: str) -> Recipe:
    """`first` computes `a`, and `second` computes `b`."""
    return recipe(
        f"twin-unique-{name}",
        purpose,
        f"(x) => (y) {{ {first}  {second}  y = Concat <axis = 0> (a, b) }}",
        *({"x": x} for x in ([5, 2, 5, 9, 2, 5], [3] * 6, [6, 1, 5, 2, 4, 3])),
        about=["Unique"],
    )


def _results() -> Iterator[Recipe]:
    twins = recipe(
        "twin-nonzero",
        "`a[mask] + b[mask]` is exported with two equal NonZero nodes, of which one is enough.",
        """(a, b, keep) => (y) {
            for_a = NonZero(keep)
            for_b = NonZero(keep)
            of_a = Gather(a, for_a)
            of_b = Gather(b, for_b)
            y = Add(of_a, of_b)
        }""",
        *({"a": floats(8), "b": floats(8), "keep": mask(8, count=count)} for count in SWINGS),
        about=["NonZero"],
    )
    yield twins.rewritten({"NonZero": 1})
    yield twins.vary(tapped("for_a", "for_b"))
    yield twins.vary(in_loop())
    yield _two_uniques(
        "orders",
        "Two Unique nodes that differ only in `sorted` are not merged.",
        "a = Unique(x)",
        "b = Unique <sorted = 0> (x)",
    ).rewritten({"Unique": 2})
    yield _two_uniques(
        "other-outputs",
        "A Unique is not replaced by its twin that omits the output which is read.",
        "values, , a = Unique(x)",
        "again, b, inverse = Unique(x)",
    )
    yield _two_uniques(
        "more-outputs",
        "A Unique is not replaced by its twin that has fewer outputs.",
        "a = Unique(x)",
        "again, first, inverse, b = Unique(x)",
    )
    yield recipe(
        "twin-nms-thresholds",
        "One constant is the overlap threshold of one NonMaxSuppression and the score threshold of another.",
        """(boxes, scores) => (y) {
            by_overlap = NonMaxSuppression(boxes, scores, limit, threshold)
            by_score = NonMaxSuppression(boxes, scores, limit, , threshold)
            y = Concat <axis = 0> (by_overlap, by_score)
        }""",
        *({"boxes": crowd(1, 6), "scores": ranks(1, 1, 6)} for _ in range(2)),
        constants={"limit": 6, "threshold": IOU_WITHOUT_TIES},
        about=["NonMaxSuppression"],
    ).rewritten({"NonMaxSuppression": 2})
    yield recipe(
        "twin-compress-axes",
        "A Compress along axis 0 is not merged with one that has no axis, which flattens.",
        """(x, keep) => (rows, elements) {
            by_row = Compress <axis = 0> (x, keep)
            flat = Compress(x, keep)
            rows = Neg(by_row)
            elements = Neg(flat)
        }""",
        *({"x": floats(3, 2), "keep": mask(3, count=count)} for count in (2, 0, 3)),
        about=["Compress"],
    ).rewritten({"Compress": 2})


def _buffers() -> Iterator[Recipe]:
    yield recipe(
        "buffers-of-two-selections",
        "A buffer that one selection has left is not reused for another, which is as long only in the first run.",
        """(x, first, second) => (y) {
            a = Compress <axis = 0> (x, first)
            negated = Neg(a)
            magnitudes = Abs(negated)
            joined = Concat <axis = 0> (magnitudes, x)
            b = Compress <axis = 0> (joined, second)
            squares = Mul(b, b)
            y = Sub(squares, b)
        }""",
        *(
            {"x": floats(6, 2), "first": mask(6, count=a), "second": mask(6, count=b)}
            for a, b in ((3, 3), (1, 6), (6, 0), (0, 2))
        ),
        about=["Compress"],
    )
    yield recipe(
        "buffers-outgrow-the-first-run",
        "Intermediates outgrow the memory pattern of the first run, though the input shapes stay the same.",
        """(x) => (y) {
            found = NonZero(x)
            real = Cast <to = 1> (found)
            squares = Mul(real, real)
            both = Concat <axis = 0> (real, squares)
            y = ReduceMax <axes = [0]> (both)
        }""",
        *({"x": sparse(9, 11, count=count)} for count in (1, 1, 70, 1)),
        about=["NonZero"],
    )
    yield recipe(
        "buffers-of-a-view",
        "A selection stays intact while a reshaped view of it goes into an op that may work in place.",
        """(x, keep) => (y) {
            kept = Compress(x, keep)
            view = Unsqueeze(kept, first)
            positive = Relu(view)
            y = Sub(positive, kept)
        }""",
        *({"x": floats(8), "keep": mask(8, count=count)} for count in SWINGS),
        constants={"first": [0]},
        about=["Compress"],
    )
    yield recipe(
        "buffers-of-strings",
        "Intermediate strings are built and destroyed anew when their number changes.",
        """(numbers, keep) => (y) {
            words = Cast <to = 8> (numbers)
            kept = Compress(words, keep)
            distinct = Unique <sorted = 0> (kept)
            y = Concat <axis = 0> (distinct, kept)
        }""",
        *({"numbers": integers(8, low=10**17, high=10**17 + 3), "keep": mask(8, count=count)} for count in SWINGS),
        about=["Compress", "Unique"],
    )


def recipes() -> Iterator[Recipe]:
    yield from _results()
    yield from _buffers()
