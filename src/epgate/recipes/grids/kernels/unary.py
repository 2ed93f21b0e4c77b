"""Element-wise ops of one input."""

from collections.abc import Iterator, Sequence

import numpy as np

from epgate.recipes.grids.graphs import Attribute
from epgate.recipes.grids.kernels._table import MICROSOFT, Table
from epgate.recipes.grids.kernels._target import Choices, Form, Target

recipes = Table(data_sets=2)

_SHAPES = ((2, 3, 4, 7), (1, 1, 7, 37), (1, 1, 1, 1), (1, 3, 0, 5))
_DOMAINS = {
    **dict.fromkeys(("Acos", "Asin", "Atanh"), (-0.96875, 0.96875)),
    **dict.fromkeys(("Log", "Reciprocal", "Sqrt"), (0.25, 2.25)),
    "Acosh": (1, 3),
    "Tan": (-1, 1),
}
_ALPHA: Sequence[Attribute] = (None, 0.5, -1.5)
_BETA: Sequence[Attribute] = (None, 0.75)
_ATTRIBUTES: dict[str, Choices] = {
    **{op: {"alpha": _ALPHA} for op in ("Elu", "LeakyRelu", "ThresholdedRelu", "QuickGelu")},
    **{op: {"alpha": _ALPHA, "beta": _BETA} for op in ("Affine", "HardSigmoid")},
    **{op: {"alpha": [0.5, -1.5], "beta": [1.0, -0.75]} for op in ("ParametricSoftplus", "ScaledTanh")},
    "Celu": {"alpha": [None, 0.5, 2.0]},
    "Scale": {"scale": [1.0, -0.75]},
    "Selu": {"alpha": _ALPHA, "gamma": _BETA},
    "Shrink": {"bias": [None, 1.0], "lambd": [None, 1.0]},
}


@recipes.of("Abs Neg Sign Ceil Floor Round Reciprocal Sqrt Exp Log Erf Not BitwiseNot")
@recipes.of("Sin Cos Tan Asin Acos Atan Sinh Cosh Tanh Asinh Acosh Atanh")
@recipes.of("Relu Sigmoid Softplus Softsign Elu Selu Celu LeakyRelu HardSigmoid ThresholdedRelu Shrink Gelu")
@recipes.of("Affine ParametricSoftplus Scale ScaledTanh")
@recipes.of("Gelu FastGelu QuickGelu SampleOp", domain=MICROSOFT)
def _function(k: Target) -> Iterator[Form]:
    low, high = _DOMAINS.get(k.op, (-4, 4))
    choices = {"approximate": [None, "tanh"]} if (k.op, k.opset) == ("Gelu", 20) else _ATTRIBUTES.get(k.op, {})
    nodes = k.each("x", **choices)
    yield Form("", "on tensors of several sizes", nodes, [{"x": k.numbers(*s, low=low, high=high)} for s in _SHAPES])
    if k.is_base and k.opset < 14:
        feeds = [
            {
                "x": k.numbers(20_011, low=low, high=high),
                "one": k.numbers(*[1] * (k.op in ("FastGelu", "Softsign")), low=low, high=high),
            }
        ]
        stated = {name: values[-1] for name, values in choices.items()}
        yield Form(
            "long", "on a long tensor and a scalar", {"y": k.call("x", **stated), "z": k.call("one", **stated)}, feeds
        )


@recipes.of("IsNaN IsInf", by="T1")
def _is_special(k: Target) -> Iterator[Form]:
    choices: Choices = {"detect_negative": [None, 0], "detect_positive": [None, 0]} if k.op == "IsInf" else {}
    nodes = k.each("x", **choices)
    specials = [np.nan, 1, np.inf, 0, -np.inf, -2, -0.0]
    feeds = [{"x": np.resize(np.array(specials, np.float32), shape).astype(k.dtype)} for shape in _SHAPES]
    yield Form("", "on NaN, infinities and numbers", nodes, feeds)


@recipes.of("Clip")
def _clip(k: Target) -> Iterator[Form]:
    feeds = [{"x": k.numbers(*shape)} for shape in _SHAPES]
    if k.opset < 11:
        yield Form("", "with each bound and without", k.each("x", min=[None, -0.5], max=[None, 1.0]), feeds)
        return
    nodes = {"both": k.call("x", "low", "high"), "floor": k.call("x", "low"), "ceiling": k.call("x", "", "high")}
    bounds = {"low": k.array(-0.5 if k.is_float else 1), "high": k.array(1 if k.is_float else 5)}
    yield Form("", "with each bound and without", nodes | {"neither": k.call("x")}, feeds, bounds)
    yield Form("crossed", "when its bounds are crossed", {"y": k.call("x", "high", "low")}, feeds[:1], bounds)


@recipes.of("Dropout", by="T T1")
def _dropout(k: Target) -> Iterator[Form]:
    feeds = [{"x": k.numbers(*shape)} for shape in _SHAPES]
    if k.opset < 12:
        yield Form("", "in inference", k.each("x", ratio=[None, 0.25]), feeds)
        return
    nodes = {"plain": k.call("x"), "y, mask": k.call("x", "ratio", "off"), "nothing_dropped": k.call("x", "zero", "on")}
    constants = {"ratio": k.array(0.25, k.other), "zero": k.array(0, k.other), "off": False, "on": True}
    yield Form("", "in inference, and in training with a ratio of 0", nodes, feeds, constants)


@recipes.of("BiasGelu", domain=MICROSOFT)
def _bias_gelu(k: Target) -> Iterator[Form]:
    feeds = [{"x": k.numbers(*rows, 37)} for rows in ((2, 3), (1, 1), (3, 19))]
    yield Form("", "on rows with a ragged end", {"y": k.call("x", "bias")}, feeds, {"bias": k.numbers(37)})
