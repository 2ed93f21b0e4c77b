"""Reads files of known issues."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import msgspec

from epgate.common.errors import EpgateError, FileError
from epgate.common.files import MIB, read_toml
from epgate.common.spelling import composed, plain_key, with_plain_keys
from epgate.common.suggest import did_you_mean
from epgate.config.project import Project, load_project
from epgate.known.issue import Expectation, KnownIssue

CORPUS_FOLDER = "known-issues"
USERS_FILE = Path("known-issues.toml")
LIMIT = 16 * MIB

_OF_THE_ISSUE = ("id", "reason", "upstream", "fixed_by", "searched")
_OF_AN_EXPECTATION = Expectation.__struct_fields__
_LISTS = ("cases", "cpu", "levels", "upstream", "fixed_by")
_IN_ANY_CASE = ("outcome", "levels", "cpu", "lane", "check")


def users_files(named: Sequence[Path], config: Path | None = None) -> list[Path]:
    """The files that the user names, or else those that the project names, or else the default one if it exists."""
    if named:
        return list(named)
    project = load_project(config)
    if project.known is not None:
        return [project.check_exists("known", file) for file in project.known]
    return [file for file in [_default_file(project)] if file.is_file()]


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


def read_issues(path: Path, corpus: Path | None = None) -> list[KnownIssue]:
    document = read_toml(path, LIMIT)
    if stray := [key for key in document if plain_key(key) != "issue"]:
        raise FileError(path, f"has the key {stray[0]!r}, but each entry must begin with [[issue]]")
    if len(document) > 1:
        raise FileError(path, f"has both {' and '.join(f'[[{key}]]' for key in document)}; keep to one spelling")
    issues = []
    for number, table in enumerate(_tables(next(iter(document.values()), [])), 1):
        try:
            issues.append(_issue(table, path, corpus, number))
        except (msgspec.ValidationError, ValueError) as error:
            name = f" ({table['id']})" if isinstance(table, dict) and "id" in table else ""
            cause = re.sub(r"`\$\.?", "`", str(error))
            raise FileError(path, f"issue {number}{name}: {cause}") from None
    return issues


def _issue(table: Any, path: Path, corpus: Path | None, number: int) -> KnownIssue:
    fields = _tidy(table, (*_OF_THE_ISSUE, *_OF_AN_EXPECTATION, "also"))
    first = {key: value for key, value in fields.items() if key in _OF_AN_EXPECTATION}
    others = [{**first, **_tidy(also, _OF_AN_EXPECTATION)} for also in _tables(fields.get("also", []))]
    stated = {key: value for key, value in fields.items() if key in _OF_THE_ISSUE}
    return msgspec.convert(
        {
            "id": f"{path.stem}-{number}",
            "reason": "",
            **stated,
            "expectations": [msgspec.convert(expectation, Expectation) for expectation in (first, *others)],
            "file": str(path),
            "corpus": corpus and str(corpus),
        },
        KnownIssue,
    )


def _tables(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _tidy(table: Any, allowed: Sequence[str]) -> dict[str, Any]:
    """As people type it: keys and fixed words in any letter case, stray spaces, one value for a list of one."""
    if not isinstance(table, dict):
        raise ValueError("must be a table")
    fields = {}
    for key, value in with_plain_keys(table, allowed).items():
        if key not in allowed:
            raise ValueError(f"has the unknown key {key!r}.{did_you_mean(plain_key(key), allowed)}")
        if key in _LISTS:
            fields[key] = [_tidy_text(key, element) for element in _tables(value)]
        else:
            fields[key] = _tidy_text(key, value)
    return fields


def _tidy_text(key: str, value: Any) -> Any:
    if not isinstance(value, str):
        return value
    value = composed(value)
    if key == "cpu":
        value = "".join(value.split())
    if key == "reason":
        return " ".join(value.split())
    return value.strip().lower() if key in _IN_ANY_CASE else value.strip()
