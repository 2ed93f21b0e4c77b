"""Edits the text of a file of known issues, keeping its comments and its layout."""

import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec
import tomlkit
from tomlkit.items import Table

from epgate.common.errors import FileError
from epgate.common.vocabulary import MODES
from epgate.known.issue import Expectation, KnownIssue

_DEFAULTS = msgspec.to_builtins(
    {field.name: field.default for field in msgspec.structs.fields(Expectation) if not field.required}
) | {"recorded": False}
_LONGEST_COMMENT = 300


def with_entry(text: str, issue: KnownIssue, seen: str) -> str:
    """Appends an entry. One without a reason gets a comment with what was `seen`."""
    heading = _key(tomllib.loads(text), "issue")
    longer = f"{text.rstrip()}\n\n{_entry(heading, issue, seen)}".lstrip()
    try:
        tomllib.loads(longer)
    except tomllib.TOMLDecodeError:
        cause = f"cannot take another entry until each of its own begins with [[{heading}]]"
        raise FileError(Path(issue.file), cause) from None
    return longer


def without_entry(text: str, number: int) -> str:
    document = tomlkit.parse(text)
    entries: Any = document[_key(document, "issue")]
    del entries[number]
    if not entries:  # or it is written as an empty array, which no table may follow
        del document[_key(document, "issue")]
    return tomlkit.dumps(document)


def with_more_cases(text: str, issue: KnownIssue, more: Sequence[Expectation]) -> str | None:
    """Adds cases to an entry that an update wrote. None if a person has edited it since."""
    cases: dict[Expectation, tuple[str, ...]] = {}
    for expectation in (*issue.expectations, *more):
        way = msgspec.structs.replace(expectation, cases=("*",), record=(), folder="")
        cases[way] = (*cases.get(way, ()), *expectation.cases)
    merged = tuple(msgspec.structs.replace(way, cases=tuple(sorted(set(names)))) for way, names in cases.items())
    old = _entry("issue", issue)
    for written in (old, old.replace(f'kind = "{issue.kind}"\n', "", 1)):
        before, found, after = text.partition(written)
        if found and (not after.strip() or after.lstrip().startswith("[[issue]]")):
            return before + _entry("issue", msgspec.structs.replace(issue, expectations=merged)) + after
    return None


def with_range(text: str, number: int, position: int, versions: str, expectations: Sequence[Expectation]) -> str:
    """Sets the range of the expectation at `position` in the entry of that `number`."""
    document = tomlkit.parse(text)
    issue = _tables_under(document, "issue")[number]
    tables = [issue, *_tables_under(issue, "also")]
    if position == 0:  # the others inherit the first one's range, and must keep the one that they had
        for table, expectation in zip(tables[1:], expectations[1:], strict=True):
            table.setdefault(_key(table, "versions"), expectation.versions)
    tables[position][_key(tables[position], "versions")] = versions
    return tomlkit.dumps(document)


def _entry(heading: str, issue: KnownIssue, seen: str = "") -> str:
    first, *others = map(_stated, issue.expectations)
    text = f"[[{heading}]]\n"
    if not issue.reason:
        seen = "".join(c if c.isprintable() else " " for c in seen[:_LONGEST_COMMENT])
        text += f"# Write the reason, or the gate will not accept this entry. Seen: {seen}\n"
    own = {"id": issue.id, "reason": issue.reason, "kind": issue.kind.value, "recorded": issue.recorded}
    text += _keys(own | first, {"check": MODES} if first["modes"] else {})
    return text + "".join(f"\n[[{heading}.also]]\n{_keys(other, first)}" for other in others)


def _stated(expectation: Expectation) -> dict[str, Any]:
    stated: dict[str, Any] = msgspec.to_builtins(msgspec.structs.replace(expectation, record=(), folder=""))
    return stated


def _keys(values: dict[str, Any], inherited: dict[str, Any]) -> str:
    table = tomlkit.document()
    for key, value in values.items():
        if value != inherited.get(key, _DEFAULTS.get(key)):
            is_long = key in ("cases", "subjects", "but") and len(value) > 1
            table[key] = tomlkit.item(list(value)).multiline(True) if is_long else value
    return tomlkit.dumps(table)


def _tables_under(parent: Any, key: str) -> list[Table]:
    found = parent.get(_key(parent, key), [])
    return list(found) if isinstance(found, list) else [found]


def _key(table: Any, key: str) -> str:
    """The key as the file spells it."""
    return next((str(typed) for typed in table if typed.strip().lower() == key), key)
