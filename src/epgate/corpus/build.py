"""Writes a family's cases from its recipes."""

import shutil
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from epgate.cases.discover import CORPUS_MARKER
from epgate.cases.layout import list_folder
from epgate.cases.write import case_files, write_files
from epgate.common import bundled
from epgate.common.errors import EpgateError, FileError
from epgate.corpus.mismatch import build_named, mismatch
from epgate.known.file import CORPUS_FOLDER
from epgate.recipes.catalog import recipes_of


@dataclass
class Built:
    written: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    unchanged: int = 0
    problems: list[str] = field(default_factory=list)


def prepare_corpus_folder(corpus: Path) -> None:
    """Makes an empty folder a corpus. Refuses any other folder but a corpus, since building removes stray cases."""
    if (corpus / CORPUS_MARKER).is_file():
        return
    if corpus.exists() and (not corpus.is_dir() or any(corpus.iterdir())):
        raise FileError(corpus, f"is neither empty nor a corpus (it has no {CORPUS_MARKER})")
    write_files(corpus, {CORPUS_MARKER: b'{"format": 1}\n'})
    shutil.copytree(bundled.CORPUS / CORPUS_FOLDER, corpus / CORPUS_FOLDER)


def build_family(family: str, corpus: Path) -> Built:
    """Writes the cases of a family that differ from their recipes, and removes the cases that no recipe gives."""
    built = Built()
    recipes = recipes_of(family)
    for name, recipe in recipes.items():
        try:
            case = build_named(name, recipe)
        except EpgateError as error:
            built.problems.append(str(error))
            continue
        if mismatch(corpus / name, case) is None:
            built.unchanged += 1
            continue
        shutil.rmtree(corpus / name, ignore_errors=True)
        write_files(corpus / name, case_files(case.model, case.data_sets, case.metadata))
        built.written.append(name)
    for name in orphans(family, corpus, recipes):
        shutil.rmtree(corpus / name)
        built.removed.append(name)
    return built


def orphans(family: str, corpus: Path, names: Collection[str]) -> list[str]:
    """The folders of a family that no recipe gives."""
    folders = list_folder(corpus / family).other_folders if (corpus / family).is_dir() else []
    return [name for folder in folders if (name := f"{family}/{folder.name}") not in names]
