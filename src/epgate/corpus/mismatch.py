"""How a case on disk differs from what its recipe gives."""

from pathlib import Path

from epgate.cases.metadata import OutputTolerance
from epgate.cases.model_file import PROTOBUF_LIMIT
from epgate.cases.write import case_files
from epgate.common.files import read_bytes
from epgate.recipes.build_case import BuiltCase
from epgate.tensors.compare import difference
from epgate.tensors.decode import decode, name_in
from epgate.tensors.tolerance import Tolerance

# Models and inputs are the same to the byte on every CPU. A golden passes through the machine's maths library, so its
# last bit may differ: it may move by this share of the case's own tolerance.
_GOLDEN_SLACK = 1 / 20


def mismatch(folder: Path, case: BuiltCase) -> str | None:
    """Describes the first difference between a folder and a built case, or returns None."""
    if not folder.is_dir():
        return "is missing"
    wanted = case_files(case.model, case.data_sets, case.metadata)
    present = {path.relative_to(folder).as_posix() for path in folder.rglob("[!.]*") if path.is_file()}
    if extra := present - wanted.keys():
        return f"has {min(extra)}, which the recipe does not give"
    if absent := wanted.keys() - present:
        return f"lacks {min(absent)}"
    for name, content in wanted.items():
        stored = read_bytes(folder / name, PROTOBUF_LIMIT)
        if stored == content:
            continue
        if "/output_" not in name:
            return f"{name} is not what the recipe gives"
        if found := _golden_mismatch(stored, content, case):
            return f"{name} is not what the reference gives: {found}"
    return None


def _golden_mismatch(stored: bytes, fresh: bytes, case: BuiltCase) -> str | None:
    name = name_in(fresh)
    declared = next(output.type for output in case.model.graph.output if output.name == name)
    own = case.metadata.tolerances.get(name, OutputTolerance())
    rtol = case.metadata.rtol if own.rtol is None else own.rtol
    atol = case.metadata.atol if own.atol is None else own.atol
    slack = Tolerance((rtol or 0) * _GOLDEN_SLACK, (atol or 0) * _GOLDEN_SLACK)
    try:
        found = difference(decode(stored, declared), decode(fresh, declared), slack)
    except ValueError as error:
        return str(error)
    return str(found) if found else (None if name_in(stored) == name else f"is not named {name!r}")
