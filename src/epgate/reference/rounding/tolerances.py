"""A tolerance from how far rounding alone moves the reference's outputs."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import onnx

from epgate.cases.case import DataSet
from epgate.common.progress import Advance
from epgate.reference.rounding.noise import Evaluate, with_other_rounding
from epgate.reference.stock import is_float
from epgate.tensors.tolerance import Tolerance
from epgate.tensors.values import Array, Value, tensors_in

TRIALS = 6

_TIGHT_RTOL = 1e-4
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


def measure(model: onnx.ModelProto, data_sets: Sequence[DataSet], rtol: float | None, advance: Advance) -> Conditioning:
    """How far other rounding moves the reference's outputs, which `data_sets` hold. `rtol` is the user's, if any."""
    return measure_with(with_other_rounding(model), data_sets, rtol, advance)


def measure_with(
    evaluate: Evaluate, data_sets: Sequence[DataSet], rtol: float | None = None, advance: Advance = lambda *_: None
) -> Conditioning:
    rtols: dict[str, float | None] = {}
    atols: dict[str, float] = {}
    for name, array in _float_goldens(data_sets):
        rtols[name] = _TIGHT_RTOL if rtol is None and array.itemsize >= 4 else rtol
        atols[name] = max(atols.get(name, 0), _least_atol(array))
    spread = 0.0
    unstable: dict[str, None] = {}
    for done, data_set in enumerate(each for each in data_sets for _ in range(TRIALS)):
        try:
            outputs = evaluate(data_set.inputs)
        except Exception:  # an op may raise anything, once a size or an index that came from a float has moved
            outputs = {}
        for name, value in data_set.goldens.items():
            goldens, others = list(tensors_in(value)), list(tensors_in(outputs.get(name)))
            if len(goldens) != len(others) or not all(map(_is_comparable, goldens, others)):
                unstable[name] = None
                continue
            for golden, other in zip(goldens, others, strict=True):
                if is_float(golden) and (expected := _finite(golden)).size:
                    moved = np.abs(_finite(other) - expected)
                    relative = Tolerance(rtols[name]).bounds(golden.dtype)[0] * np.abs(expected)
                    atols[name] = max(atols[name], float((_MARGIN * moved - relative).max()))
                    spread = max(spread, float(moved.max()))
        advance(done + 1, len(data_sets) * TRIALS)
    by_output = {name: Tolerance(rtols[name], _rounded_up(atol)) for name, atol in atols.items()}
    common = None if None in rtols.values() else _TIGHT_RTOL if rtol is None else rtol
    return Conditioning(by_output, common, _rounded_up(max(atols.values(), default=0)), spread, list(unstable))


def too_wide_for(data_sets: Sequence[DataSet], tolerance_of: Callable[[str], Tolerance]) -> dict[str, float]:
    """The outputs in which only a gross fault would show, each with its typical magnitude."""
    wide = {}
    for name, array in _float_goldens(data_sets):
        rtol, atol = tolerance_of(name).bounds(array.dtype)
        if (typical := _typical(array)) and atol + rtol * typical > _GROSS * typical:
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
    return min(usual, _GROSS / 5 * _typical(golden) or usual)


def _is_comparable(golden: Array, other: Array) -> bool:
    return (
        np.array_equal(np.isfinite(golden), np.isfinite(other)) if is_float(golden) else np.array_equal(golden, other)
    )


def _float_goldens(data_sets: Sequence[DataSet]) -> Iterator[tuple[str, Array]]:
    for data_set in data_sets:
        for name, value in data_set.goldens.items():
            yield from ((name, array) for array in tensors_in(value) if is_float(array))


def _finite(array: Array) -> Array:
    values: Array = array[np.isfinite(array)].astype(np.float64)
    return values


def _typical(array: Array) -> float:
    """The root mean square."""
    values = _finite(array)
    largest = float(np.abs(values).max(initial=0))
    return largest * math.sqrt(np.mean((values / largest) ** 2)) if largest else 0.0


def _rounded_up(value: float) -> float:
    """Rounds up to two significant digits."""
    nearest = float(f"{value:.2g}")
    return nearest if nearest >= value else float(f"{nearest + 10 ** (math.floor(math.log10(value)) - 1):.2g}")
