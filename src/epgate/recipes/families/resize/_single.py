"""The recipe that most of the family shares: one Resize, whose parameters are initializers."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

import numpy as np

from epgate.recipes.data import Data, Draw
from epgate.recipes.recipe import Recipe, recipe

Attribute: TypeAlias = str | float | list[int]

CROP = "tf_crop_and_resize"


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
