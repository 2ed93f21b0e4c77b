"""QuantizeLinear and DequantizeLinear, on both sides of each vector width and of a task's size."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from epgate.recipes.data import Draw, integers
from epgate.recipes.grids.draws import anything, steps
from epgate.recipes.grids.graphs import call, grid_case
from epgate.recipes.recipe import Recipe

_OPSETS = {"uint8": 13, "int8": 13, "uint16": 21, "int16": 21}
_LENGTHS = {"vectors": (1, 3, 4, 5, 7, 8, 9, 15, 16, 17, 33, 63, 65), "tasks": (127, 129, 4097, 33001)}
_STEP = 0.125


def _beyond_the_ends(dtype: str, *shape: int) -> Draw:
    """Quarters of a step, so that one in four is a tie, up to one and a half times the type's largest."""
    return steps(*shape, most=6 * int(np.iinfo(dtype).max), step=_STEP / 4)


def _scales(*shape: int) -> Draw:
    return Draw(lambda random: (_STEP * 2.0 ** integers(*shape, low=-1, high=1).make(random)).astype(np.float32))


def _both_ways(
    name: str, purpose: str, dtype: str, shapes: list[tuple[int, ...]], parameters: tuple[int, ...], **attributes: int
) -> Recipe:
    return grid_case(
        f"large-convert-{dtype}-{name}",
        f"Floats become {dtype}, and {dtype} floats, {purpose}.",
        {
            "quantized": call("QuantizeLinear", "x", "scale", "zero", **attributes),
            "dequantized": call("DequantizeLinear", "q", "scale", "zero", **attributes),
        },
        *({"x": _beyond_the_ends(dtype, *shape), "q": anything(dtype, *shape)} for shape in shapes),
        constants={"scale": _scales(*parameters), "zero": integers(*parameters, low=1, high=100, dtype=dtype)},
        opset=21 if "block_size" in attributes else _OPSETS[dtype],
        rtol=0,
        atol=0,
    )


def recipes() -> Iterator[Recipe]:
    for dtype, (span, lengths) in product(_OPSETS, _LENGTHS.items()):
        yield _both_ways(span, f"at lengths from {lengths[0]} to {lengths[-1]}", dtype, [(n,) for n in lengths], ())
    shape = (5, 37, 67)
    for dtype, axis in product(_OPSETS, range(len(shape))):
        yield _both_ways(
            f"axis-{axis}", f"along the axis {axis} of {list(shape)}", dtype, [shape], (shape[axis],), axis=axis
        )
    for dtype, axis, size in product(("uint8", "int8"), (1, 2), (16, 32)):
        blocks = tuple(-(-length // size) if at == axis else length for at, length in enumerate(shape))
        purpose = f"in ragged blocks of {size} along the axis {axis}"
        yield _both_ways(f"blocks-of-{size}-axis-{axis}", purpose, dtype, [shape], blocks, axis=axis, block_size=size)
