"""Finds the cases under the paths that a user names, without reading them."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from epgate.cases.case import CaseFolder
from epgate.cases.layout import DEAD_LINK, MODEL_SUFFIXES, list_folder, value_files
from epgate.common import bundled
from epgate.common.errors import FileError
from epgate.common.spelling import as_on_disk
from epgate.common.suggest import did_you_mean, nearest

CORPUS_MARKER = "epgate-corpus.json"
"""The file that makes a folder a corpus: its cases are named from there, however they were reached."""

_DEEPEST = 200


def discover(paths: Sequence[Path]) -> list[CaseFolder]:
    """Finds the cases at or below the paths, once each and under distinct names. No paths means the corpus."""
    found: dict[Path, CaseFolder] = {}
    for path in paths or [bundled.CORPUS]:
        top = _folder_meant_by(path)
        cases = list(_walk(top, top, corpus_above(top), frozenset()))
        if not cases:
            is_data = any(value_files(top))
            hint = "is a data set; name the case folder above it" if is_data else "holds no case at any depth"
            raise FileError(path, f"{hint} (a case is a folder with model.onnx and test_data_set_0/)")
        for case in cases:
            found.setdefault(case.path, case)
    return _with_distinct_names(list(found.values()))


def typed_path(text: str) -> Path:
    """A `PATH` as it was typed. `./models` and `models/` are no names, which `Path` alone would forget."""
    is_a_folder = text.startswith(("./", ".\\")) or text.endswith(("/", "\\"))
    return Path(text).absolute() if is_a_folder and not os.path.lexists(os.path.expanduser(text)) else Path(text)  # noqa: PTH111


def corpus_above(folder: Path) -> Path | None:
    return next((above for above in (folder, *folder.parents) if (above / CORPUS_MARKER).is_file()), None)


def _folder_meant_by(path: Path) -> Path:
    # Not resolved: a case that was reached through a link keeps the name that the user gave it.
    absolute = as_on_disk(Path(os.path.abspath(os.path.expanduser(path))))  # noqa: PTH100, PTH111
    try:
        if absolute.is_dir():
            return absolute
        if absolute.is_file() and absolute.suffix.lower() in MODEL_SUFFIXES:
            return absolute.parent
        if absolute.exists():
            raise FileError(path, "is neither a folder nor a model")
        if absolute.is_symlink():
            raise FileError(path, DEAD_LINK)
        in_corpus = Path(os.path.normpath(bundled.CORPUS / path))
        if not path.is_absolute() and ".." not in path.parts and in_corpus.is_dir():
            return in_corpus
    except OSError as error:
        raise FileError(path, error) from None
    cause = "no such folder" + ", and no case or family of that name in the bundled corpus" * (not path.is_absolute())
    raise FileError(path, f"{cause}.{did_you_mean(path.as_posix(), _names_near(path), cutoff=0)}".removesuffix("."))


def _names_near(path: Path) -> list[str]:
    """Lists the user's folders, and the corpus's families and cases, that the path may have been meant for."""
    names = []
    for root in (Path(), bundled.CORPUS):
        found = [Path(path.anchor)]
        for part in path.parts[bool(path.anchor) :]:
            found = [above / name for above in found for name in _folders_like(part, root / above)]
        names += [each.as_posix() for each in found]
    if not names:  # a case without its family, or under the wrong one
        cases = {case.name: f"{case.parent.name}/{case.name}" for case in sorted(bundled.CORPUS.glob("*/*/"))}
        names = [cases[name] for name in nearest(path.name, cases, 1)]
    return names


def _folders_like(typed: str, above: Path) -> list[str]:
    try:
        if (above / typed).is_dir():
            return [typed]
        return nearest(typed, (entry.name for entry in above.iterdir() if entry.is_dir()), 3)
    except OSError:
        return []


def _walk(folder: Path, top: Path, corpus: Path | None, above: frozenset[Path]) -> Iterator[CaseFolder]:
    listing = list_folder(folder)
    if listing.is_case:
        yield _named(folder, top, corpus, listing.metadata)
    if (listing.other_folders or listing.dead_links) and (real := folder.resolve()) not in above:  # a link may lead up
        if (folder / CORPUS_MARKER).is_file():
            corpus = folder
        if len(above) >= _DEEPEST:
            raise FileError(folder, f"lies {_DEEPEST} folders deep, which is the limit")
        for inner in listing.other_folders:
            yield from _walk(inner, top, corpus, above | {real})
        if not listing.is_case:  # each may have been a case, and reading it says what became of it
            yield from (_named(link, top, corpus, None) for link in listing.dead_links)


def _named(folder: Path, top: Path, corpus: Path | None, metadata: Path | None) -> CaseFolder:
    if re.search("[\ud800-\udfff]", str(folder)):  # how Python holds bytes that it could not decode
        raise FileError(folder, "has a path that is not UTF-8, which runtimes cannot open; rename it")
    name = "/".join(folder.parts[len((corpus or top).parts) :])
    return CaseFolder(name or folder.name, folder, corpus, metadata)


def _with_distinct_names(cases: list[CaseFolder]) -> list[CaseFolder]:
    """Lengthens each name that several cases share by as many parent folders as it takes."""
    while True:
        uses = Counter(case.name for case in cases)
        if len(uses) == len(cases):
            return cases
        cases = [_with_longer_name(case) if uses[case.name] > 1 else case for case in cases]


def _with_longer_name(case: CaseFolder) -> CaseFolder:
    depth = len(Path(case.name).parts) + 1
    return replace(case, name=Path(*case.path.parts[-depth:]).as_posix())
