"""tf_crop_and_resize: the box in `roi`, and the value that stands in for what lies outside the input."""

from collections.abc import Iterator

from epgate.recipes.data import floats
from epgate.recipes.families.resize._single import CROP, single
from epgate.recipes.recipe import Recipe, recipe

# A roi is every start and then every end. Its numbers are eighths, so that no edge of a box is rounded.
_INSIDE = [0, 0, 0.25, 0.125, 1, 1, 0.875, 0.625]
_OVERHANGING = [0, 0, -0.375, 0.25, 1, 1, 0.75, 1.5]
_FLIPPED = [0, 0, 1, 0.875, 1, 1, 0, 0.25]


def _boxes() -> Iterator[Recipe]:
    for name, purpose, roi, size in (
        ("inside", "The corners of the box become the corners of the output.", _INSIDE, (3, 4)),
        ("flipped", "A box that ends before it starts mirrors the image.", _FLIPPED, (3, 4)),
        ("to-one-pixel", "An output of one pixel is the middle of the box.", _INSIDE, (1, 1)),
        ("same-size", "The box is sampled even though the output is as large as the input.", _INSIDE, (5, 6)),
        ("same-height", "The box applies to an axis whose length does not change.", _INSIDE, (5, 4)),
        ("default-extrapolation", "With no extrapolation_value, what lies outside is 0.", _OVERHANGING, (4, 5)),
    ):
        yield single(
            f"crop-{name}", purpose, floats(1, 2, 5, 6), roi=roi, sizes=[1, 2, *size], mode="linear", rule=CROP
        )


def _extrapolation() -> Iterator[Recipe]:
    for mode in ("nearest", "linear", "cubic"):
        yield single(
            f"crop-{mode}-extrapolated",
            f"In {mode} mode, a pixel that is outside on either axis takes extrapolation_value.",
            floats(1, 2, 5, 6),
            roi=_OVERHANGING,
            sizes=[1, 2, 4, 5],
            mode=mode,
            rule=CROP,
            extrapolation_value=7.5,
        )
    yield single(
        "crop-nhwc-extrapolated",
        "With the channels last, every channel of a pixel outside takes extrapolation_value.",
        floats(1, 5, 6, 3),
        roi=[0, -0.375, 0.25, 0, 1, 0.75, 1.5, 1],
        sizes=[1, 4, 5, 3],
        mode="linear",
        rule=CROP,
        extrapolation_value=7.5,
    )


def recipes() -> Iterator[Recipe]:
    yield from _boxes()
    yield from _extrapolation()
    yield single(
        "crop-axes-reordered",
        "With axes, the roi has one start and one end for each of them, in their order.",
        floats(1, 2, 5, 6),
        roi=[0.125, 0.25, 0.625, 0.875],
        sizes=[4, 3],
        opset=18,
        mode="linear",
        rule=CROP,
        axes=[3, 2],
    )
    yield single(
        "crop-volume",
        "A volume has a box on three axes, and can be left through its depth.",
        floats(1, 1, 3, 4, 5),
        roi=[0, 0, 0.25, 0.125, 0.375, 1, 1, 1.5, 0.75, 0.875],
        sizes=[1, 1, 4, 2, 3],
        mode="linear",
        rule=CROP,
        extrapolation_value=7.5,
    )
    yield single(
        "crop-roi-ignored",
        "Under any other rule, a roi has no effect.",
        floats(1, 2, 5, 6),
        roi=_INSIDE,
        sizes=[1, 2, 3, 4],
        mode="linear",
    )
    yield recipe(
        "crop-roi-changes",
        "Each run samples its own box, though no shape changes.",
        f"""(x, roi) => (y) {{
            y = Resize <mode = "linear", coordinate_transformation_mode = "{CROP}"> (x, roi, , sizes)
        }}""",
        {"x": floats(1, 1, 5, 6), "roi": _INSIDE},
        {"x": floats(1, 1, 5, 6), "roi": _OVERHANGING},
        {"x": floats(1, 1, 5, 6), "roi": _FLIPPED},
        constants={"sizes": [1, 1, 4, 5]},
        about=["Resize"],
    )
