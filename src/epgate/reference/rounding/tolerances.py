"""A tolerance from how far rounding alone moves the reference's outputs."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from epgate.cases.case import DataSet
from epgate.common.errors import EpgateError
from epgate.common.progress import Advance
from epgate.reference.rounding.noise import Evaluate
from epgate.reference.stock import is_float
from epgate.tensors.compare import is_quantized, root_mean_square
from epgate.tensors.tolerance import Tolerance
from epgate.tensors.values import Array, Value, tensors_in

TRIALS = 6

TIGHT_RTOL = 1e-4
_MARGIN = 2
# Kernels approximate functions such as erf and sigmoid to an absolute error, however small the result.
_LEAST_ATOL = 1e-6
_GROSS = 0.05


@dataclass(frozen=True)
class Conditioning:
    by_output: dict[str, Tolerance]
    """For each output that holds floats."""
    rtol: float | None
    atol: float
    """These two serve for all outputs."""
    spread: float
    """The most that any float of any output moved."""
    unstable: Sequence[str]
    """Outputs that changed in a way that no tolerance covers: in shape, in integers, or in where they are finite."""
    rms: dict[str, float]
    """A bound on the root mean square of each output's errors."""


def measure_with(
    evaluate: Evaluate,
    data_sets: Sequence[DataSet],
    rtol: float | None = None,
    advance: Advance = lambda *_: None,
    *,
    trials: int = TRIALS,
    takes_steps: bool = False,
) -> Conditioning:
    """How far `evaluate` moves the reference's outputs, which `data_sets` hold. `rtol` is the user's, if any.

    With `takes_steps`, quantized integers may move too.
    """
    errors: dict[str, float] = {}
    rtols: dict[str, float | None] = {}
    atols: dict[str, float] = {}
    for name, array in _float_goldens(data_sets):
        rtols[name] = TIGHT_RTOL if rtol is None and array.itemsize >= 4 else rtol
        atols[name] = max(atols.get(name, 0), _least_atol(array))
    spread = 0.0
    unstable: dict[str, None] = {}
    for done, data_set in enumerate(each for each in data_sets for _ in range(trials)):
        try:
            outputs = evaluate(data_set.inputs)
        except EpgateError:
            raise
        except Exception:  # an op may raise anything, once a size or an index that came from a float has moved
            outputs = {}
        for name, value in data_set.goldens.items():
            goldens, others = list(tensors_in(value)), list(tensors_in(outputs.get(name)))
            is_comparable = partial(_is_comparable, takes_steps=takes_steps)
            if len(goldens) != len(others) or not all(map(is_comparable, goldens, others)):
                unstable[name] = None
                continue
            for golden, other in zip(goldens, others, strict=True):
                if is_float(golden) and (expected := _finite(golden)).size:
                    moved = np.abs(_finite(other) - expected)
                    relative = Tolerance(rtols[name]).bounds(golden.dtype)[0] * np.abs(expected)
                    atols[name] = max(atols[name], float((_MARGIN * moved - relative).max()))
                    spread = max(spread, float(moved.max()))
                    errors[name] = max(errors.get(name, 0), root_mean_square(moved))
                elif takes_steps and is_quantized(golden):
                    moved = np.abs(other.astype(np.float64) - golden.astype(np.float64))
                    rtols[name], atols[name] = 0, max(atols.get(name, 0), _MARGIN * float(moved.max(initial=0)))
                    errors[name] = max(errors.get(name, 0), root_mean_square(moved))
        advance(done + 1, len(data_sets) * trials)
    by_output = {name: Tolerance(rtols[name], rounded_up(atol)) for name, atol in atols.items()}
    common = None if None in rtols.values() else TIGHT_RTOL if rtol is None else rtol
    rms = {name: rounded_up(_MARGIN * error) for name, error in errors.items()}
    return Conditioning(by_output, common, rounded_up(max(atols.values(), default=0)), spread, list(unstable), rms)


def too_wide_for(
    data_sets: Sequence[DataSet], tolerance_of: Callable[[str], Tolerance], share: float = _GROSS
) -> dict[str, float]:
    """The outputs whose tolerance exceeds this share of their typical magnitude, each with that magnitude."""
    wide = {}
    for name, array in _float_goldens(data_sets):
        rtol, atol = tolerance_of(name).bounds(array.dtype)
        if (typical := root_mean_square(array)) and atol + rtol * typical > share * typical:
            wide[name] = typical
    return wide


def scaled_to(value: Value, tolerance: Tolerance) -> Tolerance:
    """The tolerance for an intermediate value, which may be far larger than the outputs that `atol` is meant for."""
    if not (isinstance(value, np.ndarray) and is_float(value)):
        return tolerance
    rtol, atol = tolerance.bounds(value.dtype)
    return Tolerance(rtol, atol * float(np.abs(_finite(value)).max(initial=1)))


def outputs_with_nan(data_sets: Sequence[DataSet]) -> list[str]:
    return list(dict.fromkeys(name for name, array in _float_goldens(data_sets) if np.isnan(array).any()))


def _least_atol(golden: Array) -> float:
    usual = Tolerance().bounds(golden.dtype)[1] if golden.itemsize < 4 else _LEAST_ATOL
    return min(usual, _GROSS / 5 * root_mean_square(golden) or usual)


def _is_comparable(golden: Array, other: Array, *, takes_steps: bool) -> bool:
    if is_float(golden):
        return np.array_equal(np.isfinite(golden), np.isfinite(other))
    return golden.shape == other.shape if takes_steps and is_quantized(golden) else np.array_equal(golden, other)


def _float_goldens(data_sets: Sequence[DataSet]) -> Iterator[tuple[str, Array]]:
    for data_set in data_sets:
        for name, value in data_set.goldens.items():
            yield from ((name, array) for array in tensors_in(value) if is_float(array))


def _finite(array: Array) -> Array:
    values: Array = array[np.isfinite(array)].astype(np.float64)
    return values


def rounded_up(value: float) -> float:
    """Rounds up to two significant digits."""
    nearest = float(f"{value:.2g}")
    return nearest if nearest >= value else float(f"{nearest + 10 ** (math.floor(math.log10(value)) - 1):.2g}")
