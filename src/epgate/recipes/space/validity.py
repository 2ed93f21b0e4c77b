"""What the spec leaves undefined, and neither ONNX's checker nor NumPy objects to."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import onnx
from onnx import helper

from epgate.recipes.space.resize_validity import has_one_answer
from epgate.reference.ops.pool import sweeps
from epgate.tensors.values import Array, Value

MOST_VALUES = 100_000
_MOST_NODES = 60
_LARGEST = 1e4  # sums of such floats stay finite in float16 too
_SMALLEST = 1e-18  # whose square is a normal float32
_NEXT_TO_ZERO = 1e-3
_LARGEST_SUM = 2**24  # an integer product is cast to float32 before it is scaled down
_LARGEST_EXPONENT = 11  # beyond which the spec's own formula overflows in float16
_INTEGER_PRODUCTS = ("ConvInteger", "MatMulInteger")

Inputs = Sequence[Any]
"""Of one node. An omitted one is None."""

_Rule = Callable[[Inputs, Mapping[str, Any]], bool]


def is_defined(graph: onnx.GraphProto, evaluations: Sequence[Mapping[str, Value]]) -> bool:
    """`evaluations` has every value of the main graph, for each data set."""
    nodes = graph.node
    needed = {value.name for value in graph.input} - {tensor.name for tensor in graph.initializer}
    if len(nodes) > _MOST_NODES or any(needed - values.keys() for values in evaluations):
        return False
    if len(names := [node.name for node in nodes if node.name]) > len(set(names)):
        return False
    has_sums = any(node.op_type in _INTEGER_PRODUCTS for node in nodes)
    for values in evaluations:
        arrays = [value for value in values.values() if isinstance(value, np.ndarray)]
        largest = _LARGEST_SUM if has_sums and all(array.dtype != np.float16 for array in arrays) else _LARGEST
        if any(array.size > MOST_VALUES for array in arrays) or not _are_below(arrays, largest):
            return False
        for node in nodes:
            try:
                if (rule := _RULES.get(node.op_type)) and not rule(_inputs(node, values), _attributes(node)):
                    return False
            except (AttributeError, IndexError, ValueError):  # it lacks what the rule takes for granted
                return False
    return True


def suits_16_bits(evaluations: Sequence[Mapping[str, Value]]) -> bool:
    """No float overflows on a lane that computes in float16 whatever the model says."""
    return all(_are_below(values.values(), _LARGEST) for values in evaluations)


def _are_below(values: Iterable[Value], limit: float) -> bool:
    floats = (value for value in values if isinstance(value, np.ndarray) and value.dtype.kind == "f")
    return all((np.abs(value) < limit).all() for value in floats)


def _inputs(node: onnx.NodeProto, values: Mapping[str, Value]) -> Inputs:
    return [*(values.get(name) for name in node.input), *[None] * 4]


def _attributes(node: onnx.NodeProto) -> dict[str, Any]:
    return {a.name: a.s.decode() if a.type == a.STRING else helper.get_attribute_value(a) for a in node.attribute}


def _cast(inputs: Inputs, attributes: Mapping[str, Any]) -> bool:
    target = np.dtype(helper.tensor_dtype_to_np_dtype(attributes["to"]))
    if target.kind == "b":
        return _clear_of_zero(inputs, attributes)
    if inputs[0].dtype.kind != "f" or target.kind not in "iu":
        return True
    return bool(((inputs[0] >= np.iinfo(target.name).min) & (inputs[0] <= np.iinfo(target.name).max)).all())


def _divide(inputs: Inputs, _: Mapping[str, Any]) -> bool:
    return bool(np.all(inputs[1] != 0))


def _never_wraps(exact: Callable[..., Array]) -> _Rule:
    """The spec does not say whether an integer that overflows wraps or saturates."""

    def rule(inputs: Inputs, _: Mapping[str, Any]) -> bool:
        if inputs[0].dtype.kind not in "iu":
            return True
        limits = np.iinfo(inputs[0].dtype.name)
        result = np.asarray(exact(*(value.astype(object) for value in inputs if value is not None)))
        return bool(np.all((result >= limits.min) & (result <= limits.max)))

    return rule


def _quantize(inputs: Inputs, attributes: Mapping[str, Any]) -> bool:
    data, scale, zero = inputs[:3]
    if (zero is not None and zero.shape != scale.shape) or not np.all(scale > 0):
        return False
    if attributes.get("block_size"):
        return bool(scale.ndim == data.ndim)
    axis = attributes.get("axis", 1)
    return not scale.ndim or (-data.ndim <= axis < data.ndim and scale.shape == (data.shape[axis],))


def _scalars(*positions: int) -> _Rule:
    return lambda inputs, _: all(inputs[at] is None or not inputs[at].ndim for at in positions)


def _vectors(*positions: int) -> _Rule:
    return lambda inputs, _: all(inputs[at] is None or inputs[at].ndim == 1 for at in positions)


def _broadcasts_to(value: Array | None, shape: Sequence[int]) -> bool:
    return value is None or (value.ndim <= len(shape) and np.broadcast_shapes(value.shape, shape) == tuple(shape))


def _layer_norm(inputs: Inputs, _: Mapping[str, Any]) -> bool:
    return all(_broadcasts_to(operand, inputs[0].shape) for operand in inputs[1:3])


def _per_channel(inputs: Inputs, _: Mapping[str, Any]) -> bool:
    return inputs[0].ndim > 1 and all(x is None or x.shape == inputs[0].shape[1:2] for x in inputs[1:])


def _convolve(inputs: Inputs, attributes: Mapping[str, Any]) -> bool:
    data, weights, bias = inputs[:3]
    fits = data.ndim == weights.ndim > 2 and data.shape[1] == weights.shape[1] * attributes.get("group", 1)
    fits = fits and all(weights.shape[2:])
    is_stated_rightly = tuple(attributes.get("kernel_shape", weights.shape[2:])) == weights.shape[2:]
    return fits and is_stated_rightly and (bias is None or bias.dtype.kind != "f" or bias.shape == weights.shape[:1])


def _pool(inputs: Inputs, attributes: Mapping[str, Any]) -> bool:
    """The kernel fits into the padded input, no window is all padding, and the spec's formulas agree on the count."""
    auto_pad = attributes.get("auto_pad", "NOTSET")
    if auto_pad != "NOTSET" and ("pads" in attributes or (auto_pad == "VALID" and attributes.get("ceil_mode"))):
        return False
    for sweep in sweeps(inputs[0].shape, attributes):
        end = sweep.length + sweep.after
        if not sweep.windows or sweep.windows[0].stop > end or not all(map(sweep.pixels, sweep.windows)):
            return False
        leaves_pixels = sweep.windows[-1].stop < end  # then a pad is negative, or old opsets have one more window
        if leaves_pixels and (attributes.get("ceil_mode") or auto_pad.startswith("SAME")):
            return False
    return True


