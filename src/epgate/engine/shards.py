"""Splits a run into shards that can tell whether they belong together."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec
from msgspec.structs import replace

from epgate.cases.case import CaseFolder
from epgate.cases.grids import recipe_digest
from epgate.cases.layout import files_of
from epgate.common.errors import EpgateError
from epgate.common.files import MIB
from epgate.known.issue import KnownIssue
from epgate.results.schema import Shard

_MOST_SHARDS = 10_000


def parse_shard(text: str) -> tuple[int, int]:
    numbers = re.fullmatch(r"\s*([0-9]{1,9})\s*/\s*([0-9]{1,9})\s*", text)
    if not numbers or not 1 <= int(numbers[1]) <= int(numbers[2]) <= _MOST_SHARDS:
        raise EpgateError(f"--shard must be I/N, with I from 1 to N and N up to {_MOST_SHARDS:,}, not {text!r}")
    return int(numbers[1]), int(numbers[2])


def take_shard(
    text: str, cases: Sequence[CaseFolder], issues: Sequence[KnownIssue], options: object
) -> tuple[list[CaseFolder], Shard]:
    """The cases are dealt out in the order of their names, so each shard gets its share of every family."""
    index, count = parse_shard(text)
    ordered = sorted(cases, key=lambda case: case.name)
    known = sorted(
        msgspec.json.encode([issue.id, issue.has_reason, [replace(e, folder="") for e in issue.expectations]])
        for issue in issues
    )
    run = {
        "cases": _digest([(case.name, list(_contents(case))) for case in ordered]),
        "options": _digest(options),
        "known issues": _digest(known),
    }
    return ordered[index - 1 :: count], Shard(index, count, run)


def _digest(value: object) -> str:
    return hashlib.sha256(msgspec.json.encode(value)).hexdigest()[:16]


def _contents(case: CaseFolder) -> Iterator[str]:
    """Every shard reads every case, so of a large file only the beginning and the size count."""
    if case.generated:  # which only its own shard writes
        yield recipe_digest(case.path)
        return
    for path in filter(Path.is_file, files_of(case.path)):
        try:
            with path.open("rb") as file:
                content = file.read(MIB)
                if path.suffix.lower() == ".json":  # which git checks out with either kind of line end
                    content = content.replace(b"\r", b"")
                yield hashlib.sha256(content).hexdigest() + (str(file.seek(0, 2)) if len(content) == MIB else "")
        except OSError:
            yield "unreadable"
