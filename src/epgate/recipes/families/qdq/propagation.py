"""Ops that only move data, across which the optimizer copies a quantization or drops one."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.data import floats
from epgate.recipes.families.qdq._units import (
    CONTRIB,
    ISSUES,
    S8,
    U8,
    Grid,
    activation,
    per_axis,
    result,
    unit,
)
from epgate.recipes.recipe import Recipe
from epgate.recipes.variations import in_branch, overridable, read_in_branch, tapped

_SIGNED = Grid(np.int8, 1 / 32, None)
_RESHAPE = "Reshape(x, shape)"


def _forward() -> Iterator[Recipe]:
    def reshaped(name: str, purpose: str, grid: Grid, opset: int = 13) -> Recipe:
        return unit(
            f"reshape-after-{name}",
            purpose,
            f"y = {_RESHAPE}",
            None,
            opset=opset,
            x=activation(2, 3, grid=grid),
            shape=[3, 2],
        )

    signed = reshaped(
        "int8-no-zero-point", "Dequantized int8 with no zero point keeps its sign through a Reshape.", _SIGNED
    )
    yield signed.stating(upstream=(f"{ISSUES}/28491",))
    yield reshaped(
        "int16-no-zero-point",
        "Dequantized int16 with no zero point keeps its range through a Reshape.",
        Grid(np.int16, 1 / 32, None),
        21,
    )
    yield reshaped(
        "int32", "No QuantizeLinear gives int32, so none may follow its Reshape.", Grid(np.int32, 1 / 32, 0)
    ).stating(upstream=(f"{ISSUES}/25001",))
    yield reshaped(
        "contrib-uint16",
        "A pair that is copied past a Reshape stays in the domain that has 16 bits.",
        Grid(np.uint16, 1 / 32, 300, domain=CONTRIB),
    )
    yield reshaped("per-axis", "A scale for each column does not fit the reshaped tensor.", per_axis(1))
    yield reshaped(
        "fp16-scale",
        "A pair that is copied past a Reshape keeps a float16 scale.",
        Grid(np.int8, np.float16(1 / 32), -7),
        19,
    )
    yield reshaped(
        "int8-opset21", "The pair that is copied past a Reshape has an output_dtype that fits its zero point.", S8, 21
    )
    chain = unit(
        "moves-after-int8",
        "Dequantized int8 keeps its values through a chain of moves.",
        "t = Transpose(x)  u = Unsqueeze(t, axes)  y = Slice(u, starts, ends, axes)",
        None,
        x=activation(3, 4, grid=S8),
        axes=[1],
        starts=[0],
        ends=[1],
    )
    yield chain.vary(tapped("t"))
    yield chain.vary(in_branch())


def _backward() -> Iterator[Recipe]:
    x = {"x": floats(2, 3)}
    moved = unit(
        "reshape-before-quantize",
        "A QuantizeLinear may be copied above a Reshape.",
        f"r = {_RESHAPE}",
        result(),
        inputs=x,
        shape=[3, 2],
    )
    yield moved.vary(tapped("r"))
    yield unit(
        "reshape-before-output-dtype",
        "A QuantizeLinear that is copied above a Reshape keeps its output_dtype.",
        f"r = {_RESHAPE}",
        Grid(np.int8, 75 / 2048, None, "output_dtype = 3"),
        opset=21,
        inputs=x,
        shape=[3, 2],
    )
    yield unit(
        "maxpool-before-negative-scale",
        "A negative scale cannot be copied above a MaxPool and used to compare levels.",
        "r = MaxPool <kernel_shape = [2]> (x)",
        Grid(np.uint8, -75 / 2048, 121),
        inputs={"x": floats(1, 2, 5)},
    )


def _dropped() -> Iterator[Recipe]:
    x = activation(3, 4)
    gather = unit(
        "gather-same-grid",
        "A Gather between equal grids moves the levels as they are.",
        "r = Gather(x, at)",
        U8,
        x=x,
        at=[2, 0],
    )
    yield gather.rewritten({"DequantizeLinear": 0, "QuantizeLinear": 0}, since="extended")
    yield gather.vary(overridable("y_zero", 100))
    yield gather.vary(tapped("r"))
    yield unit(
        "gather-other-sign",
        "Equal scales and zero points of different types are different grids.",
        "r = Gather(x, at)",
        Grid(np.int8, 1 / 32, 121),
        x=x,
        at=[2, 0],
    )
    yield unit(
        "split-other-grid",
        "A Split into another grid is requantized.",
        "r, q = Split <axis = 1> (x)  other = QuantizeLinear(q, y_scale, y_zero)",
        result(),
        x=x,
    ).vary(tapped("other"))
    yield unit(
        "split-sizes-same-grid",
        "A Split that drops its quantization keeps its sizes.",
        "r, q = Split <axis = 1> (x, sizes)  other = QuantizeLinear(q, y_scale, y_zero)",
        U8,
        x=x,
        sizes=[1, 3],
    ).vary(tapped("other"))
    yield unit(
        "resize-linear-same-grid",
        "A linear Resize between equal grids rounds to the nearest level.",
        'r = Resize <mode = "linear", coordinate_transformation_mode = "align_corners"> (x, "", "", sizes)',
        U8,
        x=activation(1, 1, 2, 4),
        sizes=[1, 1, 2, 10],
    ).stating(upstream=(f"{ISSUES}/28448",))
    yield unit(
        "resize-nearest-extrapolated",
        "The value outside a crop is a real one, not a level.",
        """r = Resize <coordinate_transformation_mode = "tf_crop_and_resize", extrapolation_value = 1.0>
                      (x, roi, "", sizes)""",
        U8,
        x=activation(1, 1, 2, 4),
        roi=[0.0, 0, 0, 0, 1, 1, 1, 2],
        sizes=[1, 1, 2, 7],
    )


def _in_branches() -> Iterator[Recipe]:
    yield unit(
        "qdq-unsqueeze",
        "A pair that is copied past an Unsqueeze reaches every reader of its result.",
        "moved = Unsqueeze(x, axes)  y = Neg(moved)",
        None,
        x=activation(2, 3),
        axes=[1],
    ).vary(read_in_branch("moved"))
    yield unit(
        "qdq-reshape-int8",
        "The pair that is copied past a Reshape has an output_dtype that fits its zero point.",
        "y = Reshape(x, shape)",
        None,
        opset=21,
        x=activation(2, 3, grid=S8),
        shape=[3, 2],
    ).vary(in_branch(own_constants=True))


def recipes() -> Iterator[Recipe]:
    yield from _forward()
    yield from _backward()
    yield from _dropped()
    yield from _in_branches()
