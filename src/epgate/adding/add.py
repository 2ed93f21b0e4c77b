"""The steps of `add`: inputs, goldens, a tolerance, a run on a build, and only then the case's files."""

import math
import re
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec
import onnx

from epgate.adding.confirm import confirm
from epgate.adding.generate import Generator
from epgate.adding.goldens import NoGoldensError, UnknownOpError, from_build, from_reference
from epgate.adding.input_files import read_inputs
from epgate.adding.input_options import read_input_options
from epgate.adding.model import MODEL_FILE, SourceModel, load_model
from epgate.adding.options import AddOptions
from epgate.adding.summary import Added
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
from epgate.reference.rounding.tolerances import TRIALS, measure, outputs_with_nan, too_wide_for
from epgate.reports import shell
from epgate.tensors.compare import difference
from epgate.tensors.tolerance import Tolerance

REFERENCE = "reference"


def add_case(options: AddOptions, notify: Notify, progress: Progress) -> Added:
    command = shell.join(["epgate", "run", options.case_path, *(["--build", options.build] if options.build else [])])
    added = Added(options.out, options.seed, command, _stated_metadata(options))
    check_free(options.out, overwrite=options.force)
    if options.out.resolve().name.lower().startswith("test_data_set"):
        raise FileError(
            options.out, "is the name of a data set, and add writes a whole case; repeat --inputs for more data sets"
        )
    model = load_model(options.model)
    inputs = _inputs(options, model, added, notify)
    source = None if (options.goldens_from or "").strip().lower() == REFERENCE else options.goldens_from
    trusted, named = (None if spec is None else _build(spec, options, notify) for spec in (source, options.build))
    with tempfile.TemporaryDirectory(prefix="epgate-add-") as scratch:
        draft = CaseFolder(options.out.name, Path(scratch))
        write_files(draft.path, model.files)
        try:
            with progress("Evaluating the reference") as advance:
                by_reference = from_reference(model.proto, inputs, advance)
        except NoGoldensError as error:
            if not trusted:
                raise FileError(options.model, _with_remedy(error, added, draft.path / MODEL_FILE)) from None
            by_reference = []
            added.warnings.append([f"The reference {error}, so nothing independent confirms these goldens."])
        added.data_sets = by_reference
        if trusted:
            _take_goldens(
                trusted,
                Case(draft, draft.path / MODEL_FILE, model.proto, tuple(inputs), added.metadata),
                options,
                added,
            )
        _choose_tolerance(options, model, by_reference, added, progress)
        if trusted and by_reference:
            _compare_with_reference(by_reference, trusted.record.build, added)
        files = _own_files(options, model.proto.graph, added)
        write_files(draft.path, files)
        _confirm_on_build(named or trusted, read_case(draft), options, added, notify)
    save_case(options.out, {**model.files, **files}, overwrite=options.force)
    return added


def _build(spec: str, options: AddOptions, notify: Notify) -> PlannedBuild:
    return one_build(spec, Request(python=options.python, config=options.config), notify)


def _stated_metadata(options: AddOptions) -> metadata.Metadata:
    if not (math.isfinite(options.timeout) and options.timeout > 0):
        raise EpgateError(f"the timeout must be a number of seconds above zero, not {options.timeout:g}")
    numbers = []
    for text in (part.strip() for each in options.prs for part in each.split(",")):
        found = re.fullmatch(r"#?([1-9][0-9]{0,8})|\S*github\.com/microsoft/onnxruntime/pull/([0-9]{1,9})\b\S*", text)
        if not found:
            raise EpgateError(f"--pr {text}: give the number of a pull request of microsoft/onnxruntime, or its link")
        numbers.append(int(found[1] or found[2]))
    try:
        fixed_by = tuple(dict.fromkeys(numbers))
        return metadata.Metadata(
            purpose=options.purpose, fixed_by=fixed_by, goldens=REFERENCE, rtol=options.rtol, atol=options.atol
        )
    except ValueError as error:
        raise EpgateError(str(error)) from None


