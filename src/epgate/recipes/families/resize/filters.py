"""The cubic filter and antialiasing, and what both do at the edge of the input."""

from collections.abc import Iterator

from epgate.recipes.data import floats
from epgate.recipes.families.resize._single import single
from epgate.recipes.recipe import Recipe


def _cubic() -> Iterator[Recipe]:
    for rule in ("half_pixel", "align_corners", "asymmetric"):
        yield single(
            f"cubic-{rule.replace('_', '-')}",
            f"Cubic mode follows {rule}, with a coefficient of -0.75, and repeats the edge.",
            floats(1, 2, 3, 7),
            sizes=[1, 2, 5, 4],
            mode="cubic",
            rule=rule,
        )
    image = floats(1, 1, 4, 5)
    yield single(
        "cubic-coefficient",
        "cubic_coeff_a changes the weights.",
        image,
        scales=[1, 1, 2, 2],
        mode="cubic",
        cubic_coeff_a=-0.5,
    )
    yield single(
        "cubic-exclude-outside",
        "exclude_outside drops the pixels beyond the edge, and scales the other weights back to a sum of 1.",
        image,
        scales=[1, 1, 2, 2],
        mode="cubic",
        exclude_outside=1,
    )
    yield single(
        "cubic-smaller-than-the-filter",
        "On an input of 1 by 2 pixels, the four taps of the filter overhang both edges at once.",
        floats(2, 2, 1, 2),
        sizes=[2, 2, 3, 5],
        mode="cubic",
    )


def _antialias(mode: str) -> Iterator[Recipe]:
    for name, purpose, shape, sizes in (
        ("shrunk", "widens the filter by each axis's own scale", (1, 2, 7, 9), [1, 2, 3, 2]),
        ("mixed", "widens the filter only on the axis that shrinks", (1, 2, 3, 8), [1, 2, 5, 3]),
        ("nhwc", "keeps the channels apart when they come last", (1, 6, 7, 3), [1, 4, 3, 3]),
    ):
        yield single(
            f"antialias-{mode}-{name}",
            f"In {mode} mode, antialiasing {purpose}.",
            floats(*shape),
            sizes=sizes,
            opset=18,
            mode=mode,
            antialias=1,
        )
    yield single(
        f"antialias-{mode}-exclude-outside",
        f"The widened {mode} filter drops the pixels beyond the edge, as image libraries do.",
        floats(1, 1, 8, 12),
        scales=[1, 1, 0.5, 0.25],
        opset=18,
        mode=mode,
        antialias=1,
        exclude_outside=1,
        cubic_coeff_a=-0.5,
    )


def _antialias_geometry() -> Iterator[Recipe]:
    for name, purpose, shape, sizes, rule in (
        ("align-corners", "centres the filter as align_corners says", (1, 1, 7, 9), [1, 1, 3, 4], "align_corners"),
        ("asymmetric", "centres the filter as asymmetric says", (1, 1, 7, 9), [1, 1, 3, 4], "asymmetric"),
        ("height-only", "leaves a width that does not change as it is", (2, 2, 7, 3), [2, 2, 3, 3], "half_pixel"),
        ("width-only", "leaves a height that does not change as it is", (2, 2, 3, 7), [2, 2, 3, 3], "half_pixel"),
        ("enlarged", "changes nothing where every axis grows", (1, 2, 2, 3), [1, 2, 5, 4], "half_pixel"),
        ("one-row", "centres one row as pytorch_half_pixel says", (1, 2, 5, 6), [1, 2, 1, 4], "pytorch_half_pixel"),
        ("nhwc-batch", "finds each image of a batch in NHWC", (3, 4, 5, 2), [3, 2, 3, 2], "half_pixel"),
        ("rank2", "filters a bare matrix", (7, 9), [3, 4], "half_pixel"),
        ("rank3", "filters the length of a signal", (2, 3, 9), [2, 3, 4], "half_pixel"),
        ("volume-batch", "finds each volume of a batch", (2, 2, 3, 3, 4), [2, 2, 2, 2, 3], "half_pixel"),
        ("volume-depth-only", "filters the depth of a volume alone", (1, 2, 5, 2, 3), [1, 2, 2, 2, 3], "half_pixel"),
        ("to-one-pixel", "takes a filter that is wider than the input", (2, 3, 4, 5), [2, 3, 1, 1], "half_pixel"),
        ("volume", "filters all three axes of a volume", (1, 2, 4, 5, 6), [1, 2, 3, 2, 4], "half_pixel"),
    ):
        yield single(
            f"antialias-linear-{name}",
            f"Antialiasing {purpose}.",
            floats(*shape),
            sizes=sizes,
            opset=18,
            mode="linear",
            antialias=1,
            rule=rule,
        )


def _cubic_through_other_paths() -> Iterator[Recipe]:
    yield single(
        "cubic-nhwc-coefficient-exclude-outside",
        "With the channels last, cubic mode still takes both of its attributes.",
        floats(2, 3, 2, 2),
        sizes=[2, 5, 4, 2],
        mode="cubic",
        cubic_coeff_a=-0.5,
        exclude_outside=1,
    )
    yield single(
        "cubic-exclude-outside-shrunk",
        "exclude_outside also reweighs a filter that overhangs the edge while shrinking.",
        floats(1, 2, 5, 7),
        sizes=[1, 2, 4, 5],
        mode="cubic",
        exclude_outside=1,
    )
    yield single(
        "linear-exclude-outside",
        "exclude_outside is not tied to a mode, and gives an edge pixel all of the weight.",
        floats(1, 1, 2, 3),
        scales=[1, 1, 2, 2],
        mode="linear",
        exclude_outside=1,
    )
    yield single(
        "antialias-cubic-rank2",
        "The widened cubic filter takes a bare matrix.",
        floats(7, 9),
        sizes=[3, 4],
        opset=18,
        mode="cubic",
        antialias=1,
    )
    yield single(
        "antialias-cubic-half-pixel-symmetric",
        "The widened filter is centred with the offset of half_pixel_symmetric.",
        floats(1, 1, 7, 9),
        scales=[1, 1, 0.625, 0.375],
        opset=19,
        mode="cubic",
        antialias=1,
        rule="half_pixel_symmetric",
    )


def recipes() -> Iterator[Recipe]:
    yield from _cubic_through_other_paths()
    yield from _cubic()
    yield from _antialias("linear")
    yield from _antialias("cubic")
    yield from _antialias_geometry()
