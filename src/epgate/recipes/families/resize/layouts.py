"""Ranks, and which axes change. The spec treats all axes alike, but kernels guess the layout from the scales."""

from collections.abc import Iterator

from epgate.recipes.data import floats
from epgate.recipes.families.resize._single import multiples, single
from epgate.recipes.recipe import Recipe
from epgate.recipes.sketch import sketch


def _between_transposes() -> Iterator[Recipe]:
    yield sketch(
        "transpose-resize-sizes-apart",
        "A linear Resize in NHWC, by sizes, is not given a layout in which its two axes lie apart.",
        """t = Transpose <perm = [0, 3, 1, 2]> (x)  resized = Resize <mode = "linear"> (t, "", "", sizes)
           y = Transpose <perm = [0, 2, 3, 1]> (resized)""",
        {"x": floats(1, 2, 2, 3)},
        sizes=[1, 6, 4, 2],
    )
    yield sketch(
        "transpose-resize-cubic-uint8",
        "A cubic Resize of 8-bit pixels in NHWC is not given a layout that has only a kernel for floats.",
        """t = Transpose <perm = [0, 2, 3, 1]> (x)
           resized = Resize <mode = "cubic", coordinate_transformation_mode = "asymmetric"> (t, "", scales)
           y = Transpose <perm = [0, 3, 1, 2]> (resized)""",
        {"x": multiples(32, 1, 2, 3, 4, dtype="uint8", low=64, high=192)},  # the weights are 32nds
        scales=[1.0, 2, 1, 1],
    )


def recipes() -> Iterator[Recipe]:
    for mode, layout, what, shape, sizes in (
        ("nearest", "nhwc", "images whose channels come last", (2, 2, 5, 3), (2, 6, 3, 3)),
        ("nearest", "every-axis", "the batch and the channels like any other axis", (1, 3, 2, 5), (2, 1, 4, 3)),
        ("nearest", "rank3", "the length of a signal", (2, 3, 5), (2, 3, 8)),
        ("nearest", "rank5", "a volume", (1, 2, 2, 5, 3), (1, 2, 4, 3, 5)),
        ("nearest", "rank1", "a bare vector", (5,), (8,)),
        ("nearest", "rank2", "a bare matrix", (2, 5), (6, 3)),
        ("nearest", "ndhwc", "a volume whose channels come last", (1, 2, 5, 3, 2), (1, 4, 3, 5, 2)),
        ("linear", "rank2", "a bare matrix", (2, 5), (5, 3)),
        ("linear", "nlc", "a signal whose channels come last", (2, 5, 3), (2, 8, 3)),
        ("linear", "nhwc-width-only", "axis 2 alone, which could be a width or a height", (1, 3, 4, 2), (1, 3, 7, 2)),
        ("linear", "rank5-frames", "each frame of a video, and not its time", (2, 1, 2, 2, 5), (2, 1, 2, 3, 4)),
        ("linear", "batch-and-width", "the batch like any other axis", (2, 1, 2, 3), (3, 1, 2, 5)),
        ("cubic", "rank2", "a bare matrix", (3, 7), (5, 4)),
        ("cubic", "rank5", "a volume", (1, 1, 2, 5, 3), (1, 1, 3, 4, 5)),
        ("linear", "nhwc", "images whose channels come last", (2, 2, 5, 3), (2, 5, 3, 3)),
        ("linear", "nhwc-height-only", "axis 1 alone, which could be a height or channels", (1, 3, 4, 2), (1, 5, 4, 2)),
        ("linear", "rank3", "the length of a signal", (2, 3, 5), (2, 3, 8)),
        ("linear", "rank3-every-axis", "a volume that has no batch and no channels", (2, 5, 3), (3, 4, 5)),
        ("linear", "rank5", "a volume", (1, 2, 2, 5, 3), (1, 2, 3, 4, 5)),
        ("linear", "ndhwc", "a volume whose channels come last", (1, 2, 5, 3, 2), (1, 3, 4, 5, 2)),
        ("cubic", "nhwc-enlarged", "images whose channels come last to a larger size", (1, 3, 4, 2), (1, 5, 7, 2)),
        ("cubic", "nhwc-shrunk", "images whose channels come last to a smaller size", (1, 5, 7, 2), (1, 3, 4, 2)),
        ("cubic", "rank3", "the length of a signal", (2, 3, 5), (2, 3, 8)),
    ):
        yield single(
            f"{mode}-{layout}", f"{mode.capitalize()} mode resizes {what}.", floats(*shape), sizes=sizes, mode=mode
        )
    yield from _between_transposes()
