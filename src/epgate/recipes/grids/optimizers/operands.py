"""Rewrites that are offered a shape or a type which their result does not take."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.data import floats
from epgate.recipes.grids.kernels._target import numbers
from epgate.recipes.grids.optimizers._small import small
from epgate.recipes.recipe import Recipe
from epgate.recipes.variations import empty


def recipes() -> Iterator[Recipe]:
    yield small(
        "bias-widens-column",
        "A bias that widens a product of one column stays before the SkipLayerNormalization.",
        """(x, skip) => (y) { a = MatMul(x, w)  b = Add(a, bias)
            y = com.microsoft.SkipLayerNormalization(b, skip, gamma, beta) }""",
        x=floats(2, 3, 4),
        skip=floats(2, 3, 4),
        w=floats(4, 1),
        **{name: floats(4) for name in ("bias", "gamma", "beta")},
    )
    yield small(
        "padded-average",
        "The average of an image that is all padding is zero.",
        """(x) => (y) { padded = Pad(x, pads)
            y = AveragePool <kernel_shape = [2, 2], count_include_pad = 1> (padded) }""",
        x=floats(1, 1, 2, 3),
        pads=[0, 0, 1, 0, 0, 0, 1, 0],
    ).vary(empty("x", axis=2))
    yield small(
        "transposes-cancel-int2",
        "Transposes that cancel leave no Identity of a type that only Transpose has a kernel for.",
        "(x) => (y) { a = Transpose <perm = [1, 0]> (x)  y = Transpose <perm = [1, 0]> (a) }",
        25,
        x=numbers("int2", 2, 4),
    )
    yield small(
        "weights-int2-three-columns",
        "A row of 2-bit weights need not fill its last byte.",
        "(x) => (y) { w = DequantizeLinear(levels, scale)  y = MatMul(x, w) }",
        25,
        x=(np.resize([127, -64, 3, 90], (3, 32)) / 128).astype(np.float32),  # which 8 bits hold exactly
        levels=numbers("int2", 32, 3),
        scale=2.0**-4,
    )
    yield from _fed_to_four_bits()


def _fed_to_four_bits() -> Iterator[Recipe]:
    for fed in ("scales", "zeros"):
        yield small(
            f"four-bit-product-fed-{fed}",
            f"A MatMulNBits that rounds its input to 8 bits reads the `{fed}` that it is fed.",
            f"""(x, {fed}) => (y) {{
                y = com.microsoft.MatMulNBits <K = 64, N = 8, bits = 4, block_size = 32, accuracy_level = 4>
                    (x, levels, scales, zeros) }}""",
            x=(np.resize([127, -64, 3, 90], (3, 64)) / 128).astype(np.float32),
            levels=numbers("uint8", 8, 2, 16),
            scales=np.resize(np.array([2**-4, 2**-5, 2**-4], np.float32), (8, 2)),
            zeros=np.resize(np.array([0x53, 0xA6, 0x2C], np.uint8), (8, 1)),
        ).stating(atol=1e-4)
