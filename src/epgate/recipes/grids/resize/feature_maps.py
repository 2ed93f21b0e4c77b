"""A Resize after a Conv, which x86 runs in blocks of 8 or 16 channels where the channels and the factors allow it."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from epgate.recipes.grids.draws import activations, int64s, weights
from epgate.recipes.grids.graphs import Attributes, call, grid_case
from epgate.recipes.grids.resize._tolerance import blend_tolerance
from epgate.recipes.recipe import Recipe

_MODES: dict[str, Attributes] = {
    "nearest": {"mode": "nearest", "coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"},
    **{
        f"linear {rule}": {"mode": "linear", "coordinate_transformation_mode": rule}
        for rule in ("half_pixel", "asymmetric", "align_corners")
    },
}


def _upsampled(mode: str, channels: int) -> Recipe:
    factors = {"doubled": (2, 2), "uneven": (3, 1)}
    return grid_case(
        f"feature-map-{mode}-{channels}-channels",
        f"After a Conv with {channels} filters, {mode} mode enlarges feature maps of ragged widths by whole factors.",
        {name: call("Resize", "features", '""', f"{name}_scales", **_MODES[mode]) for name in factors},
        {"x": activations(1, 3, 3, 25)},
        {"x": activations(2, 3, 2, 7)},
        before="features = Conv(x, w)",
        constants={
            "w": weights(channels, 3, 1, 1),
            **{f"{name}_scales": np.array((1, 1, *pair), np.float32) for name, pair in factors.items()},
        },
        atol=blend_tolerance(3, 25, peak=0.75),
    )


def _pyramid(mode: str, channels: int) -> Recipe:
    return grid_case(
        f"pyramid-{mode}-{channels}-channels",
        f"A feature pyramid of {channels} channels enlarges its coarse level to given sizes in {mode} mode.",
        {"summed": call("Add", "enlarged", "fine"), "joined": call("Concat", "enlarged", "fine", axis=1)},
        {"x": activations(1, 3, 10, 26)},
        before=f"""fine = Conv(x, w)  coarse = Conv <strides = [2, 2]> (x, v)
                   enlarged = {call("Resize", "coarse", '""', '""', "sizes", **_MODES[mode])}""",
        constants={
            "w": weights(channels, 3, 1, 1),
            "v": weights(channels, 3, 1, 1),
            "sizes": int64s(1, channels, 10, 26),
        },
        about=["Resize"],
        atol=blend_tolerance(5, 13, peak=0.75),
    )


def recipes() -> Iterator[Recipe]:
    for mode, channels in product(_MODES, (8, 16, 20, 24, 32, 64)):
        yield _upsampled(mode, channels)
    for mode, channels in product(("nearest", "linear half_pixel"), (16, 24, 32)):
        yield _pyramid(mode, channels)
