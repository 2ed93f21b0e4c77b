"""Ops that sample an image at other places. The family `resize` goes into the rules of Resize."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.data import Draw, floats, integers
from epgate.recipes.grids.kernels._table import MICROSOFT, Table
from epgate.recipes.grids.kernels._target import Form, Target

recipes = Table()


def _pixels(k: Target, *shape: int) -> Draw:
    """Integers are multiples of 16, so that a blend by quarters needs no rounding, which the spec leaves open."""
    return (
        k.numbers(*shape)
        if k.is_float
        else Draw(lambda random: (16 * k.numbers(*shape, high=1.75).make(random)).astype(k.dtype))
    )


@recipes.of("Resize", by="T1")
@recipes.of("Upsample")
def _resize(k: Target) -> Iterator[Form]:
    layouts = {
        "": ((2, 3, 4, 6), [1, 1, 2, 2]),
        "channels-last": ((2, 4, 6, 3), [1, 2, 2, 1]),
        "matrix": ((4, 6), [2, 2]),
        "volume": ((1, 2, 2, 3, 4), [1, 1, 2, 2, 1]),
        "three-axes": ((2, 3, 4), [2, 1, 2]),
        "vector": ((6,), [4]),
    }
    for name, (shape, scales) in layouts.items():
        factors, modes = list(map(float, scales)), ["nearest", *["linear"] * (name != "vector")]
        if k.opset < 9:
            nodes = k.each("x", scales=[factors], mode=modes)
        elif k.opset < 11:
            nodes = k.each("x", "scales", mode=modes)
        else:
            nodes = k.each("x", "roi", "scales", mode=modes, coordinate_transformation_mode=[None, "asymmetric"])
            nodes["cropped"] = k.call(
                "x", "roi", "scales", coordinate_transformation_mode="tf_crop_and_resize", extrapolation_value=16.0
            )
        rank = len(shape)
        roi = [-0.31 * (scale > 1) for scale in scales] + [0.82 if scale > 1 else 1.0 for scale in scales]
        if k.opset >= 11 and k.dtype == "float16":
            del nodes["cropped"]  # the roi would have to be cast with the image
        yield Form(
            name,
            f"in each mode on a tensor of rank {rank}",
            nodes,
            [{"x": _pixels(k, *shape)}],
            {"scales": factors, "roi": roi},
        )
        if k.opset >= 18 and name not in ("vector", "three-axes"):
            flat = np.full(shape, 48, k.dtype)  # a filter's weights add up to 1, which needs no rounding either
            smaller = [max(size // 2, 1) if scale > 1 else size for size, scale in zip(shape, scales, strict=True)]
            nodes = k.each(
                "x", "", "", "sizes", mode=["linear", *["cubic"] * (rank < 5)], antialias=[1], exclude_outside=[0, 1]
            )
            feeds = [{"x": _pixels(k, *shape) if k.is_float else flat}]
            yield Form(
                f"{name}-antialias".strip("-"),
                f"as it filters a tensor of rank {rank}",
                nodes,
                feeds,
                {"sizes": smaller},
            )


@recipes.of("GridSample", by="T1")
@recipes.of("GridSample", by="T1", domain=MICROSOFT)
def _grid_sample(k: Target) -> Iterator[Form]:
    """Places are odd multiples of 1/64, so none lies halfway between two pixels."""

    def places(*shape: int) -> Draw:
        return Draw(lambda random: ((2 * integers(*shape, low=-48, high=47).make(random) + 1) / 64).astype(k.dtype))

    modes = ["linear", "nearest", "cubic"] if k.opset >= 20 else ["bilinear", "nearest", "bicubic"]
    paddings = ["zeros", "border", "reflection"]
    nodes = k.each("x", "grid", mode=modes, padding_mode=paddings, align_corners=[0, 1])
    # The spec does not say whether a place beyond the border is clamped before a cubic filter, or each of its taps.
    nodes = {name: node for name, node in nodes.items() if "cubic_padding_mode_border" not in name}
    tolerance = {"float64": 1e-6}.get(k.dtype)
    yield Form(
        "",
        "in each mode, inside the image and outside",
        nodes,
        [{"x": k.numbers(1, 2, 4, 5), "grid": places(1, 2, 3, 2)}],
        tolerance=tolerance,
    )
    if k.opset >= 20:
        nodes = k.each("x", "grid", mode=modes[:2], padding_mode=paddings, align_corners=[0, 1])
        yield Form(
            "volume",
            "in a volume",
            nodes,
            [{"x": k.numbers(1, 2, 3, 4, 5), "grid": places(1, 2, 1, 3, 3)}],
            tolerance=tolerance,
        )


@recipes.of("AffineGrid", by="T1")
def _affine_grid(k: Target) -> Iterator[Form]:
    nodes = k.each("flat", "image", align_corners=[0, 1]) | k.each("solid", "volume", gives=["z"], align_corners=[0, 1])
    feeds = [{"flat": k.numbers(2, 2, 3), "solid": k.numbers(2, 3, 4)}]
    yield Form(
        "",
        "for images and volumes",
        nodes,
        feeds,
        {"image": [2, 1, 3, 5], "volume": [2, 1, 2, 3, 5]},
        tolerance={"float64": 1e-6}.get(k.dtype),
    )


@recipes.of("RoiAlign", by="T1")
def _roi_align(k: Target) -> Iterator[Form]:
    nodes = k.each(
        "x",
        "rois",
        "images",
        output_height=[2],
        output_width=[4],
        sampling_ratio=[0, 2],
        spatial_scale=[1.0, 0.5],
        coordinate_transformation_mode=[None, *k.since(16, "output_half_pixel")],
    )
    constants = {"rois": k.array([[1, 1, 7, 5], [0.5, 2.25, 4, 6.5]]), "images": [1, 0]}
    yield Form(
        "",
        "with fixed and adaptive sampling",
        nodes,
        [{"x": k.numbers(2, 3, 8, 9)}],
        constants,
        tolerance={"float64": 1e-6}.get(k.dtype),
    )


@recipes.of("CropAndResize", by="T1", domain=MICROSOFT)
def _crop_and_resize(k: Target) -> Iterator[Form]:
    boxes = [[0.0, 0.0, 1.0, 1.0], [0.1, 0.7, 0.8, 0.2], [-0.3, 0.3, 0.6, 1.4]]
    feeds = [{"x": floats(2, 3, 5, 9), "size": np.array(size, np.int32)} for size in ([3, 5], [1, 1])]
    nodes = k.each("x", "boxes", "images", "size", mode=["bilinear", "nearest"], extrapolation_value=[None, 3.0])
    yield Form(
        "",
        "for boxes inside, flipped and across the edge",
        nodes,
        feeds,
        {"boxes": boxes, "images": np.array([1, 0, 1], np.int32)},
    )


@recipes.of("ImageScaler")
def _scaler(k: Target) -> Iterator[Form]:
    yield Form(
        "",
        "with a bias for each channel",
        k.each("x", scale=[1.0, 0.5], bias=[[1.0, -2.0, 0.25]]),
        [{"x": floats(2, 3, 4, 5)}],
    )
