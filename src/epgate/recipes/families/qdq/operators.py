"""Pools, activations and ops of several inputs between DequantizeLinear and QuantizeLinear."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.data import flags, integers
from epgate.recipes.families.qdq._units import (
    ISSUES,
    S8,
    U8,
    Grid,
    Operand,
    activation,
    per_axis,
    result,
    unit,
)
from epgate.recipes.recipe import Recipe
from epgate.recipes.variations import empty, overridable, scalar

_CHANNELS = per_axis(1, [121, 130, 110], np.uint8)
_FINE = result(steps=75)


def _pools() -> Iterator[Recipe]:
    x = activation(1, 3, 4, 5)
    window = "kernel_shape = [2, 3]"
    average = unit(
        "averagepool",
        "A quantized average leaves its padding out.",
        f"r = AveragePool <{window}, pads = [1, 0, 0, 1]> (x)",
        _FINE,
        x=x,
    )
    yield average.rewritten({"QLinearAveragePool": 1}, since="extended", until="extended")
    yield unit(
        "averagepool-counts-padding",
        "Padding that counts is a real zero, not level 0.",
        f"r = AveragePool <{window}, pads = [1, 0, 0, 1], count_include_pad = 1> (x)",
        _FINE,
        x=x,
    )
    yield unit(
        "averagepool-dilated",
        "A quantized average keeps the dilations of opset 19.",
        "r = AveragePool <kernel_shape = [2, 2], dilations = [2, 1]> (x)",
        _FINE,
        opset=19,
        x=x,
    )
    yield unit(
        "global-averagepool",
        "A global average of int8 is taken over each channel.",
        "r = GlobalAveragePool(x)",
        result(np.int8, 25),
        x=activation(2, 3, 3, 5, grid=S8),
    )
    maximum = f"r = MaxPool <{window}> (x)"
    yield unit("maxpool", "A maximum needs no dequantizing when both sides share a grid.", maximum, U8, x=x).rewritten(
        {"DequantizeLinear": 0, "QuantizeLinear": 0}, since="extended"
    )
    negative = Grid(np.uint8, -1 / 32, 121)
    yield unit(
        "maxpool-negative-scale",
        "Under a negative scale the greatest value has the lowest level.",
        maximum,
        negative,
        x=activation(1, 3, 4, 5, grid=negative),
    ).stating(upstream=(f"{ISSUES}/21176",), fixed_by=(21182,))
    yield unit(
        "maxpool-to-float-negative-scale",
        "A MaxPool with a float result stays after a negative scale.",
        f"y = MaxPool <{window}> (x)",
        None,
        x=activation(1, 3, 4, 5, grid=negative),
    )
    wide = Grid(np.int16, 1 / 32, -300)
    yield unit(
        "maxpool-16-bit",
        "MaxPool takes no int16, so it stays in floats.",
        maximum,
        wide,
        opset=21,
        x=activation(1, 3, 4, 5, grid=wide),
    )
    yield unit(
        "argmax-negative-scale",
        "Under a negative scale an ArgMax finds the lowest level.",
        "y = ArgMax <axis = 1> (x)",
        None,
        x=activation(3, 5, grid=negative),
    )
    yield unit(
        "argmax-per-axis",
        "Levels with a scale each cannot be compared as they are.",
        "y = ArgMax <axis = 1> (x)",
        None,
        x=activation(8, 3, grid=_CHANNELS),
    )
    yield unit(
        "reducemin-negative-scale",
        "Under a negative scale the least value has the highest level.",
        "r = ReduceMin <axes = [1]> (x)",
        negative,
        x=activation(3, 5, grid=negative),
    )


def _activations() -> Iterator[Recipe]:
    probabilities = Grid(np.uint8, 1 / 256, 0)
    logits = Operand(U8, integers(2, 3, 2, low=90, high=150, dtype=np.uint8))
    yield unit(
        "softmax",
        "A quantized Softmax runs along its stated axis.",
        "r = Softmax <axis = 1> (x)",
        probabilities,
        x=logits,
    ).rewritten({"QLinearSoftmax": 1}, since="extended")
    yield unit(
        "softmax-coarse-result",
        "A Softmax may have any scale and zero point for its result.",
        "r = Softmax(x)",
        Grid(np.uint8, 0.01301, 20),
        x=logits,
    )
    yield unit(
        "softmax-one-class",
        "A Softmax over one class gives 1.",
        "r = Softmax(x)",
        Grid(np.uint8, 1 / 128, 0),
        x=activation(4, 1),
    )
    signed = unit(
        "softmax-int8",
        "A Softmax of int8 keeps the order of its levels.",
        "r = Softmax(x)",
        Grid(np.int8, 1 / 256, -128),
        x=activation(2, 4, grid=S8),
    )
    yield signed
    yield signed.vary(empty("x_q"))
    leaky = unit(
        "leaky-relu",
        "The table of a quantized LeakyRelu has its slope.",
        "r = LeakyRelu <alpha = 0.25> (x)",
        _FINE,
        x=activation(3, 5),
    )
    yield leaky.vary(overridable("x_scale", 1 / 16))
    yield unit(
        "sigmoid-per-axis",
        "One table cannot serve a Sigmoid with a scale for each channel.",
        "r = Sigmoid(x)",
        probabilities,
        x=activation(2, 3, grid=_CHANNELS),
    )


def _several_inputs() -> Iterator[Recipe]:
    a, b = activation(2, 3), activation(3, grid=Grid(np.uint8, 1 / 16, 100))
    add = unit("add", "A quantized Add broadcasts operands with different grids.", "r = Add(a, b)", result(), a=a, b=b)
    yield add.rewritten({"QLinearAdd": 1}, since="extended")
    yield add.vary(scalar("a_q"))
    yield unit(
        "add-per-axis",
        "An operand of an Add may have a scale for each channel.",
        "r = Add(a, b)",
        result(),
        a=activation(2, 3, grid=_CHANNELS),
        b=b,
    )
    yield unit(
        "mul-mixed-signs", "A Mul takes uint8 by int8.", "r = Mul(a, b)", result(), a=a, b=activation(3, grid=S8)
    )
    joined = "r = Concat <axis = 0> (a, b)"
    concat = unit(
        "concat",
        "A Concat brings each input to the grid of its result.",
        joined,
        result(),
        a=a,
        b=activation(1, 3, grid=b.grid),
    )
    yield concat.rewritten({"QLinearConcat": 1}, since="extended")
    yield concat.vary(empty("a_q"))
    yield unit(
        "concat-no-zero-point",
        "An input of a Concat may leave out its zero point.",
        joined,
        result(),
        a=a,
        b=activation(1, 3, grid=Grid(np.uint8, 1 / 32, None)),
    )
    yield unit(
        "concat-per-axis",
        "An input of a Concat may have a scale for each column.",
        joined,
        result(),
        a=a,
        b=activation(1, 3, grid=_CHANNELS),
    )
    chosen, mask = "r = Where(mask, a, b)", {"mask": flags(4, 2, 3)}
    yield unit(
        "where", "A Where brings both choices to the grid of its result.", chosen, result(), inputs=mask, a=a, b=b
    ).rewritten({"QLinearWhere": 1}, since="extended")
    yield unit(
        "where-no-zero-point",
        "A choice of a Where may leave out its zero point.",
        chosen,
        result(),
        inputs=mask,
        a=a,
        b=activation(3, grid=Grid(np.uint8, 1 / 32, None)),
    )
    yield unit(
        "where-float-choice",
        "A float choice of a Where may lie outside the range of the other.",
        chosen,
        result(),
        inputs=mask,
        a=a,
        b=-9.0,
    )


def recipes() -> Iterator[Recipe]:
    yield from _pools()
    yield from _activations()
    yield from _several_inputs()
