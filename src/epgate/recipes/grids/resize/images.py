"""One Resize in each mode, layout and type, with rows that end in a part of a vector."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from epgate.recipes.data import Draw, floats
from epgate.recipes.families.resize._single import multiples
from epgate.recipes.grids.draws import anything, int64s
from epgate.recipes.grids.graphs import Attributes, call, grid_case
from epgate.recipes.grids.resize._tolerance import blend_tolerance
from epgate.recipes.recipe import Recipe

# Odd lengths become even ones with no common factor, so that no coordinate lies where a nearest rule changes.
_IMAGE = (13, 67)
_TARGETS = {"enlarged": (18, 100), "shrunk": (6, 28), "wider_and_lower": (8, 130)}
_RULES = ("half_pixel", "asymmetric", "align_corners", "pytorch_half_pixel")


def _laid_out(layout: str, batch: int, channels: int, *spatial: int) -> tuple[int, ...]:
    return (batch, channels, *spatial) if layout == "NCHW" else (batch, *spatial, channels)


def _to_sizes(name: str, what: str, layout: str, attributes: Attributes, opset: int = 13) -> Recipe:
    channels = 3 if layout == "NCHW" else 5
    return grid_case(
        f"image-{name}-{layout}",
        f"{what} takes an {layout} image of 13 by 67 pixels to larger and smaller sizes.",
        {target: call("Resize", "x", '""', '""', f"{target}_sizes", **attributes) for target in _TARGETS},
        {"x": floats(*_laid_out(layout, 2, channels, *_IMAGE))},
        constants={f"{key}_sizes": int64s(*_laid_out(layout, 2, channels, *to)) for key, to in _TARGETS.items()},
        opset=opset,
        atol=0 if attributes["mode"] == "nearest" else blend_tolerance(*_IMAGE),
    )


def _odd_ratios() -> Iterator[Recipe]:
    for layout, rule in product(("NCHW", "NHWC"), _RULES):
        stated = {"coordinate_transformation_mode": rule}
        yield _to_sizes(f"linear-{rule}", f"Linear mode by {rule}", layout, {"mode": "linear", **stated})
        rounding = "floor" if rule == "asymmetric" else "round_prefer_ceil"
        nearest = {"mode": "nearest", "nearest_mode": rounding, **stated}
        yield _to_sizes(f"nearest-{rule}", f"Nearest mode by {rule}", layout, nearest)
        if layout == "NCHW":
            yield _to_sizes(f"cubic-{rule}", f"Cubic mode by {rule}", layout, {"mode": "cubic", **stated})
    pillow: Attributes = {"mode": "cubic", "cubic_coeff_a": -0.5, "exclude_outside": 1}
    yield _to_sizes("cubic-excluding", "Cubic mode that excludes the outside", "NCHW", pillow)
    for layout in ("NCHW", "NHWC"):
        linear: Attributes = {"mode": "linear", "antialias": 1, "exclude_outside": 1}
        yield _to_sizes("linear-antialias", "Antialiased linear mode", layout, linear, 18)
        yield _to_sizes("cubic-antialias", "Antialiased cubic mode", layout, {**pillow, "antialias": 1}, 18)


def _whole_factors() -> Iterator[Recipe]:
    """With factors of 2 and a half, linear weights are sixteenths, so multiples of 16 blend with nothing to round."""
    factors = {"doubled": (2, 2), "halved": (0.5, 0.5), "widened": (1, 2)}
    types = ("float32", "float16", "uint8", "int8", "int32")
    for mode, layout, dtype in product(("nearest", "linear"), ("NCHW", "NHWC"), types):
        images = ((3, 6, 50), (16, 4, 14), (33, 4, 6))
        shapes = [_laid_out(layout, 1, *image) for image in images]
        if mode == "nearest" or dtype == "float32":
            draws = [anything(dtype, *shape) for shape in shapes]
        else:
            pixels = "int16" if dtype == "int32" else "int8" if dtype == "float16" else dtype
            draws = [_as(multiples(16, *shape, dtype=pixels), dtype) for shape in shapes]
        rule: Attributes = {"coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}
        attributes = {"mode": mode, **(rule if mode == "nearest" else {})}
        yield grid_case(
            f"factors-{mode}-{layout}-{dtype}",
            f"{mode.capitalize()} mode doubles and halves {layout} images of {dtype} with 3, 16 and 33 channels.",
            {name: call("Resize", "x", '""', f"{name}_scales", **attributes) for name in factors},
            *({"x": draw} for draw in draws),
            constants={
                f"{name}_scales": np.array((1, 1, *pair) if layout == "NCHW" else (1, *pair, 1), np.float32)
                for name, pair in factors.items()
            },
        )


def _as(draw: Draw, dtype: str) -> Draw:
    return Draw(lambda random: draw.make(random).astype(dtype))


def _other_ranks() -> Iterator[Recipe]:
    for mode, (what, shape, sizes) in product(
        ("nearest", "linear"),
        (
            ("signal", (2, 9, 201), (2, 9, 514)),
            ("matrix", (45, 67), (98, 130)),
            ("volume", (1, 3, 5, 9, 35), (1, 3, 8, 14, 52)),
            ("photo", (1, 3, 61, 83), (1, 3, 112, 112)),
        ),
    ):
        changed = [length for length, size in zip(shape, sizes, strict=True) if length != size]
        yield grid_case(
            f"large-{what}-{mode}",
            f"{mode.capitalize()} mode takes a {what} of {list(shape)} to {list(sizes)}.",
            {"y": call("Resize", "x", '""', '""', "sizes", mode=mode)},
            {"x": floats(*shape)},
            constants={"sizes": int64s(*sizes)},
            atol=0 if mode == "nearest" else blend_tolerance(*changed),
        )


def _crops() -> Iterator[Recipe]:
    for mode, layout in (("linear", "NCHW"), ("linear", "NHWC"), ("cubic", "NCHW")):
        # No coordinate comes within a hundredth of a pixel of the border, where extrapolation begins.
        starts, ends = ((0, 0, -0.125, 0.25), (1, 1, 0.75, 1.125))
        order = (0, 1, 2, 3) if layout == "NCHW" else (0, 2, 3, 1)
        rule = "tf_crop_and_resize"
        node = call(
            "Resize", "x", "roi", '""', "sizes", mode=mode, coordinate_transformation_mode=rule, extrapolation_value=9.0
        )
        yield grid_case(
            f"image-crop-{mode}-{layout}",
            f"{mode.capitalize()} mode crops a box that overhangs an {layout} image of 13 by 67 pixels.",
            {"y": node},
            {"x": floats(*_laid_out(layout, 2, 5, *_IMAGE))},
            constants={
                "roi": np.array([corner[axis] for corner in (starts, ends) for axis in order], np.float32),
                "sizes": int64s(*_laid_out(layout, 2, 5, 18, 52)),
            },
            atol=blend_tolerance(*_IMAGE),
        )


def recipes() -> Iterator[Recipe]:
    yield from _odd_ratios()
    yield from _whole_factors()
    yield from _other_ranks()
    yield from _crops()
