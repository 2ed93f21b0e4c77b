"""A case whose graph can be edited while its large weights stay in their files."""

import math
from dataclasses import replace
from pathlib import Path

from epgate.cases.case import Case
from epgate.cases.model_file import place_of, with_its_data
from epgate.common.errors import FileError
from epgate.model.edits import copy_of
from epgate.model.external import move_out
from epgate.tensors.proto import ModelProto, TensorProto
from epgate.tensors.values import Array

_MOST_VALUES_INLINED = 1024  # shape inference reads shapes and axes, and only from inside a model


def editable(case: Case) -> Case:
    """The case with all of its external data inside its model, but for the large initializers of the main graph."""
    if case.is_edited:
        return case
    model = copy_of(case.model)
    large = [at for at, t in enumerate(model.graph.initializer) if _is_large(t) and t.data_location == t.EXTERNAL]
    for at in large:
        model.graph.initializer[at].ClearField("data_location")
    model = with_its_data(model, case.model_file)
    for at in large:
        model.graph.initializer[at].data_location = TensorProto.EXTERNAL
    return case.edited(model)


def weights_of(case: Case) -> dict[str, Array]:
    """The external initializers of the main graph, mapped from their files."""
    from epgate.model.weights import mapped

    outside = (tensor for tensor in case.model.graph.initializer if tensor.data_location == tensor.EXTERNAL)
    return {tensor.name: mapped(tensor, *place_of(tensor, case.model_file)) for tensor in outside}


def _is_large(tensor: TensorProto) -> bool:
    return math.prod(tensor.dims) > _MOST_VALUES_INLINED


def with_weights_in(case: Case, file: Path) -> Case:
    """The case with its large initializers moved into a file in its folder, so that its model is cheap to copy.

    It takes them out of `case.model`. The result still runs from `model_file`, which holds the same weights.
    """
    try:
        move_out(case.model.graph.initializer, file, file.name, 8 * _MOST_VALUES_INLINED + 1)
    except OSError as error:
        raise FileError(file, error) from None
    light = ModelProto.FromString(case.model.SerializeToString())  # a message never gives memory back
    return replace(case, model=editable(replace(case, model=light)).model)
