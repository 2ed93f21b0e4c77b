"""Checks that a family on disk is what its recipes give, and that its goldens have a second opinion."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from epgate.cases.layout import list_folder
from epgate.common.errors import EpgateError
from epgate.corpus.build import orphans
from epgate.corpus.mismatch import build_named, mismatch
from epgate.known.file import CORPUS_FOLDER
from epgate.recipes.catalog import family_names, recipes_of
from epgate.reference.crosscheck import disagreement, has_stock_op
from epgate.reference.evaluator import TracedCall


@dataclass
class Verified:
    cases: int = 0
    agreed: int = 0
    """Evaluations in which an op of ours and the stock one gave the same."""
    dissents: Counter[tuple[str, str]] = field(default_factory=Counter)
    """Evaluations in which they did not, by the op and the stated reason."""
    problems: list[str] = field(default_factory=list)


def verify_family(family: str, corpus: Path) -> Verified:
    recipes = recipes_of(family)
    verified = Verified(cases=len(recipes))
    for name, recipe in recipes.items():
        trace: list[TracedCall] = []
        try:
            found = mismatch(corpus / name, build_named(name, recipe, trace))
        except EpgateError as error:
            verified.problems.append(str(error))
            continue
        if found:
            verified.problems.append(f"{name}: {found}")
        _cross_check(name, trace, verified)
    verified.problems += [f"{name}: no recipe gives it" for name in orphans(family, corpus, recipes)]
    return verified


def stray_families(corpus: Path) -> list[str]:
    """A problem for each folder that the gate would run as a family, and that has no recipes."""
    folders = list_folder(corpus).other_folders if corpus.is_dir() else []
    known = {*family_names(), CORPUS_FOLDER}
    return [f"{folder.name}: no family of recipes gives it" for folder in folders if folder.name not in known]


def _cross_check(name: str, trace: list[TracedCall], verified: Verified) -> None:
    unexplained: dict[str, str] = {}
    for step in filter(has_stock_op, trace):
        found = disagreement(step)
        if found is None:
            verified.agreed += 1
        elif found.reason:
            verified.dissents[found.op, found.reason] += 1
        else:
            unexplained.setdefault(found.op, found.detail)
    verified.problems += [f"{name}: our {op} disagrees for no stated reason: {why}" for op, why in unexplained.items()]
