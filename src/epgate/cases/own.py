"""A project's own cases, which have one name each however they are reached."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from epgate.cases.case import CaseFolder
from epgate.cases.discover import discover
from epgate.cases.moved import folders_for
from epgate.common import bundled
from epgate.common.errors import FileError
from epgate.common.spelling import as_on_disk, composed
from epgate.config.project import Project


def find_cases(paths: Sequence[Path], project: Project) -> list[CaseFolder]:
    """Finds the cases at or below the paths. No paths means the project's own, and the corpus unless it is off."""
    paths = [folder for path in paths for folder in _folders_meant_by(as_on_disk(path), project)]
    if not project.cases:
        return _under_names((case.name, case) for case in discover(paths))
    default = [] if paths else [*([bundled.CORPUS] if project.corpus else []), *own_folders(project)]
    found = discover(paths or default)
    homes = _homes(project)
    in_corpora = Counter(_name_in_corpus(case) for case in found if case.corpus)

    def name_of(case: CaseFolder) -> str:
        if case.corpus:  # whose name may have grown, to tell it from a case that is now called otherwise
            return _name_in_corpus(case) if in_corpora[_name_in_corpus(case)] == 1 else case.name
        return _name_in(case.path, homes) or _name_in(case.path.resolve(), homes) or case.name

    return _under_names((name_of(case), case) for case in found)


def _under_names(cases: Iterable[tuple[str, CaseFolder]]) -> list[CaseFolder]:
    """Names the cases in NFC, so that a name is the same on every file system."""
    named: dict[str, CaseFolder] = {}
    for spelled, case in cases:
        name = composed(spelled)
        twin = named.setdefault(name, case if name == case.name else replace(case, name=name))
        if twin.path != case.path and twin.path.resolve() != case.path.resolve():
            raise FileError(case.path, f"and {twin.path} would both be called {name}; rename one of them")
    return list(named.values())


def own_folders(project: Project) -> list[Path]:
    return [project.check_exists("cases", folder) for folder in project.cases]


def _homes(project: Project) -> list[tuple[Path, Path]]:
    """Pairs each folder of cases with its name: its path from the project's root or, outside that, its last part."""
    root = project.root
    names = {f: f.relative_to(root) if f.is_relative_to(root) else Path(f.name) for f in sorted(project.cases)}
    return [*names.items(), *((Path(os.path.realpath(folder)), name) for folder, name in names.items())]


def _name_in(path: Path, homes: Sequence[tuple[Path, Path]]) -> str | None:
    names = (name / path.relative_to(folder) for folder, name in homes if path.is_relative_to(folder))
    return next((name.as_posix() for name in names if name.parts), None)


def _name_in_corpus(case: CaseFolder) -> str:
    return case.path.relative_to(case.corpus).as_posix() if case.corpus and case.corpus != case.path else case.name


def _folders_meant_by(path: Path, project: Project) -> list[Path]:
    """Looks up a path that does not exist here among the names of the project's cases, and then of moved ones."""
    if os.path.lexists(path):
        return [path]
    path = Path(composed(str(path)))
    homes = ((folder, Path(composed(str(name)))) for folder, name in _homes(project))
    places = (as_on_disk(folder / path.relative_to(name)) for folder, name in homes if path.is_relative_to(name))
    return [*filter(os.path.isdir, places)][:1] or folders_for(path) or [path]
