"""A Resize next to Transposes. Moving them through it hands the kernel another layout."""

from collections.abc import Iterator, Sequence

import numpy as np

from epgate.recipes.data import floats
from epgate.recipes.families.resize._single import CROP, linked, overridden, single, surrounded
from epgate.recipes.recipe import Recipe, recipe
from epgate.recipes.variations import (
    TO_NCHW,
    TO_NHWC,
    after_transpose,
    at_opset,
    before_transpose,
    between_transposes,
    fed,
    in_branch,
    in_type,
    read_in_branch,
    second_reader,
    symbolic,
    tapped,
)

IMAGE = floats(1, 2, 4, 6)
SCALES = [1, 1, 1.5, 0.5]


def between(case: Recipe, perm: Sequence[int] = TO_NCHW) -> Recipe:
    """By default the graph takes and gives NHWC, and resizes in NCHW, as a converted TensorFlow model does."""
    return surrounded(case, between_transposes(perm=perm))


def held(case: Recipe) -> Recipe:
    """At `basic` no provider is chosen yet, and most have a Resize for one layout alone, so no Transpose may pass."""
    return linked(case.rewritten({"Transpose": 2}, until="basic"), 17664)


def _cancelled_late(case: Recipe) -> Recipe:
    """Once the Resize is on the CPU, which takes both layouts, the Transposes go."""
    return held(case).rewritten({"Transpose": 0}, since="extended")


def _cancelled() -> Iterator[Recipe]:
    linear = between(
        single(
            "transposed-linear",
            "The scales move with the axes that they belong to.",
            IMAGE,
            scales=SCALES,
            mode="linear",
        )
    )
    sized = between(
        single(
            "transposed-sizes",
            "The sizes move with the axes that they belong to.",
            IMAGE,
            sizes=[1, 2, 3, 7],
            mode="linear",
        )
    )
    opset11 = between(
        single(
            "transposed-opset11",
            "An empty roi and empty scales have nothing to move.",
            IMAGE,
            roi=[],
            scales=[],
            sizes=[1, 2, 3, 7],
            opset=11,
            mode="linear",
        )
    )
    yield from map(
        _cancelled_late,
        (
            linear,
            linear.vary(fed("scales")),
            linear.vary(overridden("scales", [1, 1, 0.5, 1.5])),
            linear.vary(symbolic("x")),
            linear.vary(at_opset(18)),
            linear.vary(at_opset(19)),
            sized,
            sized.vary(fed("sizes")),
            between(
                single(
                    "transposed-nearest",
                    "Nearest mode picks the same pixels in either layout.",
                    IMAGE,
                    scales=[1, 1, 2, 0.5],
                )
            ),
            between(
                single(
                    "transposed-opset10",
                    "The scales move where they are the second input.",
                    IMAGE,
                    scales=[1, 1, 2, 1.5],
                    opset=10,
                    mode="linear",
                )
            ),
            opset11,
            between(
                single(
                    "transposed-antialias",
                    "The widened filter follows its axes to the other layout.",
                    IMAGE,
                    sizes=[1, 2, 3, 2],
                    opset=18,
                    mode="linear",
                    antialias=1,
                )
            ),
            between(
                single(
                    "transposed-linear-from-nhwc",
                    "A linear Resize in NHWC, in a graph that is NCHW, scales the same two axes either way.",
                    floats(1, 6, 2, 4),
                    scales=[1, 0.5, 2, 1],
                    mode="linear",
                ),
                TO_NHWC,
            ),
        ),
    )
    for variation in (
        tapped("x_in"),
        tapped("y_out"),
        second_reader("x_in"),
        read_in_branch("y_out"),
        in_branch(),
        in_type(np.float16, keep=["scales"]),
    ):
        yield linear.vary(variation)
    yield opset11.vary(fed("roi"))
    yield opset11.vary(fed("scales"))


def _boxes() -> Iterator[Recipe]:
    roi = [0, 0, -0.375, 0.25, 1, 1, 0.75, 1.5]
    crop = between(
        single(
            "transposed-crop",
            "The starts and the ends of a roi each move with their axes.",
            IMAGE,
            roi=roi,
            sizes=[1, 2, 5, 7],
            mode="linear",
            rule=CROP,
            extrapolation_value=7.5,
        )
    )
    yield _cancelled_late(crop)
    yield crop.vary(fed("roi"))
    for name, how, mode, antialias in (("cubic", "cubic", "cubic", 0), ("antialias", "antialiased", "linear", 1)):
        yield between(
            single(
                f"transposed-crop-{name}",
                f"The same pixels of the {how} crop are extrapolated once the Transposes are optimized.",
                IMAGE,
                roi=roi,
                sizes=[1, 2, 5, 7],
                opset=18,
                mode=mode,
                antialias=antialias,
                rule=CROP,
                extrapolation_value=7.5,
            )
        )


def _uneven() -> Iterator[Recipe]:
    for name, purpose, neighbours in (
        ("before-only", "A Transpose before a Resize has no partner to cancel with.", [after_transpose("x")]),
        ("after-only", "A Transpose after a Resize has no partner to cancel with.", [before_transpose("y")]),
        (
            "twice-alike",
            "Two Transposes by one permutation do not undo each other.",
            [after_transpose("x"), before_transpose("y", TO_NCHW)],
        ),
    ):
        yield surrounded(single(f"transposed-{name}", purpose, IMAGE, scales=SCALES, mode="linear"), *neighbours)


def _longer_graphs() -> Iterator[Recipe]:
    feeds = [{"x": floats(1, 2, 3, 2)}] * 2
    scales = {"scales": [1.0, 1.0, 2.0, 3.0]}
    yield _cancelled_late(
        recipe(
            "transposed-with-relu",
            "A Transpose passes a Resize and then the ops that know no layout.",
            """(x) => (y) {
            turned = Transpose <perm = [0, 3, 1, 2]> (x)
            resized = Resize <mode = "linear"> (turned, , scales)
            positive = Relu(resized)
            y = Transpose <perm = [0, 2, 3, 1]> (positive)
        }""",
            *feeds,
            constants=scales,
            about=["Resize"],
        )
    )
    yield recipe(
        "transposed-shared-scales",
        "Scales that move for one Resize stay as they were for another.",
        """(x) => (y, plain) {
            turned = Transpose <perm = [0, 3, 1, 2]> (x)
            resized = Resize <mode = "linear"> (turned, , scales)
            y = Transpose <perm = [0, 2, 3, 1]> (resized)
            plain = Resize(x, , scales)
        }""",
        *feeds,
        constants=scales,
        about=["Resize"],
    )
    yield recipe(
        "transposed-sizes-from-shape",
        "Sizes that come from the shape of the transposed input still mean NCHW.",
        """(x) => (y) {
            turned = Transpose <perm = [0, 3, 1, 2]> (x)
            shape = Shape(turned)
            sizes = Mul(shape, factors)
            resized = Resize <mode = "linear"> (turned, , , sizes)
            y = Transpose <perm = [0, 2, 3, 1]> (resized)
        }""",
        {"x": floats(1, 2, 3, 2)},
        {"x": floats(2, 3, 1, 2)},
        constants={"factors": [1, 1, 2, 3]},
        about=["Resize"],
    )


def recipes() -> Iterator[Recipe]:
    yield from _cancelled()
    yield from _boxes()
    yield from _uneven()
    yield from _longer_graphs()
