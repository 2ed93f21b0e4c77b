"""Halves and integers, which have kernels of their own."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.data import floats, integers
from epgate.recipes.families.resize._single import CROP, multiples, single
from epgate.recipes.recipe import Recipe
from epgate.recipes.sketch import sketch
from epgate.recipes.variations import symbolic


def _halves() -> Iterator[Recipe]:
    for mode in ("nearest", "linear", "cubic"):
        yield single(
            f"{mode}-fp16",
            f"{mode.capitalize()} mode takes float16 pixels, while the scales stay float32.",
            floats(1, 2, 4, 3, dtype=np.float16),
            scales=[1, 1, 0.5, 3],
            mode=mode,
        )
    yield single(
        "antialias-linear-fp16",
        "Antialiasing sums many float16 pixels without losing them to rounding.",
        floats(1, 2, 8, 12, dtype=np.float16),
        sizes=[1, 2, 2, 3],
        opset=18,
        mode="linear",
        antialias=1,
    )
    yield single(
        "linear-nhwc-fp16",
        "Linear mode keeps float16 channels apart when they come last.",
        floats(1, 3, 4, 3, dtype=np.float16),
        sizes=[1, 5, 3, 3],
        mode="linear",
    )
    yield single(
        "linear-fp16-largest",
        "A blend of the largest float16 values of either sign does not overflow on the way.",
        np.array([[[[65504, -65504, 65504], [65504, 65504, -65504]]]], np.float16),
        scales=[1, 1, 2, 2],
        mode="linear",
    )


def _bytes(dtype: str) -> Iterator[Recipe]:
    for layout, shape, scales in (("nchw", (1, 2, 3, 4), (1, 1, 2, 2)), ("nhwc", (1, 3, 4, 3), (1, 2, 2, 1))):
        yield single(
            f"linear-{layout}-{dtype}",
            f"Linear mode blends {dtype} pixels in {layout.upper()} over the whole range of the type.",
            multiples(16, *shape, dtype=dtype),
            scales=scales,
            mode="linear",
        )
    yield single(
        f"antialias-linear-{dtype}",
        f"Antialiasing blends {dtype} pixels over the whole range of the type.",
        multiples(16, 1, 2, 3, 8, dtype=dtype),
        scales=[1, 1, 1, 0.5],
        opset=18,
        mode="linear",
        antialias=1,
    )
    yield single(
        f"antialias-linear-nhwc-{dtype}",
        f"Antialiasing blends {dtype} pixels whose channels come last.",
        multiples(16, 1, 8, 3, 2, dtype=dtype),
        scales=[1, 0.5, 1, 1],
        opset=18,
        mode="linear",
        antialias=1,
    )
    yield single(
        f"linear-rank5-{dtype}",
        f"Linear mode blends the eight {dtype} corners of a voxel.",
        multiples(8, 1, 2, 2, 3, 2, dtype=dtype),
        scales=[1, 1, 2, 2, 2],
        mode="linear",
        rule="asymmetric",
    )
    yield single(
        f"linear-nhwc-{dtype}-align-corners",
        f"The fixed-point weights for {dtype} in NHWC follow align_corners.",
        multiples(16, 2, 2, 5, 3, dtype=dtype),
        sizes=[2, 5, 3, 3],
        mode="linear",
        rule="align_corners",
    )


def _cubic_integers(dtype: str, low: int) -> Iterator[Recipe]:
    """Halfway between pixels the weights are 32nds. The pixels leave room for the overshoot."""
    for name, how, scales, antialias in (
        ("cubic-nchw", "in NCHW", [1, 1, 2, 1], 0),
        ("cubic-nhwc", "in NHWC", [1, 2, 1, 1], 0),
        ("antialias-cubic", "under antialiasing", [1, 1, 2, 1], 1),
    ):
        yield single(
            f"{name}-{dtype}",
            f"Cubic mode blends {dtype} pixels {how}.",
            multiples(32, 1, 3, 4, 2, dtype=dtype, low=low, high=low + 128),
            scales=scales,
            opset=18,
            mode="cubic",
            rule="asymmetric",
            antialias=antialias,
        )


def _wide_types() -> Iterator[Recipe]:
    for name, how, scales, antialias in (
        ("linear-nchw", "in NCHW", [1, 1, 2, 2], 0),
        ("linear-nhwc", "in NHWC", [1, 2, 2, 1], 0),
        ("antialias-linear", "under antialiasing", [1, 1, 0.5, 1], 1),
    ):
        yield single(
            f"{name}-int32",
            f"Linear mode blends int32 pixels of either sign {how}, beyond the range of a byte.",
            multiples(16, 1, 2, 4, 3, dtype=np.int32, low=-4096, high=4096),
            scales=scales,
            opset=18,
            mode="linear",
            antialias=antialias,
        )
    yield single(
        "linear-fp64",
        "Linear mode takes float64 pixels.",
        floats(1, 1, 2, 3, dtype=np.float64),
        scales=[1, 1, 2, 2],
        mode="linear",
    )
    yield single(
        "nearest-int64",
        "Nearest mode copies int64 labels, as ArgMax gives them.",
        integers(1, 1, 2, 3, low=-(2**50), high=2**50),
        scales=[1, 1, 2, 2],
    )


def _unusual_integers() -> Iterator[Recipe]:
    yield sketch(
        "nearest-resize-of-large-int32",
        "A nearest Resize copies integers exactly, also those that float32 cannot hold.",
        'y = Resize <nearest_mode = "ceil"> (x, "", scales)',
        {"x": integers(1, 1, 2, 2, low=2**30, high=2**31 - 1, dtype=np.int32)},
        scales=[1.0, 1.0, 2.0, 2.0],
    )
    yield sketch(
        "linear-resize-uint8",
        "A linear Resize doubles a uint8 image.",
        'y = Resize <mode = "linear"> (x, "", scales)',
        {"x": np.array([[[[0, 16], [32, 64]]]], np.uint8)},
        scales=[1.0, 1.0, 2.0, 2.0],
    ).vary(symbolic("x", axes=[0, 2, 3]))


def recipes() -> Iterator[Recipe]:
    yield from _halves()
    yield from _bytes("uint8")
    yield from _bytes("int8")
    yield from _cubic_integers("uint8", low=64)
    yield from _cubic_integers("int8", low=-64)
    yield from _wide_types()
    yield single(
        "crop-nearest-uint8-extrapolated",
        "A copied uint8 image is framed by an extrapolation_value above 127.",
        integers(1, 2, 3, 5, low=0, high=255, dtype=np.uint8),
        roi=[0, 0, -0.375, 0.125, 1, 1, 0.625, 1.25],
        sizes=[1, 2, 4, 3],
        rule=CROP,
        extrapolation_value=200.0,
    )
    yield single(
        "linear-nhwc-uint8-flat",
        "Where all its neighbours are equal, a pixel keeps their value, even under weights in thirds and sevenths.",
        np.tile(np.array([255, 100, 1], np.uint8), (1, 2, 3, 1)),
        sizes=[1, 6, 7, 3],
        mode="linear",
    )
    yield single(
        "linear-nchw-uint8-flat",
        "A channel of one value keeps it, even where the weights add up to a hair under 1.",
        np.tile(np.array([255, 200, 127, 100, 37, 1], np.uint8).reshape(6, 1, 1), (1, 1, 2, 3)),
        sizes=[1, 6, 7, 11],
        mode="linear",
    )
    yield single(
        "crop-nhwc-int8-extrapolated",
        "An int8 pixel outside the input takes extrapolation_value, sign and all.",
        multiples(16, 1, 3, 5, 2, dtype=np.int8),
        roi=[0, -0.25, 0.125, 0, 1, 0.75, 1.375, 1],
        sizes=[1, 5, 3, 2],
        mode="linear",
        rule=CROP,
        extrapolation_value=-7.0,
    )
    yield single(
        "nearest-nhwc-uint8",
        "Nearest mode copies pixels of three bytes.",
        integers(1, 2, 5, 3, low=0, high=255, dtype=np.uint8),
        sizes=[1, 6, 3, 3],
    )
    yield single(
        "nearest-int32",
        "Nearest mode copies integers that float32 cannot hold.",
        integers(1, 2, 2, 3, low=-(2**31), high=2**31 - 1, dtype=np.int32),
        scales=[1, 1, 2, 3],
    )
    yield from _unusual_integers()
