"""Rewrites of the Casts, Transposes and Gathers that exporters put around a data-dependent op."""

from collections.abc import Iterator

from epgate.recipes.data import floats
from epgate.recipes.families.dds.draws import IOU_WITHOUT_TIES, SWINGS, crowd, floors, mask, ranks, sparse
from epgate.recipes.families.dds.selection import after_compress
from epgate.recipes.recipe import Recipe, recipe
from epgate.recipes.variations import after_transpose, between_transposes, tapped


def _before() -> Iterator[Recipe]:
    yield recipe(
        "nonzero-of-truncated",
        "A Cast to integers and back is not removed before a NonZero, since it makes zeros of fractions.",
        """(x) => (y) {
            whole = Cast <to = 6> (x)
            real = Cast <to = 1> (whole)
            y = NonZero(real)
        }""",
        {"x": [0.5, -1.5, 0.0, -0.75, 2.0]},
        {"x": [0.25, 0.5, -0.5, 0.0, 0.75]},
        about=["NonZero"],
    )
    yield recipe(
        "unique-of-flags",
        "A Cast to booleans and back is not removed before a Unique, since it leaves two values at most.",
        """(x) => (y) {
            flags = Cast <to = 9> (x)
            real = Cast <to = 1> (flags)
            y = Unique(real)
        }""",
        *({"x": sparse(7, count=count)} for count in SWINGS),
        about=["Unique"],
    )
    yield recipe(
        "nonzero-order",
        "NonZero lists elements in the order of its own input.",
        "(x) => (y) { y = NonZero(x) }",
        *({"x": sparse(2, 3, 4, count=count)} for count in (7, 0, 3)),
        about=["NonZero"],
    ).vary(after_transpose("x", (2, 0, 1)))
    yield after_compress("channels", "Compress drops channels.", "y = Relu(kept)", x=floats(1, 4, 2, 3), axis=1).vary(
        between_transposes()
    )


def _after() -> Iterator[Recipe]:
    yield recipe(
        "nonzero-transposes-cancel",
        "Two Transposes of a result cancel, though one of its sizes is unknown.",
        """(x) => (y) {
            found = NonZero(x)
            points = Transpose <perm = [1, 0]> (found)
            rows = Transpose <perm = [1, 0]> (points)
            y = Neg(rows)
        }""",
        *({"x": sparse(3, 4, count=count)} for count in SWINGS),
        about=["NonZero"],
    ).rewritten({"Transpose": 0, "NonZero": 1})
    coordinates = recipe(
        "nonzero-as-tuple",
        "Two Gathers take apart the rows of a NonZero, which may be empty, as one Split could.",
        """(keep) => (y) {
            found = NonZero(keep)
            columns = Gather(found, one)
            rows = Gather(found, zero)
            y = Sub(rows, columns)
        }""",
        *({"keep": mask(3, 4, count=count)} for count in SWINGS),
        constants={"zero": 0, "one": 1},
        about=["NonZero", "Gather"],
    )
    yield coordinates
    yield coordinates.vary(tapped("found", "rows"))
    yield recipe(
        "nms-columns",
        "Two Gathers and a Slice take apart the columns of the detections, by a scalar, a vector and a range.",
        """(boxes, scores, floor) => (images, labels, numbers) {
            selected = NonMaxSuppression(boxes, scores, limit, iou, floor)
            images = Gather <axis = 1> (selected, zero)
            labels = Slice(selected, one, two, one)
            numbers = Gather <axis = -1> (selected, last)
        }""",
        *floors(boxes=crowd(2, 4), scores=ranks(2, 2, 4)),
        constants={"limit": 3, "iou": IOU_WITHOUT_TIES, "zero": 0, "one": [1], "two": [2], "last": [-1]},
        about=["NonMaxSuppression"],
    )
    yield after_compress(
        "reshape-to-other-count",
        "A Reshape takes its rows from the length of another selection, which no fusion may take for its own.",
        """count = Shape(kept)
           rows = Gather(count, zero)
           leading = Unsqueeze(rows, first)
           size = Concat <axis = 0> (leading, rest)
           negated = Neg(kept)
           joined = Concat <axis = 0> (kept, negated)
           y = Reshape(joined, size)""",
        counts=(2, 1, 3),
        constants={"zero": 0, "first": [0], "rest": [-1]},
    )
    yield after_compress(
        "conv-batchnorm",
        "A BatchNormalization is folded into the Conv before it, though the size of the batch is unknown, or 0.",
        "features = Conv(kept, w)  y = BatchNormalization(features, gamma, beta, mean, variance)",
        x=floats(3, 2, 2, 3),
        constants={
            "w": floats(3, 2, 1, 1),
            **dict.fromkeys(("gamma", "beta", "mean"), floats(3)),
            "variance": floats(3, low=1, high=3),
        },
        opset=15,
    ).rewritten({"BatchNormalization": 0})


def recipes() -> Iterator[Recipe]:
    yield from _before()
    yield from _after()
