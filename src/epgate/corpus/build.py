"""Writes the committed cases from their recipes."""

import shutil
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from epgate.cases.discover import CORPUS_MARKER
from epgate.cases.layout import list_folder
from epgate.cases.write import case_files, write_files
from epgate.common import bundled
from epgate.common.errors import EpgateError, FileError
from epgate.common.progress import Advance
from epgate.corpus.mismatch import mismatch
from epgate.corpus.parallel import in_parallel
from epgate.known.file import CORPUS_FOLDER
from epgate.recipes.build_case import build_named
from epgate.recipes.catalog import modules_of, recipes_in


@dataclass
class Built:
    names: list[str] = field(default_factory=list)
    """Every case that the recipes give."""
    written: int = 0
    unchanged: int = 0
    removed: int = 0
    problems: list[str] = field(default_factory=list)


def prepare_corpus_folder(corpus: Path) -> None:
    """Makes an empty folder a corpus. Refuses any other folder but a corpus, since building removes stray cases."""
    if (corpus / CORPUS_MARKER).is_file():
        return
    if corpus.exists() and (not corpus.is_dir() or any(corpus.iterdir())):
        raise FileError(corpus, f"is neither empty nor a corpus (it has no {CORPUS_MARKER})")
    write_files(corpus, {CORPUS_MARKER: b'{"format": 1}\n'})
    shutil.copytree(bundled.CORPUS / CORPUS_FOLDER, corpus / CORPUS_FOLDER)


def build_families(families: Sequence[str], corpus: Path, advance: Advance) -> dict[str, Built]:
    """Writes the cases that differ from their recipes, and removes the cases that no recipe gives."""
    built = {family: Built() for family in families}
    files = [file for family in families for file in modules_of(family)]
    for done, (file, part) in enumerate(in_parallel(partial(build_module, corpus), files), 1):
        advance(done, len(files))
        whole = built[file.parent.name]
        whole.names += part.names
        whole.written += part.written
        whole.unchanged += part.unchanged
        whole.problems += part.problems
    for family, whole in built.items():
        whole.problems += repeated_names(whole.names)
        for name in orphans(family, corpus, whole.names):
            shutil.rmtree(corpus / name)
            whole.removed += 1
    return built


def build_module(corpus: Path, file: Path) -> Built:
    built = Built()
    for name, recipe in recipes_in(file):
        built.names.append(name)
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
        built.written += 1
    return built


def repeated_names(names: Sequence[str]) -> Iterator[str]:
    return (f"{name} is the name of two recipes" for name, uses in Counter(names).items() if uses > 1)


def orphans(family: str, corpus: Path, names: Sequence[str]) -> list[str]:
    """The folders of a family that no recipe gives."""
    folders = list_folder(corpus / family).other_folders if (corpus / family).is_dir() else []
    return sorted({f"{family}/{folder.name}" for folder in folders} - set(names))
