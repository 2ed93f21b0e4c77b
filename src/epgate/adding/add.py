"""The steps of `add`: inputs, goldens, a tolerance, a run on a build, and only then the case's files."""

import math
import re
from dataclasses import replace

from epgate.adding.confirm import confirm
from epgate.adding.inputs import Inputs
from epgate.adding.judgement import with_goldens
from epgate.adding.model import WEIGHTS_IN_USE, copy_model
from epgate.adding.options import AddOptions
from epgate.adding.summary import Added
from epgate.builds.lanes import DEFAULT_LANE
from epgate.cases import metadata
from epgate.cases.case import Case, CaseFolder
from epgate.cases.read import read_case
from epgate.cases.write import check_free, data_files, new_case, write_files
from epgate.common.errors import BuildError, EpgateError, FileError
from epgate.common.progress import Notify, Progress
from epgate.common.vocabulary import Outcome
from epgate.engine.build_probe import PlannedBuild, one_build
from epgate.engine.request import Request
from epgate.reports import shell

REFERENCE = "reference"


def add_case(options: AddOptions, notify: Notify, progress: Progress) -> Added:
    command = shell.join(["epgate", "run", options.case_path, *(["--build", options.build] if options.build else [])])
    added = Added(options.out, options.seed, command, _stated_metadata(options))
    check_free(options.out, overwrite=options.force)
    if options.out.resolve().name.lower().startswith("test_data_set"):
        raise FileError(
            options.out, "is the name of a data set, and add writes a whole case; repeat --inputs for more data sets"
        )
    with new_case(options.out, overwrite=options.force) as folder:
        case = copy_model(options.model, CaseFolder(options.out.name, folder), added.metadata)
        inputs = Inputs(case.model, options, notify)
        case = replace(case, data_sets=tuple(inputs.data_sets()))
        added.origins, added.assumed = inputs.origins, inputs.assumed
        source = None if (options.goldens_from or "").strip().lower() == REFERENCE else options.goldens_from
        trusted, named = (None if spec is None else _build(spec, options, notify) for spec in (source, options.build))
        if not options.refused:
            case = with_goldens(case, inputs, trusted, options, added, progress)
        added.metadata, added.data_sets = case.metadata, case.data_sets
        added.origins, added.assumed = inputs.origins, inputs.assumed
        _write(case, options)
        written = read_case(case.folder)
        if any(tensor.data_location == tensor.EXTERNAL for tensor in case.model.graph.initializer):
            written = replace(written, model=case.model)  # which holds no copy of the large weights
        _confirm_on_build(named or trusted, written, options, added, notify)
        (folder / WEIGHTS_IN_USE).unlink()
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
    if options.refused and (options.goldens_from, options.rtol, options.atol) != (None, None, None):
        raise EpgateError("a case that must be --refused has no goldens, so it takes no --goldens-from or tolerance")
    entries = {key.strip(): value.strip() for key, _, value in (text.partition("=") for text in options.session)}
    if not all(key and value for key, value in entries.items()):
        raise EpgateError("write each --session as KEY=VALUE, as in session.disable_prepacking=1")
    try:
        return metadata.Metadata(
            purpose=options.purpose,
            fixed_by=tuple(dict.fromkeys(numbers)),
            about=options.about,
            rewrites=options.rewrites,
            goldens="" if options.refused else REFERENCE,
            rtol=options.rtol,
            atol=options.atol,
            refused=options.refused,
            session=dict(entries),
        )
    except ValueError as error:
        raise EpgateError(str(error)) from None


def _write(case: Case, options: AddOptions) -> None:
    write_files(case.folder.path, {metadata.FILE_NAME: metadata.encode_metadata(case.metadata)})
    try:
        for name, content in data_files(case.model.graph, case.data_sets):
            write_files(case.folder.path, {name: content})
    except (TypeError, ValueError) as error:
        raise FileError(options.model, f"has a value that a case cannot hold: {error}") from None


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
    source = f"The goldens of {added.metadata.goldens}" if added.metadata.goldens != REFERENCE else "The reference"
    lines = confirmation.warning(None if options.refused else source, options.case_path)
    added.warnings.append([line.replace(str(case.folder.path), options.case_path) for line in lines])
