"""The strict comparison: kind, type and shape must match, integers exactly, floats within a tolerance."""

from typing import Any

import numpy as np

from epgate.tensors.tolerance import Tolerance
from epgate.tensors.values import Array, Value, describe, is_sparse, type_name

_PIECE = 2**16


def difference(actual: Value, golden: Value, tolerance: Tolerance) -> str | None:
    """How a value differs from its golden, in one line, or None if it matches."""
    if isinstance(actual, np.ndarray) and isinstance(golden, np.ndarray):
        if actual.shape == golden.shape and _same_type(actual, golden):
            return _tensor_difference(actual, golden, tolerance)
    elif isinstance(actual, list) and isinstance(golden, list):
        if len(actual) == len(golden):
            return _first_difference(dict(enumerate(actual)), dict(enumerate(golden)), tolerance)
    elif isinstance(actual, dict) and isinstance(golden, dict):
        if actual.keys() != golden.keys():
            return f"has the keys {sorted(actual)}, expected {sorted(golden)}"
        return _first_difference(actual, golden, tolerance)
    elif actual is None and golden is None:
        return None
    return f"is {describe(actual)}, expected {describe(golden)}"


def _same_type(actual: Array, golden: Array) -> bool:
    if actual.dtype == golden.dtype:
        return is_sparse(actual) == is_sparse(golden)
    return type_name(actual) == type_name(golden)


def _first_difference(actual: dict[Any, Value], golden: dict[Any, Value], tolerance: Tolerance) -> str | None:
    for key, expected in golden.items():
        if found := difference(actual[key], expected, tolerance):
            return f"element {key!r}: {found}"
    return None


def _tensor_difference(actual: Array, golden: Array, tolerance: Tolerance) -> str | None:
    """Piece by piece, since the arithmetic takes many times the memory of what it compares."""
    got, expected = actual.reshape(-1), golden.reshape(-1)
    count, worst, worst_badness = 0, 0, -1.0
    for start in range(0, golden.size, _PIECE):
        ours, theirs = got[start : start + _PIECE], expected[start : start + _PIECE]
        ours = as_judged(ours, tolerance)
        if golden.dtype.kind not in "OUS" and ours.tobytes() == theirs.tobytes():
            continue
        wrong, badness = wrong_values(ours, theirs, tolerance)
        if wrong.size and not badness[at := np.argmax(badness)] <= worst_badness:
            worst, worst_badness = start + int(wrong[at]), float(badness[at])
        count += wrong.size
    if not count:
        return None
    bounds = " (rtol {:g}, atol {:g})".format(*tolerance.bounds(golden.dtype)) if is_inexact(golden) else ""
    index = [int(i) for i in np.unravel_index(worst, golden.shape)]
    return (
        f"{count} of {golden.size} values differ; "
        f"the worst, at {index}, is {show(got[worst])}, expected {show(expected[worst])}{bounds}"
    )


def wrong_values(actual: Array, golden: Array, tolerance: Tolerance) -> tuple[Array, Array]:
    """Of two tensors of one type and shape: the flat positions that are wrong, and how badly."""
    got, expected = as_judged(actual.ravel(), tolerance), golden.ravel()
    if is_inexact(golden):
        return _beyond_tolerance(got, expected, *tolerance.bounds(golden.dtype))
    wrong = np.flatnonzero(got != expected)
    return wrong, _distance(got[wrong], expected[wrong])


def as_judged(actual: Array, tolerance: Tolerance) -> Array:
    return np.clip(actual, 0, 255) if tolerance.clamps_to_pixels and actual.dtype.char in "efd" else actual


def is_inexact(tensor: Array) -> bool:
    return tensor.dtype.kind in "fc" or "float" in tensor.dtype.name


def _beyond_tolerance(got: Array, expected: Array, rtol: float, atol: float) -> tuple[Array, Array]:
    """The positions that are wrong, and by how much each exceeds what is allowed."""
    wide = np.complex128 if expected.dtype.kind == "c" else np.float64
    with np.errstate(all="ignore"):
        got, expected = got.astype(wide), expected.astype(wide)
        excess = np.abs(got - expected) - (atol + rtol * np.abs(expected))
    finite = np.isfinite(got) & np.isfinite(expected)
    if not finite.all():
        alike = (got == expected) | (np.isnan(got) & np.isnan(expected))
        excess = np.where(finite, excess, np.where(alike, 0, np.inf))
    wrong = np.flatnonzero(~(excess <= 0))
    return wrong, excess[wrong]


def _distance(got: Array, expected: Array) -> Array:
    if expected.dtype.kind in "OUSb":
        return np.ones(expected.shape)
    distance: Array = np.abs(got.astype(np.float64) - expected.astype(np.float64))
    return distance


def show(element: object) -> str:
    return repr(str(element)[:80]) if isinstance(element, str) else str(element)
