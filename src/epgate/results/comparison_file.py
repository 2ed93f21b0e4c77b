"""A comparison in the results file, where its fields and those of its review stand beside the run's own."""

import dataclasses
from pathlib import Path
from typing import Any

import msgspec

from epgate.common.errors import FileError
from epgate.results.changes import Comparison
from epgate.results.file import results_in

KEYS = {
    field.name: "strict_accept" if field.name == "strict" else field.name  # the run has a `strict` of its own
    for field in dataclasses.fields(Comparison)
    if field.name not in ("results", "review")
}
"""The key in the file of each field of `Comparison`."""


def added_keys(comparison: Comparison) -> dict[str, object]:
    own = {key: getattr(comparison, name) for name, key in KEYS.items()}
    review = msgspec.structs.asdict(comparison.review) if comparison.review else {}
    return {**own, **review, "exit_code": comparison.exit_code()}


def comparison_in(document: dict[str, Any], path: Path) -> Comparison | None:
    """The comparison in a results file, or None for the results of a plain run."""
    if "changes" not in document:
        return None
    fields = {name: document[key] for name, key in KEYS.items() if key in document}
    fields |= {"results": results_in(document, path), "review": document if "picks" in document else None}
    try:
        comparison = msgspec.convert(fields, Comparison)
    except msgspec.ValidationError as error:
        raise FileError(path, f"is not a whole comparison: {error}; run `epgate compare` again") from None
    if empty := [finding.title for finding in comparison.findings if not finding.rows]:
        raise FileError(path, f"is not a whole comparison: the finding {empty[0]!r} has no rows")
    return comparison
