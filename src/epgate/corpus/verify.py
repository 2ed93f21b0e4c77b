"""Checks that the cases are what their recipes give, and that their goldens have a second opinion."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np

from epgate.cases.generated_store import is_intact, locked, store
from epgate.cases.grids import Grid
from epgate.cases.layout import list_folder
from epgate.cases.write import case_files
from epgate.common.errors import EpgateError
from epgate.common.progress import Advance
from epgate.corpus.build import orphans, repeated_names
from epgate.corpus.mismatch import mismatch
from epgate.corpus.parallel import in_parallel
from epgate.known.file import CORPUS_FOLDER
from epgate.recipes.build_case import BuiltCase, build_named
from epgate.recipes.catalog import family_names, modules_of, recipes_in
from epgate.reference.crosscheck import disagreement, has_stock_op
from epgate.reference.evaluator import TracedCall

# Many stock ops loop in Python over their values, which at the sizes of the grids would take hours.
_MOST_VALUES_FOR_A_STOCK_OP = 8192


@dataclass
class Verified:
    committed: list[str] = field(default_factory=list)
    generated: list[str] = field(default_factory=list)
    agreed: int = 0
    """Evaluations in which an op of ours and the stock one gave the same."""
    dissents: Counter[tuple[str, str]] = field(default_factory=Counter)
    """Evaluations in which they did not, by the op and the stated reason."""
    problems: list[str] = field(default_factory=list)


def verify_families(
    families: Sequence[str], grids: Sequence[Grid], corpus: Path, advance: Advance
) -> dict[str, Verified]:
    """Verifies the committed cases of the families, and the generated cases of the grids. The result is by family."""
    verified = {family: Verified() for family in sorted({*families, *(grid.family for grid in grids)})}
    modules: list[Grid | Path] = [*grids, *(file for family in families for file in modules_of(family))]
    for done, (module, part) in enumerate(in_parallel(partial(verify_module, corpus), modules), 1):
        advance(done, len(modules))
        whole = verified[module.family if isinstance(module, Grid) else module.parent.name]
        whole.committed += part.committed
        whole.generated += part.generated
        whole.agreed += part.agreed
        whole.dissents += part.dissents
        whole.problems += part.problems
    for family, whole in verified.items():
        whole.problems += repeated_names([*whole.committed, *whole.generated])
        whole.problems += [f"{name}: no recipe gives it" for name in orphans(family, corpus, whole.committed)]
        whole.problems.sort()
    return verified


def verify_module(corpus: Path, module: Grid | Path) -> Verified:
    verified = Verified()
    for name, recipe in recipes_in(module.file if isinstance(module, Grid) else module):
        (verified.generated if isinstance(module, Grid) else verified.committed).append(name)
        trace: list[TracedCall] = []
        try:
            case = build_named(name, recipe, trace)
        except EpgateError as error:
            verified.problems.append(str(error))
            continue
        calls = list(filter(has_stock_op, trace))
        if isinstance(module, Grid):
            found, calls = _mismatch_in_cache(module, recipe.name, case), _smallest_of_each_op(calls)
        else:
            found = mismatch(corpus / name, case)
        if found:
            verified.problems.append(f"{name}: {found}")
        _cross_check(name, calls, verified)
    return verified


def stray_families(corpus: Path) -> list[str]:
    """A problem for each folder that the gate would run as a family, and that has no recipes."""
    folders = list_folder(corpus).other_folders if corpus.is_dir() else []
    known = {*family_names(), CORPUS_FOLDER}
    return [f"{folder.name}: no family of recipes gives it" for folder in folders if folder.name not in known]


def _mismatch_in_cache(grid: Grid, name: str, case: BuiltCase) -> str | None:
    """Compares a generated case with its copy in the cache. If there is none, it writes one for the next run."""
    with locked(grid):
        if is_intact(grid.folder / name):
            return mismatch(grid.folder / name, case)
        store(grid.folder / name, case_files(case.model, case.data_sets, case.metadata))
    return None


def _smallest_of_each_op(calls: Sequence[TracedCall]) -> list[TracedCall]:
    def size(traced: TracedCall) -> int:
        return sum(value.size for value in (*traced.call.inputs, *traced.outputs) if isinstance(value, np.ndarray))

    small = (traced for traced in calls if size(traced) <= _MOST_VALUES_FOR_A_STOCK_OP)
    return list({traced.op.name: traced for traced in sorted(small, key=size, reverse=True)}.values())


def _cross_check(name: str, calls: Sequence[TracedCall], verified: Verified) -> None:
    unexplained: dict[str, str] = {}
    for traced in calls:
        found = disagreement(traced)
        if found is None:
            verified.agreed += 1
        elif found.reason:
            verified.dissents[found.op, found.reason] += 1
        else:
            unexplained.setdefault(found.op, found.detail)
    verified.problems += [f"{name}: our {op} disagrees for no stated reason: {why}" for op, why in unexplained.items()]
