"""Reductions after Compress, which leaves them an empty set of values in one of the runs."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.data import Draw, flags, floats, integers
from epgate.recipes.families.dds.draws import mask
from epgate.recipes.recipe import Recipe, recipe

_ROWS = floats(5, 3)
_EMPTY_MAXIMUM = ("https://github.com/microsoft/onnxruntime/issues/7563",)


def _reduce(
    name: str, purpose: str, op: str, *, x: Draw = _ROWS, axis: int | None = 0, keepdims: int = 0, opset: int = 13
) -> Recipe:
    axes_are_input = axis is not None and (opset >= 18 or op == "ReduceSum")
    attribute = "" if axis is None or axes_are_input else f", axes = [{axis}]"
    graph = f"""(x, keep) => (y) {{
        rows = Compress <axis = 0> (x, keep)
        y = {op} <keepdims = {keepdims}{attribute}> (rows{", axes" if axes_are_input else ""})
    }}"""
    return recipe(
        f"compress-{name}",
        f"{op} {purpose}.",
        graph,
        *({"x": x, "keep": mask(5, count=count)} for count in (3, 0, 1)),
        constants={"axes": np.array([axis], np.int64)} if axes_are_input else None,
        opset=opset,
        about=["Compress", op],
    )


def recipes() -> Iterator[Recipe]:
    yield _reduce("sum", "over no rows is 0, not the sum of the run before", "ReduceSum", keepdims=1)
    yield _reduce("product", "over no elements is the scalar 1", "ReduceProd", axis=None)
    yield _reduce("max", "over no rows is minus infinity", "ReduceMax").stating(upstream=_EMPTY_MAXIMUM)
    yield _reduce("min", "over no rows is infinity", "ReduceMin", keepdims=1, opset=18)
    yield _reduce(
        "max-int32",
        "over no integers is the lowest integer",
        "ReduceMax",
        x=integers(5, 3, low=-9, high=9, dtype=np.int32),
    )
    yield _reduce("min-bool", "over no booleans is true", "ReduceMin", x=flags(5, 3, share=0.6), opset=20)
    yield _reduce("log-sum-exp", "over no rows is minus infinity", "ReduceLogSumExp", opset=18)
    yield _reduce("mean-per-row", "within each of no rows is empty", "ReduceMean", axis=-1)
