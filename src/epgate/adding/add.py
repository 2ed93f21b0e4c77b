"""The steps of `add`: inputs, goldens, a tolerance, a run on a build, and only then the case's files."""

import itertools
import math
import re
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import msgspec
import onnx

from epgate.adding.confirm import confirm
from epgate.adding.constant_outputs import constant_outputs
from epgate.adding.goldens import NoGoldensError, UnknownOpError, from_build, from_reference
from epgate.adding.inputs import Inputs
from epgate.adding.model import MODEL_FILE, load_model
from epgate.adding.options import AddOptions
from epgate.adding.summary import Added
from epgate.adding.tolerance import choose_tolerance, review_tolerance
from epgate.builds.lanes import DEFAULT_LANE
from epgate.cases import metadata
from epgate.cases.case import Case, CaseFolder, DataSet
from epgate.cases.model_file import checker_objection
from epgate.cases.read import read_case
from epgate.cases.write import case_files, check_free, save_case, write_files
from epgate.common.errors import BuildError, EpgateError, FileError
from epgate.common.progress import Advance, Notify, Progress
from epgate.common.vocabulary import Outcome
from epgate.engine.build_probe import PlannedBuild, one_build
from epgate.engine.request import Request
from epgate.reports import shell
from epgate.tensors.compare import difference

REFERENCE = "reference"

_REDRAWS = 4


def add_case(options: AddOptions, notify: Notify, progress: Progress) -> Added:
    command = shell.join(["epgate", "run", options.case_path, *(["--build", options.build] if options.build else [])])
    added = Added(options.out, options.seed, command, _stated_metadata(options))
    check_free(options.out, overwrite=options.force)
    if options.out.resolve().name.lower().startswith("test_data_set"):
        raise FileError(
            options.out, "is the name of a data set, and add writes a whole case; repeat --inputs for more data sets"
        )
    model = load_model(options.model)
    inputs = Inputs(model.proto, options, notify)
    added.data_sets = inputs.data_sets()
    added.origins, added.assumed = inputs.origins, inputs.assumed
    source = None if (options.goldens_from or "").strip().lower() == REFERENCE else options.goldens_from
    trusted, named = (None if spec is None else _build(spec, options, notify) for spec in (source, options.build))
    with tempfile.TemporaryDirectory(prefix="epgate-add-") as scratch:
        folder = CaseFolder(options.out.name, Path(scratch))
        write_files(folder.path, model.files)
        if not options.refused:
            draft = Case(folder, folder.path / MODEL_FILE, model.proto, tuple(added.data_sets), added.metadata)
            _add_goldens(draft, inputs, trusted, options, added, progress)
        files = _own_files(options, model.proto.graph, added)
        write_files(folder.path, files)
        _confirm_on_build(named or trusted, read_case(folder), options, added, notify)
    save_case(options.out, {**model.files, **files}, overwrite=options.force)
    return added


def _add_goldens(
    draft: Case, inputs: Inputs, trusted: PlannedBuild | None, options: AddOptions, added: Added, progress: Progress
) -> None:
    """Gives the data sets their goldens, and the case its tolerances."""
    try:
        with progress("Evaluating the reference") as advance:
            added.data_sets = by_reference = _by_reference(draft, inputs, advance)
    except NoGoldensError as error:
        if not trusted:
            raise FileError(options.model, _with_remedy(error, added, draft.model_file)) from None
        by_reference = []
        added.warnings.append([f"The reference {error}, so nothing independent confirms these goldens."])
    if trusted:
        _take_goldens(trusted, replace(draft, data_sets=tuple(added.data_sets)), options, added)
    _review_goldens(draft.model.graph, inputs, options, added)
    choose_tolerance(options, draft.model, by_reference, added, progress)
    case = replace(draft, data_sets=tuple(added.data_sets), metadata=added.metadata)
    review_tolerance(options, case, added)
    if trusted and by_reference:
        _compare_with_reference(case, by_reference, trusted.record.build, added)


def _by_reference(draft: Case, inputs: Inputs, advance: Advance) -> list[DataSet]:
    """The data sets with their goldens. While an output is constant, the last one is drawn again a few times."""
    *others, last = data_sets = from_reference(draft.model, draft.data_sets, advance)
    redrawn = itertools.islice(inputs.others_than(data_sets[0], len(others)), _REDRAWS)
    while constant_outputs(draft.model.graph, [*others, last], inputs.chosen_by_us):
        if (another := next(redrawn, None)) is None:
            return data_sets
        [last] = from_reference(draft.model, [another], advance)
    return [*others, last]


def _review_goldens(graph: onnx.GraphProto, inputs: Inputs, options: AddOptions, added: Added) -> None:
    for name, how, may_be_chance in constant_outputs(graph, added.data_sets, inputs.chosen_by_us):
        finding = f"the goldens of {name!r} are {how}, so a runtime could pass without computing them."
        if not (options.allow_constant or may_be_chance):
            remedy = "Give real --inputs, or a --range that suits the model. To keep them, add --allow-constant."
            raise FileError(options.model, f"with the generated inputs, {finding}\n{remedy}")
        added.warnings.append([f"With the generated inputs, {finding}"])
    if len(added.data_sets) == 1 and options.inputs:
        added.advice = "A second data set with other values would catch a session that repeats its first answer."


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
    if options.refused and (options.goldens_from, options.rtol, options.atol) != (None, None, None):
        raise EpgateError("a case that must be --refused has no goldens, so it takes no --goldens-from or tolerance")
    entries = {key.strip(): value.strip() for key, _, value in (text.partition("=") for text in options.session)}
    if not all(key and value for key, value in entries.items()):
        raise EpgateError("write each --session as KEY=VALUE, as in session.disable_prepacking=1")
    try:
        return metadata.Metadata(
            purpose=options.purpose,
            fixed_by=tuple(dict.fromkeys(numbers)),
            goldens="" if options.refused else REFERENCE,
            rtol=options.rtol,
            atol=options.atol,
            refused=options.refused,
            session=dict(entries),
        )
    except ValueError as error:
        raise EpgateError(str(error)) from None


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


def _compare_with_reference(case: Case, by_reference: Sequence[DataSet], build: str, added: Added) -> None:
    def differences() -> Iterator[str]:
        for trusted, spec in zip(case.data_sets, by_reference, strict=True):
            for name, value in trusted.goldens.items():
                if found := difference(value, spec.goldens[name], case.tolerance_of(name)):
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
        added.refusal = confirmation.refusal.replace(str(case.folder.path), options.case_path)
        return
    source = "The reference" if added.metadata.goldens == REFERENCE else f"The goldens of {added.metadata.goldens}"
    lines = confirmation.warning(None if options.refused else source, options.case_path)
    added.warnings.append([line.replace(str(case.folder.path), options.case_path) for line in lines])
