"""ConvInteger in every pair of types. It is a product of M filters, K taps and N pixels."""

from collections.abc import Iterator
from itertools import product

from epgate.recipes.families.dql._inputs import quantized, zero_points
from epgate.recipes.grids.dql._sizes import TYPE_PAIRS, pair_name
from epgate.recipes.grids.graphs import Attributes, call, grid_case
from epgate.recipes.recipe import Recipe

_SAME: Attributes = {"pads": [1, 1, 1, 1]}
# Each has its kernel, its attributes, and rows of channels, filters and groups.
_LAYERS: dict[str, tuple[tuple[int, ...], Attributes, tuple[tuple[int, int, int], ...]]] = {
    "pointwise": (
        (1, 1),
        {},
        ((8, 32, 1), (3, 17, 1), (24, 24, 1), (63, 48, 1), (64, 33, 1), (65, 5, 1), (257, 16, 1), (48, 24, 3)),
    ),
    "3x3": ((3, 3), _SAME, ((1, 16, 1), (3, 32, 1), (7, 1, 1), (16, 24, 1), (29, 67, 1), (43, 20, 1), (24, 24, 24))),
    "3x3-strided": ((3, 3), {**_SAME, "strides": [2, 2]}, ((3, 48, 1), (32, 36, 2))),
    "3x3-dilated": ((3, 3), {"pads": [2, 2, 2, 2], "dilations": [2, 2]}, ((8, 35, 1),)),
    "7x7-strided": ((7, 7), {"pads": [3, 3, 3, 3], "strides": [2, 2]}, ((3, 64, 1),)),
    "signal": ((5,), {"pads": [2, 2]}, ((1, 32, 1), (32, 32, 1), (52, 40, 1), (20, 20, 20))),
    "volume": ((3, 3, 3), {"pads": [1] * 6}, ((3, 33, 1),)),
}
# Batches and images, by their rank. They have 20, 28, 60 and about 200 pixels.
_INPUTS = {
    1: ((1, 20), (2, 28), (1, 60), (1, 201)),
    2: ((1, 4, 5), (2, 4, 7), (1, 6, 10), (1, 7, 29)),
    3: ((2, 2, 2, 7), (1, 4, 5, 10)),
}


def recipes() -> Iterator[Recipe]:
    for (left, right), (name, (kernel, attributes, rows)) in product(TYPE_PAIRS, _LAYERS.items()):
        for channels, filters, group in rows:
            groups = f" in {group} groups" if group > 1 else ""
            yield grid_case(
                f"large-conv-{pair_name(left, right)}-{name}-{channels}-to-{filters}{groups}",
                f"A ConvInteger `{name}` takes {channels} channels of {left} to {filters}{groups}, by {right} filters.",
                {"y": call("ConvInteger", "x", "w", "x_zero", "w_zero", group=group, **attributes)},
                *({"x": quantized(batch, channels, *image, dtype=left)} for batch, *image in _INPUTS[len(kernel)]),
                constants={
                    "w": quantized(filters, channels // group, *kernel, dtype=right),
                    "x_zero": zero_points(dtype=left),
                    "w_zero": zero_points(dtype=right),
                },
                opset=10,
            )
