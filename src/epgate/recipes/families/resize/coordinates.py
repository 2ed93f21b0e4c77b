"""Where each `coordinate_transformation_mode` puts the output pixels. Linear mode shows a coordinate as a value."""

from collections.abc import Iterator

from epgate.recipes.data import floats
from epgate.recipes.families.resize._single import single
from epgate.recipes.recipe import Recipe


def _up_and_down() -> Iterator[Recipe]:
    for rule in ("half_pixel", "align_corners", "asymmetric"):
        yield single(
            f"linear-{rule.replace('_', '-')}",
            f"Linear mode follows {rule} while the height grows and the width shrinks.",
            floats(1, 2, 3, 7),
            sizes=[1, 2, 5, 4],
            mode="linear",
            rule=rule,
        )


def _one_pixel() -> Iterator[Recipe]:
    for rule, where in (
        ("half_pixel", "the middle"),
        ("pytorch_half_pixel", "the first row, while the other axis is sampled as by half_pixel"),
    ):
        yield single(
            f"linear-{rule.replace('_', '-')}-to-one-row",
            f"Under {rule}, an output of one row comes from {where}.",
            floats(1, 2, 4, 5),
            sizes=[1, 2, 1, 3],
            mode="linear",
            rule=rule,
        )
    yield single(
        "linear-align-corners-from-one-row",
        "Under align_corners, an input of one row is repeated, though it spans no distance.",
        floats(1, 2, 1, 3),
        sizes=[1, 2, 3, 5],
        mode="linear",
        rule="align_corners",
    )


def _fractional_widths() -> Iterator[Recipe]:
    """The input's length times the scale is no whole number, so the scale is not the ratio of the lengths."""
    yield single(
        "linear-half-pixel-fractional-width",
        "The output's length is rounded down, and coordinates still divide by the scale that was given.",
        floats(1, 2, 5, 3),
        scales=[1, 1, 0.75, 2.5],
        mode="linear",
    )
    for mode in ("nearest", "linear", "cubic"):
        yield single(
            f"{mode}-half-pixel-symmetric",
            f"In {mode} mode, half_pixel_symmetric splits the fraction of a pixel that is cut off between both ends.",
            floats(1, 1, 7, 5),
            scales=[1, 1, 0.625, 1.75],
            opset=19,
            mode=mode,
            rule="half_pixel_symmetric",
        )


def recipes() -> Iterator[Recipe]:
    yield from _up_and_down()
    yield from _one_pixel()
    yield from _fractional_widths()
