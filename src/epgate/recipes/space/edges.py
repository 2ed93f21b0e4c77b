"""Moves that take an attribute, a shape or a constant to an edge of what its op allows."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import onnx

from epgate.recipes import variations as v
from epgate.recipes.grids.edges._values import edges
from epgate.recipes.space.context import Move, MoveContext, NoSuchMoveError, is_float
from epgate.reference.size_limit import check_size
from epgate.tensors.values import Array

_FLAGS = (
    *("allowzero", "antialias", "ceil_mode", "count_include_pad", "exclude_outside", "keepdims", "largest"),
    *("noop_with_empty_axes", "select_last_index", "transA", "transB", "center_point_box", "exclusive", "reverse"),
)
_CHOICES: dict[str, Sequence[Any]] = {
    **dict.fromkeys(_FLAGS, (0, 1)),
    **dict.fromkeys(("alpha", "beta"), (0.5, 1.0, -1.0, 2.0)),
    "epsilon": (1e-5, 1e-2, 0.5),
    "approximate": ("none", "tanh"),
    "auto_pad": ("SAME_UPPER", "SAME_LOWER", "VALID"),
    "Pad.mode": ("constant", "edge", "reflect"),
    "Resize.mode": ("nearest", "linear", "cubic"),
    "nearest_mode": ("floor", "ceil", "round_prefer_floor", "round_prefer_ceil"),
    "Resize.coordinate_transformation_mode": ("half_pixel", "asymmetric", "align_corners", "pytorch_half_pixel"),
    "keep_aspect_ratio_policy": ("not_larger", "not_smaller"),
    "Cast.to": (onnx.TensorProto.FLOAT, onnx.TensorProto.DOUBLE, onnx.TensorProto.INT32, onnx.TensorProto.INT64),
}
_RELATIVES = (
    ("Add", "Sub", "Mul", "Div", "Sum"),
    ("Relu", "Sigmoid", "Tanh", "Erf", "Abs", "Neg", "Identity"),
    ("MaxPool", "AveragePool"),
    ("ReduceMean", "ReduceMax", "ReduceMin", "ReduceSum"),
    ("Softmax", "LogSoftmax"),
)
_COMMUTATIVE = ("Add", "Mul", "Sum", "Max", "Min", "Equal")
_SIZES = (1, 2, 3, 4, 5, 8, 9, 16, 17, 32, 33, 64, 65, 127, 130, 257)
_SMALL = 64


def attribute(context: MoveContext) -> Move:
    offered = [
        (node, name) for node in context.recipe.graph.node for name in _attributes_of(node, context.recipe.opset)
    ]
    node, name = context.dice.pick(offered)
    rank, dice = context.array(node.input[0]).ndim, context.dice
    spatial = range(max(rank - 2, 1))
    drawn: dict[str, Callable[[], Any]] = {
        "axis": lambda: dice.pick(range(-rank, rank)),
        "axes": lambda: [a - rank * dice.below(2) for a in dice.shuffled(range(rank))[: 1 + dice.below(2)]] or None,
        "perm": lambda: dice.shuffled(range(rank)) or None,
        "strides": lambda: [dice.pick((1, 2, 3)) for _ in spatial],
        "dilations": lambda: [dice.pick((1, 2)) for _ in spatial],
        "pads": lambda: [dice.pick((0, 1)) for _ in (*spatial, *spatial)],
        "start": lambda: dice.pick(range(-rank - 1, rank + 1)),
        "end": lambda: dice.pick(range(-rank - 1, rank + 2)),
    }
    stated = {own.name for own in node.attribute}
    if {name, *stated} >= {"pads", "auto_pad"}:  # the spec allows only one of them
        return Move(v.with_attribute(node.output[0], "pads", None), is_sound=False)
    if name in stated and dice.chance(0.2):
        return Move(v.with_attribute(node.output[0], name, None), is_sound=False)
    value = drawn[name]() if name in drawn else dice.pick(_CHOICES.get(f"{node.op_type}.{name}") or _CHOICES[name])
    return Move(v.with_attribute(node.output[0], name, value), is_sound=False)


def _attributes_of(node: onnx.NodeProto, opset: int) -> list[str]:
    try:
        names = sorted(onnx.defs.get_schema(node.op_type, opset, node.domain).attributes)
    except onnx.defs.SchemaError:
        names = [own.name for own in node.attribute if own.name in ("epsilon", "alpha")]
    drawn = ("axis", "axes", "perm", "strides", "dilations", "pads", "start", "end")
    return [n for n in names if node.input and (n in drawn or n in _CHOICES or f"{node.op_type}.{n}" in _CHOICES)]


def relative(context: MoveContext) -> Move:
    node = context.node(lambda node: any(node.op_type in group for group in _RELATIVES))
    op = context.dice.pick(op for group in _RELATIVES if node.op_type in group for op in group if op != node.op_type)
    return Move(v.with_op(node.output[0], op), is_sound=False)


def operands(context: MoveContext) -> Move:
    node = context.node(
        lambda node: node.op_type in (*_COMMUTATIVE, "Sub", "Div", "MatMul", "Concat") and node.input[1:]
    )
    return Move(v.swapped(node.output[0]), is_sound=node.op_type in _COMMUTATIVE)


def optional_input(context: MoveContext) -> Move:
    return Move(v.without_last_input(context.node(lambda node: len(node.input) > 2).output[0]), is_sound=False)


def shape(context: MoveContext) -> Move:
    name, dice = context.one_of([*context.fed, *context.constants], lambda value: value.size), context.dice
    rank = context.array(name).ndim
    options = [v.at_rank(rank + 1 + dice.below(3), name), v.scalar(name)]
    if rank:
        axis = dice.below(rank)
        options += [v.size_one(name, axis=axis), v.with_value(name, "gains a last axis", lambda x: x[..., None])]
        options += [v.with_value(name, "loses its first axis", lambda x: np.asarray(x[0]))]
        options += [v.empty(name, axis=axis)] * (name in context.fed)
    else:
        width = dice.pick(
            sorted({size for value in map(context.array, context.fed) for size in value.shape[-2:]}) or [2]
        )
        options += [v.with_value(name, f"is a vector of {width}", lambda x: _varied(np.full(width, x)))] * 2
    return Move(dice.pick(options), is_sound=False)


def _varied(vector: Array) -> Array:
    return (vector * (1 + np.arange(vector.size) % 2)).astype(vector.dtype) if is_float(vector) else vector


def size(context: MoveContext) -> Move:
    """Every axis of one size gets another, across the thresholds of vector kernels and blocked layouts."""
    names = [name for name in (*context.fed, *context.constants) if isinstance(context.values.get(name), np.ndarray)]
    old = context.dice.pick(sorted({size for name in names for size in context.array(name).shape if size > 1}))
    new = context.dice.pick(size for size in _SIZES if size != old)

    def resized(value: Array) -> Array:
        check_size(new if size == old else size for size in value.shape)
        for axis in (axis for axis, size in enumerate(value.shape) if size == old):
            value = value.take((np.arange(new) * 7 + np.arange(new) // old) % old, axis)
        return value

    sized = [n for n in names if old in (x := context.array(n)).shape and not (x.dtype == np.int64 and x.ndim == 1)]
    parts = [v.with_value(name, "", resized) for name in sized]
    return Move(v.together(f"size{new}", f"axes of {old} have the size {new}", parts), is_sound=False)


def integer(context: MoveContext) -> Move:
    """A bound, an axis, an index or a size."""
    if any(_is_large(value) for value in context.values.values()):  # beside which a small one can ask for terabytes
        raise NoSuchMoveError
    name = context.one_of(
        [*context.fed, *context.constants], lambda x: x.dtype.kind == "i" and x.itemsize > 2 and 0 < x.size <= 8
    )
    at = context.dice.below(context.array(name).size)
    old = int(context.array(name).flat[at])
    number = context.dice.pick(n for n in (0, 1, -1, 2, -2, old - 1, old + 1, -old) if n != old)
    return Move(v.with_value(name, f"has {number} at {at}", lambda x: _with(x, at, number)), is_sound=False)


def number(context: MoveContext) -> Move:
    """A constant that a pattern must check, and not just find."""
    name = context.one_of(context.constants, lambda value: is_float(value) and 0 < value.size <= 8)
    at = context.dice.below(context.array(name).size)
    old = float(context.array(name).flat[at])
    new = context.dice.pick(n for n in (0.0, 1.0, -1.0, 0.5, 2.0, 3.0, -old, 2 * old, old / 2) if n != old)
    return Move(v.with_value(name, f"has {new:g} at {at}", lambda x: _with(x, at, new)), is_sound=False)


def edge_values(context: MoveContext) -> Move:
    """Most values of an input lie at the edges of their type. No small tensor is taken, since it may be a shape."""
    name = context.one_of(context.fed, lambda value: value.dtype.kind in "fiu" and (value.size > 8 or value.ndim > 1))
    dtype = context.array(name).dtype
    offered = edges(dtype.name, lambda value: dtype.kind != "f" or abs(value) < 3)
    chosen = np.array(context.dice.shuffled(offered)[: context.dice.pick((3, 5, 7))], dtype)

    def at_edges(value: Array) -> Array:
        return np.where(np.arange(value.size).reshape(value.shape) % 4 == 3, value, np.resize(chosen, value.shape))

    return Move(v.with_value(name, f"has the values {', '.join(map(str, chosen))}", at_edges), is_sound=False)


def sharing(context: MoveContext) -> Move:
    names = context.dice.pick([context.fed, context.constants, context.constants])
    kept = context.one_of(names)
    dropped = context.one_of((n for n in names if n != kept), lambda x: _is_like(x, context.array(kept)))
    return Move(v.same_value(kept, dropped), is_sound=False)


def _is_like(one: Array, other: Array) -> bool:
    return one.shape == other.shape and one.dtype == other.dtype


def _with(value: Array, at: int, number: float) -> Array:
    changed = value.copy()
    changed.flat[at] = number
    return changed


def _is_large(value: object) -> bool:
    is_index = isinstance(value, np.ndarray) and value.dtype == np.int64 and value.size <= 8
    return is_index and bool((np.abs(np.asarray(value, float)) > _SMALL**2).any())
