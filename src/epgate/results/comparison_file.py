"""Writes all that a comparison's report shows into the results file, and reads it back."""

from pathlib import Path
from typing import Any

import msgspec

from epgate.common.errors import FileError
from epgate.results.changes import ChangeRow, Comparison, Finding
from epgate.results.file import read_document, results_in, write_results
from epgate.results.picks import Review


class _Added(msgspec.Struct, frozen=True):
    """The keys that every comparison adds."""

    base: str
    candidate: str
    changes: list[ChangeRow]
    findings: list[Finding]
    compared: int
    notes: list[str]
    unused: list[str]
    strict_accept: bool
    obstacles: list[str]


def write_comparison(path: Path, comparison: Comparison) -> None:
    added = _Added(
        base=comparison.base,
        candidate=comparison.candidate,
        changes=list(comparison.changes),
        findings=list(comparison.findings),
        compared=comparison.compared,
        notes=list(comparison.notes),
        unused=list(comparison.unused),
        strict_accept=comparison.strict,
        obstacles=list(comparison.obstacles),
    )
    review = msgspec.structs.asdict(comparison.review) if comparison.review else {}
    write_results(path, comparison.results, **msgspec.structs.asdict(added), **review, exit_code=comparison.exit_code())


def read_comparison(path: Path) -> Comparison | None:
    """None for the results of a plain run."""
    return comparison_in(read_document(path), path)


def comparison_in(document: dict[str, Any], path: Path) -> Comparison | None:
    if "changes" not in document:
        return None
    results = results_in(document, path)
    try:
        added = msgspec.convert(document, _Added)
        review = msgspec.convert(document, Review) if "picks" in document else None
    except msgspec.ValidationError as error:
        raise FileError(path, f"is not a whole comparison: {error}; run `epgate compare` again") from None
    if empty := [finding.title for finding in added.findings if not finding.rows]:
        raise FileError(path, f"is not a whole comparison: the finding {empty[0]!r} has no rows")
    return Comparison(
        base=added.base,
        candidate=added.candidate,
        results=results,
        changes=added.changes,
        findings=added.findings,
        compared=added.compared,
        notes=added.notes,
        unused=added.unused,
        strict=added.strict_accept,
        obstacles=added.obstacles,
        review=review,
    )
