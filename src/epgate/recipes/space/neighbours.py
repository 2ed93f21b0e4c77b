"""Nodes to put beside a value, as ONNX text in which `$` is the value and `$new` the result."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from onnx import helper

from epgate.recipes.space.context import Dice, NoSuchMoveError
from epgate.recipes.variations.neighbours import constant_text, conv_text, qdq_text
from epgate.tensors.values import Array

_END = 2**63 - 1


@dataclass(frozen=True)
class Writer:
    value: Array
    opset: int
    dice: Dice

    def needs(self, *, floats: bool = False, rank: int = 0, opset: int = 0) -> None:
        kinds = "f" if floats else "fiu"
        if self.value.dtype.kind not in kinds or self.value.ndim < rank or self.opset < opset or not self.value.size:
            raise NoSuchMoveError

    def axis(self, more: int = 0) -> int:
        rank = self.value.ndim + more
        return self.dice.below(2 * rank) - rank if self.opset >= 11 else self.dice.below(rank)

    def like(self, name: str, number: float | Array) -> str:
        return f"${name} = {constant_text(np.asarray(number, self.value.dtype))} "

    def drawn(self, name: str, *shape: int) -> str:
        return self.like(name, self.dice.eighths(shape, self.value.dtype))

    def ints(self, name: str, numbers: object) -> str:
        return f"${name} = {constant_text(np.asarray(numbers, np.int64))} "

    def along(self, target: str, op: str, source: str, axis: int, since: int, attributes: str = "") -> str:
        """`axes` is an attribute before one opset, and an input from it on."""
        if self.opset < since:
            return f"{target} = {op} <{attributes}{', ' * bool(attributes)}axes = [{axis}]> ({source}) "
        stated = f"<{attributes}>" if attributes else ""
        return f"{self.ints(op, [axis])}{target} = {op} {stated} ({source}, ${op}) "

    def broadcast_shape(self) -> list[int]:
        """One that the value's shape survives."""
        sizes = list(self.value.shape[self.dice.below(self.value.ndim + 1) :])
        kept = self.dice.pick([*range(len(sizes)), None])
        return [size if axis == kept else 1 for axis, size in enumerate(sizes)]


def _nothing(w: Writer) -> str:
    w.needs(opset=11)
    op, neutral = w.dice.pick([("Add", 0), ("Sub", 0), ("Mul", 1), ("Div", 1)])
    shape = [1] * w.dice.below(w.value.ndim + 1)
    texts = ["$new = Identity($)", f"{w.like('k', np.full(shape, neutral))}$new = {op}($, $k)"]
    texts += ["$new = Dropout($)"] * (w.value.dtype.kind == "f")
    texts += [f"{w.ints('s', shape)}$new = Expand($, $s)", f"$new = Cast <to = {_type(w.value.dtype)}> ($)"]
    return w.dice.pick(texts)


def _there_and_back(w: Writer) -> str:
    w.needs(rank=1, opset=11)
    perm, axis, new_axis = w.dice.shuffled(range(w.value.ndim)), w.axis(), w.axis(1)
    wider = np.float64 if w.value.dtype == np.float32 else np.float32 if w.value.dtype.kind == "f" else np.int64
    return w.dice.pick(
        [
            f"$t = Transpose <perm = {perm}> ($) $new = Transpose <perm = {np.argsort(perm).tolist()}> ($t)",
            f"$s = Shape($) {w.ints('flat', [-1])}$t = Reshape($, $flat) $new = Reshape($t, $s)",
            w.along("$t", "Unsqueeze", "$", new_axis, 13) + w.along("$new", "Squeeze", "$t", new_axis, 13),
            f"{w.ints('b', [0])}{w.ints('e', [_END])}{w.ints('a', [axis])}$new = Slice($, $b, $e, $a)",
            f"$t = Cast <to = {_type(np.dtype(wider))}> ($) $new = Cast <to = {_type(w.value.dtype)}> ($t)",
        ]
    )


def _activation(w: Writer) -> str:
    w.needs(floats=True, opset=11)
    low, high = sorted(w.dice.pick((-1, -0.5, 0, 0.25, 1, 6)) for _ in "ab")
    clips = [f"{w.like('l', low)}{w.like('h', high)}$new = Clip($, $l, $h)", f"{w.like('l', low)}$new = Clip($, $l)"]
    plain = ["Relu", "Relu", "Sigmoid", "Tanh", "Neg", "Abs", "LeakyRelu <alpha = 0.25>", "HardSigmoid", "Softplus"]
    return w.dice.pick([*clips, *clips, *(f"$new = {op} ($)" for op in plain), "$s = Sigmoid($) $new = Mul($, $s)"])


