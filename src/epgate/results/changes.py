"""What `compare` finds: the rows that it adds to a results file, and their grouping."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum

import msgspec

from epgate.common.vocabulary import Exit, Level, Outcome
from epgate.results.picks import Review, Status
from epgate.results.schema import Results, Row


class Change(StrEnum):
    """In the order of a report: regressions first."""

    BROKEN = "broken"
    FIXED = "fixed"
    NEWLY_SUPPORTED = "newly-supported"
    STILL_BROKEN = "still-broken"


class ChangeRow(msgspec.Struct, frozen=True):
    case: str
    path: str
    check: str
    level: Level | None
    change: Change
    base: Outcome
    candidate: Outcome
    accepted: bool
    """An entry of the `--accept` file covers it."""
    finding: str
    """Changes that likely have one cause share this."""


@dataclass(frozen=True)
class Finding:
    """The changes of one kind that likely have one cause."""

    change: Change
    accepted: bool
    title: str
    reason: str
    """From the known issue or the accepted entry, if there is one."""
    fixed_by: Sequence[int]
    rows: Sequence[Row]
    """Of the side that does not pass: the base for what is mended, and else the candidate."""

    @property
    def cases(self) -> list[str]:
        return list(dict.fromkeys(row.case for row in self.rows))


def in_report_order(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(
        findings, key=lambda f: (list(Change).index(f.change), f.accepted, -len(f.cases), f.cases[0], f.title)
    )


@dataclass(frozen=True)
class Comparison:
    base: str
    candidate: str
    results: Results
    """The rows of both sides."""
    changes: Sequence[ChangeRow]
    findings: Sequence[Finding]
    compared: int
    """How many cases both sides have."""
    notes: Sequence[str]
    unused: Sequence[str]
    """The entries of the `--accept` file that covered nothing. They fail it under `strict`."""
    strict: bool
    obstacles: Sequence[str]
    """Why it cannot be green, even with nothing broken."""
    review: Review | None = None
    """What `--picks` found."""

    def exit_code(self) -> Exit:
        if self.results.merge_faults:
            return Exit.NOT_JUDGED
        is_broken = any(row.change is Change.BROKEN and not row.accepted for row in self.changes)
        if is_broken or (self.strict and self.unused) or (self.review and self.review.has(Status.NOT_FIXED)):
            return Exit.REGRESSION
        if self.obstacles:
            return Exit.NOT_JUDGED
        return Exit.REGRESSION if self.review and self.review.lacks_proof else Exit.GREEN
