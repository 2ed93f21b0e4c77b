"""Products and look-ups whose weights have a few bits each."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.data import Data, Draw, integers
from epgate.recipes.grids.draws import anything, positions
from epgate.recipes.grids.graphs import Attribute
from epgate.recipes.grids.kernels._table import MICROSOFT, Table
from epgate.recipes.grids.kernels._target import Choices, Form, Target
from epgate.tensors.values import Array

recipes = Table()


def _bytes(*shape: int) -> Draw:
    return anything("uint8", *shape)


def _scales(k: Target, *shape: int, most: float, dtype: str = "") -> Draw:
    return Draw(lambda random: (most * integers(*shape, low=2, high=4).make(random) / 4).astype(dtype or k.dtype))


def _rows(k: Target, rows: int, inner: int) -> Draw:
    """Every block has a 127th as its step and reaches 1, so `accuracy_level` 4 rounds nothing as it quantizes it."""

    def make(random: np.random.RandomState) -> Array:
        levels = integers(1, rows, inner, low=-127, high=127).make(random)
        levels[..., ::16] = 127
        return (levels / 128).astype(k.dtype)

    return Draw(make)


@recipes.of("MatMulNBits", by="T1", domain=MICROSOFT)
def _product(k: Target) -> Iterator[Form]:
    """A kernel has a loop for each width of a block, for one row and for more, and for floats and bytes."""
    sizes = [
        (4, 32, 96, 7),
        *((bits, block, 2 * block + 24, 13) for bits in (4, 8) for block in (16, 32, 64, 128, 256)),
        (2, 32, 64, 5),
        (2, 16, 40, 5),
    ]
    for number, (bits, block, inner, columns) in enumerate(sizes):
        blocks = -(-inner // block)
        constants = {
            "b": _bytes(columns, blocks, block * bits // 8),
            "scales": _scales(k, columns, blocks, most=2.0 ** -(bits + 1)),
            "zeros": _bytes(columns, -(-blocks * bits // 8)),
            "float_zeros": k.numbers(columns, blocks, low=0, high=2**bits),
            "bias": k.numbers(columns),
        }
        stated: Choices = {"K": [inner], "N": [columns], "bits": [bits], "block_size": [block]}
        nodes = k.each("a", "b", "scales", accuracy_level=[None, 4], **stated)
        nodes |= k.each("a", "b", "scales", "zeros", "", "bias", gives=["shifted"], accuracy_level=[None, 4], **stated)
        feeds = [{"a": _rows(k, rows, inner)} for rows in (1, 2, 7)]
        name, what = f"{bits}-bits-blocks-of-{block}" * bool(number), f"for {bits} bits in blocks of {block}"
        tolerance = 1e-2 if k.dtype == "float16" else 2e-5
        yield Form(name, f"{what}, with zero points and without", nodes, feeds, constants, tolerance=tolerance)
        if not number:
            nodes = k.each("a", "b", "scales", "float_zeros", **stated)
            yield Form(
                "float-zeros",
                f"{what}, with zero points that are floats",
                nodes,
                feeds,
                constants,
                tolerance=tolerance,
            )


@recipes.of("MatMulBnb4", by="T1", domain=MICROSOFT)
def _bits_and_bytes(k: Target) -> Iterator[Form]:
    for block in (16, 32, 64, 128, 256):
        nodes = k.each("a", "b", "peaks", K=[64], N=[8], block_size=[block], quant_type=[0, 1])
        constants = {"b": _bytes(256), "peaks": _scales(k, 512 // block, most=0.25)}
        yield Form(
            f"blocks-of-{block}" * (block > 16),
            f"for both codes in blocks of {block}",
            nodes,
            [{"a": k.numbers(3, 64)}],
            constants,
        )


@recipes.of("GatherBlockQuantized", by="T1 T2 Tind", domain=MICROSOFT, neighbours=False)
def _gather(k: Target) -> Iterator[Form]:
    floating, feeds = k.types["T2"], [{"at": positions(rows, 3, within=5, dtype=k.other)} for rows in (2, 1)]
    scales = {"scales": _scales(k, 5, 2, most=0.25, dtype=floating)}
    if k.dtype == "uint8":
        for bits in (4, 8, 2):
            nodes = {
                name: k.call("table", "at", "scales", *more, bits=bits, block_size=16)
                for name, more in (("y", []), ("shifted", ["zeros"]))
            }
            constants = scales | {"table": _bytes(5, 4 * bits), "zeros": _bytes(5, -(-bits // 4))}
            yield Form(
                f"{bits}-bits" * (bits != 4),
                f"for fields of {bits} bits, with zero points and without",
                nodes,
                feeds,
                constants,
                tolerance=0,
            )
        return
    nodes = k.each("table", "at", "scales", block_size=[16], gather_axis=[0, 1])
    nodes |= {} if k.is_float else {"shifted": k.call("table", "at", "scales", "zeros", block_size=16)}
    constants = scales | {"table": k.numbers(5, 24, high=3.75), "zeros": k.numbers(5, 2)}
    yield Form("", "along either axis, with a ragged block", nodes, feeds, constants, tolerance=0)


@recipes.of("MoE QMoE", domain=MICROSOFT, neighbours=False)
def _experts(k: Target) -> Iterator[Form]:
    """Each token's chosen experts score alike, since the schema does not say how others are weighed."""
    if k.dtype == "bfloat16":  # it needs weights in a layout that only ORT describes
        return
    stated: dict[str, Attribute] = {
        "activation_type": "swiglu",
        "swiglu_fusion": 1,
        "activation_alpha": 1.702,
        "activation_beta": 1.0,
        "swiglu_limit": 7.0,
        "normalize_routing_weights": 1,
        "k": 2,
    }
    feeds = [
        {
            "x": k.numbers(rows, 64, low=-1, high=1),
            "router": k.array([np.roll([0.5, 0.5, 0], row) for row in range(rows)]),
        }
        for rows in (1, 5, 37)
    ]
    tolerance = {"float32": 1e-4, "float16": 1e-2}.get(k.dtype, 5e-2)
    for bits, block in ((4, 0), (8, 0), (4, 32), (2, 0)) if k.op == "QMoE" else ((32, 0),):
        constants: dict[str, Data] = {}
        for layer in "12":
            inner, scale = (64, 2.0**-4) if layer == "1" else (32, 2.0**-3)
            if k.op == "QMoE":
                constants[f"w{layer}"] = _bytes(3, 64, inner * bits // 8)
                constants[f"s{layer}"] = _scales(
                    k, 3, 64, *[inner // (block or 1)] * bool(block), most=4 * scale / 2**bits
                )
            else:
                constants[f"w{layer}"] = k.numbers(3, 64, inner, low=-2 * scale, high=2 * scale)
            constants[f"b{layer}"] = k.numbers(3, 64, low=-0.5, high=0.5)
        more = {"expert_weight_bits": bits, "block_size": block or None} if k.op == "QMoE" else {}
        name = "" if (bits, block) in ((4, 0), (32, 0)) else f"{bits}-bits" + f"-blocks-of-{block}" * bool(block)
        yield Form(
            name,
            f"for weights of {bits} bits, on one token and on many",
            {"y": k.call("x", "router", *constants, **stated, **more)},
            feeds,
            constants,
            tolerance=tolerance,
        )
