"""LSTM, GRU and RNN, whose weights are packed at load and whose batch may be split over threads."""

from collections.abc import Iterator
from itertools import product

from epgate.recipes.data import floats
from epgate.recipes.grids.draws import activations, steps, weights
from epgate.recipes.grids.graphs import call, grid_case
from epgate.recipes.recipe import Recipe

_GATES = {"LSTM": 4, "GRU": 3, "RNN": 1}


def recipes() -> Iterator[Recipe]:
    """A row of the recurrent weights adds up to about a half, so that an error of one step shrinks in the next."""
    for (op, gates), hidden in product(_GATES.items(), (28, 65)):
        attributes = {"linear_before_reset": int(hidden == 65)} if op == "GRU" else {}
        yield grid_case(
            f"large-{op}-{hidden}-hidden",
            f"{op} runs seven steps with {hidden} hidden values, for batches of 1, 3 and 33.",
            {"y, last": call(op, "x", "w", "r", "b", hidden_size=hidden, **attributes)},
            *({"x": activations(7, batch, 24)} for batch in (1, 3, 33)),
            constants={
                "w": weights(1, gates * hidden, 24),
                "r": steps(1, gates * hidden, hidden, most=16, step=2**-10),
                "b": floats(1, 2 * gates * hidden, low=-0.5, high=0.5),
            },
            opset=14,
        )
