"""The attributes of opset 18 that decide the output's shape: `axes` and `keep_aspect_ratio_policy`."""

from collections.abc import Iterator

from epgate.recipes.data import floats
from epgate.recipes.families.resize._single import single
from epgate.recipes.recipe import Recipe
from epgate.recipes.variations import fed

_NEGATIVE_AXES_FIX = 28779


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
    yield _scales("negative-scales", "Negative axes place scales from the back.", [-2, -1], [0.5, 2]).stating(
        fixed_by=(_NEGATIVE_AXES_FIX,),
        upstream=(f"https://github.com/microsoft/onnxruntime/pull/{_NEGATIVE_AXES_FIX}",),
    )
    yield _sizes("mixed-sign-sizes", "Negative and positive axes place sizes together.", [-1, 2], [5, 2])


def _policies() -> Iterator[Recipe]:
    """align_corners needs no scale, which the spec gives in two ways once a length is rounded."""
    for name, purpose, policy, axes, sizes in (
        ("not-larger", "not_larger takes the smaller ratio for both axes.", "not_larger", [2, 3], [8, 9]),
        ("not-smaller", "not_smaller takes the larger ratio for both axes.", "not_smaller", [2, 3], [2, 9]),
        ("half-rounds-up", "A width of 4.5 becomes 5, not the even 4.", "not_larger", [2, 3], [3, 12]),
        ("reordered-axes", "Each ratio pairs a size with its own axis.", "not_smaller", [3, 2], [3, 6]),
        ("negative-axes", "A policy applies to axes that count from the back.", "not_larger", [-2, -1], [2, 9]),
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


def recipes() -> Iterator[Recipe]:
    yield from _axes()
    yield from _policies()
