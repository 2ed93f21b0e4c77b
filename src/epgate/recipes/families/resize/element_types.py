"""Halves and integers, which have kernels of their own."""

from collections.abc import Iterator

import numpy as np
import numpy.typing as npt

from epgate.recipes.data import Draw, floats, integers
from epgate.recipes.families.resize._single import CROP, single
from epgate.recipes.recipe import Recipe


def _sixteenths(*shape: int, dtype: npt.DTypeLike) -> Draw:
    """Multiples of 16 across an 8-bit type. Weights in sixteenths then give whole numbers, with nothing to round."""
    lowest = np.iinfo(np.dtype(dtype).name).min // 16
    steps = integers(*shape, low=lowest, high=lowest + 15)
    return Draw(lambda random: (16 * steps.make(random)).astype(dtype))


def _halves() -> Iterator[Recipe]:
    for mode in ("nearest", "linear", "cubic"):
        yield single(
            f"{mode}-fp16",
            f"{mode.capitalize()} mode takes float16 pixels, while the scales stay float32.",
            floats(1, 2, 4, 3, dtype=np.float16),
            scales=[1, 1, 0.5, 3],
            mode=mode,
        )


def _bytes(dtype: str) -> Iterator[Recipe]:
    for layout, shape, scales in (("nchw", (1, 2, 3, 4), (1, 1, 2, 2)), ("nhwc", (1, 3, 4, 3), (1, 2, 2, 1))):
        yield single(
            f"linear-{layout}-{dtype}",
            f"Linear mode blends {dtype} pixels in {layout.upper()} over the whole range of the type.",
            _sixteenths(*shape, dtype=dtype),
            scales=scales,
            mode="linear",
        )
    yield single(
        f"antialias-linear-{dtype}",
        f"Antialiasing blends {dtype} pixels over the whole range of the type.",
        _sixteenths(1, 2, 3, 8, dtype=dtype),
        scales=[1, 1, 1, 0.5],
        opset=18,
        mode="linear",
        antialias=1,
    )


def recipes() -> Iterator[Recipe]:
    yield from _halves()
    yield from _bytes("uint8")
    yield from _bytes("int8")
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
        _sixteenths(1, 3, 5, 2, dtype=np.int8),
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
