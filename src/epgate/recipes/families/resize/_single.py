"""The recipe that most of the family shares: one Resize, whose parameters are initializers."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TypeAlias

import numpy as np
import numpy.typing as npt
from onnx import TensorProto, helper

from epgate.recipes.data import Data, Draw, integers
from epgate.recipes.recipe import Recipe, Variation, recipe
from epgate.recipes.variations import overridable

Attribute: TypeAlias = str | float | list[int]

CROP = "tf_crop_and_resize"


def multiples(step: int, *shape: int, dtype: npt.DTypeLike, low: int | None = None, high: int | None = None) -> Draw:
    """Integers across a type, or from `low` to `high`. Weights in `1 / step` blend them with nothing to round."""
    limits = np.iinfo(np.dtype(dtype).name)
    low, high = limits.min if low is None else low, limits.max if high is None else high
    steps = integers(*shape, low=low // step, high=high // step)
    return Draw(lambda random: (step * steps.make(random)).astype(dtype))


def node(source: str, inputs: Sequence[str], attributes: Mapping[str, Attribute]) -> str:
    """A Resize in ONNX text. `rule` is short for `coordinate_transformation_mode`."""
    stated = ", ".join(
        f"{'coordinate_transformation_mode' if key == 'rule' else key} = {value!r}".replace("'", '"')
        for key, value in attributes.items()
    )
    return f"Resize {f'<{stated}>' if stated else ''} ({', '.join([source, *inputs]).rstrip(', ')})"


def single(
    name: str,
    purpose: str,
    x: Data,
    *,
    roi: Sequence[float] | None = None,
    scales: Sequence[float] | None = None,
    sizes: Sequence[int] | None = None,
    opset: int = 13,
    **attributes: Attribute,
) -> Recipe:
    """A drawn `x` is run twice, with other values. A parameter that is None is omitted, and `[]` is empty."""
    given = {"roi": roi, "scales": scales, "sizes": sizes}
    constants = {
        key: np.array(values, np.int64 if key == "sizes" else np.float32)
        for key, values in given.items()
        if values is not None
    }
    inputs = ["scales"] if opset == 10 else [key if key in constants else "" for key in given]
    feeds = [{"x": x}] * (2 if isinstance(x, Draw) else 1)
    graph = f"(x) => (y) {{ y = {node('x', inputs, attributes)} }}"
    return recipe(name, purpose, graph, *feeds, constants=constants, opset=opset, about=["Resize"])


def surrounded(fresh: Recipe, *neighbours: Variation) -> Recipe:
    """A new recipe among the neighbours that its name and purpose already speak of.

    The Resize of `single` then reads `x_in` and gives `y_out`.
    """
    for neighbour in neighbours:
        fresh = neighbour.apply(fresh)
    return fresh


def linked(case: Recipe, pull: int, *, issue: int | None = None) -> Recipe:
    """The case with the pull request that fixed what it guards, and the report if there is one."""
    page = f"issues/{issue}" if issue else f"pull/{pull}"
    return case.stating(fixed_by=(pull,), upstream=(f"https://github.com/microsoft/onnxruntime/{page}",))


def overridden(name: str, other: Data) -> Variation:
    """`overridable`, with no sizes declared for `y`, since ONNX would infer them from the default."""
    variation = overridable(name, other)

    def apply(case: Recipe) -> Recipe:
        case.graph.output[0].type.CopyFrom(helper.make_tensor_type_proto(TensorProto.FLOAT, [None] * 4))
        return variation.apply(case)

    return replace(variation, apply=apply)
