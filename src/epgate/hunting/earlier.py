"""The findings of earlier hunts, which are not new again."""

from collections.abc import Iterable
from pathlib import Path

import msgspec

from epgate.common.files import MIB, read_json
from epgate.common.spelling import mistakes_in
from epgate.results.hunt import HuntFinding
from epgate.triage.causes.fingerprint import Fingerprint

SUMMARY = "hunt.json"


class _Summary(msgspec.Struct):
    hunt_format: int
    findings: list[HuntFinding]
    remembered: list[HuntFinding] = []


def read_earlier(paths: Iterable[Path]) -> list[HuntFinding]:
    """Reads each hunt's folder or summary. What a known issue covered is left out: it is new once the issue is gone."""
    found: dict[str, HuntFinding] = {}
    for file in (path / SUMMARY if path.is_dir() else path for path in paths):
        with mistakes_in(file, "is no summary of a hunt"):
            summary = msgspec.convert(read_json(file, 64 * MIB), _Summary)
        found |= {each.name: each for each in (*summary.remembered, *summary.findings) if not each.known}
    return list(found.values())


def was_found(earlier: HuntFinding, cause: Fingerprint) -> bool:
    """A finding whose cause this epgate cannot read is told by its name alone."""
    try:
        return earlier.name == cause.name or msgspec.convert(earlier.cause, Fingerprint).is_like(cause)
    except msgspec.ValidationError:
        return False
