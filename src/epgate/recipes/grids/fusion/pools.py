"""Pools over 3 channels and over 32, which x86 runs in blocks. Under `ceil_mode`, the last window overhangs."""

import math
from collections.abc import Iterator
from itertools import product

from epgate.recipes.data import Draw, floats
from epgate.recipes.grids.draws import anything, shuffled
from epgate.recipes.grids.graphs import Attributes, call, grid_case, linked
from epgate.recipes.recipe import Recipe

# Kernel, stride, and the pads before and after. No window starts in the padding, which old opsets leave open.
_WINDOWS = {"halving": (2, 2, 0, 0), "padded": (3, 2, 1, 1), "wide": (5, 3, 2, 1), "dense": (3, 1, 1, 1)}
_SHAPES = {
    "signal": (2, 5, 131),
    "image": (2, 3, 10, 37),
    "blocked-image": (1, 32, 6, 15),
    "volume": (1, 2, 6, 7, 19),
}


def _windows(op: str, rank: int, **attributes: str | float | list[int]) -> dict[str, str]:
    return {
        name: call(
            op, "x", kernel_shape=[size] * rank, strides=[step] * rank, pads=[low] * rank + [high] * rank, **attributes
        )
        for name, (size, step, low, high) in _WINDOWS.items()
    }


def _distinct(shape: tuple[int, ...]) -> Draw:
    """Pixels of which no two are equal, since the spec does not say which of two equal peaks is indexed."""
    return Draw(lambda random: shuffled(math.prod(shape)).make(random).reshape(shape).astype("float32"))


def _averages() -> Iterator[Recipe]:
    """Opset 19 has a kernel of its own."""
    for (name, shape), opset, ceil, counted in product(_SHAPES.items(), (11, 19), (0, 1), (0, 1)):
        rounding, pads = ("ceil" if ceil else "floor"), ("counted" if counted else "left out")
        case = grid_case(
            f"large-averagepool-{name}-{rounding}-pads-{pads}-opset{opset}",
            f"The AveragePool of opset {opset} covers {list(shape)} in {rounding} mode, with its pads {pads}.",
            _windows("AveragePool", len(shape) - 2, ceil_mode=ceil, count_include_pad=counted),
            {"x": floats(*shape)},
            opset=opset,
        )
        yield linked(case, "pull/29629", 29629) if ceil and counted and opset < 19 else case


def _maxima() -> Iterator[Recipe]:
    for (name, shape), ceil in product(_SHAPES.items(), (0, 1)):
        rounding = "ceil" if ceil else "floor"
        for dtype in ("float32", "float16", "float64", "int8", "uint8") if name == "image" else ("float32",):
            yield grid_case(
                f"large-maxpool-{name}-{rounding}-{dtype}",
                f"MaxPool covers {dtype}{list(shape)} in {rounding} mode.",
                _windows("MaxPool", len(shape) - 2, ceil_mode=ceil),
                {"x": anything(dtype, *shape)},
                opset=12,
            )


def _special_windows() -> Iterator[Recipe]:
    for name, shape in _SHAPES.items():
        rank = len(shape) - 2
        window: Attributes = {"kernel_shape": [3] * rank, "strides": [2] * rank}
        yield grid_case(
            f"large-maxpool-{name}-indices-and-dilations",
            f"MaxPool gives the indices of its peaks in {list(shape)}, and skips pixels under dilations.",
            {
                "peaks, indices": call("MaxPool", "x", **window),
                "dilated": call("MaxPool", "x", dilations=[2] * rank, **window),
            },
            {"x": _distinct(shape)},
            opset=12,
        )
        yield grid_case(
            f"large-pools-{name}-same-padding",
            f"MaxPool and AveragePool work out their own padding of {list(shape)}.",
            {
                f"{op.lower()}_{side.lower()}": call(op, "x", auto_pad=side, **window)
                for op, side in product(("MaxPool", "AveragePool"), ("SAME_UPPER", "SAME_LOWER"))
            },
            {"x": floats(*shape)},
            opset=12,
        )


def _global() -> Iterator[Recipe]:
    for channels in (3, 24, 64):
        yield grid_case(
            f"large-global-pools-{channels}-channels",
            f"The global pools reduce {channels} channels of 3 to 437 pixels.",
            {"mean": call("GlobalAveragePool", "x"), "peak": call("GlobalMaxPool", "x")},
            *({"x": floats(2, channels, *image)} for image in ((1, 3), (7, 7), (19, 23))),
        )


def recipes() -> Iterator[Recipe]:
    yield from _averages()
    yield from _maxima()
    yield from _special_windows()
    yield from _global()
