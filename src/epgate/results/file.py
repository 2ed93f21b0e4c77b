"""Reads and writes a results file."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
from packaging.version import InvalidVersion

from epgate.cases.moved import is_bundled, present_names
from epgate.common.errors import FileError
from epgate.common.files import MIB, read_json, write_atomically
from epgate.common.versions import release_of
from epgate.results.schema import FORMAT, Corpus, Results

_LIMIT = 1024 * MIB
_ROWS_AT_ONCE = 10_000


def encode_results(results: Results, **more: object) -> Iterator[bytes]:
    """In parts, since a range of releases has a million rows. `more` holds the keys that other commands add."""
    head = {**msgspec.structs.asdict(results), **more}
    rows = head.pop("results")
    yield msgspec.json.encode(head)[:-1] + b',"results":['
    for at in range(0, len(rows), _ROWS_AT_ONCE):
        yield b"," * bool(at) + msgspec.json.encode(rows[at : at + _ROWS_AT_ONCE])[1:-1]
    yield b"]}\n"


def write_results(path: Path, results: Results, **more: object) -> None:
    write_atomically(path, encode_results(results, **more))


def read_results(path: Path) -> Results:
    """Reads results that are to meet today's corpus, so a case that has moved in it gets its present name."""
    results = results_in(read_document(path), path)
    cases = results.corpus.cases
    corpora = {name: Path(corpus) for name in present_names() if name in cases and (corpus := cases[name].corpus)}
    moved = {name: present_names()[name] for name, corpus in corpora.items() if is_bundled(corpus)}
    if moved:
        results.corpus = Corpus.of({moved.get(name, name): record for name, record in cases.items()})
        results.results = [msgspec.structs.replace(row, case=moved.get(row.case, row.case)) for row in results.results]
    return results


def read_document(path: Path) -> dict[str, Any]:
    """The plain data of a results file, with whatever keys other commands added."""
    data = read_json(path, _LIMIT)
    if not isinstance(data, dict) or "format" not in data:
        raise FileError(path, "is not a results file of epgate: it has no `format`")
    if not isinstance(data["format"], int):
        raise FileError(path, f"is not a results file of epgate: `format` is {data['format']!r:.40}, not an integer")
    if data["format"] > FORMAT:
        raise FileError(path, f"has format {data['format']}, but this epgate reads up to {FORMAT}; upgrade epgate")
    return data


def results_in(data: dict[str, Any], path: Path) -> Results:
    try:
        results = msgspec.convert(data, Results)
    except msgspec.ValidationError as error:
        raise FileError(path, f"is not a results file of epgate: {error}") from None
    if unknown := {row.build for row in results.results} - {build.build for build in results.builds}:
        raise FileError(path, f"has rows of the build {min(unknown)!r}, which `builds` does not describe")
    for build in results.builds:
        try:
            release_of(build.version)
        except InvalidVersion as error:
            raise FileError(path, f"the build {build.build!r}: {error}") from None
    return results
