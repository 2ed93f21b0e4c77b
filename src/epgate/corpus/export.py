"""Cases as `onnx_test_runner` reads them, with their tolerance in `config.txt`."""

import shutil
from collections import defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path

from epgate.builds.lanes import DEFAULT_LANE
from epgate.cases import runner_config
from epgate.cases.case import Case, CaseFolder, DataSet
from epgate.cases.layout import is_ort_format
from epgate.cases.model_file import data_files_of
from epgate.cases.read import read_case
from epgate.cases.write import data_files, write_files
from epgate.common.errors import EpgateError, FileError
from epgate.common.machine import this_machine
from epgate.common.progress import Advance
from epgate.common.versions import in_range, parse_version
from epgate.common.vocabulary import Outcome
from epgate.guest.wire import is_sparse
from epgate.known.file import load_issues
from epgate.known.issue import Platform
from epgate.known.matching import KnownIssues
from epgate.results.schema import Row
from epgate.runtime.releases import limits_of, predates
from epgate.tensors.compare import is_inexact
from epgate.tensors.values import tensors_in

_MARKER = ".epgate-export"


def export_cases(
    cases: Sequence[CaseFolder], out: Path, failing: Collection[str], advance: Advance
) -> dict[str, list[str]]:
    """Replaces an earlier export. Returns the cases that were left out, by the reason."""
    _clear(out)
    left_out: dict[str, list[str]] = defaultdict(list)
    for done, folder in enumerate(cases):
        advance(done, len(cases))
        case = read_case(folder)
        if reason := "are known not to pass there" if folder.name in failing else _beyond_the_runner(case):
            left_out[reason].append(folder.name)
        else:  # the runner calls a test by its own folder alone
            _write(case, out / folder.name.replace("/", "_"))
    return left_out


def known_not_to_pass(cases: Sequence[CaseFolder], release: str) -> set[str]:
    """On this machine's CPU, at any level: those that a known issue names, and those that are too new."""
    if parse_version(release) is None:
        raise EpgateError(f"--passing-on takes a release, such as 1.32.0, and not {release!r}")
    issues = load_issues({case.corpus for case in cases if case.corpus}, (), [DEFAULT_LANE])
    known, platform = KnownIssues(issues), Platform((DEFAULT_LANE,), release, this_machine().cpu_features)

    def is_named(case: CaseFolder) -> bool:
        row = Row(case.name, str(case.path), release, "outputs", None, Outcome.PASS, False, "")
        entries = (entry for _, entry in known.about(row, str(case.corpus), platform) if entry.check == "outputs")
        return any(
            not entry.is_selector or any(in_range(release, each.versions) for each in entry.recorded_of(case.name))
            for entry in entries
        )

    return {c.name for c in cases if is_named(c) or predates(limits_of(release), read_case(c).model, "")}


def _clear(out: Path) -> None:
    try:
        if (out / _MARKER).exists():
            shutil.rmtree(out)
        elif out.exists() and any(out.iterdir()):
            raise FileError(out, "is not empty, and is no earlier export; name a new folder")
    except OSError as error:
        raise FileError(out, error) from None
    write_files(out, {_MARKER: b""})


def _beyond_the_runner(case: Case) -> str:
    stated = case.metadata
    values = [value for each in case.data_sets for value in (*each.inputs.values(), *each.goldens.values())]
    reasons = {
        "must be refused": stated.refused,
        "need session options": stated.session or stated.fixed_dimensions,
        "are judged by segments or by the RMS error": stated.segments or any(t.rms for t in stated.tolerances.values()),
        "are in ORT format": is_ort_format(case.model_file),
        "have maps, empty optionals or sparse tensors": any(map(_has_a_map, values))
        or any(value is None for value in values)
        or any(map(is_sparse, case.tensors())),
    }
    return next((reason for reason, holds in reasons.items() if holds), "")


def _has_a_map(value: object) -> bool:
    return isinstance(value, dict) or (isinstance(value, list) and any(map(_has_a_map, value)))


def _write(case: Case, folder: Path) -> None:
    """The runner has one tolerance for a case, so it gets the widest of its outputs'."""
    bounds = [
        case.tolerance_of(name).bounds(golden.dtype)
        for each in case.data_sets
        for name, value in each.goldens.items()
        for golden in filter(is_inexact, tensors_in(value))
    ]
    rtol, atol = (max(column) for column in zip((0.0, 0.0), *bounds, strict=True))
    weights = {name: Path(file) for name, file in data_files_of(case.model, case.model_file)}
    config = runner_config.encode_runner_config(rtol, atol, clamps=case.clamps_to_pixels)
    write_files(folder, {"model.onnx": case.model_file, **weights, runner_config.FILE_NAME: config})
    numbered = [DataSet(f"test_data_set_{n}", each.inputs, each.goldens) for n, each in enumerate(case.data_sets)]
    write_files(folder, dict(data_files(case.model.graph, numbered)))
