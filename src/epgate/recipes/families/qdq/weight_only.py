"""A float MatMul with dequantized weights, which becomes a MatMulNBits."""

from collections.abc import Iterator, Sequence

import ml_dtypes
import numpy as np
import numpy.typing as npt
from onnx import helper

from epgate.recipes.data import Data, Draw, floats, integers
from epgate.recipes.families.qdq._units import (
    ISSUES,
    Grid,
    Operand,
    unit,
    weights,
)
from epgate.recipes.recipe import Recipe, Variation
from epgate.recipes.variations import in_branch, overridable
from epgate.recipes.variations.edits import named
from epgate.tensors.values import Array

_BLOCK, _DEPTH, _COLUMNS = 16, 32, 3
_BY_ROWS = f"axis = 0, block_size = {_BLOCK}"
_PRODUCT = "y = MatMul(x, w)"


def _weights_as_node(recipe: Recipe) -> Recipe:
    levels = named(recipe.graph.initializer, "w_q")
    recipe.graph.node.insert(0, helper.make_node("Constant", [], ["w_q"], value=levels))
    recipe.graph.initializer.remove(levels)
    return recipe


_WEIGHTS_AS_NODE = Variation("weights-as-node", "the weights are a Constant node", _weights_as_node)


def _activations(*shape: int) -> Draw:
    """Each block peaks at 127 steps, so MatMulNBits loses nothing when it rounds the block to int8."""

    def make(random: np.random.RandomState) -> Array:
        steps = random.randint(-126, 127, shape, dtype=np.int64)
        steps[..., ::_BLOCK] = 127
        return (steps / 64).astype(np.float32)

    return Draw(make)


def _blocks(
    dtype: npt.DTypeLike,
    *,
    zero: bool = True,
    shape: Sequence[int] = (_DEPTH, _COLUMNS),
    attributes: str = _BY_ROWS,
    blocks: Sequence[int] = (2, _COLUMNS),
) -> Operand:
    limits = ml_dtypes.iinfo(dtype)
    low, high = max(limits.min, -64), min(limits.max, 127)
    zeros = integers(*blocks, low=low, high=high).sample("zero points") if zero else None
    scales = (integers(*blocks, low=1, high=8).sample("scales") / 64).astype(np.float32)
    return Operand(Grid(dtype, scales, zeros, attributes), integers(*shape, low=low, high=high, dtype=dtype), True)


def _layer(
    name: str,
    purpose: str,
    w: Operand,
    nodes: str = _PRODUCT,
    *,
    x: Draw | None = None,
    opset: int = 21,
    **constants: Data,
) -> Recipe:
    inputs = {"x": x or _activations(2, _DEPTH)}
    return unit(f"weight-only-{name}", purpose, nodes, None, opset=opset, inputs=inputs, w=w, **constants).stating(
        atol=1e-4
    )


def _four_bits() -> Iterator[Recipe]:
    signed = _layer(
        "int4", "Blocks of int4 weights with no zero point are centred on zero.", _blocks(ml_dtypes.int4, zero=False)
    )
    yield signed.rewritten({"MatMulNBits": 1}, since="extended")
    yield signed.vary(in_branch())
    yield signed.vary(overridable("w_scale", floats(2, _COLUMNS, low=0.125, high=0.25)))
    yield _layer(
        "uint4-no-zero-point",
        "Blocks of uint4 weights with no zero point start at 0, not at -8.",
        _blocks(ml_dtypes.uint4, zero=False),
    )
    yield _layer(
        "uint4-partial-block",
        "The last of an odd number of blocks is short, and each has a zero point.",
        _blocks(ml_dtypes.uint4, shape=(41, _COLUMNS), blocks=(3, _COLUMNS)),
        x=_activations(2, 41),
    )
    yield _layer(
        "int4-blocks-along-columns",
        "Blocks along the columns are not those of MatMulNBits.",
        _blocks(ml_dtypes.int4, shape=(4, 32), blocks=(4, 2), attributes=f"axis = 1, block_size = {_BLOCK}"),
        x=_activations(2, 4),
    )
    yield _layer(
        "int4-shared",
        "Two MatMuls share one set of 4-bit weights.",
        _blocks(ml_dtypes.int4),
        "n = Neg(x)  p = MatMul(x, w)  q = MatMul(n, w)  y = Max(p, q)",
    )
    yield _layer(
        "int4-vector-with-bias",
        "A vector times 4-bit weights gains a bias, and stays a vector.",
        _blocks(ml_dtypes.int4),
        "p = MatMul(x, w)  y = Add(p, b)",
        x=_activations(_DEPTH),
        b=floats(_COLUMNS),
    )
    yield _layer(
        "int4-bias-per-row",
        "A bias for each row is not the bias of a MatMulNBits.",
        _blocks(ml_dtypes.int4),
        "p = MatMul(x, w)  y = Add(p, b)",
        x=_activations(1, _COLUMNS, _DEPTH),
        b=floats(_COLUMNS, 1),
    )
    yield _layer(
        "int4-gemm-alpha",
        "A Gemm with 4-bit weights keeps its alpha and its bias.",
        _blocks(ml_dtypes.int4),
        "y = Gemm <alpha = 0.5> (x, w, b)",
        b=floats(_COLUMNS),
    )


def _eight_bits() -> Iterator[Recipe]:
    whole = _layer(
        "uint8",
        "Weights with one scale in all multiply floats.",
        weights(_DEPTH, _COLUMNS, grid=Grid(np.uint8, 1 / 64, 60)),
        opset=13,
    )
    yield whole
    yield whole.vary(in_branch()).stating(upstream=(f"{ISSUES}/28306",))
    yield whole.vary(in_branch(own_constants=True))
    yield whole.vary(_WEIGHTS_AS_NODE, in_branch()).stating(upstream=(f"{ISSUES}/28306",))
    yield _layer(
        "int8-per-column",
        "Each column of int8 weights has a scale and a zero point.",
        weights(_DEPTH, _COLUMNS, grid=Grid(np.int8, [1 / 64, 1 / 32, 1 / 16], [3, -5, 9], "axis = -1")),
        opset=13,
    )
    yield _layer("int8-blocks", "Each block of int8 weights has a scale and a zero point.", _blocks(np.int8))


def _halves() -> Iterator[Recipe]:
    steps = integers(2, 32, low=-126, high=126).sample("activations")
    steps[:, ::16] = 127  # so MatMulNBits loses nothing when it rounds a block to int8
    scales = np.array([[1, 2, 3], [4, 1, 2]], np.float16) / np.float16(64)
    grid = Grid(ml_dtypes.int4, scales, None, "axis = 0, block_size = 16")
    yield unit(
        "qdq-weight-only-int4-fp16",
        "Blocks of int4 weights with float16 scales multiply float16 activations.",
        "y = MatMul(x, w)",
        None,
        opset=21,
        inputs={"x": (steps / 64).astype(np.float16)},
        w=Operand(grid, integers(32, 3, low=-8, high=7, dtype=ml_dtypes.int4), constant=True),
    ).stating(atol=0.01)  # a CPU that has float16 may add in it


def recipes() -> Iterator[Recipe]:
    yield from _four_bits()
    yield from _eight_bits()
    yield from _halves()
