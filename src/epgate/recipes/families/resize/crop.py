"""tf_crop_and_resize: the box in `roi`, and the value that stands in for what lies outside the input."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.data import floats, integers
from epgate.recipes.families.resize._single import CROP, node, single
from epgate.recipes.recipe import Recipe, recipe
from epgate.recipes.sketch import sketch
from epgate.recipes.variations import negative_axes, overridable

_CROP = 'coordinate_transformation_mode = "tf_crop_and_resize"'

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


def _filtered_boxes() -> Iterator[Recipe]:
    """Every axis grows, since the spec does not say whether a box changes the scale that widens a filter."""
    for mode in ("linear", "cubic"):
        yield single(
            f"crop-antialias-{mode}",
            f"Antialiasing in {mode} mode samples the box, and extrapolates beyond the input.",
            floats(1, 2, 3, 4),
            roi=_OVERHANGING,
            sizes=[1, 2, 4, 5],
            opset=18,
            mode=mode,
            rule=CROP,
            antialias=1,
            extrapolation_value=7.5,
        )
    for name, how, mode, antialias in (
        ("antialias-linear", "Antialiased linear", "linear", 1),
        ("antialias-cubic", "Antialiased cubic", "cubic", 1),
        ("cubic", "Cubic", "cubic", 0),
    ):
        for reach, what, roi in (
            ("inside", "samples the box", [0, 0.25, 0.125, 0, 1, 0.875, 0.625, 1]),
            ("extrapolated", "fills just the pixels outside the input", [0, -0.375, 0.25, 0, 1, 0.75, 1.5, 1]),
        ):
            yield single(
                f"crop-{name}-nhwc-{reach}",
                f"{how} mode {what} when the channels come last.",
                floats(1, 3, 4, 2),
                roi=roi,
                sizes=[1, 4, 5, 2],
                opset=18,
                mode=mode,
                rule=CROP,
                antialias=antialias,
                extrapolation_value=7.5,
            )


def _unchanged_lengths() -> Iterator[Recipe]:
    for name, purpose, roi, sizes, mode in (
        (
            "nearest-mirrored",
            "A flipped box of the full size mirrors the image.",
            [0, 0, 0, 1, 1, 1, 1, 0],
            [1, 2, 5, 6],
            "nearest",
        ),
        ("nearest-same-width", "Nearest mode crops an axis that keeps its length.", _INSIDE, [1, 2, 2, 6], "nearest"),
        ("cubic-same-width", "Cubic mode crops an axis that keeps its length.", _INSIDE, [1, 2, 3, 6], "cubic"),
        (
            "channels-reversed",
            "A box applies to the channels as well.",
            [0, 1, 0, 0, 1, 0, 1, 1],
            [1, 2, 3, 4],
            "linear",
        ),
        (
            "whole-image",
            "The box of the whole image leaves nothing outside, not even the last pixel.",
            [0] * 4 + [1] * 4,
            [1, 2, 8, 4],
            "linear",
        ),
    ):
        yield single(f"crop-{name}", purpose, floats(1, 2, 5, 6), roi=roi, sizes=sizes, mode=mode, rule=CROP)


def _roi_forms() -> Iterator[Recipe]:
    image = floats(1, 2, 5, 6)
    one_axis = single(
        "crop-one-axis",
        "A roi of two numbers crops the one axis that is named.",
        image,
        roi=[0.125, 0.75],
        sizes=[4],
        opset=18,
        mode="linear",
        rule=CROP,
        axes=[3],
    )
    yield one_axis
    yield one_axis.vary(overridable("roi", [0.5, 0.875]))
    yield one_axis.vary(negative_axes())
    yield single(
        "crop-all-axes-reordered",
        "A roi as long as one without axes still follows their order.",
        image,
        roi=[0.125, 0.25, 0, 0, 0.625, 0.875, 1, 1],
        sizes=[4, 3, 1, 2],
        opset=18,
        mode="linear",
        rule=CROP,
        axes=[3, 2, 0, 1],
    )
    for pixels, corners in (("float16", "float16"), ("float32", "float16"), ("float32", "float64")):
        yield recipe(
            f"crop-{pixels}-by-{corners}-roi",
            f"A roi has a type of its own: here {corners}, for {pixels} pixels.",
            f"(x) => (y) {{ y = {node('x', ['roi', '', 'sizes'], {'mode': 'linear', 'rule': CROP})} }}",
            *[{"x": floats(1, 2, 5, 6, dtype=pixels)}] * 2,
            constants={"roi": np.array(_INSIDE, corners), "sizes": [1, 2, 3, 4]},
            about=["Resize"],
        )


def _same_lengths_otherwise() -> Iterator[Recipe]:
    yield sketch(
        "crop-of-named-axis-at-same-length",
        "A box on the one axis that `axes` names is enlarged to the length that the axis had.",
        f'y = Resize <axes = [1], {_CROP}> (x, roi, "", sizes)',
        {"x": floats(2, 3)},
        opset=18,
        roi=[0.125, 0.625],
        sizes=[3],
    )
    yield sketch(
        "crop-int8-beyond-unchanged-axis",
        "A box that begins before an axis is extrapolated there, although the axis keeps its length.",
        f'y = Resize <{_CROP}> (x, roi, "", sizes)',
        {"x": integers(1, 2, low=1, high=127, dtype=np.int8)},
        roi=[0.0, -1.0, 1.0, 1.0],
        sizes=[1, 2],
    )


def recipes() -> Iterator[Recipe]:
    yield from _filtered_boxes()
    yield from _unchanged_lengths()
    yield from _roi_forms()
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
    yield from _same_lengths_otherwise()
