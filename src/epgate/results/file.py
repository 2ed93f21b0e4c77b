"""Reads and writes a results file."""

from pathlib import Path
from typing import Any

import msgspec
from packaging.version import InvalidVersion

from epgate.common.errors import FileError
from epgate.common.files import MIB, read_json, write_atomically
from epgate.common.spelling import composed, plain_key, tidied, with_plain_keys
from epgate.common.versions import release_of
from epgate.results.schema import FORMAT, Results

_LIMIT = 1024 * MIB


def write_results(path: Path, results: Results, **more: object) -> None:
    """`more` holds the keys that other commands add, such as `changes`."""
    write_atomically(path, msgspec.json.encode({**msgspec.structs.asdict(results), **more}) + b"\n")


def read_results(path: Path) -> Results:
    return results_in(read_document(path), path)


def read_document(path: Path) -> dict[str, Any]:
    """The plain data of a results file, with whatever keys other commands added."""
    data = read_json(path, _LIMIT)
    try:
        if isinstance(data, dict) and not _is_as_we_write_it(data):
            data = tidied(with_plain_keys(data), Results)
    except ValueError as error:
        raise FileError(path, str(error)) from None
    if not isinstance(data, dict) or "format" not in data:
        raise FileError(path, "is not a results file of epgate: it has no `format`")
    if not isinstance(data["format"], int):
        raise FileError(path, f"is not a results file of epgate: `format` is {data['format']!r:.40}, not an integer")
    if data["format"] > FORMAT:
        raise FileError(path, f"has format {data['format']}, but this epgate reads up to {FORMAT}; upgrade epgate")
    return data


def _is_as_we_write_it(data: dict[str, Any]) -> bool:
    """Quick, since nearly every file is. A row's `Regression` must not pass for a key that we do not know."""
    lists = (each for each in (data.get("results"), data.get("builds")) if isinstance(each, list))
    records = [record for each in lists for record in each if isinstance(record, dict)]
    words = {word for record in records if isinstance(word := record.get("check", record.get("lane")), str)}
    return all(key == plain_key(key) for key in set(data).union(*records)) and all(
        word == word.strip().lower() for word in words
    )


def results_in(data: dict[str, Any], path: Path) -> Results:
    try:
        results = _with_composed_names(_converted(data))
    except (msgspec.ValidationError, ValueError) as error:
        raise FileError(path, f"is not a results file of epgate: {error}") from None
    if unknown := {row.build for row in results.results} - {build.build for build in results.builds}:
        raise FileError(path, f"has rows of the build {min(unknown)!r}, which `builds` does not describe")
    for build in results.builds:
        try:
            release_of(build.version)
        except InvalidVersion as error:
            raise FileError(path, f"the build {build.build!r}: {error}") from None
    return results


def _converted(data: dict[str, Any]) -> Results:
    try:
        return msgspec.convert(data, Results)
    except msgspec.ValidationError:
        return msgspec.convert(tidied(data, Results), Results, strict=False)


def _with_composed_names(results: Results) -> Results:
    if any(composed(name) != name for name in {row.case for row in results.results}):
        results.results = [msgspec.structs.replace(row, case=composed(row.case)) for row in results.results]
        cases = {composed(name): case for name, case in results.corpus.cases.items()}
        results.corpus = msgspec.structs.replace(results.corpus, cases=cases)
    return results