def _gemm(inputs: Inputs, attributes: Mapping[str, Any]) -> bool:
    a, b, c = inputs[:3]
    if a.ndim != 2 or b.ndim != 2:
        return False
    return _broadcasts_to(c, (a.shape[attributes.get("transA", 0)], b.shape[1 - attributes.get("transB", 0)]))


def _slice(inputs: Inputs, _: Mapping[str, Any]) -> bool:
    bounds = [value for value in inputs[1:5] if value is not None]
    if not bounds:
        return True
    rank, axes = inputs[0].ndim, range(bounds[0].size) if inputs[3] is None else inputs[3].ravel().tolist()
    are_distinct = all(-rank <= axis < rank for axis in axes) and len({axis % rank for axis in axes}) == len(axes)
    return are_distinct and all(value.shape == (bounds[0].size,) for value in bounds)


def _pad(inputs: Inputs, attributes: Mapping[str, Any]) -> bool:
    axes = [] if inputs[3] is None else (inputs[3].ravel() % max(inputs[0].ndim, 1)).tolist()
    return _vectors(1, 3)(inputs, attributes) and _scalars(2)(inputs, attributes) and len({*axes}) == len(axes)


def _reshape(inputs: Inputs, _: Mapping[str, Any]) -> bool:
    return bool(inputs[1].ndim == 1 and (inputs[1] >= -1).all())


def _compress(inputs: Inputs, attributes: Mapping[str, Any]) -> bool:
    data, condition = inputs[:2]
    length = data.shape[attributes["axis"]] if "axis" in attributes else data.size
    return bool(condition.ndim == 1 and not condition[length:].any())


def _roi_align(inputs: Inputs, attributes: Mapping[str, Any]) -> bool:
    """No box ends before it begins. On the mode `max`, ONNX's own evaluator departs from the text."""
    return attributes.get("mode") != "max" and bool((inputs[1][:, 2:] >= inputs[1][:, :2]).all())


def _squeeze(inputs: Inputs, _: Mapping[str, Any]) -> bool:
    """An empty list of axes may mean none, or all that can go."""
    return inputs[1] is None or bool(inputs[1].ndim == 1 and (inputs[1].size or 1 not in inputs[0].shape))


