"""What a failure leaves in the results file, so that a report can show it with no case and no build at hand."""

import hashlib
from typing import Annotated

import msgspec
import numpy as np

from epgate.cases.outline import Outline, canonical, outline_of
from epgate.common.described import doc
from epgate.tensors.compare import difference, show, wrong_values
from epgate.tensors.picture import Picture, Spread, picture_of_both, picture_of_errors, spreads
from epgate.tensors.proto import GraphProto
from epgate.tensors.tolerance import Tolerance
from epgate.tensors.values import Array, Value, describe, type_name

_WORST_KEPT = 8


class WrongValue(msgspec.Struct, frozen=True):
    """The values are text, since JSON has no NaN, no infinity and no exact 64-bit integer."""

    index: Annotated[tuple[int, ...], doc("Its place in the tensor.")]
    golden: Annotated[str, doc("The right value.")]
    actual: Annotated[str, doc("The build's value.")]


class WrongOutput(msgspec.Struct, frozen=True, omit_defaults=True):
    """The first output that differs from its golden."""

    data_set: Annotated[str, doc("The data set's name.")]
    name: Annotated[str, doc("The output's name.")]
    golden: Annotated[str, doc("The golden's type and shape.")]
    actual: Annotated[str, doc("The type and shape that the build gave.")]
    wrong: Annotated[int, doc("How many values differ. 0 if the type or the shape does.")] = 0
    worst: Annotated[tuple[WrongValue, ...], doc("The worst values, the worst first.")] = ()
    spreads: Annotated[tuple[Spread, ...], doc("Where the wrong values lie along each axis.")] = ()
    picture: Annotated[Picture | None, doc("A plane of the tensor.")] = None


class FailureEvidence(msgspec.Struct, frozen=True, omit_defaults=True):
    """What a report shows of a failure."""

    output: Annotated[WrongOutput | None, doc("The first output that differs.")] = None
    optimized: Annotated[Outline | None, doc("The graph that broke a `rewrites` contract.")] = None

    def key(self) -> str:
        """Equal failures, at any level and on any build, have one key."""
        return hashlib.sha256(msgspec.json.encode(self)).hexdigest()[:16]


def evidence_of_graph(optimized: GraphProto) -> FailureEvidence:
    return FailureEvidence(optimized=canonical(outline_of(optimized)))


def evidence_of_output(data_set: str, name: str, actual: Value, golden: Value, tolerance: Tolerance) -> FailureEvidence:
    """Of a sequence or a map, it is the first element that differs."""
    for key, got, expected in _elements(actual, golden):
        if difference(got, expected, tolerance):
            return evidence_of_output(data_set, f"{name}[{key!r}]", got, expected, tolerance)
    output = WrongOutput(data_set, name, describe(golden), describe(actual))
    if isinstance(actual, np.ndarray) and isinstance(golden, np.ndarray):
        output = _with_values(output, actual, golden, tolerance)
    return FailureEvidence(output)


def _elements(actual: Value, golden: Value) -> list[tuple[object, Value, Value]]:
    if isinstance(actual, list) and isinstance(golden, list) and len(actual) == len(golden):
        return [(index, actual[index], expected) for index, expected in enumerate(golden)]
    if isinstance(actual, dict) and isinstance(golden, dict) and actual.keys() == golden.keys():
        return [(key, actual[key], expected) for key, expected in golden.items()]
    return []


def _with_values(output: WrongOutput, actual: Array, golden: Array, tolerance: Tolerance) -> WrongOutput:
    if actual.shape != golden.shape or type_name(actual) != type_name(golden):
        return msgspec.structs.replace(output, picture=picture_of_both(actual, golden))
    wrong, badness = wrong_values(actual, golden, tolerance)
    badness = np.where(np.isnan(badness), np.inf, badness)
    indices = [tuple(map(int, np.unravel_index(position, golden.shape))) for position in wrong[_worst(badness)]]
    return msgspec.structs.replace(
        output,
        wrong=wrong.size,
        worst=tuple(WrongValue(index, show(golden[index]), show(actual[index])) for index in indices),
        spreads=spreads(golden.shape, wrong),
        picture=picture_of_errors(actual, golden, wrong, badness) if golden.size > 1 else None,
    )


def _worst(badness: Array) -> list[int]:
    """Worst first, and of equals the first. It takes a few passes, where sorting a large tensor takes seconds."""
    left, found = badness.copy(), []
    for _ in range(min(_WORST_KEPT, left.size)):
        found.append(int(np.argmax(left)))
        left[found[-1]] = -np.inf
    return found