def _arithmetic(w: Writer) -> str:
    w.needs(opset=11)
    op = w.dice.pick(["Add", "Add", "Mul", "Mul", "Div", "Sub", "Max"])
    operands = "$, $k" if op == "Div" or w.dice.chance(0.6) else "$k, $"
    return f"{w.drawn('k', *w.broadcast_shape())}$new = {op}({operands})"


def _quantization(w: Writer) -> str:
    w.needs(floats=True, opset=10)
    dtype = w.dice.pick([np.uint8, np.uint8, np.int8])
    zero = w.dice.pick([None, None, 0, int(np.iinfo(dtype).min), 3])
    return qdq_text(dtype, w.dice.pick([1 / 32, 1 / 16, 1 / 64]), zero)


def _normalization(w: Writer) -> str:
    w.needs(floats=True, rank=2, opset=13)
    channels, width = w.value.shape[1], w.value.shape[-1]
    batch = f"{w.drawn('g', channels)}{w.drawn('b', channels)}{w.like('v', np.ones(channels))}"
    texts = [f"{batch}$new = BatchNormalization($, $g, $b, $b, $v)", f"$new = Softmax <axis = {w.axis()}> ($)"]
    layer = f"{w.drawn('g', width)}{w.drawn('b', width)}$new = LayerNormalization($, $g, $b)"
    return w.dice.pick(texts + [layer] * (w.opset >= 17))


def _convolution(w: Writer) -> str:
    w.needs(floats=True, rank=3)
    return conv_text(w.value, None)


def _product(w: Writer) -> str:
    w.needs(floats=True, rank=1)
    width = w.value.shape[-1]
    if width > 16:
        raise NoSuchMoveError
    return f"{w.drawn('w', width, width)}$new = MatMul($, $w)"


def _layout(w: Writer) -> str:
    w.needs(rank=1, opset=11)
    axis = w.axis()
    size = w.value.shape[axis]
    bounds = [w.dice.pick((0, 1, -1, size - 1, size, -size, _END, -_END)) for _ in "be"]
    step = w.dice.pick((1, 1, 2, -1))
    steps = f"{w.ints('b', bounds[:1])}{w.ints('e', bounds[1:])}{w.ints('a', [axis])}{w.ints('s', [step])}"
    pads = [w.dice.pick((0, 0, 1, 2)) for _ in range(2 * w.value.ndim)]
    index = w.dice.pick([0, -1, [0], [size - 1, 0]])
    return w.dice.pick(
        [
            f"$new = Transpose <perm = {w.dice.shuffled(range(w.value.ndim))}> ($)",
            "$new = Transpose($)",
            f"{steps}$new = Slice($, $b, $e, $a, $s)",
            f"{w.ints('p', pads)}$new = Pad($, $p)",
            f"{w.ints('i', index)}$new = Gather <axis = {axis}> ($, $i)",
            f"$new = Concat <axis = {axis}> ($, $)",
            f"{w.ints('s', w.dice.pick([[-1], [0, -1], [1, -1, w.value.shape[-1]]]))}$new = Reshape($, $s)",
            f"{w.ints('s', [2, *[1] * w.value.ndim])}$new = Expand($, $s)",
            f"{w.ints('r', [w.dice.pick((1, 2)) for _ in w.value.shape])}$new = Tile($, $r)",
            w.along("$new", "Unsqueeze", "$", w.axis(1), 13),
            "$new = Shape($)",
        ]
    )


def _summary(w: Writer) -> str:
    w.needs(floats=True, rank=1, opset=11)
    op, keep = w.dice.pick(["ReduceSum", "ReduceMean", "ReduceMax"]), f"keepdims = {w.dice.below(2)}"
    texts = [w.along("$new", op, "$", w.axis(), 13 if op == "ReduceSum" else 18, keep)] * 2
    if w.value.ndim == 4:
        texts += [f"$new = {pool} <kernel_shape = [1, 2]> ($)" for pool in ("MaxPool", "AveragePool")]
        texts += ["$new = GlobalAveragePool($)", conv_text(w.value, 16)]
    return w.dice.pick(texts)


def _type(dtype: np.dtype[np.generic]) -> int:
    return int(helper.np_dtype_to_tensor_dtype(dtype))


Neighbour = Callable[[Writer], str]

KEEP_THE_VALUE: list[Neighbour] = [_nothing, _there_and_back]
KEEP_THE_SHAPE: list[Neighbour] = [
    *(_activation, _activation, _arithmetic, _arithmetic, _quantization, _quantization),
    *(_normalization, _convolution, _product),
]
CHANGE_THE_SHAPE: list[Neighbour] = [_layout, _layout, _summary]