def _mean(inputs: Inputs, attributes: Mapping[str, Any]) -> bool:
    """The mean of no floats is NaN, and so never tried. That of no integers is as undefined."""
    return _vectors(1)(inputs, attributes) and bool(inputs[0].size or inputs[0].dtype.kind == "f")


def _sums_fit(bound: Callable[..., Any], operands: int = 1) -> _Rule:
    """For an op that adds or multiplies many integers. `bound` takes their sizes, and is above any result."""
    fits = _never_wraps(lambda *values: bound(*(np.abs(each.ravel()) for each in values)))
    return lambda inputs, attributes: fits(inputs[:operands], attributes)


def _both(*rules: _Rule) -> _Rule:
    return lambda inputs, attributes: all(rule(inputs, attributes) for rule in rules)


def _squares_are_normal(inputs: Inputs, _: Mapping[str, Any]) -> bool:
    """The spec does not say in which precision an op divides by what it has computed from tiny values."""
    sizes = np.abs(inputs[0])
    return inputs[0].dtype.kind != "f" or not ((sizes > 0) & (sizes < _SMALLEST)).any()


def _clear_of_zero(inputs: Inputs, _: Mapping[str, Any]) -> bool:
    """A float next to zero may have few right digits, or none, in a runtime that has computed it."""
    return inputs[0].dtype.kind != "f" or not ((inputs[0] != 0) & (np.abs(inputs[0]) < _NEXT_TO_ZERO)).any()


def _arg_extreme(inputs: Inputs, attributes: Mapping[str, Any]) -> bool:
    """Values that tie in 16 bits need not in the 32 that a runtime may have computed them in."""
    ordered = np.sort(inputs[0], attributes.get("axis", 0))
    return inputs[0].dtype != np.float16 or bool(np.diff(ordered, axis=attributes.get("axis", 0)).all())


_RULES: dict[str, _Rule] = {
    "Cast": _cast,
    "Abs": _never_wraps(np.abs),
    "Neg": _never_wraps(np.negative),
    "Add": _never_wraps(np.add),
    "Sub": _never_wraps(np.subtract),
    "Mul": _never_wraps(np.multiply),
    "ReduceProd": _both(_vectors(1), _sums_fit(lambda sizes: np.maximum(sizes, 1).prod())),
    **dict.fromkeys(("ReduceL1", "ReduceSum"), _both(_vectors(1), _sums_fit(np.sum))),
    **dict.fromkeys(("ReduceL2", "ReduceSumSquare"), _both(_vectors(1), _sums_fit(lambda sizes: sizes @ sizes))),
    "CumSum": _sums_fit(np.sum),
    "MatMul": _sums_fit(lambda left, right: left.sum() * right.max(initial=0), 2),
    "Attention": lambda inputs, _: inputs[0].ndim == inputs[1].ndim == inputs[2].ndim,
    **dict.fromkeys(("DynamicQuantizeLinear", "LpNormalization", "NonMaxSuppression"), _squares_are_normal),
    **dict.fromkeys(("ArgMax", "ArgMin"), _arg_extreme),
    **dict.fromkeys(("NonZero", "Sign", "Log", "ReduceLogSum", "Reciprocal"), _clear_of_zero),
    "Div": _divide,
    "Mod": _divide,
    "QuantizeLinear": _quantize,
    "DequantizeLinear": _quantize,
    "Clip": _scalars(1, 2),
    "Range": _scalars(0, 1, 2),
    "Pad": _pad,
    "Resize": has_one_answer,
    "ConstantOfShape": _vectors(0),
    **dict.fromkeys(("Expand", "Split", "Tile", "TopK", "Unsqueeze"), _vectors(1)),
    **dict.fromkeys(("ReduceMax", "ReduceMin"), _vectors(1)),
    "Compress": _compress,
    "Squeeze": _squeeze,
    "ReduceMean": _both(_mean, _sums_fit(np.sum)),
    "LayerNormalization": _layer_norm,
    "RMSNormalization": _layer_norm,
    "BatchNormalization": _per_channel,
    "Conv": _convolve,
    "ConvInteger": lambda inputs, attributes: _convolve([*inputs[:2], None], attributes),
    "AveragePool": _pool,
    "MaxPool": _pool,
    "Gemm": _gemm,
    "Slice": _slice,
    "Reshape": _reshape,
    "RoiAlign": _roi_align,
    "Softplus": lambda inputs, _: bool((inputs[0] < _LARGEST_EXPONENT).all()),
    **dict.fromkeys(("BiasGelu", "FastGelu"), lambda inputs, _: bool(inputs[0].ndim)),
}
