"""QuantizeLinear and DequantizeLinear: per tensor, per axis and per block, in each pair of types."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.data import Data, Draw, integers
from epgate.recipes.grids.draws import steps
from epgate.recipes.grids.graphs import Attribute
from epgate.recipes.grids.kernels._table import MICROSOFT, Table
from epgate.recipes.grids.kernels._target import Form, Target, numbers, type_code

recipes = Table()

_SHAPE = (3, 7, 37)


def _powers_of_two(shape: tuple[int, ...], dtype: str) -> Draw:
    return Draw(lambda random: np.asarray(2.0 ** integers(*shape, low=-4, high=-2).make(random), dtype))


def _ways(k: Target, levels: str, floating: str) -> tuple[dict[str, str], dict[str, Data]]:
    """Scales are powers of two, so that the division is exact."""
    shapes: dict[str, tuple[tuple[int, ...], dict[str, Attribute]]] = {"whole": ((), {})}
    if k.opset >= 13 or k.domain == MICROSOFT:
        shapes |= {f"axis{axis}": ((size,), {"axis": axis}) for axis, size in enumerate(_SHAPE)}
    if k.opset >= 21:
        shapes |= {
            "blocks": ((3, 3, 37), {"axis": 1, "block_size": 3}),
            "last_blocks": ((3, 7, 3), {"axis": -1, "block_size": 18}),
        }
    nodes, constants = {}, dict[str, Data]()
    for name, (shape, stated) in shapes.items():
        constants[f"{name}_scale"] = _powers_of_two(shape, floating)
        is_centred = "float" in levels or levels == "int32"
        constants[f"{name}_zero"] = np.zeros(shape, levels) if is_centred else numbers(levels, *shape)
        nodes[name] = k.call("x", f"{name}_scale", f"{name}_zero", **stated)
        if k.op == "DequantizeLinear" or levels == "uint8":
            nodes[f"{name}_without_zero"] = k.call("x", f"{name}_scale", **stated)
        elif k.opset >= 21:
            nodes[f"{name}_without_zero"] = k.call("x", f"{name}_scale", output_dtype=type_code(levels), **stated)
    nodes["short"] = k.call("few", "whole_scale", "whole_zero")
    return nodes, constants


@recipes.of("QuantizeLinear", by="T1 T2 T3", neighbours=False)
@recipes.of("QuantizeLinear", by="T1 T2", domain=MICROSOFT, neighbours=False)
def _quantize(k: Target) -> Iterator[Form]:
    levels = k.other if k.opset >= 23 or k.domain == MICROSOFT else k.types["T2"]
    if "float16" in k.types.values() and k.opset >= 23 and k.dtype != k.types["T2"]:
        return  # the spec lets the division be in either type
    nodes, constants = _ways(k, levels, k.dtype)
    wide, fine = k.numbers(*_SHAPE, low=-32, high=32), steps(*_SHAPE, most=40, step=2**-5, dtype=k.dtype)
    feeds = [{"x": x, "few": k.numbers(3)} for x in (wide, fine)]
    yield Form("", "as it rounds and saturates, for each granularity", nodes, feeds, constants, tolerance=0)


@recipes.of("DequantizeLinear", by="T1 T2", neighbours=False)
@recipes.of("DequantizeLinear", by="T1 T2", domain=MICROSOFT, neighbours=False)
def _dequantize(k: Target) -> Iterator[Form]:
    nodes, constants = _ways(k, k.dtype, k.other if k.other in ("float32", "float16") else "float32")
    yield Form(
        "",
        "for each granularity",
        nodes,
        [{"x": k.numbers(*_SHAPE, low=-32, high=32), "few": k.numbers(3)}],
        constants,
        tolerance=0,
    )


@recipes.of("DynamicQuantizeLinear", by="", neighbours=False)
def _dynamic(k: Target) -> Iterator[Form]:
    feeds = [{"x": np.linspace(low, low + 255 / 32, 52, dtype=np.float32).reshape(4, 13)} for low in (-2, 0, -255 / 32)]
    yield Form("", "for ranges around zero and on either side", {"y, scale, zero": k.call("x")}, feeds)
