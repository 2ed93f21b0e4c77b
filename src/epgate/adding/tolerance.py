"""The tolerances of a new case, and what they leave it unable to catch."""

from collections.abc import Sequence

import onnx
from msgspec.structs import replace

from epgate.adding.options import AddOptions
from epgate.adding.summary import Added
from epgate.cases.case import Case, DataSet
from epgate.cases.metadata import OutputTolerance
from epgate.common.errors import FileError
from epgate.common.progress import Progress
from epgate.reference.rounding.tolerances import TRIALS, measure, outputs_with_nan, too_wide_for


def choose_tolerance(
    options: AddOptions, model: onnx.ModelProto, by_reference: Sequence[DataSet], added: Added, progress: Progress
) -> None:
    if options.atol is not None:
        added.tolerance_basis = "as given"
        return
    if not by_reference:
        added.tolerance_basis = "not measured, since the reference cannot evaluate the model"
        return
    with progress("Measuring the effect of rounding") as advance:
        found = measure(model, by_reference, options.rtol, advance)
    own = {name: OutputTolerance(each.rtol, each.atol) for name, each in found.by_output.items()}
    # The case's own is the widest, for tools that read no other.
    added.metadata = replace(
        added.metadata, rtol=found.rtol, atol=found.atol, tolerances=own if len(own) > 1 else {}, modes=True
    )
    added.tolerance_basis = (
        f"measured: other rounding moves the reference's outputs by up to {found.spread:.2g} ({TRIALS} trials)"
    )
    if found.unstable:
        added.warnings.append(
            [
                f"Rounding alone changes the shape, integers or NaNs of {', '.join(map(repr, found.unstable))}.",
                "No tolerance covers that, so a correct build may fail. Try other --inputs, or another --seed.",
            ]
        )


def review_tolerance(options: AddOptions, case: Case, added: Added) -> None:
    """Refuses a tolerance that zeros would pass, and warns of one that only gross faults would fail."""
    if largest := case.largest_golden_if_zeros_pass():
        raise FileError(
            options.model,
            f"would pass with zeros for every output: the largest golden is {largest:.3g}, and the tolerance is "
            f"{added.tolerance_basis}.\n"
            "Give a smaller --atol (0 for tiny values), other inputs, or a part of the model.",
        )
    if wide := too_wide_for(case.data_sets, case.tolerance_of):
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
