"""Reads files of known issues."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from types import GenericAlias
from typing import Any

import msgspec
from msgspec.structs import fields

from epgate.cases.discover import CORPUS_MARKER
from epgate.common.errors import EpgateError, FileError
from epgate.common.files import MIB, read_json, read_toml
from epgate.common.spelling import composed, mistakes_in, plain_key, tidied
from epgate.common.versions import release_of
from epgate.common.vocabulary import MODES
from epgate.config.project import Project, load_project
from epgate.known.issue import Expectation, IssueKind, KnownIssue
from epgate.known.ownership import with_record
from epgate.known.record import read_record

CORPUS_FOLDER = "known-issues"
USERS_FILE = Path("known-issues.toml")
LIMIT = 16 * MIB

_OF_THE_ISSUE = {f.name: f.type for f in fields(KnownIssue) if f.name not in ("expectations", "file", "corpus")}
_OF_AN_EXPECTATION = {f.name: f.type for f in fields(Expectation) if f.name not in ("record", "folder")}
_Also = msgspec.defstruct("Also", list(_OF_AN_EXPECTATION.items()), forbid_unknown_fields=True)
_Entry = msgspec.defstruct(
    "Entry",
    [*(_OF_THE_ISSUE | _OF_AN_EXPECTATION).items(), ("also", GenericAlias(list, _Also))],
    forbid_unknown_fields=True,
)
"""The keys of an [[issue]]: its own, those of its first expectation, and further ones that state what differs."""


def users_files(named: Sequence[Path], config: Path | None = None) -> list[Path]:
    """The files that the user names, or else those that the project names, or else the default one if it exists."""
    if named:
        return list(named)
    project = load_project(config)
    if project.known is not None:
        return [project.check_exists("known", file) for file in project.known]
    return [file for file in [_default_file(project)] if file.exists()]


def default_files(config: Path | None = None) -> list[Path]:
    """Those that a run reads when none is named. They may not exist yet."""
    project = load_project(config)
    return [_default_file(project)] if project.known is None else list(project.known)


def file_for_new_issues(config: Path | None = None) -> Path:
    if files := default_files(config):
        return files[0]
    raise EpgateError("`known` is empty in the configuration, so there is no file to add an issue to; give --known")


def _default_file(project: Project) -> Path:
    return project.file.with_name(USERS_FILE.name) if project.file and not USERS_FILE.is_file() else USERS_FILE


def load_issues(corpora: Iterable[Path], files: Sequence[Path], lanes: Iterable[str] = ("*",)) -> list[KnownIssue]:
    """The issues of each corpus, for these lanes, and then those in the user's files."""
    patterns = ["[!.]*.toml", *(f"{lane}/[!.]*.toml" for lane in lanes)]
    sources: dict[Path, tuple[Path, Path | None]] = {}
    for corpus in corpora:
        sources |= {
            file.resolve(): (file, corpus)
            for file in (f for pattern in patterns for f in sorted((corpus / CORPUS_FOLDER).glob(pattern)))
        }
    sources |= {file.resolve(): (file, None) for file in files}
    issues: dict[tuple[str | None, str], KnownIssue] = {}
    for file, owner in sources.values():
        for issue in read_issues(file, owner):
            if (twin := issues.setdefault((issue.corpus, issue.id), issue)) is not issue:
                raise FileError(file, f"the id {issue.id!r} is already used in {twin.file}")
    return list(issues.values())


def checked_releases(corpus: Path) -> list[str]:
    """The releases on which the known issues of a corpus have been checked, oldest first."""
    with mistakes_in(corpus / CORPUS_MARKER, "`releases` must be a list of versions"):
        stated = msgspec.convert(read_json(corpus / CORPUS_MARKER, MIB), dict[str, Any])
        return sorted(msgspec.convert(stated.get("releases", []), list[str]), key=release_of)


def read_issues(path: Path, corpus: Path | None = None) -> list[KnownIssue]:
    document = read_toml(path, LIMIT)
    if stray := [key for key in document if plain_key(key) != "issue"]:
        raise FileError(path, f"has the key {stray[0]!r}, but each entry must begin with [[issue]]")
    if len(document) > 1:
        raise FileError(path, f"has both {' and '.join(f'[[{key}]]' for key in document)}; keep to one spelling")
    issues = []
    tables: Any = next(iter(document.values()), [])
    for number, table in enumerate(tables if isinstance(tables, list) else [tables], 1):
        name = f" ({table['id']})" if isinstance(table, dict) and "id" in table else ""
        with mistakes_in(path, f"issue {number}{name}"):
            issues.append(_issue(table, path, corpus, number))
    return with_record(issues, read_record(path))


def _issue(table: Any, path: Path, corpus: Path | None, number: int) -> KnownIssue:
    entry = msgspec.convert(tidied(table, _Entry), dict[str, Any])
    first = {key: value for key, value in entry.items() if key in _OF_AN_EXPECTATION}
    others = [first | also for also in msgspec.convert(entry.get("also", []), list[dict[str, Any]])]
    stated = {key: value for key, value in entry.items() if key in _OF_THE_ISSUE}
    folder = "" if corpus else os.path.abspath(path.parent)  # noqa: PTH100
    expectations = [_expectation(each | {"folder": folder}) for each in (first, *others)]
    stated |= {"expectations": expectations, "file": str(path), "corpus": corpus and str(corpus)}
    kind = IssueKind.usual_for({each.outcome for each in expectations})
    issue = msgspec.convert({"id": f"{path.stem}-{number}", "reason": "", "kind": kind, **stated}, KnownIssue)
    return msgspec.structs.replace(issue, id=composed(issue.id), reason=" ".join(issue.reason.split()))


def _expectation(table: dict[str, Any]) -> Expectation:
    features = ["".join(each.split()) if isinstance(each, str) else each for each in table.get("cpu", ())]
    cases = [composed(each) if isinstance(each, str) else each for each in table.get("cases", ())]
    modes = [each.lower() if isinstance(each, str) else each for each in table.get("modes", ())]
    check = {"check": MODES} if modes else {}
    return msgspec.convert(check | table | {"cpu": features, "cases": cases, "modes": modes}, Expectation)
