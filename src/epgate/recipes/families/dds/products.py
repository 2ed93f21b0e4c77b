"""Matrix products with no rows, with no batch, or with nothing to add up."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.data import Data, Draw, floats, integers
from epgate.recipes.families.dds.selection import after_compress
from epgate.recipes.recipe import Recipe
from epgate.recipes.variations import in_type

_EMPTY_EINSUM = ("https://github.com/microsoft/onnxruntime/pull/23379",)
# Every row spans 0 to 255, so whichever are kept, the dynamic scale is 1 and nothing is rounded.
_WHOLE_STEPS = Draw(lambda random: np.array([[0, 255, *random.randint(1, 255, 2)] for _ in range(3)], np.float32))


def _adding_nothing(name: str, purpose: str, nodes: str, x: Draw, axis: int = 0, **constants: Data) -> Recipe:
    """`nodes` compute `product`. As an intermediate, it finds the result of the run before in its buffer.

    So a kernel that fails to overwrite it fails in the same way each time, whatever else is in memory.
    """
    made = after_compress(
        name,
        purpose,
        f"{nodes}  y = Expand(product, twice)",
        x=x,
        axis=axis,
        counts=(2, 2, 2, 0),
        constants={**constants, "twice": [2, 1, 1]},
    )
    return made.stating(about=("Compress", made.graph.node[-2].op_type))


def _inner_axis() -> Iterator[Recipe]:
    gram = "columns = Transpose(kept)  product = MatMul(columns, kept)"
    yield _adding_nothing(
        "matmul-inner-axis", "A product over no rows is all zeros, not what the run before left.", gram, floats(3, 4)
    )
    yield _adding_nothing(
        "matmul-inner-axis-int32",
        "An integer MatMul over an empty inner axis gives zeros.",
        gram,
        integers(3, 4, low=-9, high=9, dtype=np.int32),
    )
    yield _adding_nothing(
        "matmul-inner-axis-fp64",
        "A Transpose of a selection of doubles is not fused into a MatMul that has no kernel for them.",
        gram,
        floats(3, 4, dtype=np.float64),
    )
    yield _adding_nothing(
        "matmul-dot", "The dot product of two empty vectors is the scalar 0.", "product = MatMul(kept, kept)", floats(5)
    )
    yield _adding_nothing(
        "matmul-batched-inner-axis",
        "A batched MatMul over an empty inner axis clears every matrix of its output.",
        "columns = Transpose <perm = [0, 2, 1]> (kept)  product = MatMul(columns, kept)",
        floats(2, 4, 3),
        axis=1,
    )
    small = integers(3, 4, low=4, high=9, dtype=np.uint8)
    yield _adding_nothing(
        "matmulinteger-inner-axis",
        "MatMulInteger over an empty inner axis gives zeros.",
        "columns = Transpose(kept)  product = MatMulInteger(columns, kept)",
        small,
    )
    yield _adding_nothing(
        "qlinearmatmul-inner-axis",
        "QLinearMatMul over an empty inner axis gives the output's zero point.",
        "columns = Transpose(kept)  product = QLinearMatMul(columns, scale, zero, kept, scale, zero, scale, y_zero)",
        small,
        scale=1.0,
        zero=np.uint8(3),
        y_zero=np.uint8(77),
    )


def _matmul() -> Iterator[Recipe]:
    yield after_compress(
        "matmul-vector",
        "MatMul of no rows by a vector is an empty vector.",
        "y = MatMul(kept, w)",
        constants={"w": floats(4)},
    ).stating(upstream=("https://github.com/microsoft/onnxruntime/issues/11895",))
    yield after_compress(
        "matmul-broadcast-left",
        "MatMul broadcasts its left operand's batch of one to an empty batch.",
        "y = MatMul(w, kept)",
        x=floats(3, 4, 2),
        constants={"w": floats(1, 2, 4)},
    ).stating(upstream=("https://github.com/microsoft/onnxruntime/pull/25663",))
    yield after_compress(
        "matmul-inner-axis-bias",
        "A MatMul over an empty inner axis leaves its bias, also once both have become a Gemm.",
        """columns = Transpose(kept)
           product = MatMul(columns, kept)
           y = Add(product, bias)""",
        constants={"bias": floats(4)},
    )
    yield after_compress(
        "matmul-rank3-bias",
        "A linear layer takes a batch of sequences from which every token was dropped.",
        "product = MatMul(kept, w)  y = Add(product, bias)",
        x=floats(2, 4, 3),
        axis=1,
        constants={"w": floats(3, 5), "bias": floats(5)},
    )


def _gemm() -> Iterator[Recipe]:
    yield after_compress(
        "gemm-inner-axis",
        "Gemm over an empty inner axis, with no bias, gives zeros.",
        "y = Gemm <transA = 1> (kept, kept)",
    ).stating(upstream=("https://github.com/microsoft/onnxruntime/pull/22111",), fixed_by=(22111,))
    scaled = after_compress(
        "gemm-inner-axis-beta",
        "Gemm over an empty inner axis still scales its bias by beta.",
        "y = Gemm <transA = 1, beta = 0.5> (kept, kept, bias)",
        constants={"bias": floats(4)},
    )
    yield scaled
    yield scaled.vary(in_type(np.float16))
    yield after_compress(
        "gemm-inner-axis-relu",
        "The activation after a Gemm over an empty inner axis applies to the bias that is left.",
        "product = Gemm <transA = 1> (kept, kept, bias)  y = Relu(product)",
        constants={"bias": [-1.5, 0.5, -0.25, 2.0]},
    )
    yield after_compress(
        "gemm-no-columns",
        "Gemm with a selection of classes as its second operand may have no columns.",
        "y = Gemm <transB = 1> (queries, kept, bias)",
        constants={"queries": floats(2, 4), "bias": floats(2, 1)},
    )


def _einsum() -> Iterator[Recipe]:
    yield after_compress(
        "einsum-contraction",
        "Einsum that contracts an empty axis gives zeros.",
        'y = Einsum <equation = "ni,nj->ij"> (kept, kept)',
    ).stating(upstream=_EMPTY_EINSUM)
    yield after_compress(
        "einsum-row-by-row",
        "Einsum with an ellipsis over no rows is empty.",
        'y = Einsum <equation = "...i,...i->..."> (kept, kept)',
    ).stating(upstream=_EMPTY_EINSUM)
    yield after_compress(
        "einsum-no-features",
        "Einsum gives zeros for the similarities of rows that have no features left.",
        'y = Einsum <equation = "ni,mi->nm"> (kept, kept)',
        axis=1,
    )
    yield after_compress(
        "einsum-sum", "Einsum of one operand sums over an empty axis.", 'y = Einsum <equation = "ij->j"> (kept)'
    )
    yield after_compress(
        "einsum-transpose",
        "Einsum of one operand transposes a matrix that has no columns.",
        'y = Einsum <equation = "ij->ji"> (kept)',
        axis=1,
    )


def _quantized() -> Iterator[Recipe]:
    yield after_compress(
        "dynamic-quantized-matmul",
        "A dynamically quantized expert takes a run in which no token is routed to it.",
        """q, scale, zero = DynamicQuantizeLinear(kept)
           sums = MatMulInteger(q, w, zero)
           real = Cast <to = 1> (sums)
           both = Mul(scale, w_scale)
           y = Mul(real, both)""",
        x=_WHOLE_STEPS,
        constants={"w": integers(4, 2, low=-63, high=63, dtype=np.int8), "w_scale": 0.125},
    ).stating(about=("Compress", "MatMulInteger"))


def recipes() -> Iterator[Recipe]:
    yield from _inner_axis()
    yield from _matmul()
    yield from _gemm()
    yield from _einsum()
    yield from _quantized()
