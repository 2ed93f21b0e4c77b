"""Selects the cases that paths, names and `-k` ask for, committed and generated alike."""

import ast
import os
import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache
from pathlib import Path

from epgate.cases.case import CaseFolder
from epgate.cases.generated import list_generated, write_generated
from epgate.cases.grids import generated_root, grid_families
from epgate.cases.moved import names_of
from epgate.cases.own import find_cases
from epgate.common import bundled
from epgate.common.errors import EpgateError, FileError
from epgate.common.progress import Notify
from epgate.common.suggest import did_you_mean, nearest
from epgate.config.project import Project, load_project

_OPERATORS = ("and", "or", "not", "(", ")")
_GENERATED = "generated"


class Generated(Enum):
    """Which generated cases a selection takes."""

    ALL = auto()
    ASKED_FOR = auto()
    NONE = auto()


@dataclass(frozen=True)
class Selection:
    cases: list[CaseFolder]
    """Generated ones may not exist yet: `write_generated` writes them."""
    asked_for: frozenset[str]
    """The generated cases that a path or a word of `-k` asks for by selecting them and no committed case."""


def select_cases(
    paths: Sequence[Path], keyword: str, config: Path | None = None, notify: Notify | None = None
) -> list[CaseFolder]:
    """Selects cases, and writes the generated ones among them."""
    cases = select(paths, keyword, config, notify).cases
    write_generated(cases, notify)
    return cases


def select(
    paths: Sequence[Path],
    keyword: str,
    config: Path | None = None,
    notify: Notify | None = None,
    generated: Generated = Generated.ALL,
) -> Selection:
    """Finds the cases under the paths that match `-k`. No paths means the corpus and the project's own cases."""
    matches, project = name_filter(keyword), load_project(config)
    of_path = [_generated_named_by(path, project, notify) for path in paths]
    named = {case.name: case for cases in of_path for case in cases}
    if named and generated is Generated.NONE:
        raise EpgateError(f"{min(named)} is a generated case, and --quick leaves those out")
    others = [path for path, cases in zip(paths, of_path, strict=True) if not cases]
    stored = find_cases(others, project) if others or not paths else []
    cases = [case for case in stored if matches(case.name)]

    names = [_with_released_name(case.name) for case in stored] if keyword else []
    words = [word for word in _tokens(keyword) if word not in _OPERATORS]
    own_words = [word for word in words if word == _GENERATED or not any(word in name for name in names)]
    found = dict(named)
    if generated is Generated.ALL or (generated is Generated.ASKED_FOR and (own_words or not cases)):
        found |= {case.folder.name: case.folder for case in list_generated(_families_under(others, stored), notify)}
    matching = [name for name in found if matches(name)]
    asks_for_all = not cases or _GENERATED in words
    asked_for = [name for name in matching if asks_for_all or name in named or any(word in name for word in own_words)]
    for case in stored:
        if case.name in found:
            raise FileError(case.path, f"would be called {case.name}, as a generated case is; rename it")
    cases += [found[name] for name in (matching if generated is Generated.ALL else asked_for)]
    if not cases:
        known = {word for case in (*stored, *found.values()) for word in case.name.split("/")}
        scope = f"{len(stored) + len(found)} cases{' that --quick runs' * (generated is Generated.NONE)}"
        raise EpgateError(f"-k {keyword!r} matches none of the {scope}.{did_you_mean(keyword, known)}")
    return Selection(cases, frozenset(asked_for))


