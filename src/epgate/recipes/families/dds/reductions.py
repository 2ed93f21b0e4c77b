"""Reductions after Compress, which leaves them an empty set of values in one of the runs."""

from collections.abc import Iterator, Sequence

import numpy as np

from epgate.recipes.data import Draw, flags, floats, integers
from epgate.recipes.families.dds.selection import after_compress
from epgate.recipes.recipe import Recipe, recipe
from epgate.recipes.variations import in_type

_ROWS = floats(5, 3)
_EMPTY_MAXIMUM = ("https://github.com/microsoft/onnxruntime/issues/7563",)


def _reduce(
    name: str,
    purpose: str,
    op: str,
    *,
    x: Draw = _ROWS,
    axis: int | None = 0,
    keepdims: int = 0,
    counts: Sequence[int] = (3, 0, 1),
    opset: int = 13,
) -> Recipe:
    axes_are_input = axis is not None and (opset >= 18 or op == "ReduceSum")
    attribute = "" if axis is None or axes_are_input else f", axes = [{axis}]"
    return after_compress(
        name,
        f"{op} {purpose}.",
        f"y = {op} <keepdims = {keepdims}{attribute}> (kept{', axes' if axes_are_input else ''})",
        x=x,
        counts=counts,
        constants={"axes": np.array([axis], np.int64)} if axes_are_input else None,
        opset=opset,
    )


def _identities() -> Iterator[Recipe]:
    yield _reduce("sum", "over no rows is 0, not the sum of the run before", "ReduceSum", keepdims=1)
    yield _reduce("product", "over no elements is the scalar 1", "ReduceProd", axis=None)
    maximum = _reduce("max", "over no rows is minus infinity", "ReduceMax").stating(upstream=_EMPTY_MAXIMUM)
    yield maximum
    yield maximum.vary(in_type(np.float16))
    yield _reduce("min", "over no rows is infinity", "ReduceMin", keepdims=1, opset=18)
    yield _reduce("log-sum-exp", "over no rows is minus infinity", "ReduceLogSumExp", opset=18)
    yield _reduce("log-sum", "over no rows is minus infinity", "ReduceLogSum", x=floats(5, 3, low=1, high=5))
    yield _reduce("l1", "over no rows is 0", "ReduceL1")
    yield _reduce("l2", "over no elements is 0, at the rank of its input", "ReduceL2", axis=None, keepdims=1)
    yield _reduce("sum-square", "over no rows is 0, and over one row its square", "ReduceSumSquare", opset=18)


def _other_types() -> Iterator[Recipe]:
    def whole(dtype: type[np.integer], low: int = -9) -> Draw:
        return integers(5, 3, low=low, high=9, dtype=dtype)

    yield _reduce("max-int32", "over no integers is the lowest integer", "ReduceMax", x=whole(np.int32))
    yield _reduce("max-int8", "over no signed bytes is -128", "ReduceMax", x=whole(np.int8))
    yield _reduce("min-int64", "over no integers is the highest integer", "ReduceMin", x=whole(np.int64))
    yield _reduce("min-uint8", "over no unsigned bytes is 255", "ReduceMin", x=whole(np.uint8, low=0))
    yield _reduce("product-int64", "over no integers is 1", "ReduceProd", x=whole(np.int64))
    yield _reduce("min-bool", "over no booleans is true", "ReduceMin", x=flags(5, 3, share=0.6), opset=20)
    yield _reduce("max-bool", "over no booleans is false", "ReduceMax", x=flags(5, 3, share=0.4), opset=20)


def _axes() -> Iterator[Recipe]:
    yield _reduce("mean-per-row", "within each of no rows is empty", "ReduceMean", axis=-1)
    yield _reduce("max-per-row", "within each of no rows is empty, and needs no identity", "ReduceMax", axis=1)
    yield _reduce("sum-negative-axis", "over no rows finds them by a negative axis", "ReduceSum", axis=-2)
    yield after_compress(
        "sum-two-axes",
        "ReduceSum over an empty axis and a full one keeps the axis between them.",
        "y = ReduceSum <keepdims = 0> (kept, axes)",
        x=floats(2, 3, 4),
        axis=2,
        constants={"axes": [2, 0]},
    )
    yield after_compress(
        "sum-axes-omitted-by-name",
        "ReduceSum takes an axes input with an empty name for an omitted one, on an empty tensor too.",
        'y = ReduceSum <keepdims = 0> (kept, "")',
    )


def _extreme_values() -> Iterator[Recipe]:
    """No run is empty here, so that the values are what is judged."""
    large = integers(5, 3, low=2**58, high=2**58 + 99)
    masked = Draw(lambda random: np.where([True, False, False], np.float32(-np.inf), _ROWS.make(random)))
    for name, purpose, op, x in (
        ("sum-large-int64", "adds integers that a double cannot hold", "ReduceSum", large),
        (
            "max-large-int64",
            "compares the low halves of integers as unsigned",
            "ReduceMax",
            integers(5, 3, low=0, high=2**32),
        ),
        ("log-sum-exp-masked", "of a column that is all minus infinity is not NaN", "ReduceLogSumExp", masked),
        ("log-sum-exp-large", "does not overflow on large logits", "ReduceLogSumExp", floats(5, 3, low=200, high=204)),
        ("max-masked", "of a column that is all minus infinity is not the lowest float", "ReduceMax", masked),
    ):
        yield _reduce(name, purpose, op, x=x, counts=(3, 5, 1))
    yield _reduce(
        "l2-one-element", "of one negative element is positive", "ReduceL2", x=floats(5, low=-5, high=-1), counts=(3, 1)
    )


def _fed_empty() -> Iterator[Recipe]:
    yield recipe(
        "reduce-sum-of-empty-vector",
        "The sum of no elements is 0.",
        "(x) => (y) { y = ReduceSum(x, axes) }",
        {"x": floats(3)},
        {"x": floats(0)},
        constants={"axes": [0]},
        about=["ReduceSum"],
    )


def recipes() -> Iterator[Recipe]:
    yield from _identities()
    yield from _other_types()
    yield from _axes()
    yield from _extreme_values()
    yield from _fed_empty()
