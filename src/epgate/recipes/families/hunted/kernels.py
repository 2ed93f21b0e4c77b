"""Faults of the CPU kernels, which show with no optimizer at work."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.data import floats, integers
from epgate.recipes.recipe import Recipe
from epgate.recipes.sketch import sketch

_CROP = 'coordinate_transformation_mode = "tf_crop_and_resize"'


def recipes() -> Iterator[Recipe]:
    yield from _pools()
    yield from _resizes()
    yield sketch(
        "instance-norm-of-no-rows",
        "An image of which no row was kept is normalized to an image with no rows.",
        "kept = Compress <axis = 2> (x, keep)  y = InstanceNormalization(kept, scale, bias)",
        {"x": floats(2, 2, 2, 2), "keep": [False, False]},
        scale=[0.5, 2.0],
        bias=[-0.5, 1.0],
    ).stating(upstream=("https://github.com/microsoft/onnxruntime/pull/31647",))


def _pools() -> Iterator[Recipe]:
    for op, opset in (("MaxPool", 13), ("AveragePool", 19)):
        yield sketch(
            f"{op.lower()}-dilated-same-padding",
            f"SAME padding keeps the length of {op}'s input, however far the dilations spread the kernel.",
            f'y = {op} <kernel_shape = [3], dilations = [2], auto_pad = "SAME_UPPER"> (x)',
            {"x": floats(1, 1, 6)},
            opset=opset,
        )


def _resizes() -> Iterator[Recipe]:
    yield sketch(
        "crop-of-named-axis-at-same-length",
        "A box on the one axis that `axes` names is enlarged to the length that the axis had.",
        f'y = Resize <axes = [1], {_CROP}> (x, roi, "", sizes)',
        {"x": floats(2, 3)},
        opset=18,
        roi=[0.125, 0.625],
        sizes=[3],
    )
    yield sketch(
        "crop-int8-beyond-unchanged-axis",
        "A box that begins before an axis is extrapolated there, although the axis keeps its length.",
        f'y = Resize <{_CROP}> (x, roi, "", sizes)',
        {"x": integers(1, 2, low=1, high=127, dtype=np.int8)},
        roi=[0.0, -1.0, 1.0, 1.0],
        sizes=[1, 2],
    )
    yield sketch(
        "nearest-policy-on-last-axis",
        "A keep_aspect_ratio_policy over one axis, counted from the back, gives it the size that is asked for.",
        'y = Resize <axes = [-1], keep_aspect_ratio_policy = "not_larger"> (x, "", "", sizes)',
        {"x": floats(1, 2)},
        opset=18,
        sizes=[4],
    )
