"""Resizes after a Conv that are one step away from what the blocked layout takes."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.data import floats
from epgate.recipes.families.resize._single import CROP, single
from epgate.recipes.families.resize.convs import DOUBLE, IMAGE, convolved
from epgate.recipes.recipe import Recipe
from epgate.recipes.variations import (
    in_type,
)


def _declined() -> Iterator[Recipe]:
    for name, what, scales, mode, rule, rounding in (
        ("nearest-ceil", "rounds up when told to", DOUBLE, "nearest", "asymmetric", "ceil"),
        (
            "nearest-default-rounding",
            "rounds two thirds up",
            [1, 1, 1, 3],
            "nearest",
            "asymmetric",
            "round_prefer_floor",
        ),
        ("nearest-half-pixel", "is shifted by half_pixel and floor", DOUBLE, "nearest", "half_pixel", "floor"),
        ("nearest-align-corners", "is stretched by align_corners", DOUBLE, "nearest", "align_corners", "floor"),
        ("nearest-channels", "may double the channels", [1, 2, 1, 2], "nearest", "asymmetric", "floor"),
        ("nearest-batch", "may double the batch", [2, 1, 1, 2], "nearest", "asymmetric", "floor"),
        (
            "linear-fractional",
            "keeps the fraction of a scale that the lengths do not show",
            [1, 1, 2.25, 2],
            "linear",
            "half_pixel",
            "floor",
        ),
        ("linear-shrunk", "may shrink", [1, 1, 0.5, 2], "linear", "half_pixel", "floor"),
        ("cubic", "stays cubic", DOUBLE, "cubic", "half_pixel", "floor"),
    ):
        yield convolved(
            single(
                f"conv-{name}",
                f"A Resize after a Conv {what}.",
                IMAGE,
                scales=scales,
                mode=mode,
                rule=rule,
                nearest_mode=rounding,
            )
        )
    yield convolved(
        single(
            "conv-linear-uneven-sizes",
            "Sizes that are no multiples of a Conv's output are not rounded to one.",
            IMAGE,
            sizes=[1, 16, 5, 4],
            mode="linear",
        )
    )
    yield convolved(
        single(
            "conv-crop",
            "A Resize after a Conv samples its box.",
            IMAGE,
            roi=[0, 0, 0.25, 0.125, 1, 1, 0.875, 1.25],
            sizes=[1, 16, 4, 6],
            mode="linear",
            rule=CROP,
        )
    )
    yield convolved(
        single(
            "conv-antialias-cubic",
            "An antialiased Resize after a Conv keeps its filter.",
            floats(1, 2, 4, 6),
            sizes=[1, 16, 2, 2],
            opset=18,
            mode="cubic",
            antialias=1,
        )
    )
    for mode in ("linear", "cubic"):
        yield convolved(
            single(
                f"conv-{mode}-halved",
                f"A {mode} Resize halves the output of a Conv, which Arm may keep in NHWC.",
                floats(1, 2, 4, 6),
                scales=[1, 1, 0.5, 0.5],
                mode=mode,
            ),
            4,
        ).vary(in_type(np.float16, keep=["scales"]))


def _opset18() -> Iterator[Recipe]:
    for name, purpose, axes, scales, mode in (
        ("two", "Two scales after a Conv go to the two named axes.", [2, 3], [2, 1], "nearest"),
        (
            "reordered",
            "Scales after a Conv go to the width first when the axes say so.",
            [0, 1, 3, 2],
            [1, 1, 1, 3],
            "nearest",
        ),
        (
            "reordered-linear",
            "A linear Resize after a Conv follows the order of its axes.",
            [0, 1, 3, 2],
            [1, 1, 2, 1],
            "linear",
        ),
        (
            "channels-last",
            "The last of four scales after a Conv may be that of the channels.",
            [0, 2, 3, 1],
            [1, 1, 1, 2],
            "nearest",
        ),
    ):
        yield convolved(
            single(
                f"conv-axes-{name}",
                purpose,
                IMAGE,
                scales=scales,
                opset=18,
                mode=mode,
                axes=axes,
                rule="asymmetric",
                nearest_mode="floor",
            )
        )
    yield convolved(
        single(
            "conv-axes-reordered-sizes",
            "Sizes after a Conv go to the width first when the axes say so.",
            floats(1, 2, 2, 2),
            sizes=[1, 16, 2, 6],
            opset=18,
            mode="linear",
            axes=[0, 1, 3, 2],
        )
    )
    for name, purpose, sizes, policy in (
        (
            "not-larger",
            "After a Conv, the ratio 1 of the batch wins under not_larger, and nothing grows.",
            [1, 16, 4, 6],
            "not_larger",
        ),
        (
            "not-smaller",
            "After a Conv, not_smaller doubles every axis to reach the width.",
            [1, 16, 1, 4],
            "not_smaller",
        ),
    ):
        yield convolved(
            single(
                f"conv-aspect-{name}",
                purpose,
                floats(1, 2, 1, 2),
                sizes=sizes,
                opset=18,
                rule="asymmetric",
                nearest_mode="floor",
                keep_aspect_ratio_policy=policy,
            )
        )


def recipes() -> Iterator[Recipe]:
    yield from _declined()
    yield from _opset18()
