"""A Resize between two Transposes that undo each other. Cancelling them hands the kernel another layout."""

from collections.abc import Iterator, Sequence

import numpy as np

from epgate.recipes.data import floats
from epgate.recipes.families.resize._single import Attribute, node
from epgate.recipes.recipe import Recipe, recipe
from epgate.recipes.variations import fed


def _between(
    name: str,
    purpose: str,
    scales: Sequence[float],
    *,
    perm: Sequence[int] = (0, 3, 1, 2),
    opset: int = 13,
    **attributes: Attribute,
) -> Recipe:
    """By default the graph takes and gives NHWC, and resizes in NCHW, as a converted TensorFlow model does."""
    graph = f"""(x) => (y) {{
        turned = Transpose <perm = {list(perm)}> (x)
        resized = {node("turned", ["", "scales"], attributes)}
        y = Transpose <perm = {np.argsort(perm).tolist()}> (resized)
    }}"""
    feed = {"x": floats(1, 4, 6, 2)}
    constants = {"scales": np.array(scales, np.float32)}
    return recipe(f"transposed-{name}", purpose, graph, feed, feed, constants=constants, opset=opset, about=["Resize"])


def recipes() -> Iterator[Recipe]:
    linear = _between("linear", "The scales move with the axes that they belong to.", [1, 1, 1.5, 0.5], mode="linear")
    yield linear
    yield linear.vary(fed("scales"))
    yield _between(
        "cubic-enlarged",
        "An enlarging cubic Resize in NCHW still runs once the Transposes around it are optimized.",
        [1, 1, 1.5, 1.5],
        mode="cubic",
    ).stating(upstream=("https://github.com/microsoft/onnxruntime/issues/12302",), fixed_by=(24385,))
    yield _between(
        "cubic-shrunk",
        "A shrinking cubic Resize in NCHW still runs once the Transposes around it are optimized.",
        [1, 1, 0.75, 0.5],
        mode="cubic",
    )
    yield _between(
        "linear-from-nhwc",
        "A linear Resize in NHWC, in a graph that is NCHW, scales the same two axes either way.",
        [1, 0.5, 2, 1],
        perm=(0, 2, 3, 1),
        mode="linear",
    )
    yield _between(
        "linear-scales-apart",
        "A linear Resize of the last two axes still runs where, without the Transposes, they would be axes 1 and 3.",
        [1, 1, 0.5, 2],
        perm=(0, 2, 3, 1),
        mode="linear",
    )
    yield _between(
        "nearest-axes",
        "With axes, there are fewer scales than the Transposes have axes.",
        [2, 0.5],
        opset=18,
        axes=[2, 3],
    )
