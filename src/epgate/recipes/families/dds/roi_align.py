"""RoiAlign alone: the pixel shift of each opset, the sampling grid, the borders, and the number of regions."""

from collections.abc import Iterator, Sequence
from typing import TypeAlias

import numpy as np

from epgate.recipes.data import Data, Draw, floats
from epgate.recipes.recipe import Recipe, recipe
from epgate.recipes.variations import at_opset, constant, empty, in_type

Regions: TypeAlias = Sequence[Sequence[float]]
"""Each is the index of an image, then x1, y1, x2, y2."""

_FEATURES = floats(1, 2, 5, 7)
_BINS = "output_height = 2, output_width = 3"
_GRID = f"{_BINS}, sampling_ratio = 2"
_UNSHIFTED = 'coordinate_transformation_mode = "output_half_pixel"'
_INSIDE: Regions = [[0, 0.75, 1.25, 5.25, 3.75], [0, 2.5, 0.5, 4.75, 4]]


def _roi_align(
    name: str, purpose: str, attributes: str, *runs: Regions, x: Draw = _FEATURES, opset: int = 16
) -> Recipe:
    graph = f"""(x, rois, images) => (y) {{
        y = RoiAlign {attributes and f"<{attributes}>"} (x, rois, images)
    }}"""
    tables = [np.array(regions, np.float32).reshape(-1, 5) for regions in runs]
    feeds: list[dict[str, Data]] = [
        {"x": x, "rois": table[:, 1:].copy(), "images": table[:, 0].astype(np.int64)} for table in tables
    ]
    return recipe(f"roialign-{name}", f"RoiAlign {purpose}.", graph, *feeds, opset=opset, about=["RoiAlign"])


def _coordinates() -> Iterator[Recipe]:
    runs = (_INSIDE, _INSIDE[::-1])
    shifted = _roi_align("half-pixel", "shifts regions by half a pixel by default, from opset 16", _GRID, *runs)
    yield shifted
    yield shifted.vary(at_opset(22))
    yield shifted.vary(in_type(np.float16))
    yield shifted.vary(in_type(np.float64)).stating(rtol=1e-12, atol=1e-12)
    yield shifted.vary(constant("rois", "images"))
    yield _roi_align("opset10", "does not shift regions before opset 16", _GRID, *runs, opset=10)
    yield _roi_align("output-half-pixel", "omits the shift on request", f"{_GRID}, {_UNSHIFTED}", *runs)
    in_image = [[0, 3, 5, 21, 15], [0, 10, 2, 19, 17]]
    scaled = f"{_GRID}, spatial_scale = 0.25"
    yield _roi_align("scale", "scales regions first and shifts them second", scaled, in_image)
    yield _roi_align("scale-opset10", "scales regions without rounding them to pixels", scaled, in_image, opset=10)


def _sampling() -> Iterator[Recipe]:
    yield _roi_align("defaults", "averages a whole region into one bin by default", "", _INSIDE)
    adaptive = [[0, 0.5, 0.5, 6.75, 2.25], [0, 1, 0.5, 3.5, 4.75], [0, 0.5, 0.5, 6.5, 4.5]]
    yield _roi_align("adaptive-grid", "rounds the number of samples up, per region and per axis", _BINS, adaptive)
    yield _roi_align(
        "adaptive-grid-scaled",
        "counts samples from the size of a region on the feature map, not in the image",
        f"{_BINS}, spatial_scale = 0.5",
        [[0, 1, 1, 11, 4.5], [0, 2, 0, 7, 7]],
        opset=10,
    )
    yield _roi_align(
        "one-sample",
        "takes only the centre of a bin that spans several pixels",
        f"{_BINS}, sampling_ratio = 1",
        adaptive,
    )
    yield _roi_align(
        "subpixel-region",
        "does not widen a region that is smaller than a pixel, under the half-pixel shift",
        _GRID,
        [[0, 2.25, 1.25, 2.625, 1.75], [0, 4.25, 3.25, 4.25, 3.25]],
    )
    yield _roi_align(
        "max-on-pixel-centres",
        "takes the largest sample of a bin in max mode",
        f'{_GRID}, mode = "max"',
        [[0, 0, 0, 6, 4], [0, 1, 1, 7, 5]],
        x=floats(1, 2, 5, 7, low=1, high=5),
    )


def _borders() -> Iterator[Recipe]:
    yield _roi_align(
        "edge-pixels",
        "repeats the edge pixels for samples between their centres and the border",
        "output_height = 4, output_width = 5, sampling_ratio = 3",
        [[0, 0, 0, 7, 5]],
    )
    yield _roi_align(
        "outside",
        "counts samples far outside the feature map as zeros",
        _GRID,
        [[0, -3.25, -2.25, 2.75, 3.75], [0, 3.25, 2.25, 9.25, 8.25], [0, 20, 20, 26, 24]],
    )
    yield _roi_align(
        "one-row-map",
        "interpolates in a feature map that has no second row",
        _GRID,
        [[0, 0.75, 0, 4.5, 1]],
        x=floats(1, 3, 1, 5),
    )


def _regions() -> Iterator[Recipe]:
    box = [0.75, 0.5, 3.75, 2.5]
    yield _roi_align(
        "batch-indices",
        "reads each region from its own image, in any order",
        _GRID,
        [[2, *box], [0, *box], [2, *box], [1, *box]],
        [[1, *box], [1, *box], [0, *box], [0, *box]],
        x=floats(3, 2, 3, 4),
    )
    yield _roi_align("no-regions", "takes one region, then none, then several", _GRID, _INSIDE[:1], [], _INSIDE)
    yield _roi_align("batch", "reads its regions from a batch of any size", _GRID, _INSIDE).vary(
        empty("x", "rois", "images")
    )
    yield _roi_align(
        "many-channels",
        "pools the channels that are left over after blocks of 8 or 16",
        "output_width = 2, sampling_ratio = 2",
        [[0, 0.5, 0.75, 3.5, 2.5]],
        x=floats(1, 19, 3, 4),
    )


def recipes() -> Iterator[Recipe]:
    yield from _coordinates()
    yield from _sampling()
    yield from _borders()
    yield from _regions()
