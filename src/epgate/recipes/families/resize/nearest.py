"""Nearest mode: which pixel each `nearest_mode` picks, above all at a tie."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.data import floats
from epgate.recipes.families.resize._single import single
from epgate.recipes.recipe import Recipe


def _roundings() -> Iterator[Recipe]:
    for rounding in ("round_prefer_floor", "round_prefer_ceil", "floor", "ceil"):
        slug = rounding.replace("_", "-")
        yield single(
            f"nearest-{slug}-asymmetric",
            f"{rounding} rounds every quarter of a pixel its own way, also where whole scales invite a shortcut.",
            floats(1, 1, 2, 3),
            scales=[1, 1, 2, 4],
            rule="asymmetric",
            nearest_mode=rounding,
        )
        yield single(
            f"nearest-{slug}-half-pixel",
            f"{rounding} settles the ties of a halved height, and stays inside the input at both ends of a wider row.",
            floats(1, 2, 4, 3),
            scales=[1, 1, 0.5, 4],
            nearest_mode=rounding,
        )


def _corners() -> Iterator[Recipe]:
    for rounding in ("round_prefer_ceil", "floor", "ceil"):
        yield single(
            f"nearest-{rounding.replace('_', '-')}-align-corners",
            f"Under align_corners, {rounding} rounds the quarters between the corners and stays on the last pixel.",
            floats(1, 1, 3, 4),
            sizes=[1, 1, 9, 5],
            rule="align_corners",
            nearest_mode=rounding,
        )


def _near_doublings() -> Iterator[Recipe]:
    """Each is one step away from the doubling that kernels have a path of their own for."""
    for name, purpose, shape, scales, rule, rounding in (
        (
            "half-pixel-floor",
            "by half_pixel and floor shifts the image by a pixel",
            (1, 2, 2, 3),
            [1, 1, 2, 2],
            "half_pixel",
            "floor",
        ),
        ("ceil", "with ceil takes the next pixel every other time", (1, 2, 2, 3), [1, 1, 2, 2], "asymmetric", "ceil"),
        ("nhwc", "with the channels last repeats whole pixels", (1, 2, 3, 2), [1, 2, 2, 1], "asymmetric", "floor"),
        ("with-channels", "may take in the channels", (1, 2, 2, 3), [1, 2, 2, 2], "asymmetric", "floor"),
        (
            "rank5",
            "of axes 2 and 3 in a volume leaves axis 4 alone",
            (1, 1, 2, 3, 2),
            [1, 1, 2, 2, 1],
            "asymmetric",
            "floor",
        ),
    ):
        yield single(
            f"nearest-doubled-{name}",
            f"Doubling {purpose}.",
            floats(*shape),
            scales=scales,
            rule=rule,
            nearest_mode=rounding,
        )


def _inexact_tie(rounding: str, rule: str, length: int, size: int, *, pixel: int, at: float) -> Recipe:
    """The coordinate is on the threshold by the spec's formula. Dividing by a rounded scale can miss it."""
    return single(
        f"nearest-{rounding.replace('_', '-')}-tie-{length}-to-{size}",
        f"From {length} pixels to {size}, pixel {pixel} lies at exactly {at}, and {rounding} must see it there.",
        floats(1, 1, 2, length),
        sizes=[1, 1, 2, size],
        rule=rule,
        nearest_mode=rounding,
    )


def _inexact_ties() -> Iterator[Recipe]:
    yield _inexact_tie("round_prefer_ceil", "half_pixel", 26, 7, pixel=3, at=12.5).stating(
        upstream=("https://github.com/microsoft/onnxruntime/issues/28291",)
    )
    yield _inexact_tie("round_prefer_floor", "half_pixel", 22, 13, pixel=6, at=10.5)
    yield _inexact_tie("floor", "asymmetric", 14, 18, pixel=9, at=7)  # float64 misses this one
    # From 16 on, a step of float32 is more than 1e-6, so a fixed margin of that size no longer finds the tie.
    yield _inexact_tie("round_prefer_ceil", "half_pixel", 30, 9, pixel=7, at=24.5)
    yield _inexact_tie("floor", "asymmetric", 14, 4, pixel=2, at=7)
    yield _inexact_tie("ceil", "asymmetric", 26, 14, pixel=7, at=13)


def recipes() -> Iterator[Recipe]:
    yield from _roundings()
    yield from _corners()
    yield from _near_doublings()
    yield from _inexact_ties()
    yield single(
        "nearest-defaults",
        "With no attribute, Resize is nearest, half_pixel and round_prefer_floor.",
        floats(1, 2, 4, 3),
        sizes=[1, 2, 2, 7],
    )
    yield single(
        "nearest-doubled",
        "Doubling as exporters write it, which kernels have a path of their own for, covers every image and channel.",
        floats(2, 3, 2, 3),
        scales=[1, 1, 2, 2],
        rule="asymmetric",
        nearest_mode="floor",
    )
    yield single(
        "nearest-align-corners",
        "Nearest mode keeps the corners in place, and rounds the ties between them down.",
        floats(1, 2, 3, 6),
        sizes=[1, 2, 5, 4],
        rule="align_corners",
    )
    yield single(
        "nearest-non-finite",
        "Nearest mode copies, so a NaN or an infinity does not spread to its neighbours.",
        np.array([[[[1, np.nan, 2], [np.inf, 3, -np.inf]]]], np.float32),
        sizes=[1, 1, 4, 7],
    )
