"""The strict comparison: kind, type and shape must match, integers exactly, floats within a tolerance."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from epgate.guest.wire import is_sparse
from epgate.tensors.tolerance import Tolerance
from epgate.tensors.values import Array, Value, describe, type_name

_PIECE = 2**16


@dataclass(frozen=True, slots=True)
class Difference:
    """How a value differs from its golden. As a string, it says so in one line."""

    kind: Literal["type", "shape", "values"]
    text: str
    form: str = ""
    """The value's type and shape, if those are wrong."""
    wrong: int = 0
    size: int = 0
    error: float = 0
    """The largest finite distance of a wrong value from its golden."""
    non_finite: int = 0
    """How many of the wrong values are NaN or infinite."""

    def __str__(self) -> str:
        return self.text


def difference(actual: Value, golden: Value, tolerance: Tolerance) -> Difference | None:
    """The first difference, or None if the value matches."""
    return next(differences(actual, golden, tolerance), None)


def differences(actual: Value, golden: Value, tolerance: Tolerance) -> Iterator[Difference]:
    """At most one for a tensor, and one for each wrong element of a sequence or a map."""
    if isinstance(actual, np.ndarray) and isinstance(golden, np.ndarray):
        if not _same_type(actual, golden):
            yield _of_form("type", actual, golden)
        elif actual.ndim != golden.ndim or (actual.shape != golden.shape and not tolerance.is_unstable):
            yield _of_form("shape", actual, golden)
        elif not tolerance.is_unstable and (found := _tensor_difference(actual, golden, tolerance)):
            yield found
    elif isinstance(actual, list) and isinstance(golden, list):
        if len(actual) == len(golden):
            yield from _of_elements(dict(enumerate(actual)), dict(enumerate(golden)), tolerance)
        else:
            yield _of_form("shape", actual, golden)
    elif isinstance(actual, dict) and isinstance(golden, dict):
        if actual.keys() == golden.keys():
            yield from _of_elements(actual, golden, tolerance)
        else:
            yield Difference("shape", f"has the keys {sorted(actual)}, expected {sorted(golden)}", describe(actual))
    elif actual is not None or golden is not None:
        yield _of_form("type", actual, golden)


def _of_form(kind: Literal["type", "shape"], actual: Value, golden: Value) -> Difference:
    return Difference(kind, f"is {describe(actual)}, expected {describe(golden)}", describe(actual))


def _same_type(actual: Array, golden: Array) -> bool:
    if actual.dtype == golden.dtype:
        return is_sparse(actual) == is_sparse(golden)
    return type_name(actual) == type_name(golden)


def _of_elements(actual: dict[Any, Value], golden: dict[Any, Value], tolerance: Tolerance) -> Iterator[Difference]:
    for key, expected in golden.items():
        for found in differences(actual[key], expected, tolerance):
            yield replace(found, text=f"element {key!r}: {found}")


def _tensor_difference(actual: Array, golden: Array, tolerance: Tolerance) -> Difference | None:
    """Compares piece by piece, since the arithmetic takes many times the memory of what it compares."""
    got, expected = actual.reshape(-1), golden.reshape(-1)
    tolerance, excess = _narrowed_by_rms(got, expected, tolerance)
    count, worst, worst_badness, error, non_finite = 0, 0, -1.0, 0.0, 0
    for start in range(0, golden.size, _PIECE):
        ours, theirs = got[start : start + _PIECE], expected[start : start + _PIECE]
        ours = as_judged(ours, tolerance)
        if golden.dtype.kind not in "OUS" and ours.tobytes() == theirs.tobytes():
            continue
        wrong, badness = _wrong_values(ours, theirs, tolerance)
        if wrong.size and not badness[at := np.argmax(badness)] <= worst_badness:
            worst, worst_badness = start + int(wrong[at]), float(badness[at])
        count += wrong.size
        distance = _distance(ours[wrong], theirs[wrong])
        error = max(error, float(distance[np.isfinite(distance)].max(initial=0)))
        non_finite += int((~np.isfinite(_widened(ours[wrong]))).sum()) if is_inexact(golden) else 0
    if not count:
        return None
    bounds = " (rtol {:g}, atol {:g})".format(*tolerance.bounds(golden.dtype)) if has_leeway(golden, tolerance) else ""
    index = [int(i) for i in np.unravel_index(worst, golden.shape)]
    text = (
        f"{count} of {golden.size} values differ; "
        f"the worst, at {index}, is {show(got[worst])}, expected {show(expected[worst])}{excess or bounds}"
    )
    return Difference("values", text, "", count, golden.size, error, non_finite)


