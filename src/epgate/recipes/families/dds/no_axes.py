"""Reductions whose list of axes is empty or absent. With `noop_with_empty_axes`, each element is reduced alone."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.data import Draw, floats
from epgate.recipes.families.dds.draws import mask
from epgate.recipes.families.dds.selection import after_compress
from epgate.recipes.recipe import Recipe, recipe
from epgate.recipes.variations import between_transposes, constant, scalar

_NO_AXES = np.zeros(0, np.int64)
_SIGNED, _POSITIVE = floats(2, 3, 2), floats(2, 3, 2, low=1, high=5)
_RAISES = ("https://github.com/microsoft/onnxruntime/issues/19147",)
_SKIPS_STEPS = ("https://github.com/microsoft/onnxruntime/issues/26288",)
_FIX = (26436,)

_OF_ONE_ELEMENT = {
    "Sum": "its input",
    "Mean": "its input",
    "Prod": "its input",
    "Max": "its input",
    "Min": "its input",
    "LogSumExp": "its input",
    "L1": "absolute values",
    "L2": "absolute values",
    "SumSquare": "squares",
    "LogSum": "logarithms",
}


def _noop(kind: str, *, listed: bool) -> Recipe:
    x: Draw = _POSITIVE if kind == "LogSum" else _SIGNED
    return recipe(
        f"reduce{kind.lower()}-noop-{'empty' if listed else 'without'}-axes",
        f"Reduce{kind} with `noop_with_empty_axes` and {'an empty list of axes' if listed else 'no axes input'} "
        f"gives {_OF_ONE_ELEMENT[kind]}.",
        f"(x) => (y) {{ y = Reduce{kind} <noop_with_empty_axes = 1> (x{', axes' if listed else ''}) }}",
        {"x": x},
        {"x": x},
        constants={"axes": _NO_AXES} if listed else None,
        opset=13 if kind == "Sum" else 18,
        about=[f"Reduce{kind}"],
    )


def _each_op() -> Iterator[Recipe]:
    for kind in _OF_ONE_ELEMENT:
        yield _noop(kind, listed=False).stating(upstream=_RAISES, fixed_by=_FIX)
    for kind in ("L1", "L2", "SumSquare", "LogSum"):
        yield _noop(kind, listed=True).stating(upstream=_SKIPS_STEPS, fixed_by=_FIX)
    for kind in ("Sum", "Max", "Mean"):
        yield _noop(kind, listed=True)


def _in_context() -> Iterator[Recipe]:
    yield _noop("Sum", listed=True).vary(between_transposes(perm=(2, 0, 1)))
    yield _noop("Sum", listed=False).vary(constant("x"))
    yield _noop("SumSquare", listed=False).vary(scalar("x"))
    yield after_compress(
        "sum-noop",
        "ReduceSum with `noop_with_empty_axes` leaves the shape of an empty tensor alone.",
        "y = ReduceSum <noop_with_empty_axes = 1> (kept, axes)",
        constants={"axes": _NO_AXES},
    )
    yield recipe(
        "nonzero-chooses-axes",
        "The gradient of a broadcast sums over the axes that NonZero finds, and over none when it finds none.",
        """(x, stretched) => (y) {
            found = NonZero(stretched)
            axes = Squeeze(found, first)
            y = ReduceSum <noop_with_empty_axes = 1> (x, axes)
        }""",
        *({"x": _SIGNED, "stretched": mask(3, count=count)} for count in (1, 0, 2)),
        constants={"first": [0]},
        about=["NonZero", "ReduceSum"],
    )


def recipes() -> Iterator[Recipe]:
    yield from _each_op()
    yield from _in_context()