def name_filter(expression: str) -> Callable[[str], bool]:
    """Compiles `-k`, which has pytest's `and`, `or`, `not` and parentheses. An empty expression matches all.

    A word matches a name that contains it, in any letter case. The word `generated` also matches every generated case.
    """
    tokens = _tokens(expression)
    if not tokens:
        return lambda name: True

    @cache
    def generated_in(family: str) -> set[str]:
        return {case.folder.name for case in list_generated([family])}

    def holds(node: ast.expr, name: str) -> bool:
        match node:
            case ast.Name(id=number):
                word = tokens[int(number[1:])]
                return word in name or (word == _GENERATED and name in generated_in(name.partition("/")[0]))
            case ast.UnaryOp(operand=operand):
                return not holds(operand, name)
            case ast.BoolOp(op=operator, values=operands):
                answers = [holds(operand, name) for operand in operands]
                return all(answers) if isinstance(operator, ast.And) else any(answers)
        raise SyntaxError

    try:
        source = " ".join(token if token in _OPERATORS else f"w{number}" for number, token in enumerate(tokens))
        tree = ast.parse(source, mode="eval").body
        holds(tree, "")
    except (SyntaxError, RecursionError, MemoryError):
        raise EpgateError(f"-k {expression!r} is not words joined by `and`, `or`, `not` and parentheses") from None
    return lambda name: holds(tree, _with_released_name(name))


def _with_released_name(name: str) -> str:
    """What `-k` searches. No word spans the space between the two names."""
    return _folded(" ".join(names_of(name)))


def _generated_named_by(path: Path, project: Project, notify: Notify | None) -> list[CaseFolder]:
    """The generated cases that a path names, if it names no others: one case, or a family that has only such."""
    if (parts := _parts_below(generated_root(), path)) is not None:
        return _generated_in_cache(path, parts, notify)
    parts = _place_in_corpus(path)
    if not parts or len(parts) > 2 or parts[0] not in grid_families() or bundled.CORPUS.joinpath(*parts).exists():
        return []
    try:
        find_cases([path], project)  # the project's own cases come first
    except FileError:
        name, family = "/".join(parts), {case.folder.name: case.folder for case in list_generated(parts[:1], notify)}
        if len(parts) == 1 or name in family:
            return [family[name]] if name in family else list(family.values())
        committed = (f"{parts[0]}/{folder.name}" for folder in (bundled.CORPUS / parts[0]).glob("*/"))
        if (near := nearest(name, [*family, *committed], 1, cutoff=0.8)) and near[0] in family:
            cause = f"no such folder, and no case of that name in the bundled corpus. Did you mean {near[0]}?"
            raise FileError(path, cause) from None
    return []


def _generated_in_cache(path: Path, parts: Sequence[str], notify: Notify | None) -> list[CaseFolder]:
    """The cases that a folder of the cache stands for, in their present version, whichever version it holds."""
    cases = [case.folder for case in list_generated(parts[:1] or None, notify)]
    if len(parts) > 2:
        cases = [case for case in cases if case.path.name == parts[2]]
    elif len(parts) == 2:
        cases = [case for case in cases if case.path.parent.name.rsplit("-", 2)[0] == parts[1].rsplit("-", 2)[0]]
    if not cases:
        raise FileError(path, "is in the cache of generated cases, but no recipe of this epgate gives it")
    return cases


def _families_under(paths: Sequence[Path], stored: Sequence[CaseFolder]) -> set[str]:
    """The families whose generated cases come with the committed ones that the paths gave."""
    reached = {case.path.parent.name for case in stored if case.corpus == bundled.CORPUS}
    places = [() if _parts_below(path, bundled.CORPUS) is not None else _place_in_corpus(path) for path in paths]
    if reached and (not paths or () in places):
        return set(grid_families())
    return {place[0] for place in places if place and len(place) == 1} & reached


def _place_in_corpus(path: Path) -> tuple[str, ...] | None:
    """Where in the bundled corpus a path or a bare name leads."""
    parts = _parts_below(bundled.CORPUS, path)
    return path.parts if parts is None and not (path.is_absolute() or os.path.lexists(path)) else parts


def _parts_below(top: Path, path: Path) -> tuple[str, ...] | None:
    above, below = (Path(os.path.realpath(os.path.expanduser(each))) for each in (top, path))  # noqa: PTH111
    return below.relative_to(above).parts if below.is_relative_to(above) else None


def _tokens(expression: str) -> list[str]:
    return re.findall(r"[()]|[^\s()]+", _folded(expression))


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).lower()
