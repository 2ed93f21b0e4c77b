"""From a model to a case: inputs, goldens, a tolerance, a second opinion, and only then any file in its place."""

import math
import re
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec
import onnx

from epgate.adding.confirm import opinion_of
from epgate.adding.generate import Generator
from epgate.adding.goldens import NoGoldensError, UnknownOpError, from_build, from_reference
from epgate.adding.input_files import given_inputs
from epgate.adding.input_options import read_wishes
from epgate.adding.model import MODEL_FILE, UsersModel, load_model
from epgate.adding.options import Order
from epgate.builds.lanes import DEFAULT_LANE
from epgate.cases import metadata
from epgate.cases.case import Case, CaseFolder, DataSet
from epgate.cases.data_sets import Signature
from epgate.cases.model_file import checker_objection
from epgate.cases.read import read_case
from epgate.cases.write import case_files, check_free, save_case, write_files
from epgate.common.errors import BuildError, EpgateError, FileError
from epgate.common.progress import Notify, Progress
from epgate.common.vocabulary import Outcome
from epgate.engine.build_probe import PlannedBuild, one_build
from epgate.engine.request import Request
from epgate.reports import shell
from epgate.results.addition import Added
from epgate.tensors.compare import difference
from epgate.tensors.tolerance import Tolerance
from epgate.triage.conditioning import TRIALS, measure, outputs_with_nan, too_wide_for

REFERENCE = "reference"


def add_case(order: Order, notify: Notify, progress: Progress) -> Added:
    command = shell.join(["epgate", "run", order.case_path, *(["--build", order.build] if order.build else [])])
    added = Added(order.out, order.seed, command, _stated(order))
    check_free(order.out, overwrite=order.force)
    if order.out.resolve().name.lower().startswith("test_data_set"):
        raise FileError(
            order.out, "is the name of a data set, and add writes a whole case; repeat --inputs for more data sets"
        )
    model = load_model(order.model)
    inputs = _inputs(order, model, added, notify)
    source = None if (order.goldens_from or "").strip().lower() == REFERENCE else order.goldens_from
    trusted, named = (None if spec is None else _build(spec, order, notify) for spec in (source, order.build))
    with tempfile.TemporaryDirectory(prefix="epgate-add-") as scratch:
        draft = CaseFolder(order.out.name, Path(scratch))
        write_files(draft.path, model.files)
        try:
            with progress("Evaluating the reference") as advance:
                of_the_spec = from_reference(model.proto, inputs, advance)
        except NoGoldensError as error:
            if not trusted:
                raise FileError(order.model, _way_out(error, added, draft.path / MODEL_FILE)) from None
            of_the_spec = []
            added.warnings.append([f"The reference {error}, so nothing independent confirms these goldens."])
        added.data_sets = of_the_spec
        if trusted:
            _trust(
                trusted, Case(draft, draft.path / MODEL_FILE, model.proto, tuple(inputs), added.metadata), order, added
            )
        _choose_tolerance(order, model, of_the_spec, added, progress)
        if trusted and of_the_spec:
            _hold_against_the_reference(of_the_spec, trusted.record.build, added)
        files = _own_files(order, model.proto.graph, added)
        write_files(draft.path, files)
        _ask_a_build(named or trusted, read_case(draft), order, added, notify)
    save_case(order.out, {**model.files, **files}, overwrite=order.force)
    return added


def _build(spec: str, order: Order, notify: Notify) -> PlannedBuild:
    return one_build(spec, Request(python=order.python, config=order.config), notify)


def _stated(order: Order) -> metadata.Metadata:
    if not (math.isfinite(order.timeout) and order.timeout > 0):
        raise EpgateError(f"the timeout must be a number of seconds above zero, not {order.timeout:g}")
    numbers = []
    for text in (part.strip() for each in order.prs for part in each.split(",")):
        found = re.fullmatch(r"#?([1-9][0-9]{0,8})|\S*github\.com/microsoft/onnxruntime/pull/([0-9]{1,9})\b\S*", text)
        if not found:
            raise EpgateError(f"--pr {text}: give the number of a pull request of microsoft/onnxruntime, or its link")
        numbers.append(int(found[1] or found[2]))
    try:
        fixed_by = tuple(dict.fromkeys(numbers))
        return metadata.Metadata(
            purpose=order.purpose, fixed_by=fixed_by, goldens=REFERENCE, rtol=order.rtol, atol=order.atol
        )
    except ValueError as error:
        raise EpgateError(str(error)) from None


def _inputs(order: Order, model: UsersModel, added: Added, notify: Notify) -> list[DataSet]:
    signature = Signature(model.proto.graph)
    wishes = read_wishes(signature, order.dims, order.shapes, order.ranges, order.values)
    given = given_inputs(order.inputs, signature, notify)
    if given and order.data_sets not in (None, len(given)):
        raise EpgateError(f"--data-sets asks for {order.data_sets}, but --inputs gives {len(given)}")
    required = [value.name for value in signature.required if not value.type.HasField("optional_type")]
    for number, feed in enumerate(given):
        if clash := sorted(wishes.inputs & feed.keys()):
            raise EpgateError(
                f"the input {clash[0]!r} comes from a file, so --shape, --range and --value cannot set it"
            )
        if not order.fill and (missing := [name for name in required if name not in {*feed, *wishes.inputs}]):
            raise EpgateError(
                f"--inputs {' '.join(order.inputs)}: data set {number} has no value for "
                f"{', '.join(map(repr, missing))}; give --inputs NAME=FILE, or --fill to generate what is missing"
            )
    count = order.data_sets or max(map(len, wishes.dims.values()), default=1)
    data_sets = []
    for number, feed in enumerate(given or [{}] * count):
        generator = Generator(model.proto, wishes, order.seed, number)
        data_sets.append(DataSet(f"test_data_set_{number}", generator.complete(feed), {}))
        added.origins, added.assumed = generator.origins | added.origins, generator.assumed | added.assumed
    return data_sets


