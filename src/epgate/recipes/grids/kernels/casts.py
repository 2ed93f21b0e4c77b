"""Cast from each type to each other, and BitCast."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.data import Data, Draw, integers
from epgate.recipes.grids.kernels._table import Table
from epgate.recipes.grids.kernels._target import Form, Target, type_code

recipes = Table(data_sets=2)

_NUMBERS = ("float32", "float64", "float16", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64")
_FLOAT8 = ("float8_e4m3fn", "float8_e4m3fnuz", "float8_e5m2", "float8_e5m2fnuz")
_LATER = {
    "bfloat16": (13, ("bfloat16",)),
    "float8": (19, _FLOAT8),
    "4-bits": (21, ("int4", "uint4")),
    "2-bits": (25, ("int2", "uint2")),
}


def _whole(k: Target, most: int, *shape: int) -> Draw:
    """Whole numbers from 0 up, which every type in question holds. The spec leaves the rest to the implementation."""
    most = min(most, {"int2": 1, "uint2": 3, "bool": 1}.get(k.dtype, most))
    draw = integers(*shape, low=0, high=most)
    if k.dtype == "string":
        return Draw(lambda random: draw.make(random).astype(str).astype(object))
    if k.dtype == "float8_e8m0fnu":  # it holds only powers of two
        return Draw(lambda random: (2.0 ** (draw.make(random) % min(most, 3))).astype(k.dtype))
    return Draw(lambda random: draw.make(random).astype(k.dtype))


@recipes.of("Cast", by="T1")
def _cast(k: Target) -> Iterator[Form]:
    def to(types: tuple[str, ...]) -> dict[str, str]:
        return {f"to_{name}": k.call("x", to=type_code(name)) for name in types}

    def feeds(most: int) -> list[dict[str, Data]]:
        return [{"x": _whole(k, most, *shape)} for shape in ((2, 37), (1, 1), (0, 2))]

    yield Form("", "into each type of numbers", to(_NUMBERS if k.dtype == "string" else (*_NUMBERS, "bool")), feeds(7))
    for name, (since, types) in _LATER.items():
        if k.opset >= since and k.dtype != "string":
            yield Form(f"to-{name}", f"into {', '.join(types)}", to(types), feeds(1 if since == 25 else 7), tolerance=0)
    if "int" in k.dtype and k.dtype in _NUMBERS and k.opset >= 9:
        yield Form("to-string", "into strings", to(("string",)), feeds(7))
    if k.dtype in ("float32", "float16", "bfloat16") and k.opset >= 19:
        nodes = k.each("x", to=list(map(type_code, _FLOAT8)), saturate=[1, 0])
        yield Form(
            "rounding",
            "into float8, as it rounds and saturates",
            nodes,
            [{"x": k.array([*np.linspace(-200, 200, 96), -1000, 1000, 1e5])}],
            tolerance=0,
        )


@recipes.of("BitCast", by="T1")
def _bit_cast(k: Target) -> Iterator[Form]:
    width = np.dtype(k.dtype).itemsize
    types = [name for name in _NUMBERS if np.dtype(name).itemsize == width]
    feeds = [{"x": k.numbers(*shape, low=0)} for shape in ((3, 5), (0, 1))]
    nodes = {f"to_{name}": k.call("x", to=type_code(name)) for name in types}
    yield Form("", "into each type of its width", nodes, feeds, tolerance=0)
