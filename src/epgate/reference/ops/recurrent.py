"""RNN, GRU and LSTM, with the attributes and the lengths that the stock ops lack."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from epgate.reference.ops.activations import ACTIVATIONS, activated
from epgate.reference.ops.dql import dynamic_quantize_linear
from epgate.reference.ops.qlinear import real
from epgate.reference.registry import MICROSOFT, Call, Dissent, op
from epgate.tensors.values import Array

_Function = Callable[[Array], Array]
_States = tuple[Array, ...]
_Cell = Callable[[int, Sequence[_Function], Array, _States], _States]
"""From the direction, its activations, the projected input of a step, and the states, to the next states."""


def _asks_for_more(call: Call) -> bool:
    lacked = {"activations", "clip", "input_forget"} & call.attributes.keys()
    return bool(lacked) or call.input(4) is not None or call.attributes.get("direction", "forward") != "forward"


_PLAIN_ONLY = [
    Dissent("The stock op ignores lengths, clipping and activations, and may lack directions.", _asks_for_more)
]


def _functions(defaults: Sequence[str], directions: int, stated: Mapping[str, Any]) -> list[_Function]:
    """An activation takes the next alpha and the next beta only if it has such a parameter."""
    lists = [iter(stated.get(key, ())) for key in ("activation_alpha", "activation_beta")]
    functions: list[_Function] = []
    for name in stated.get("activations") or list(defaults) * directions:
        parameters = [next(each, default) for each, default in zip(lists, ACTIVATIONS[name][1], strict=False)]
        functions.append(partial(lambda name, parameters, x: activated(name, x, *parameters), name, parameters))
    return functions


def _unrolled(
    cell: _Cell,
    defaults: Sequence[str],
    projected: Array,
    lengths: Array | None,
    initial: Sequence[Array | None],
    stated: Mapping[str, Any],
) -> _States:
    """Each step's hidden state, and each last state. `projected` is by direction, step and entry."""
    (directions, steps, batch, _), hidden = projected.shape, stated["hidden_size"]
    if stated.get("layout"):
        raise NotImplementedError("a recurrent op has a reference only with the steps first")
    lengths = np.full(batch, steps) if lengths is None else lengths
    functions = _functions(defaults, directions, stated)
    y = np.zeros((steps, directions, batch, hidden))
    last = [np.zeros(y.shape[1:]) if state is None else state.astype(np.float64) for state in initial]
    for direction in range(directions):
        own = functions[direction * len(defaults) :]
        is_reversed = direction == 1 or stated.get("direction") == "reverse"
        for step in reversed(range(steps)) if is_reversed else range(steps):
            new = cell(direction, own, projected[direction, step], tuple(state[direction] for state in last))
            live = step < lengths
            for state, value in zip(last, new, strict=True):
                state[direction, live] = value[live]
            y[step, direction, live] = new[0][live]
    return y, *last


def _projected(x: Array, w: Array, bias: Array | None) -> tuple[Array, Array]:
    """The input's share of each gate, and the bias of the recurrence."""
    biases = np.zeros((len(w), 2, w.shape[1])) if bias is None else bias.astype(np.float64).reshape(len(w), 2, -1)
    return np.einsum("sbi,dgi->dsbg", x.astype(np.float64), w) + biases[:, 0, None, None], biases[:, 1]


def _clipped(x: Array, stated: Mapping[str, Any]) -> Array:
    return np.clip(x, -stated["clip"], stated["clip"]) if "clip" in stated else x


@op("RNN", dissents=_PLAIN_ONLY)
def rnn(
    x: Array,
    w: Array,
    r: Array,
    bias: Array | None = None,
    lengths: Array | None = None,
    first: Array | None = None,
    **stated: Any,
) -> _States:
    projected, r_bias = _projected(x, w, bias)

    def cell(d: int, f: Sequence[_Function], fed: Array, states: _States) -> _States:
        return (f[0](_clipped(fed + states[0] @ r[d].T + r_bias[d], stated)),)

    return tuple(value.astype(x.dtype) for value in _unrolled(cell, ["Tanh"], projected, lengths, [first], stated))


@op("GRU", dissents=_PLAIN_ONLY)
def gru(
    x: Array,
    w: Array,
    r: Array,
    bias: Array | None = None,
    lengths: Array | None = None,
    first: Array | None = None,
    **stated: Any,
) -> _States:
    """The gates are update, reset and hidden."""
    projected, r_bias = _projected(x, w, bias)

    def cell(d: int, f: Sequence[_Function], fed: Array, states: _States) -> _States:
        (h,), (x_z, x_r, x_h) = states, np.split(fed, 3, -1)
        h_z, h_r, h_h = np.split(h @ r[d].T + r_bias[d], 3, -1)
        update, reset = f[0](_clipped(x_z + h_z, stated)), f[0](_clipped(x_r + h_r, stated))
        reset_first = np.split((reset * h) @ r[d].T + r_bias[d], 3, -1)[2]
        candidate = f[1](_clipped(x_h + (reset * h_h if stated.get("linear_before_reset") else reset_first), stated))
        return ((1 - update) * candidate + update * h,)

    outputs = _unrolled(cell, ["Sigmoid", "Tanh"], projected, lengths, [first], stated)
    return tuple(value.astype(x.dtype) for value in outputs)


@op("LSTM", dissents=[*_PLAIN_ONLY, Dissent("The stock op may give no last cell.", lambda call: call.output_count > 2)])
def lstm(
    x: Array,
    w: Array,
    r: Array,
    bias: Array | None = None,
    lengths: Array | None = None,
    first: Array | None = None,
    first_cell: Array | None = None,
    peepholes: Array | None = None,
    *,
    rounded: _Function = lambda h: h,
    **stated: Any,
) -> _States:
    """The gates are input, output, forget and cell. `rounded` is no attribute: it quantizes the hidden state."""
    projected, r_bias = _projected(x, w, bias)

    def cell(d: int, f: Sequence[_Function], fed: Array, states: _States) -> _States:
        h, c = states
        p_in, p_out, p_forget = np.zeros(3) if peepholes is None else np.split(peepholes[d], 3)
        to_in, to_out, to_forget, to_cell = np.split(fed + rounded(h) @ r[d].T + r_bias[d], 4, -1)
        taken = f[0](_clipped(to_in + p_in * c, stated))
        kept = 1 - taken if stated.get("input_forget") else f[0](_clipped(to_forget + p_forget * c, stated))
        c = kept * c + taken * f[1](_clipped(to_cell, stated))
        return f[0](_clipped(to_out + p_out * c, stated)) * f[2](c), c

    outputs = _unrolled(cell, ["Sigmoid", "Tanh", "Tanh"], projected, lengths, [first, first_cell], stated)
    return tuple(value.astype(x.dtype) for value in outputs)


@op("DynamicQuantizeLSTM", domain=MICROSOFT)
def dynamic_quantize_lstm(x: Array, w: Array, r: Array, *inputs: Any, **stated: Any) -> _States:
    """LSTM with transposed, quantized weights. The input, and each step's hidden state, is quantized on the fly."""

    def rounded(values: Array) -> Array:
        return real(*dynamic_quantize_linear(values.astype(np.float32)))

    def weights(levels: Array, scales: Array, zeros: Array) -> Array:
        return np.stack([real(*each).T for each in zip(levels, scales, zeros, strict=True)])

    outputs = lstm(
        rounded(x), weights(w, *inputs[5:7]), weights(r, *inputs[7:9]), *inputs[:5], rounded=rounded, **stated
    )
    return tuple(value.astype(x.dtype) for value in outputs)
