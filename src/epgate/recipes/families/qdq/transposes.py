"""A Transpose that is pushed past a quantization, whose axis must follow."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.data import floats, integers
from epgate.recipes.families.qdq._units import (
    CONTRIB,
    PULLS,
    Grid,
    Operand,
    activation,
    per_axis,
    unit,
    weights,
)
from epgate.recipes.recipe import Recipe
from epgate.recipes.sketch import sketch
from epgate.recipes.variations import in_branch, tapped

_IN, _OUT = "t = Transpose <perm = [0, 2, 3, 1]> (x)", "y = Transpose <perm = [0, 3, 1, 2]> (m)"


def _scaled(name: str, purpose: str, w: Operand, opset: int = 13) -> Recipe:
    nodes = f"{_IN}  m = Mul(t, w)  {_OUT}"
    return unit(f"transpose-mul-{name}", purpose, nodes, None, opset=opset, inputs={"x": floats(1, 3, 4, 2)}, w=w)


def _other_operands() -> Iterator[Recipe]:
    vector = _scaled(
        "per-axis-vector",
        "A vector with a scale for each element gains axes when a Transpose passes it.",
        weights(3, grid=per_axis(0, [3, -5, 9])),
    )
    yield vector.stating(upstream=(f"{PULLS}/21793",), fixed_by=(21793,))
    yield vector.vary(tapped("w"))
    whole = _scaled("per-tensor", "Transposes cancel across a Mul by quantized weights.", weights(2, 3))
    yield whole.rewritten({"Transpose": 0})
    yield whole.vary(in_branch())
    yield _scaled(
        "negative-axis",
        "The axis of transposed weights may count from the back.",
        weights(1, 4, 2, 3, grid=per_axis(-1)),
    )
    yield _scaled(
        "fed-per-axis",
        "A fed operand with a scale for each channel is transposed at run time.",
        activation(2, 3, grid=per_axis(1)),
    )
    yield _scaled(
        "fed-no-zero-point",
        "A fed int8 operand with no zero point keeps its sign when it gains axes.",
        activation(3, grid=Grid(np.int8, 1 / 32, None)),
    )
    yield _scaled(
        "unit-scale",
        "A scale of shape [1] serves the whole tensor, whatever the axis.",
        weights(3, grid=Grid(np.int8, [1 / 32], [4])),
    )
    blocks = Grid(np.int8, [[1 / 64, 1 / 32, 1 / 16]], None, "axis = 0, block_size = 2")
    yield _scaled(
        "blocks", "Scales for blocks are transposed with their weights, or not at all.", weights(2, 3, grid=blocks), 21
    )


def _own_path() -> Iterator[Recipe]:
    def around(name: str, purpose: str, grid: Grid, opset: int = 13) -> Recipe:
        nodes = (
            f"{_IN}  q = {grid.call('QuantizeLinear', 't', 'q')}  m = {grid.call('DequantizeLinear', 'q', 'q')}  {_OUT}"
        )
        return unit(
            f"transpose-pair-{name}",
            purpose,
            nodes,
            None,
            opset=opset,
            inputs={"x": floats(1, 3, 3, 3)},
            **grid.constants("q"),
        )

    last = around("last-axis", "Transposes cancel across a pair whose axis follows them.", per_axis(-1))
    yield last.rewritten({"Transpose": 0})
    yield last.vary(tapped("q"))
    yield around(
        "contrib",
        "The axis of the contrib pair follows a Transpose.",
        Grid(np.int8, per_axis(1).scale, [0] * 3, "axis = 1", CONTRIB),
    )
    scales = (np.arange(1, 19, 2).reshape(1, 3, 3, 1) / 256).astype(np.float32)
    yield around(
        "blocks",
        "The scales of a blocked pair have the layout of the transposed tensor.",
        Grid(np.int8, scales, np.zeros(scales.shape), "axis = 3, block_size = 3"),
        21,
    )
    yield unit(
        "transpose-between-per-axis",
        "The same axis before and after a Transpose is another one of the data.",
        "r = Transpose(x)",
        Grid(np.int8, [1 / 64, 3 / 64, 5 / 64], [0] * 3, "axis = 0"),
        x=activation(3, 3, grid=Grid(np.int8, [1 / 64, 3 / 64, 5 / 64], [0] * 3, "axis = 0")),
    )
    yield unit(
        "transpose-weights-into-matmul",
        "Weights with a scale for each row are transposed into columns for a MatMul.",
        "t = Transpose(w)  y = MatMul(a, t)",
        None,
        a=activation(2, 3),
        w=weights(3, 3, grid=per_axis(0)),
    )


def _outputs_and_types() -> Iterator[Recipe]:
    yield sketch(
        "transpose-of-output-then-quantize",
        "A graph output keeps its precision though its Transpose is quantized.",
        """h = Neg(x)  t = Transpose <perm = [1, 0]> (h)
           q = QuantizeLinear(t, scale, zero)  y = DequantizeLinear(q, scale, zero)""",
        {"x": floats(2, 3)},
        outputs="h, y",
        scale=75 / 2048,
        zero=np.uint8(3),
    )
    yield sketch(
        "gather-of-scalar-after-transposed-dequantize",
        "A Gather by a scalar drops its axis, after a Transpose of values that are dequantized per axis.",
        """x = DequantizeLinear <axis = -1> (q, scale, zero)  turned = Transpose <perm = [0, 3, 1, 2]> (x)
           y = Gather(turned, last)""",
        {"q": integers(1, 1, 1, 2, low=-99, high=99, dtype=np.int8)},
        scale=[0.015625, 0.03125],
        zero=np.zeros(2, np.int8),
        last=-1,
    )
    yield sketch(
        "quantize-transposed-fp16-by-fp32-scale",
        "From opset 23 a scale may have another type than the data, and a pair that is copied must not change that.",
        "turned = Transpose(x)  y = QuantizeLinear(turned, scale, zero)",
        {"x": (integers(2, 3, low=-100, high=100).sample("levels") / 32).astype(np.float16)},
        opset=23,
        scale=1 / 32,
        zero=np.array(0, np.int8),
    )


def recipes() -> Iterator[Recipe]:
    yield from _other_operands()
    yield from _own_path()
    yield from _outputs_and_types()
