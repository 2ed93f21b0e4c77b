"""The attributes of opset 18 that decide the output's shape: `axes` and `keep_aspect_ratio_policy`."""

from collections.abc import Iterator

from epgate.recipes.data import floats
from epgate.recipes.families.resize._single import linked, overridden, single
from epgate.recipes.recipe import Recipe
from epgate.recipes.sketch import sketch
from epgate.recipes.variations import fed


def _scales(name: str, purpose: str, axes: list[int], scales: list[float]) -> Recipe:
    return single(f"axes-{name}", purpose, floats(1, 2, 4, 3), scales=scales, opset=18, mode="linear", axes=axes)


def _sizes(name: str, purpose: str, axes: list[int], sizes: list[int]) -> Recipe:
    return single(f"axes-{name}", purpose, floats(1, 2, 4, 3), sizes=sizes, opset=18, mode="linear", axes=axes)


def _axes() -> Iterator[Recipe]:
    reordered = _scales("reordered-scales", "Scales go to the axes in the order given.", [3, 2], [2, 0.5])
    yield reordered
    yield reordered.vary(fed("scales"))
    yield _sizes("reordered-sizes", "Sizes go to the axes in the order given.", [3, 2], [5, 2])
    yield _sizes("one", "An axis that is not named keeps its length.", [2], [7])
    yield _scales(
        "all-reordered",
        "With every axis named, the scales are as many as the rank, and still not in the input's order.",
        [2, 3, 0, 1],
        [0.5, 2, 1, 1],
    )
    yield linked(_scales("negative-scales", "Negative axes place scales from the back.", [-2, -1], [0.5, 2]), 28779)
    yield _scales("last-scale", "The axis -1 alone takes the one scale.", [-1], [2])
    yield _scales(
        "nhwc-scales", "Axes 1 and 2 are the height and the width when the channels come last.", [1, 2], [2, 0.5]
    )
    yield _sizes("nhwc-sizes", "Sizes for axes 2 and 1 leave the batch and the last axis alone.", [2, 1], [3, 5])
    yield _sizes("all-reordered-sizes", "Four sizes follow the order of four axes.", [3, 2, 1, 0], [5, 2, 2, 1])
    yield _sizes("mixed-sign-sizes", "Negative and positive axes place sizes together.", [-1, 2], [6, 2])


def _axes_in_other_modes() -> Iterator[Recipe]:
    for name, purpose, shape, axes, sizes, mode, antialias in (
        ("nearest-batch", "Axis 0 may be the only one named.", (2, 2, 3), [0], [5], "nearest", 0),
        ("nearest-apart", "Named axes need not be neighbours.", (1, 2, 3, 2), [3, 1], [5, 4], "nearest", 0),
        ("cubic", "Cubic mode finds its two axes by their names.", (1, 2, 4, 3), [3, 2], [5, 3], "cubic", 0),
        ("antialias", "Each named axis widens its filter by its own scale.", (1, 1, 6, 9), [3, 2], [2, 4], "linear", 1),
        ("volume", "Three axes of a volume are named in rotation.", (1, 1, 2, 3, 4), [4, 2, 3], [3, 5, 2], "linear", 0),
    ):
        yield single(
            f"axes-{name}", purpose, floats(*shape), sizes=sizes, opset=18, mode=mode, antialias=antialias, axes=axes
        )


def _exact_policies() -> Iterator[Recipe]:
    """No length is rounded here, so half_pixel has one scale to go by."""
    for name, purpose, shape, axes, sizes, policy, mode in (
        ("nearest", "Nearest mode samples by the common scale.", (1, 2, 2, 3), [2, 3], [4, 9], "not_larger", "nearest"),
        ("cubic", "Cubic mode samples by the common scale.", (1, 1, 2, 4), [2, 3], [3, 5], "not_smaller", "cubic"),
        (
            "nhwc",
            "A policy spares the channels when they come last.",
            (1, 2, 4, 3),
            [1, 2],
            [3, 9],
            "not_larger",
            "linear",
        ),
        (
            "one-axis",
            "With one axis, the 1 of the others is no rival ratio.",
            (1, 2, 3, 2),
            [3],
            [5],
            "not_larger",
            "linear",
        ),
        ("volume", "The smallest of three ratios wins.", (1, 1, 2, 4, 2), [2, 3, 4], [5, 6, 4], "not_larger", "linear"),
        (
            "mixed-sign-axes",
            "The ratio of a negative axis competes too.",
            (1, 1, 2, 4),
            [2, -1],
            [6, 6],
            "not_larger",
            "linear",
        ),
        (
            "stretch",
            "The policy stretch, when stated, takes each size as it is.",
            (1, 1, 2, 4),
            [2, 3],
            [5, 3],
            "stretch",
            "linear",
        ),
    ):
        yield single(
            f"aspect-{name}",
            purpose,
            floats(*shape),
            sizes=sizes,
            opset=18,
            mode=mode,
            axes=axes,
            keep_aspect_ratio_policy=policy,
        )
    thumbnail = single(
        "aspect-antialias",
        "Antialiasing widens its filter by the common scale, not by the sizes asked for.",
        floats(1, 2, 6, 9),
        sizes=[4, 3],
        opset=18,
        mode="linear",
        antialias=1,
        axes=[2, 3],
        keep_aspect_ratio_policy="not_larger",
    )
    yield thumbnail
    yield thumbnail.vary(overridden("sizes", [4, 9]))


def _policies() -> Iterator[Recipe]:
    """align_corners needs no scale, which the spec gives in two ways once a length is rounded."""
    for name, purpose, policy, axes, sizes in (
        ("not-larger", "not_larger takes the smaller ratio for both axes.", "not_larger", [2, 3], [8, 9]),
        ("not-smaller", "not_smaller takes the larger ratio for both axes.", "not_smaller", [2, 3], [2, 9]),
        ("half-rounds-up", "A width of 4.5 becomes 5, not the even 4.", "not_larger", [2, 3], [3, 12]),
        ("reordered-axes", "Each ratio pairs a size with its own axis.", "not_smaller", [3, 2], [3, 6]),
        ("negative-axes", "A policy applies to axes that count from the back.", "not_larger", [-2, -1], [2, 8]),
        ("unchanged", "A ratio of 1 wins, so the other size is not used.", "not_larger", [2, 3], [4, 9]),
    ):
        yield single(
            f"aspect-{name}",
            purpose,
            floats(1, 2, 4, 6),
            sizes=sizes,
            opset=18,
            mode="linear",
            rule="align_corners",
            axes=axes,
            keep_aspect_ratio_policy=policy,
        )
    yield single(
        "aspect-without-axes",
        "With no axes, a policy scales every axis, the batch and the channels too.",
        floats(1, 1, 2, 3),
        sizes=[1, 1, 4, 3],
        opset=18,
        keep_aspect_ratio_policy="not_smaller",
    )


def _from_the_back() -> Iterator[Recipe]:
    yield sketch(
        "nearest-policy-on-last-axis",
        "A keep_aspect_ratio_policy over one axis, counted from the back, gives it the size that is asked for.",
        'y = Resize <axes = [-1], keep_aspect_ratio_policy = "not_larger"> (x, "", "", sizes)',
        {"x": floats(1, 2)},
        opset=18,
        sizes=[4],
    )


def recipes() -> Iterator[Recipe]:
    yield from _axes()
    yield from _axes_in_other_modes()
    yield from _policies()
    yield from _exact_policies()
    yield from _from_the_back()