def _inputs(options: AddOptions, model: SourceModel, added: Added, notify: Notify) -> list[DataSet]:
    signature = Signature(model.proto.graph)
    input_options = read_input_options(signature, options.dims, options.shapes, options.ranges, options.values)
    from_files = read_inputs(options.inputs, signature, notify)
    if from_files and options.data_sets not in (None, len(from_files)):
        raise EpgateError(f"--data-sets asks for {options.data_sets}, but --inputs gives {len(from_files)}")
    required = [value.name for value in signature.required if not value.type.HasField("optional_type")]
    for number, feed in enumerate(from_files):
        if clash := sorted(input_options.inputs & feed.keys()):
            raise EpgateError(
                f"the input {clash[0]!r} comes from a file, so --shape, --range and --value cannot set it"
            )
        if not options.fill and (missing := [name for name in required if name not in {*feed, *input_options.inputs}]):
            raise EpgateError(
                f"--inputs {' '.join(options.inputs)}: data set {number} has no value for "
                f"{', '.join(map(repr, missing))}; give --inputs NAME=FILE, or --fill to generate what is missing"
            )
    count = options.data_sets or max(map(len, input_options.dims.values()), default=1)
    data_sets = []
    for number, feed in enumerate(from_files or [{}] * count):
        generator = Generator(model.proto, input_options, options.seed, number)
        data_sets.append(DataSet(f"test_data_set_{number}", generator.complete(feed), {}))
        added.origins, added.assumed = generator.origins | added.origins, generator.assumed | added.assumed
    return data_sets


def _with_remedy(error: NoGoldensError, added: Added, model_file: Path) -> str:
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


def _take_goldens(trusted: PlannedBuild, case: Case, options: AddOptions, added: Added) -> None:
    installation, record = trusted.installation, trusted.record
    try:
        added.data_sets, fallback = from_build(case, installation, options.timeout)
    except NoGoldensError as error:
        raise FileError(
            options.model, f"{record.build} {error}".replace(str(case.model_file), str(options.model))
        ) from None
    if fallback:
        added.warnings.append([f"The goldens are not all from the provider of {record.build}: {fallback}"])
    name = record.build if record.version in record.build else f"{record.build} ({record.version})"
    added.metadata = msgspec.structs.replace(added.metadata, goldens=name)


def _choose_tolerance(
    options: AddOptions, model: SourceModel, by_reference: Sequence[DataSet], added: Added, progress: Progress
) -> None:
    if options.atol is not None:
        added.tolerance_basis = "as given"
    elif not by_reference:
        added.tolerance_basis = "not measured, since the reference cannot evaluate the model"
    else:
        with progress("Measuring the effect of rounding") as advance:
            found = measure(model.proto, by_reference, options.rtol, advance)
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


def _compare_with_reference(by_reference: Sequence[DataSet], build: str, added: Added) -> None:
    def differences() -> Iterator[str]:
        tolerance = Tolerance(added.metadata.rtol, added.metadata.atol)
        for trusted, spec in zip(added.data_sets, by_reference, strict=True):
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


def _own_files(options: AddOptions, graph: onnx.GraphProto, added: Added) -> dict[str, bytes]:
    """Encodes the data sets and the metadata. The model is copied as it is."""
    declarations = onnx.ModelProto(graph=onnx.GraphProto(input=graph.input, output=graph.output))
    try:
        files = case_files(declarations, added.data_sets, added.metadata)
    except (TypeError, ValueError) as error:
        raise FileError(options.model, f"has a value that a case cannot hold: {error}") from None
    del files[MODEL_FILE]
    return files


def _confirm_on_build(
    ready: PlannedBuild | None, case: Case, options: AddOptions, added: Added, notify: Notify
) -> None:
    try:
        ready = ready or _build(DEFAULT_LANE, options, notify)
    except BuildError as error:
        added.warnings.append([f"No build has confirmed the goldens: {error}"])
        return
    label = ready.record.version if ready.record.build == DEFAULT_LANE else ready.record.build
    notify(f"Running the case on {label} ...")
    confirmation = confirm(ready.installation, label, case, options.timeout)
    for verdict in confirmation.verdicts.values():
        if verdict.outcome is Outcome.INVALID:
            raise FileError(options.model, verdict.detail.removeprefix(str(case.folder.path)).partition(": ")[2])
    if confirmation.agrees:
        added.agreeing.append(label)
        return
    source = "The reference" if added.metadata.goldens == REFERENCE else f"The goldens of {added.metadata.goldens}"
    lines = confirmation.warning(source, options.case_path)
    added.warnings.append([line.replace(str(case.folder.path), options.case_path) for line in lines])
