"""Cuts a case into segments, and measures the tolerance of each on the reference."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

import msgspec
import numpy as np

from epgate.adding.cuts import Cut, cuts_in
from epgate.adding.evaluation import Evaluator
from epgate.adding.randomness import random_ops_in
from epgate.adding.tolerance import measure
from epgate.cases.case import Case
from epgate.cases.metadata import Segment
from epgate.cases.segments import segments_of
from epgate.common.progress import Progress
from epgate.reference.rounding.tolerances import Conditioning, rounded_up
from epgate.tensors.compare import is_inexact, is_quantized, root_mean_square
from epgate.tensors.values import Array, Value

_STEPS = 1.5
_TIPPED_SHARE, _TIPPED_VALUES = 0.001, 3
"""An integer kernel rounds its sums in a way of its own, so this many quantized values may be a step off."""
_TIPPED_BY_A_TABLE = 0.5
_LEAST_RMS = 1e-5
"""As a share of the values' own. Kernels approximate functions such as tanh and erf to about a tenth of that."""


def with_segments(case: Case, evaluator: Evaluator, progress: Progress) -> Case:
    """The case with segments, or as it is if there is no place to cut."""
    cuts, outputs = cuts_in(case.model.graph), {output.name for output in case.model.graph.output}
    if all(cut.tensor in outputs for cut in cuts):
        return case
    with progress("Cutting the model into segments") as advance:
        compute, names = evaluator.of(case.model), [name for cut in cuts for name in (cut.tensor, cut.scale) if name]
        values = []
        for each in case.data_sets:
            values.append(compute(each.inputs, names))
            advance(len(values), len(case.data_sets))
        again = compute(case.data_sets[0].inputs, names) if random_ops_in(case.model) else values[0]
    cuts = [cut for cut in cuts if _can_end_a_segment(cut.tensor, values, again, is_output=cut.tensor in outputs)]
    if all(cut.tensor in outputs for cut in cuts):
        return case
    fed = [{cut.tensor: np.asarray(own[cut.tensor]) for cut in cuts} for own in values]
    data_sets = tuple(replace(each, segments=own) for each, own in zip(case.data_sets, fed, strict=True))
    case = _with(replace(case, data_sets=data_sets), [Segment(output=cut.tensor, fed_at=cut.fed_at) for cut in cuts])
    with progress("Measuring the effect of rounding in each segment") as advance:
        found = measure(segments_of(case), evaluator, None, advance, of_segments=True)
    return _with(case, [_measured(cut, [own[cut.tensor] for own in fed], _step_of(cut, values), found) for cut in cuts])


def _with(case: Case, segments: Sequence[Segment]) -> Case:
    return replace(case, metadata=msgspec.structs.replace(case.metadata, segments=tuple(segments)))


def _can_end_a_segment(
    name: str, values: Sequence[Mapping[str, Value]], again: Mapping[str, Value], *, is_output: bool
) -> bool:
    """It is a tensor of one rank, which no random node has a part in. Within the model, it is one that is rounded."""
    tensors = [value for each in values if isinstance(value := each[name], np.ndarray)]
    if len(tensors) < len(values) or len({tensor.ndim for tensor in tensors}) > 1:
        return False
    is_rounded = is_inexact(tensors[0]) or is_quantized(tensors[0])
    is_steady = again is values[0] or np.array_equal(np.asarray(again[name]), tensors[0])
    return is_steady and (is_output or is_rounded)


def _step_of(cut: Cut, values: Sequence[Mapping[str, Value]]) -> float:
    """The distance between two quantized values, or 0 for a tensor that is not quantized."""
    if cut.scale:
        return max(float(np.asarray(each[cut.scale]).max()) for each in values)
    return float(is_quantized(np.asarray(values[0][cut.tensor])))


def _measured(cut: Cut, tensors: Sequence[Array], step: float, found: Conditioning) -> Segment:
    segment = Segment(output=cut.tensor, fed_at=cut.fed_at, unstable=cut.tensor in found.unstable)
    if segment.unstable or not (tolerance := found.by_output.get(cut.tensor)):
        return segment
    fewest = min(tensor.size or math.inf for tensor in tensors)
    tipped = step * math.sqrt((_TIPPED_BY_A_TABLE if cut.is_from_a_table else _TIPPED_SHARE) + _TIPPED_VALUES / fewest)
    least = max(_LEAST_RMS * max(map(root_mean_square, tensors)), tipped)
    atol = max(tolerance.atol or 0, _STEPS * step, least)
    rms = max(found.rms.get(cut.tensor, 0), least, min(atol, _LEAST_RMS / 10))
    return msgspec.structs.replace(
        segment, rtol=tolerance.bounds(tensors[0].dtype)[0], atol=rounded_up(atol), rms=rounded_up(rms)
    )
