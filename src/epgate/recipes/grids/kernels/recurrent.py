"""Recurrent layers."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.data import Data, floats, integers
from epgate.recipes.grids.graphs import Attribute
from epgate.recipes.grids.kernels._table import MICROSOFT, Table
from epgate.recipes.grids.kernels._target import Choices, Form, Target

recipes = Table()

_GATES = {"RNN": 1, "GRU": 3, "LSTM": 4, "DynamicQuantizeLSTM": 4}
_WIDTH, _HIDDEN = 5, 6


def _layer(k: Target, directions: int) -> tuple[list[dict[str, Data]], dict[str, Data]]:
    gates = _GATES[k.op] * _HIDDEN
    shapes = {"w": (gates, _WIDTH), "r": (gates, _HIDDEN), "bias": (2 * gates,), "peepholes": (3 * _HIDDEN,)}
    feeds: list[dict[str, Data]] = [
        {
            "x": k.numbers(length, len(lengths), _WIDTH),
            "lengths": np.array(lengths, np.int32),
            **{name: k.numbers(directions, len(lengths), _HIDDEN, low=-1, high=1) for name in ("first", "first_cell")},
        }
        for length, lengths in ((4, [4, 1, 3]), (1, [1]), (3, [2, 1]))
    ]
    return feeds, {name: k.numbers(directions, *shape, low=-0.5, high=0.5) for name, shape in shapes.items()}


@recipes.of("RNN GRU LSTM")
def _recurrent(k: Target) -> Iterator[Form]:
    is_lstm, tolerance = k.op == "LSTM", {"float32": 2e-5}.get(k.dtype)
    every = ("x", "w", "r", "bias", "lengths", "first", *(("first_cell", "peepholes") if is_lstm else ()))
    gives = ("y", "last", *["last_cell"] * is_lstm)
    of_each: dict[str, Choices] = {
        "RNN": {},
        "GRU": {"linear_before_reset": [0, 1]},
        "LSTM": {"input_forget": [None, 1]},
    }
    special = of_each[k.op]
    for name, direction in (("", "forward"), ("reverse", "reverse"), ("bidirectional", "bidirectional")):
        stated: dict[str, Attribute] = {"hidden_size": _HIDDEN, "direction": direction}
        nodes = k.each(
            *every, gives=gives, clip=[None, 0.75], **special, **{key: [value] for key, value in stated.items()}
        )
        nodes |= {"plain": k.call("x", "w", "r", **stated), '"", only_last': k.call("x", "w", "r", "bias", **stated)}
        layer = _layer(k, 2 if name == "bidirectional" else 1)
        yield Form(name, f"{direction}, with each optional input and without", nodes, *layer, tolerance=tolerance)
    parameters = {
        "Relu": 0,
        "Softsign": 0,
        "Softplus": 0,
        "LeakyRelu": 1,
        "Elu": 1,
        "HardSigmoid": 2,
        "ScaledTanh": 2,
        "Affine": 2,
    }
    count = {"RNN": 1, "GRU": 2, "LSTM": 3}[k.op]
    nodes = {
        name.lower(): k.call(
            *("x", "w", "r", "bias"),
            hidden_size=_HIDDEN,
            activations=["Sigmoid", name, name][-count:] if count == 1 else ["Sigmoid", name, name][:count],
            activation_alpha=[0.5] * max(count - 1, 1) if takes > 0 else None,
            activation_beta=[0.25] * max(count - 1, 1) if takes > 1 else None,
        )
        for name, takes in parameters.items()
    }
    yield Form("activations", "with each activation", nodes, *_layer(k, 1), tolerance=tolerance)


@recipes.of("DynamicQuantizeLSTM", by="T T2", domain=MICROSOFT)
def _quantized(k: Target) -> Iterator[Form]:
    """A state that is rounded the other way at one step moves those after it, so the tolerance is a level wide."""
    for name, directions, columns in (("", 1, ()), ("by-column", 2, (4 * _HIDDEN,))):
        feeds, constants = _layer(k, directions)
        middle = 0 if k.other == "int8" else 64
        for key, rows in (("w", _WIDTH), ("r", _HIDDEN)):
            constants[key] = integers(directions, rows, 4 * _HIDDEN, low=middle - 60, high=middle + 60, dtype=k.other)
            constants[f"{key}_scale"] = floats(directions, *columns, low=2**-8, high=2**-7)
            constants[f"{key}_zero"] = np.full((directions, *columns), middle, k.other)
        inputs = (
            "x",
            "w",
            "r",
            "bias",
            "",
            "first",
            "first_cell",
            "peepholes",
            "w_scale",
            "w_zero",
            "r_scale",
            "r_zero",
        )
        node = k.call(*inputs, hidden_size=_HIDDEN, direction="bidirectional" if directions > 1 else "forward")
        yield Form(
            name,
            "with scales for each " + ("column" if columns else "matrix"),
            {"y, last, last_cell": node},
            feeds,
            constants,
            tolerance=5e-3,
        )
