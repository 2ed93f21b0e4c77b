"""A Resize among the rewrites that know no op: constant folding, shape inference and the merging of equal nodes."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.data import floats
from epgate.recipes.families.resize._single import Attribute, node, overridden, single
from epgate.recipes.recipe import Recipe, recipe
from epgate.recipes.sketch import sketch
from epgate.recipes.variations import in_loop, static

_FEEDS = [{"x": floats(1, 2, 4, 6)}] * 2


def _computed_parameters() -> Iterator[Recipe]:
    exported = recipe(
        "sizes-from-shape",
        "Sizes join the input's batch and channels to a fixed height and width, as PyTorch exports them.",
        """(x) => (y) {
            shape = Shape(x)
            leading = Slice(shape, zero, two)
            sizes = Concat <axis = 0> (leading, area)
            y = Resize <mode = "linear"> (x, , , sizes)
        }""",
        *_FEEDS,
        {"x": floats(2, 1, 2, 3)},
        constants={"zero": [0], "two": [2], "area": [3, 5]},
        about=["Resize"],
    )
    yield exported
    yield exported.vary(static()).rewritten({"Shape": 0, "Concat": 0, "Resize": 1})
    yield recipe(
        "sizes-from-another-input",
        "An image takes the shape of another, which changes from run to run.",
        '(x, like) => (y) { sizes = Shape(like)  y = Resize <mode = "linear"> (x, , , sizes) }',
        *({"x": floats(1, 1, 2, 3), "like": floats(1, 1, *area)} for area in ((3, 5), (4, 2))),
        about=["Resize"],
    )
    yield recipe(
        "folded",
        "A Resize of a constant, as of a position embedding, is computed once at load.",
        '(x) => (y) { grid = Resize <mode = "cubic"> (table, , , sizes)  y = Add(x, grid) }',
        *_FEEDS,
        constants={"table": floats(1, 2, 3, 3), "sizes": [1, 2, 4, 6]},
        about=["Resize"],
    ).rewritten({"Resize": 0})
    yield single(
        "outer-scales",
        "A Resize in a subgraph finds its scales.",
        floats(1, 1, 2, 3),
        scales=[1, 1, 2, 2],
        mode="linear",
    ).vary(in_loop())
    yield recipe(
        "axes-unknown-rank",
        "Axes place the scales where the rank is known only at run time.",
        '(x) => (y) { image = Squeeze(x)  y = Resize <mode = "linear", axes = [1, 0]> (image, , scales) }',
        {"x": floats(1, 4, 3)},
        {"x": floats(2, 1, 5)},
        constants={"scales": [2.0, 0.5]},
        opset=18,
        about=["Resize"],
    )


def _shape_of(name: str, purpose: str, parameter: str, values: list[float], **attributes: Attribute) -> Recipe:
    """The optimizer answers the Shape from shape inference, which must agree with the kernel."""
    inputs = ["", "scales"] if parameter == "scales" else ["", "", "sizes"]
    graph = (
        f"(x) => (y, shape) {{ resized = {node('x', inputs, attributes)}  shape = Shape(resized)  y = Neg(resized) }}"
    )
    return recipe(
        f"shape-of-{name}", purpose, graph, *_FEEDS, constants={parameter: values}, opset=18, about=["Resize"]
    )


def _inferred_shapes() -> Iterator[Recipe]:
    scaled = _shape_of(
        "scales", "The inferred shape rounds a scaled length down.", "scales", [1, 1, 0.625, 1.25], mode="linear"
    )
    yield scaled
    yield scaled.vary(overridden("scales", [1, 1, 0.5, 0.5]))
    yield _shape_of(
        "axes", "The inferred shape follows the order of the axes.", "sizes", [5, 3], mode="linear", axes=[3, 2]
    )
    yield _shape_of(
        "policy",
        "The inferred shape keeps the aspect ratio.",
        "sizes",
        [2, 9],
        mode="linear",
        axes=[2, 3],
        keep_aspect_ratio_policy="not_larger",
    )


def _twins() -> Iterator[Recipe]:
    twins: list[tuple[str, str, dict[str, Attribute], int]] = [
        ("equal", "Two equal Resizes of one input are computed once.", {}, 1),
        (
            "other-rule",
            "Two Resizes that differ in their coordinate rule alone are not merged.",
            {"rule": "asymmetric"},
            2,
        ),
        (
            "other-coefficient",
            "Two Resizes that differ in a float attribute alone are not merged.",
            {"cubic_coeff_a": -0.5},
            2,
        ),
    ]
    first: dict[str, Attribute] = {"mode": "cubic", "rule": "half_pixel", "cubic_coeff_a": -0.75}
    for name, purpose, change, left in twins:
        graph = f"""(x) => (y) {{
            one = {node("x", ["", "", "sizes"], first)}
            two = {node("x", ["", "", "sizes"], first | change)}
            y = Add(one, two)
        }}"""
        yield recipe(
            f"twins-{name}", purpose, graph, *_FEEDS, constants={"sizes": [1, 2, 3, 5]}, about=["Resize"]
        ).rewritten({"Resize": left})
    yield recipe(
        "down-then-up",
        "Halving and then doubling loses detail, so the two do not cancel.",
        '(x) => (y) { small = Resize <mode = "linear"> (x, , half)  y = Resize <mode = "linear"> (small, , twice) }',
        *_FEEDS,
        constants={"half": [1.0, 1.0, 0.5, 0.5], "twice": [1.0, 1.0, 2.0, 2.0]},
        about=["Resize"],
    )


def _other_readers() -> Iterator[Recipe]:
    yield recipe(
        "linear-resize-of-no-columns",
        "An axis of length 0 stays empty when it is scaled, and the others are scaled as ever.",
        '(x) => (y) { y = Resize <mode = "linear"> (x, "", scales) }',
        {"x": floats(1, 1, 2, 2)},
        {"x": floats(1, 1, 2, 0)},
        constants={"scales": [1.0, 1.0, 2.0, 2.0]},
        about=["Resize"],
    )
    yield sketch(
        "resize-to-sizes-that-are-an-output",
        "The sizes of a Resize are the Shape of another input, and an output too.",
        'sizes = Shape(like)  y = Resize <mode = "linear"> (x, "", "", sizes)',
        {"x": floats(1, 1, 2, 2), "like": floats(1, 1, 4, 4)},
        outputs="y, sizes",
    )
    x, _w = floats(1, 1, 2, 2, dtype=np.float16), np.full((1, 1, 1, 1), -1.5, np.float16)
    yield sketch(
        "linear-resize-to-sizes-fp16",
        "A linear Resize of opset 19 takes a float16 image to sizes that fold into a constant.",
        'sizes = Shape(like)  y = Resize <mode = "linear"> (x, "", "", sizes)',
        {"x": x, "like": floats(1, 1, 4, 4, dtype=np.float16)},
        opset=19,
    )


def recipes() -> Iterator[Recipe]:
    yield from _computed_parameters()
    yield from _inferred_shapes()
    yield from _twins()
    yield from _other_readers()
