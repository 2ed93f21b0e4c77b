"""A Resize after a Conv. On x86 both move to a blocked layout, whose own Resize knows whole scales and few rules.

Sixteen channels fill blocks of 8 and of 16. Which layout is used depends on the CPU, so these have no contracts.
"""

from collections.abc import Iterator

from epgate.recipes.data import floats
from epgate.recipes.families.resize._single import overridden, single, surrounded
from epgate.recipes.recipe import Recipe, recipe
from epgate.recipes.variations import (
    after_conv,
    at_opset,
    before_conv,
    before_transpose,
    empty,
    fed,
    in_branch,
    read_in_branch,
    second_reader,
    symbolic,
    tapped,
)

IMAGE = floats(1, 2, 2, 3)
DOUBLE = [1, 1, 2, 2]


def convolved(case: Recipe, channels: int = 16) -> Recipe:
    return surrounded(case, after_conv("x", channels))


def _taken() -> Iterator[Recipe]:
    """What the blocked Resize takes."""
    nearest = convolved(
        single(
            "conv-nearest",
            "A nearest Resize after a Conv repeats each pixel of each channel.",
            floats(1, 2, 2, 2),
            scales=[1, 1, 2, 3],
            rule="asymmetric",
            nearest_mode="floor",
        )
    )
    yield nearest
    for variation in (
        at_opset(19),
        symbolic("x", axes=[0, 2, 3]),
        empty("x"),
        fed("scales"),
        overridden("scales", [1, 1, 1, 2]),
        tapped("x_in"),
        second_reader("x_in"),
        read_in_branch("x_in"),
        before_conv("y", 4),
        before_transpose("y"),
        in_branch(),
    ):
        yield nearest.vary(variation)
    for rule in ("half_pixel", "align_corners", "asymmetric"):
        yield convolved(
            single(
                f"conv-linear-{rule.replace('_', '-')}",
                f"A linear Resize after a Conv follows {rule}.",
                IMAGE,
                scales=DOUBLE,
                mode="linear",
                rule=rule,
            )
        )
    sized = convolved(
        single(
            "conv-linear-sizes",
            "Sizes that are multiples of a Conv's output stand for whole scales.",
            floats(2, 2, 2, 2),
            sizes=[2, 16, 2, 6],
            mode="linear",
        )
    )
    yield sized
    yield sized.vary(overridden("sizes", [2, 16, 3, 2]))
    yield convolved(
        single(
            "conv-linear-one-row",
            "After a Conv, align_corners repeats a single row.",
            floats(1, 2, 1, 3),
            scales=[1, 1, 3, 2],
            mode="linear",
            rule="align_corners",
        )
    )
    yield convolved(
        single(
            "conv-linear-stays-one-row",
            "After a Conv, align_corners keeps a single row single.",
            floats(1, 2, 1, 3),
            scales=[1, 1, 1, 2],
            mode="linear",
            rule="align_corners",
        )
    )
    yield convolved(
        single(
            "conv-linear-padded-block",
            "Twenty channels leave a block part empty, and the padding stays out of the result.",
            floats(2, 2, 1, 2),
            scales=DOUBLE,
            mode="linear",
        ),
        20,
    )
    yield convolved(
        single(
            "conv-opset10",
            "After a Conv, opset 10 still samples as Upsample does.",
            IMAGE,
            scales=DOUBLE,
            opset=10,
            mode="linear",
        )
    )
    yield convolved(
        single(
            "conv-opset11-empty-scales",
            "After a Conv, empty scales still leave the shape to the sizes.",
            IMAGE,
            roi=[],
            scales=[],
            sizes=[1, 16, 4, 3],
            opset=11,
            mode="linear",
        )
    )


def _pyramids() -> Iterator[Recipe]:
    """Two levels of a feature pyramid meet, as in FPN and U-Net."""
    for name, purpose, join, fine in (
        ("added", "A doubled level is added to the finer one.", "Add(lateral, doubled)", (2, 4)),
        ("added-broadcast", "A doubled level is broadcast against a single row.", "Add(lateral, doubled)", (1, 4)),
        ("gated", "A doubled level is scaled by a Conv of one pixel.", "Mul(doubled, lateral)", (1, 1)),
        (
            "concatenated",
            "A doubled level is joined to the finer one by its channels.",
            "Concat <axis = 1> (doubled, lateral)",
            (2, 4),
        ),
    ):
        pyramid = recipe(
            f"conv-pyramid-{name}",
            purpose,
            f"""(coarse, fine) => (y) {{
                top = Conv(coarse, weights)
                doubled = Resize <mode = "linear"> (top, , scales)
                lateral = Conv(fine, weights)
                joined = {join}
                y = Relu(joined)
            }}""",
            *[{"coarse": floats(1, 2, 1, 2), "fine": floats(1, 2, *fine)}] * 2,
            constants={"weights": floats(16, 2, 1, 1), "scales": [1.0, 1.0, 2.0, 2.0]},
            about=["Resize"],
        )
        yield pyramid
        if name == "added":
            yield pyramid.vary(empty("coarse", "fine"))


def recipes() -> Iterator[Recipe]:
    yield from _taken()
    yield from _pyramids()
