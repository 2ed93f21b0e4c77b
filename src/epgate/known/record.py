"""The record beside a file of known issues: which cases fail, where, and with what signature."""

from collections.abc import Sequence
from pathlib import Path

import msgspec

from epgate.builds.lanes import DEFAULT_LANE
from epgate.common.errors import FileError
from epgate.common.files import MIB, read_text
from epgate.common.spelling import mistakes_in
from epgate.common.versions import parse_range, release_of
from epgate.common.vocabulary import Level, Outcome
from epgate.runtime.failure import Signature

FORMAT = 1
_LIMIT = 64 * MIB


class Recorded(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    """One failure of one case."""

    case: str
    """Its name in a corpus, or else its path from the record's folder."""
    outcome: Outcome = Outcome.WRONG
    lane: str = DEFAULT_LANE
    cpu: tuple[str, ...] = ()
    check: str = "outputs"
    modes: tuple[str, ...] = ()
    versions: str = ""
    levels: tuple[Level, ...] = ()
    """Empty for all."""
    signature: Signature | None = None
    """None where the outcome and the entry's `message` say it all."""


class Record(msgspec.Struct, forbid_unknown_fields=True):
    format: int = FORMAT
    releases: dict[str, list[str]] = {}
    """Those of each lane that updates have seen. What a run shows of one release holds up to the next of these."""
    issues: dict[str, list[Recorded]] = {}


def record_of(file: Path) -> Path:
    """The path of the record of a file of known issues."""
    return file.with_name(f"{file.stem}.record.json")


def read_record(file: Path) -> Record:
    """Reads the record of a file of known issues. It is empty if there is none."""
    path = record_of(file)
    if not path.exists():
        return Record()
    with mistakes_in(path, "is no record of known issues (restore it, or delete it and run `epgate known update`)"):
        record = msgspec.json.decode(read_text(path, _LIMIT), type=Record)
        for failures in record.issues.values():
            for versions in {failure.versions for failure in failures}:
                parse_range(versions)
        for release in {release for releases in record.releases.values() for release in releases}:
            release_of(release)
    if record.format > FORMAT:
        raise FileError(path, f"has the format {record.format}; upgrade epgate to read it")
    return record


def text_of(record: Record) -> str:
    """The record as JSON, sorted and with one failure to a line, so that a diff shows just what changed."""
    releases = _lines([f"{_json(lane)}: {_json(seen)}" for lane, seen in sorted(record.releases.items())])
    issues = _lines(
        [
            f"{_json(name)}: [{_lines(sorted({_json(failure) for failure in failures}))}]"
            for name, failures in sorted(record.issues.items())
            if failures
        ]
    )
    return f'{{"format": {FORMAT},\n"releases": {{{releases}}},\n"issues": {{{issues}}}}}\n'


def _lines(items: Sequence[str]) -> str:
    return "\n" + ",\n".join(items) + "\n" if items else ""


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
