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
    yield single(
        "cubic-asymmetric-fractional-width",
        "The cubic filter is placed by the scale given, not by the rounded lengths.",
        floats(1, 1, 5, 3),
        scales=[1, 1, 0.75, 2.5],
        mode="cubic",
        rule="asymmetric",
    )
    yield single(
        "linear-half-pixel-symmetric-sizes",
        "With sizes nothing is cut off, so half_pixel_symmetric adds no offset.",
        floats(1, 1, 7, 3),
        sizes=[1, 1, 4, 5],
        opset=19,
        mode="linear",
        rule="half_pixel_symmetric",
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


def _one_pixel_in_other_kernels() -> Iterator[Recipe]:
    for name, where, shape, sizes, mode in (
        ("nearest", "nearest mode", (1, 2, 5, 4), [1, 2, 3, 1], "nearest"),
        ("cubic", "cubic mode", (1, 2, 5, 4), [1, 2, 3, 1], "cubic"),
        ("linear-nhwc", "NHWC", (1, 5, 4, 2), [1, 3, 1, 2], "linear"),
        ("linear-rank5", "a volume", (1, 1, 2, 5, 4), [1, 1, 3, 3, 1], "linear"),
    ):
        yield single(
            f"{name}-pytorch-half-pixel-to-one-column",
            f"In {where}, pytorch_half_pixel takes a single column from the first one.",
            floats(*shape),
            sizes=sizes,
            mode=mode,
            rule="pytorch_half_pixel",
        )


def _rules_in_other_layouts() -> Iterator[Recipe]:
    for layout, where, shape, sizes in (
        ("nhwc", "with the channels last", (1, 3, 7, 2), [1, 5, 4, 2]),
        ("rank5", "on all three axes of a volume", (1, 1, 2, 5, 3), [1, 1, 3, 4, 5]),
    ):
        for rule in ("align_corners", "asymmetric"):
            yield single(
                f"linear-{layout}-{rule.replace('_', '-')}",
                f"Linear mode follows {rule} {where}.",
                floats(*shape),
                sizes=sizes,
                mode="linear",
                rule=rule,
            )


def recipes() -> Iterator[Recipe]:
    yield from _up_and_down()
    yield from _one_pixel()
    yield from _fractional_widths()
    yield from _one_pixel_in_other_kernels()
    yield from _rules_in_other_layouts()
