"""Constant folding, where a data-dependent size becomes known at load, or only seems to."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.data import floats
from epgate.recipes.families.dds.draws import IOU_WITHOUT_TIES, SWINGS, crowd, mask, ranks, sparse
from epgate.recipes.families.dds.selection import after_compress
from epgate.recipes.recipe import Recipe, recipe
from epgate.recipes.variations import in_branch, overridable

_OMITTED_OUTPUTS = "https://github.com/microsoft/onnxruntime/pull/27620"


def _masked_read(name: str, purpose: str, count: int) -> Recipe:
    return recipe(
        name,
        purpose,
        """(x) => (y) {
            found = NonZero(keep)
            indices = Transpose(found)
            y = GatherND(x, indices)
        }""",
        *({"x": floats(3, 4)} for _ in range(2)),
        constants={"keep": mask(3, 4, count=count)},
        about=["NonZero", "GatherND"],
    )


def _constants() -> Iterator[Recipe]:
    read = _masked_read("folded-mask", "The indices of a constant mask are computed once, at load.", 5)
    yield read.rewritten({"NonZero": 0, "Transpose": 0})
    yield read.vary(in_branch())
    yield read.vary(overridable("keep", mask(3, 4, count=2))).rewritten({"NonZero": 1})
    nothing = _masked_read("folded-mask-all-false", "A mask that selects nothing folds to an empty initializer.", 0)
    yield nothing.rewritten({"NonZero": 0})
    yield recipe(
        "folded-nms-without-iou",
        "NonMaxSuppression of constants is folded although it omits an input in the middle.",
        """(x) => (y) {
            selected = NonMaxSuppression(boxes, scores, limit, , floor)
            y = GatherND(x, selected)
        }""",
        *({"x": floats(1, 2, 6)} for _ in range(2)),
        constants={"boxes": crowd(1, 6), "scores": ranks(1, 2, 6), "limit": 3, "floor": 0.25},
        about=["NonMaxSuppression"],
    ).rewritten({"NonMaxSuppression": 0})
    for name, outputs, what in (
        ("all-outputs", "values, first, inverse, counts", "names all of its outputs"),
        ("without-first", "values, , inverse", "omits its first indices"),
        ("trailing-omitted", 'values, first, inverse, ""', "omits its last output by an empty name"),
    ):
        unique = recipe(
            f"folded-unique-{name}",
            f"A Unique of constant labels that {what} gives the rows to read.",
            f"""(x) => (y) {{
                {outputs} = Unique(labels)
                y = Gather(x, inverse)
            }}""",
            *({"x": floats(3, 2)} for _ in range(2)),
            constants={"labels": [7, -2, 7, 4, -2]},
            opset=11,
            about=["Unique"],
        )
        if name == "all-outputs":
            yield unique.rewritten({"Unique": 0})
        else:
            yield unique.stating(upstream=(_OMITTED_OUTPUTS,), fixed_by=(27620,))


def _inferred_sizes() -> Iterator[Recipe]:
    yield after_compress(
        "shape-of-negative-axis",
        "The size along the axis of a Compress is not that of its input, so its Shape is no constant.",
        "y = Shape(kept)",
        axis=-1,
    ).rewritten({"Compress": 1})
    yield recipe(
        "unique-shapes-of-outputs",
        "Of the outputs of a Unique along an axis, only the inverse indices have a length that is known at load.",
        """(x) => (of_rows, of_inverse, of_counts) {
            rows, first, inverse, counts = Unique <axis = 0> (x)
            of_rows = Shape(rows)
            of_inverse = Shape(inverse)
            of_counts = Shape(counts)
        }""",
        *({"x": sparse(5, 2, count=count)} for count in SWINGS),
        about=["Unique"],
    ).rewritten({"Unique": 1})
    yield recipe(
        "nms-count",
        "The number of detections is not the limit, though that and every input shape are constant.",
        """(boxes, scores) => (y) {
            selected = NonMaxSuppression(boxes, scores, limit, iou, floor)
            y = Shape(selected)
        }""",
        *({"boxes": crowd(1, 6), "scores": floats(1, 1, 6, low=low, high=low + 1)} for low in (1, -1, 2)),
        constants={"limit": 6, "iou": IOU_WITHOUT_TIES, "floor": 0.5},
        about=["NonMaxSuppression"],
    ).rewritten({"NonMaxSuppression": 1})
    yield after_compress(
        "expand-to-fixed-size",
        "An Expand to a constant shape is no identity, since the selection before it may have one row.",
        "wide = Expand(kept, size)  y = Neg(wide)",
        counts=(3, 1),
        constants={"size": [3, 4]},
    ).stating(about=("Compress", "Expand"))
    yield after_compress(
        "add-empty-constant",
        "Adding an empty constant is not adding zero: it broadcasts a column to no columns.",
        "sum = Add(kept, nothing)  y = Neg(sum)",
        x=floats(3, 1),
        constants={"nothing": np.zeros(0, np.float32)},
    ).stating(about=("Compress", "Add"))


def recipes() -> Iterator[Recipe]:
    yield from _constants()
    yield from _inferred_sizes()
