"""The tolerances of a new case, and what they leave it unable to catch."""

from collections.abc import Mapping
from dataclasses import replace

import msgspec

from epgate.adding.evaluation import Evaluator
from epgate.adding.options import AddOptions
from epgate.adding.summary import Added
from epgate.cases.case import Case, DataSet
from epgate.cases.metadata import OutputTolerance
from epgate.common.errors import FileError
from epgate.common.progress import Advance
from epgate.common.vocabulary import Level
from epgate.guest.protocol import Settings
from epgate.reference.rounding.networks import NetworkRounding
from epgate.reference.rounding.noise import OtherRounding
from epgate.reference.rounding.tolerances import (
    TIGHT_RTOL,
    TRIALS,
    Conditioning,
    measure_with,
    outputs_with_nan,
    too_wide_for,
)
from epgate.runner import Runner
from epgate.tensors.compare import is_inexact
from epgate.tensors.values import Value, tensors_in

_TRIALS_OF_SEGMENTS = 3
"""Fewer than for a whole model, since nothing in a segment spreads a rare tipped value."""
_TOO_WIDE_TO_BITE = 0.005
"""As a share of an output's typical size. A dropped bias can move an output by as little."""


def measure(
    case: Case, evaluator: Evaluator, rtol: float | None, advance: Advance, *, of_segments: bool = False
) -> Conditioning:
    """How far other rounding moves the reference's outputs, which must be the case's goldens."""
    noise = NetworkRounding(case.model.graph)
    compute = evaluator.of(case.model, noise.hook)

    def evaluate(inputs: Mapping[str, Value]) -> dict[str, Value]:
        return compute(noise.moved_inputs(inputs), None)

    trials = _TRIALS_OF_SEGMENTS if of_segments else TRIALS
    return measure_with(evaluate, case.data_sets, rtol, advance, trials=trials, takes_steps=of_segments)


def measure_on_build(case: Case, runner: Runner, rtol: float | None, advance: Advance) -> Conditioning:
    """How far the build that gave the goldens moves them when its inputs are rounded another way."""
    noise, names = OtherRounding(), [output.name for output in case.model.graph.output]

    def evaluate(inputs: Mapping[str, Value]) -> dict[str, Value]:
        moved = replace(case, data_sets=(DataSet("moved", noise.moved_inputs(inputs), {}),))
        run = runner.run_once(moved, Settings(Level.NONE))
        return noise.moved_inputs(dict(zip(names, run.outputs[0], strict=True)))

    return measure_with(evaluate, case.data_sets, rtol, advance)


def with_stated_tolerance(case: Case) -> Case:
    """The case with the `rtol` that a measurement would give, beside the user's `atol`."""
    floats = [g for g in tensors_in([each.goldens for each in case.data_sets]) if is_inexact(g)]
    if case.metadata.rtol is not None or any(golden.itemsize < 4 for golden in floats):
        return case
    return replace(case, metadata=msgspec.structs.replace(case.metadata, rtol=TIGHT_RTOL))


def with_measured_tolerance(case: Case, found: Conditioning) -> Case:
    """The case's own is the widest of its outputs', for tools that read no other."""
    own = {name: OutputTolerance(each.rtol, each.atol) for name, each in found.by_output.items()}
    changes = {"rtol": found.rtol, "atol": found.atol, "tolerances": own if len(own) > 1 else {}, "modes": True}
    return replace(case, metadata=msgspec.structs.replace(case.metadata, **changes))


def needs_segments(case: Case, found: Conditioning) -> bool:
    return bool(found.unstable or too_wide_for(case.data_sets, case.tolerance_of, _TOO_WIDE_TO_BITE))


def with_unstable_outputs(case: Case, found: Conditioning, added: Added) -> Case:
    """Leaves each output that rounding upsets to the segment that ends in it, and warns of any other."""
    stated = case.metadata
    judged = {segment.output for segment in stated.segments if not segment.unstable}
    if left := [name for name in found.unstable if name not in judged]:
        added.warnings.append(
            [
                f"Rounding alone changes the shape, integers or NaNs of {', '.join(map(repr, left))}.",
                "No tolerance covers that, so a correct build may fail. Try other --inputs, or another --seed.",
            ]
        )
    own = {name: OutputTolerance(unstable=True) for name in found.unstable if name in judged}
    return replace(case, metadata=msgspec.structs.replace(stated, tolerances=stated.tolerances | own))


def review_tolerance(options: AddOptions, case: Case, added: Added) -> None:
    """Refuses a tolerance that zeros would pass, and warns of one that only gross faults would fail."""
    if largest := case.largest_golden_if_zeros_pass():
        raise FileError(
            options.model,
            f"would pass with zeros for every output: the largest golden is {largest:.3g}, and the tolerance is "
            f"{added.tolerance_basis}.\n"
            "Give a smaller --atol (0 for tiny values), other inputs, or a part of the model.",
        )
    if not case.metadata.segments and (wide := too_wide_for(case.data_sets, case.tolerance_of)):
        typical = ", ".join(f"{name!r} (typically {size:.2g})" for name, size in list(wide.items())[:5])
        added.warnings.append(
            [
                f"The tolerance is so wide that the case catches only gross faults in {typical}.",
                "It still catches errors, crashes and wrong shapes. For finer faults, add a small part of the model.",
            ]
        )
    if added.origins and (names := outputs_with_nan(case.data_sets)):
        added.warnings.append(
            [f"The goldens of {', '.join(map(repr, names))} hold NaN. Try --range, or real --inputs."]
        )