def wrong_values(actual: Array, golden: Array, tolerance: Tolerance) -> tuple[Array, Array]:
    """Of two tensors of one type and shape: the flat positions that are wrong, and how badly."""
    got, expected = as_judged(actual.ravel(), tolerance), golden.ravel()
    return _wrong_values(got, expected, _narrowed_by_rms(got, expected, tolerance)[0])


def root_mean_square(values: Array) -> float:
    """Of the finite values."""
    flat = values.reshape(-1)
    with np.errstate(all="ignore"):
        if flat.dtype.char in "fd" and 1e-20 < (squares := float(np.einsum("i,i", flat, flat, dtype=float))) < np.inf:
            return float(np.sqrt(squares / flat.size))
    sizes = np.abs(_widened(values))
    sizes = sizes[np.isfinite(sizes)]
    largest = float(sizes.max(initial=0))
    return largest * float(np.sqrt(np.mean((sizes / largest) ** 2))) if largest else 0.0


def _narrowed_by_rms(got: Array, expected: Array, tolerance: Tolerance) -> tuple[Tolerance, str]:
    """If the errors are too large together, each one above `rms` counts as wrong. The text says so."""
    if tolerance.rms is None or not has_leeway(expected, tolerance):
        return tolerance, ""
    rtol, atol = tolerance.at_least
    allowed = max(tolerance.rms, atol + (rtol and rtol * root_mean_square(expected)))
    with np.errstate(all="ignore"):
        errors = got - expected if got.dtype == np.float32 else _distance(got, expected)
    if (found := root_mean_square(errors)) <= allowed:
        return tolerance, ""
    return Tolerance(0, allowed, rms=allowed), f" (the RMS error is {found:.2g}, and {allowed:.2g} is allowed)"


def _wrong_values(got: Array, expected: Array, tolerance: Tolerance) -> tuple[Array, Array]:
    if has_leeway(expected, tolerance):
        return _beyond_tolerance(got, expected, *tolerance.bounds(expected.dtype))
    wrong = np.flatnonzero(got != expected)
    return wrong, _distance(got[wrong], expected[wrong])


def as_judged(actual: Array, tolerance: Tolerance) -> Array:
    return np.clip(actual, 0, 255) if tolerance.clamps_to_pixels and actual.dtype.char in "efd" else actual


def is_inexact(tensor: Array) -> bool:
    return tensor.dtype.kind in "fc" or "float" in tensor.dtype.name


def is_quantized(tensor: Array) -> bool:
    return "int" in tensor.dtype.name and tensor.itemsize <= 2


def has_leeway(golden: Array, tolerance: Tolerance) -> bool:
    """Whether a value may differ from its golden at all."""
    return is_inexact(golden) or (tolerance.rms is not None and is_quantized(golden))


def _beyond_tolerance(got: Array, expected: Array, rtol: float, atol: float) -> tuple[Array, Array]:
    """The positions that are wrong, and by how much each exceeds what is allowed."""
    with np.errstate(all="ignore"):
        if got.dtype == np.float32 and np.abs(got - expected).max(initial=0) < 0.99 * atol:  # as nearly all are
            return np.empty(0, np.intp), np.empty(0)
        got, expected = _widened(got), _widened(expected)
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
    with np.errstate(all="ignore"):
        distance: Array = np.abs(_widened(got) - _widened(expected))
    return distance


def _widened(values: Array) -> Array:
    with np.errstate(all="ignore"):  # a signalling NaN warns
        return values.astype(np.complex128 if values.dtype.kind == "c" else np.float64)


def show(element: object) -> str:
    return repr(str(element)[:80]) if isinstance(element, str) else str(element)
