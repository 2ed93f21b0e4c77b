"""Rewrites that are offered a shape or a type which their result does not take."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.data import floats
from epgate.recipes.grids.kernels._target import numbers
from epgate.recipes.grids.optimizers._small import small
from epgate.recipes.recipe import Recipe
from epgate.recipes.variations import empty, symbolic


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
    yield small(
        "folded-transpose-int2",
        "A Transpose of 2-bit weights is folded, though its result is too large to keep in the model's own bytes.",
        "(x) => (y) { turned = Transpose(levels)  w = Cast <to = 1> (turned)  y = Add(x, w) }",
        25,
        x=floats(32),
        levels=numbers("int2", 32, 32),
    ).stating(about=("Transpose",))
    yield small(
        "shape-of-widened-float8",
        "A Cast stays before a Shape that has no kernel for the Cast's input.",
        """(x) => (wide, y) { narrow = Cast <to = 17> (x)  wide = Cast <to = 1> (narrow)
            whole = Cast <to = 6> (narrow)  y = Shape(whole) }""",
        19,
        x=[[-1.0, 0.5, 2.0], [0.25, 0.0, 3.0]],
    ).vary(symbolic("x"))
    yield from _fed_to_four_bits()
    yield from _between_pairs()


def _between_pairs() -> Iterator[Recipe]:
    yield small(
        "concat-with-float16-scale",
        "A Concat between pairs with a float16 scale becomes no integer op that needs a float32 one.",
        """(x) => (y) { a = DequantizeLinear(x, scale, zero)  b = Concat <axis = 1> (a, a)
            y = QuantizeLinear(b, scale, zero) }""",
        21,
        x=numbers("uint8", 2, 3),
        scale=np.float16(2**-4),
        zero=np.uint8(121),
    ).stating(about=("Concat",))
    yield small(
        "product-of-int2",
        "A MatMul between 2-bit pairs becomes no integer op that needs 8 bits.",
        """(x) => (y) { a = DequantizeLinear(x, one, zero)  b = DequantizeLinear(levels, one, zero)  c = MatMul(a, b)
            q = QuantizeLinear(c, one, zero)  y = DequantizeLinear(q, one, zero) }""",
        25,
        x=numbers("int2", 2, 4),
        levels=numbers("int2", 4, 4),
        one=1.0,
        zero=np.zeros((), "int2"),
    ).stating(about=("MatMul",))
    yield small(
        "cleanup-pair-widens",
        "Asked to remove pairs, the optimizer keeps the type that one gives to float16 data.",
        "(x) => (y) { q = QuantizeLinear(x, step, zero)  y = DequantizeLinear(q, step, zero) }",
        23,
        x=np.array([[-1, 0.5, 2], [0.25, 0, 3]], np.float16),
        step=2.0**-4,
        zero=np.int8(0),
    ).stating(session={"session.enable_quant_qdq_cleanup": "1"})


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
