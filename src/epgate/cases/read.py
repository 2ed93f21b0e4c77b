"""Reads a case whole. Whatever keeps it from being judged is a `FileError`."""

import os
from dataclasses import replace
from pathlib import Path

from epgate.cases.case import Case, CaseFolder
from epgate.cases.data_sets import Signature, read_data_set
from epgate.cases.layout import DEAD_LINK, is_ort_format, list_folder
from epgate.cases.metadata import Metadata, read_metadata
from epgate.cases.model_file import read_model_and_data_files
from epgate.cases.ort_format import read_ort_model
from epgate.cases.runner_config import read_runner_config, with_tolerances
from epgate.cases.segments import check_segments, read_segment_values
from epgate.common import bundled
from epgate.common.errors import FileError
from epgate.common.suggest import did_you_mean


def read_case(folder: CaseFolder) -> Case:
    try:
        return _read(folder)
    except FileError as error:
        if os.path.islink(error.path) and not os.path.exists(error.path):  # noqa: PTH110, PTH114 - they never raise
            raise FileError(error.path, DEAD_LINK) from None
        raise


def read_probe() -> Case:
    """Reads the simplest case, which every build must be able to run."""
    return read_case(CaseFolder("probe", bundled.PROBE))


def _read(folder: CaseFolder) -> Case:
    listing = list_folder(folder.path)
    if not listing.models:
        cause = "is missing, and no other .onnx or .ort file is beside the data sets"
        raise FileError(folder.path / "model.onnx", cause)
    if len(listing.models) > 1:
        names = ", ".join(model.name for model in listing.models)
        raise FileError(folder.path, f"holds several models ({names}); give each a folder of its own")
    if listing.misnamed and not listing.metadata:
        raise FileError(listing.misnamed, "would be ignored under this name; rename it to data.json")
    if listing.twins:
        raise FileError(folder.path, f"holds {' and '.join(listing.twins)}, which differ only in letter case; keep one")
    file = listing.models[0]
    model, data_files = (read_ort_model(file), ()) if is_ort_format(file) else read_model_and_data_files(file)
    if not listing.data_sets:
        raise FileError(folder.path, "has no data set: expected test_data_set_0/ with input_0.pb and output_0.pb")
    metadata, clamps = read_metadata(listing.metadata) if listing.metadata else Metadata(), False
    if listing.config:
        config = read_runner_config(listing.config)
        metadata, clamps = with_tolerances(metadata, config, listing.config), config.post_processing
    signature = Signature(model.graph)
    data_sets = tuple(read_data_set(path, signature, refused=metadata.refused) for path in listing.data_sets)
    if segments := metadata.segments:
        check_segments(segments, model.graph, listing.settings[0])
        pairs = zip(data_sets, listing.data_sets, strict=True)
        data_sets = tuple(replace(each, segments=read_segment_values(path, segments)) for each, path in pairs)
    case = Case(folder, file, model, data_sets, metadata, clamps_to_pixels=clamps, data_files=data_files)
    _check_tolerances(case, listing.settings[0] if listing.settings else folder.path)
    return case


def _check_tolerances(case: Case, file: Path) -> None:
    outputs = [output.name for output in case.model.graph.output]
    for name in case.metadata.tolerances.keys() - set(outputs):
        raise FileError(file, f"`tolerances` names {name!r}, which is no output.{did_you_mean(name, outputs, 0)}")
    if largest := case.largest_golden_if_zeros_pass():
        raise FileError(
            file,
            f"has a tolerance that accepts zeros for every output, whose largest value is {largest:.3g}; "
            "state a smaller `atol`, which is 0 for tiny values",
        )
