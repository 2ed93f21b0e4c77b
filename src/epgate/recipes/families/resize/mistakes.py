"""Scales, sizes and regions that do not fit the image, and resized images that do not fit their consumer."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.data import floats
from epgate.recipes.mistakes import mistake, with_mistakes
from epgate.recipes.recipe import Recipe

_IMAGE = floats(1, 2, 3, 4)
_NO_FLOATS = np.zeros(0, np.float32)
_CROP = 'mode = "linear", coordinate_transformation_mode = "tf_crop_and_resize"'


def _scales_and_sizes() -> Iterator[Recipe]:
    yield from with_mistakes(
        "scales",
        "A Resize by fed scales",
        'y = Resize <mode = "linear"> (x, "", scales)',
        {"x": _IMAGE, "scales": [1.0, 1.0, 2.0, 2.0]},
        mistake("spatial-only", "there are scales for the height and the width alone", scales=[2.0, 2.0]),
        mistake("too-many", "there are more scales than axes", scales=[1.0, 1.0, 2.0, 2.0, 2.0]),
        mistake("none", "the scales are empty and there are no sizes", scales=_NO_FLOATS),
        mistake("zero", "a scale is 0, as a division of integers gives it", scales=[1.0, 1.0, 0.0, 2.0]),
        mistake("negative", "a negative scale is meant to flip the image", scales=[1.0, 1.0, 2.0, -1.0]),
    )
    yield from with_mistakes(
        "sizes",
        "A Resize to fed sizes",
        'y = Resize(x, "", "", sizes)',
        {"x": _IMAGE, "sizes": [1, 2, 6, 8]},
        mistake("minus-one", "a -1 is meant to keep the batch", sizes=[-1, 2, 6, 8]),
    )
    yield from with_mistakes(
        "scales-or-sizes",
        "A Resize of opset 11, where empty scales stand for none,",
        "y = Resize(x, roi, scales, sizes)",
        {"x": _IMAGE, "scales": _NO_FLOATS, "sizes": [1, 2, 6, 8]},
        mistake("both", "it gets both scales and sizes", scales=[1.0, 1.0, 2.0, 2.0]),
        constants={"roi": _NO_FLOATS},
        opset=11,
    )
    yield from with_mistakes(
        "upsample",
        "An Upsample by fed scales",
        "y = Upsample(x, scales)",
        {"x": _IMAGE, "scales": [1.0, 1.0, 2.0, 2.0]},
        mistake("shrinks", "a scale is below 1", scales=[1.0, 1.0, 2.0, 0.5]),
        opset=9,
    )


def _axes() -> Iterator[Recipe]:
    yield from with_mistakes(
        "axes-scales",
        "A Resize of two named axes by fed scales",
        'y = Resize <axes = [2, 3]> (x, "", scales)',
        {"x": _IMAGE, "scales": [2.0, 3.0]},
        mistake("every-axis", "there is a scale for every axis of the image", scales=[1.0, 1.0, 2.0, 3.0]),
        opset=18,
    )
    # ONNX's inference rejects sizes of unknown length, so it is the rank of the image that varies.
    yield from with_mistakes(
        "squeezed-sizes",
        "A Resize of a squeezed batch of masks to three sizes",
        'masks = Squeeze(x)  y = Resize(masks, "", "", sizes)',
        {"x": floats(2, 1, 3, 4), "sizes": [2, 6, 8]},
        mistake("batch-of-one", "only two axes are left", x=floats(1, 1, 3, 4)),
        mistake("three-channels", "all four axes are left", x=floats(2, 3, 3, 4)),
    )
    yield from with_mistakes(
        "squeezed-scales",
        "A Resize of a batch of masks after a Squeeze without axes",
        'masks = Squeeze(x)  y = Resize(masks, "", scales)',
        {"x": floats(2, 1, 3, 4)},
        mistake("batch-of-one", "the Squeeze has taken a batch of one too", x=floats(1, 1, 3, 4)),
        constants={"scales": [1.0, 2.0, 2.0]},
    )
    yield from with_mistakes(
        "crop",
        "A Resize of a fed region",
        f'y = Resize <{_CROP}> (x, roi, "", sizes)',
        {"x": _IMAGE, "roi": [0.0, 0.0, 0.25, 0.25, 1.0, 1.0, 0.75, 0.75]},
        mistake("spatial-only", "the region is one box of four numbers", roi=[0.25, 0.25, 0.75, 0.75]),
        constants={"sizes": [1, 2, 2, 3]},
    )


def _consumers() -> Iterator[Recipe]:
    """An encoder rounds an odd size when it halves it, so that doubling does not give it back."""
    doubled = {"scales": [1.0, 1.0, 2.0, 2.0]}
    yield from with_mistakes(
        "skip-concat",
        "A U-Net's Concat of a doubled image and its skip connection",
        'large = Resize(x, "", scales)  y = Concat <axis = 1> (large, skip)',
        {"x": floats(1, 2, 2, 3), "skip": floats(1, 2, 4, 6)},
        mistake("odd-height", "the skip connection has an odd height", skip=floats(1, 2, 5, 6)),
        constants=doubled,
    )
    yield from with_mistakes(
        "pyramid-add",
        "A feature pyramid's Add of two convolved levels, one of them doubled,",
        """top = Conv(x, w)  large = Resize(top, "", scales)  side = Conv(lower, w)  y = Add(large, side)""",
        {"x": floats(1, 4, 2, 3), "lower": floats(1, 4, 4, 6)},
        mistake("odd-width", "the lower level has an odd width", lower=floats(1, 4, 4, 5)),
        mistake("channels-last", "a level has its channels last", x=floats(1, 2, 3, 4)),
        constants={**doubled, "w": floats(16, 4, 1, 1)},
    )


def recipes() -> Iterator[Recipe]:
    yield from _scales_and_sizes()
    yield from _axes()
    yield from _consumers()