def _way_out(error: NoGoldensError, added: Added, model_file: Path) -> str:
    lines = [f"the reference {error}."]
    if objection := checker_objection(model_file):
        return f"{lines[0]}\nONNX's checker calls the model invalid, so mend that first: {objection[:500]}"
    if added.origins and not isinstance(error, UnknownOpError):
        lines.append("The generated inputs may not suit it: give --inputs, or set --dim, --shape, --range or --value.")
    elif not isinstance(error, UnknownOpError):
        lines.append("Check that the inputs are valid for this model.")
    return "\n".join(
        [*lines, "To take the goldens from a build that you trust, add --goldens-from SPEC (say, latest)."]
    )


def _trust(trusted: PlannedBuild, case: Case, order: Order, added: Added) -> None:
    installation, record = trusted.installation, trusted.record
    try:
        added.data_sets, fallback = from_build(case, installation, order.timeout)
    except NoGoldensError as error:
        raise FileError(
            order.model, f"{record.build} {error}".replace(str(case.model_file), str(order.model))
        ) from None
    if fallback:
        added.warnings.append([f"The goldens are not all from the provider of {record.build}: {fallback}"])
    name = record.build if record.version in record.build else f"{record.build} ({record.version})"
    added.metadata = msgspec.structs.replace(added.metadata, goldens=name)


def _choose_tolerance(
    order: Order, model: UsersModel, of_the_spec: Sequence[DataSet], added: Added, progress: Progress
) -> None:
    if order.atol is not None:
        added.tolerance_basis = "as given"
    elif not of_the_spec:
        added.tolerance_basis = "not measured, since the reference cannot evaluate the model"
    else:
        with progress("Measuring the effect of rounding") as advance:
            found = measure(model.proto, of_the_spec, order.rtol, advance)
        added.metadata = msgspec.structs.replace(added.metadata, rtol=found.rtol, atol=found.atol)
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
    tolerance = Tolerance(added.metadata.rtol, added.metadata.atol)
    if wide := too_wide_for(added.data_sets, tolerance):
        typical = ", ".join(f"{name!r} (typically {size:.2g})" for name, size in list(wide.items())[:5])
        added.warnings.append(
            [
                f"The tolerance is so wide that the case catches only gross faults in {typical}.",
                "It still catches errors, crashes and wrong shapes. For finer faults, add a small part of the model.",
            ]
        )
    if added.origins and (names := outputs_with_nan(added.data_sets)):
        added.warnings.append(
            [f"The goldens of {', '.join(map(repr, names))} hold NaN. Try --range, or real --inputs."]
        )


def _hold_against_the_reference(of_the_spec: Sequence[DataSet], build: str, added: Added) -> None:
    def differences() -> Iterator[str]:
        tolerance = Tolerance(added.metadata.rtol, added.metadata.atol)
        for trusted, spec in zip(added.data_sets, of_the_spec, strict=True):
            for name, value in trusted.goldens.items():
                if found := difference(value, spec.goldens[name], tolerance):
                    yield f"{trusted.name}, output {name!r}: {found}"

    if first := next(differences(), None):
        added.warnings.append(
            [
                f"{build} and the reference disagree: {first}",
                f"The goldens are those of {build}. If it has a bug, the case now demands that bug of every build.",
                "Unless you know it to be right, add the case again with --force and without --goldens-from.",
            ]
        )
    else:
        added.agreeing.append("the reference")


def _own_files(order: Order, graph: onnx.GraphProto, added: Added) -> dict[str, bytes]:
    """All but the model, which is copied as it is."""
    declarations = onnx.ModelProto(graph=onnx.GraphProto(input=graph.input, output=graph.output))
    try:
        files = case_files(declarations, added.data_sets, added.metadata)
    except (TypeError, ValueError) as error:
        raise FileError(order.model, f"has a value that a case cannot hold: {error}") from None
    del files[MODEL_FILE]
    return files


def _ask_a_build(ready: PlannedBuild | None, case: Case, order: Order, added: Added, notify: Notify) -> None:
    try:
        ready = ready or _build(DEFAULT_LANE, order, notify)
    except BuildError as error:
        added.warnings.append([f"No build has confirmed the goldens: {error}"])
        return
    label = ready.record.version if ready.record.build == DEFAULT_LANE else ready.record.build
    notify(f"Running the case on {label} ...")
    opinion = opinion_of(ready.installation, label, case, order.timeout)
    for verdict in opinion.verdicts.values():
        if verdict.outcome is Outcome.INVALID:
            raise FileError(order.model, verdict.detail.removeprefix(str(case.folder.path)).partition(": ")[2])
    if opinion.agrees:
        added.agreeing.append(label)
        return
    source = "The reference" if added.metadata.goldens == REFERENCE else f"The goldens of {added.metadata.goldens}"
    lines = opinion.warning(source, order.case_path)
    added.warnings.append([line.replace(str(case.folder.path), order.case_path) for line in lines])
