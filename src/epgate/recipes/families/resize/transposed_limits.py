"""Resizes that cannot simply trade their Transposes for another layout: the kernel lacks it, or axes are named."""

from collections.abc import Iterator

from epgate.recipes.data import floats
from epgate.recipes.families.resize._single import linked, multiples, single
from epgate.recipes.families.resize.transposes import IMAGE, SCALES, between, held
from epgate.recipes.recipe import Recipe
from epgate.recipes.variations import (
    TO_NHWC,
    fed,
)


def _layouts_that_kernels_refuse() -> Iterator[Recipe]:
    def cubic(name: str, what: str, scales: list[float]) -> Recipe:
        purpose = f"{what} in NCHW still runs once the Transposes around it are optimized."
        return between(single(f"transposed-cubic-{name}", purpose, IMAGE, scales=scales, mode="cubic"))

    yield linked(cubic("enlarged", "An enlarging cubic Resize", [1, 1, 1.5, 1.5]), 24385, issue=12302)
    shrunk = cubic("shrunk", "A shrinking cubic Resize", [1, 1, 0.75, 0.5])
    yield shrunk
    yield shrunk.vary(fed("scales"))
    yield cubic("mixed", "A cubic Resize that grows one axis and shrinks the other", SCALES)
    yield cubic("width-only", "A cubic Resize of the width alone", [1, 1, 1, 1.5])
    yield between(
        single(
            "transposed-antialias-cubic",
            "An antialiased cubic Resize shrinks in either layout.",
            IMAGE,
            sizes=[1, 2, 3, 2],
            opset=18,
            mode="cubic",
            antialias=1,
        )
    )
    yield between(
        single(
            "transposed-linear-scales-apart",
            "A linear Resize of the last two axes still runs where, without the Transposes, they would be 1 and 3.",
            floats(1, 6, 2, 4),
            scales=[1, 1, 0.5, 2],
            mode="linear",
        ),
        TO_NHWC,
    )
    for name, what, shape, sizes, perm in (
        ("height-and-width-swapped", "height and width are swapped", (1, 2, 4, 3), [1, 2, 3, 5], (0, 1, 3, 2)),
        ("batch-swapped", "the batch is swapped with the height", (2, 1, 4, 3), [2, 1, 3, 5], (2, 1, 0, 3)),
        ("rank3", "a signal arrives with its channels last", (2, 3, 4), [2, 3, 7], (0, 2, 1)),
        ("rank5", "a volume arrives with its channels last", (1, 2, 2, 3, 2), [1, 2, 3, 2, 4], (0, 4, 1, 2, 3)),
    ):
        purpose = f"A linear Resize between Transposes runs where {what}."
        yield held(between(single(f"transposed-{name}", purpose, floats(*shape), sizes=sizes, mode="linear"), perm))
    for dtype in ("uint8", "int8"):
        yield between(
            single(
                f"transposed-{dtype}",
                f"Blends of {dtype} pixels are the same in either layout.",
                multiples(16, 1, 2, 3, 4, dtype=dtype),
                scales=[1, 1, 2, 2],
                mode="linear",
            )
        )


def _named_axes() -> Iterator[Recipe]:
    yield between(
        single(
            "transposed-nearest-axes",
            "With axes, there are fewer scales than the Transposes have axes.",
            IMAGE,
            scales=[2, 0.5],
            opset=18,
            axes=[2, 3],
        )
    )
    for name, purpose, axes, sizes, policy in (
        ("axes-sizes", "With axes, there are fewer sizes than the Transposes have axes.", [2, 3], [2, 9], "stretch"),
        ("axes-policy", "A policy keeps its two axes when the Transposes are optimized.", [2, 3], [2, 9], "not_larger"),
        (
            "axes-in-order",
            "Axes that name all four in order mean the same as none.",
            [0, 1, 2, 3],
            [1, 2, 8, 3],
            "stretch",
        ),
        (
            "axes-reordered",
            "Four reordered sizes must not be permuted as if they were in order.",
            [0, 1, 3, 2],
            [1, 2, 3, 8],
            "stretch",
        ),
    ):
        yield between(
            single(
                f"transposed-{name}", purpose, IMAGE, sizes=sizes, opset=18, axes=axes, keep_aspect_ratio_policy=policy
            )
        )


def recipes() -> Iterator[Recipe]:
    yield from _layouts_that_kernels_refuse()
    yield from _named_axes()
