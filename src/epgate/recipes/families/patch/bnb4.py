"""MatMulBnb4, which came with 1.16.2."""

from collections.abc import Iterator
from math import ceil

import numpy as np

from epgate.recipes.data import floats, integers
from epgate.recipes.recipe import Recipe, recipe


def _matmul(name: str, purpose: str, *, quant_type: int, depth: int, width: int) -> Recipe:
    return recipe(
        f"matmul-bnb4-{name}",
        f"MatMulBnb4 {purpose}.",
        f"""(a) => (y) {{
            y = com.microsoft.MatMulBnb4 <K = {depth}, N = {width}, block_size = 16, quant_type = {quant_type}>
                (a, codes, absmax)
        }}""",
        {"a": floats(2, 3, depth)},
        {"a": floats(1, 1, depth)},
        constants={
            "codes": integers(ceil(depth * width / 2), low=0, high=255, dtype=np.uint8),
            "absmax": floats(ceil(depth * width / 16), low=0.25, high=1.25),
        },
        about=["MatMulBnb4"],
        fixed_by=[18066],
    )


def recipes() -> Iterator[Recipe]:
    yield _matmul("fp4", "decodes 4-bit floats", quant_type=0, depth=32, width=3)
    yield _matmul("nf4", "decodes 4-bit quantiles of the normal distribution", quant_type=1, depth=32, width=3)
    yield _matmul("ragged", "lets blocks span rows, and ends on half a byte", quant_type=1, depth=7, width=5)
