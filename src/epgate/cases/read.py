"""Reads a case whole. Whatever keeps it from being judged is a `FileError`."""

from epgate.cases.case import Case, CaseFolder
from epgate.cases.data_sets import Signature, read_data_set
from epgate.cases.layout import list_folder
from epgate.cases.metadata import Metadata, read_metadata
from epgate.cases.model_file import read_model
from epgate.errors import FileError


def read_case(folder: CaseFolder) -> Case:
    listing = list_folder(folder.path)
    if not listing.models:
        raise FileError(folder.path / "model.onnx", "is missing, and no other .onnx file is beside the data sets")
    if len(listing.models) > 1:
        names = ", ".join(model.name for model in listing.models)
        raise FileError(folder.path, f"holds several models ({names}); give each a folder of its own")
    model = read_model(listing.models[0])
    if not listing.data_sets:
        raise FileError(folder.path, "has no data set: expected test_data_set_0/ with input_0.pb and output_0.pb")
    signature = Signature(model.graph)
    return Case(
        folder=folder,
        model_file=listing.models[0],
        model=model,
        data_sets=tuple(read_data_set(path, signature) for path in listing.data_sets),
        metadata=read_metadata(listing.metadata) if listing.metadata else Metadata(),
    )
