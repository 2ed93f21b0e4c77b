"""What `compare` finds: the rows that it adds to a results file, and their grouping."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Annotated

import msgspec

from epgate.common.described import doc
from epgate.common.vocabulary import Exit, Level, Outcome
from epgate.results.drift import DriftRow, PackageRow, Sameness
from epgate.results.picks import Review, Status
from epgate.results.schema import Results, Row


class Change(StrEnum):
    """In the order of a report: regressions first."""

    BROKEN = "broken"
    FIXED = "fixed"
    NEWLY_SUPPORTED = "newly-supported"
    STILL_BROKEN = "still-broken"


class ChangeRow(msgspec.Struct, frozen=True):
    """One result that changed, or still fails."""

    case: Annotated[str, doc("The case's name.")]
    path: Annotated[str, doc("The case's folder.")]
    check: Annotated[str, doc("The check's name.")]
    level: Annotated[Level | None, doc("The graph optimization level, or null where levels do not apply.")]
    change: Annotated[Change, doc("What the candidate changed.")]
    base: Annotated[Outcome | None, doc("The base's outcome. Null where a stored base could not have the row.")]
    candidate: Annotated[Outcome, doc("The candidate's outcome.")]
    accepted: Annotated[bool, doc("An entry of the `--accept` file covers it.")]
    finding: Annotated[str, doc("The title of the finding that it is grouped under.")]
    mode: Annotated[str | None, doc("The mode, if the check is `modes`.")] = None


class LostKernel(msgspec.Struct, frozen=True):
    """An op in one type that the base registers a kernel for, and the candidate none."""

    domain: Annotated[str, doc("The op's domain. The default one is `ai.onnx`.")]
    op: Annotated[str, doc("The op's name.")]
    type: Annotated[str, doc("The type of its main operand, and then any others that tell it from its like.")]
    opsets: Annotated[list[int], doc("The opsets in which it is no longer served.")]
    accepted: Annotated[str | None, doc("The entry of the `--accept` file that covers it.")] = None


@dataclass(frozen=True)
class Finding:
    """The changes of one kind that likely have one cause."""

    change: Annotated[Change, doc("What the candidate changed.")]
    accepted: Annotated[bool, doc("An entry of the `--accept` file covers it.")]
    title: Annotated[str, doc("The id of its known issue or accepted entry, or else a few words on its cause.")]
    reason: Annotated[str, doc("The reason of the known issue or the accepted entry, if there is one.")]
    fixed_by: Annotated[Sequence[int], doc("The numbers of the pull requests that fix it.")]
    rows: Annotated[Sequence[Row], doc("The rows of the side that does not pass.")]

    @property
    def cases(self) -> list[str]:
        return list(dict.fromkeys(row.case for row in self.rows))


def in_report_order(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(
        findings, key=lambda f: (list(Change).index(f.change), f.accepted, -len(f.cases), f.cases[0], f.title)
    )


@dataclass(frozen=True)
class Comparison:
    base: Annotated[str, doc("The base's name in `builds`.")]
    candidate: Annotated[str, doc("The candidate's name in `builds`.")]
    results: Results
    """The rows of both sides."""
    changes: Annotated[Sequence[ChangeRow], doc("A row for each result that changed or still fails.")]
    findings: Annotated[Sequence[Finding], doc("The changes, in groups that likely have one cause.")]
    compared: Annotated[int, doc("How many cases both sides have.")]
    notes: Annotated[Sequence[str], doc("What was pointed out.")]
    unused: Annotated[Sequence[str], doc("The entries of the `--accept` file that covered nothing.")]
    strict: Annotated[bool, doc("Whether `unused` fails the comparison.")]
    obstacles: Annotated[Sequence[str], doc("What kept the comparison from judging.")]
    review: Review | None = None
    """What `--picks` found."""
    lost_kernels: Annotated[Sequence[LostKernel], doc("What the base serves and the candidate does not.")] = ()
    unexercised: Annotated[Sequence[str], doc("The new kernels and optimizers that no case runs.")] = ()
    drift: Annotated[Sequence[DriftRow], doc("What passes on both sides, and has moved.")] = ()
    sameness: Annotated[Sameness, doc("What passes on both sides, and has not.")] = Sameness()  # noqa: RUF009 - it is immutable
    require_identical: Annotated[bool, doc("Drift that no pick explains fails the comparison.")] = False
    package: Annotated[Sequence[PackageRow], doc("The differences between the builds as artifacts.")] = ()
    narrowed_to: Annotated[str, doc("The paths and options by which only some cases were selected.")] = ""

    @property
    def unexplained_drift(self) -> list[DriftRow]:
        return [row for row in self.drift if not row.picks]

    def exit_code(self) -> Exit:
        if self.results.merge_faults:
            return Exit.NOT_JUDGED
        is_broken = any(row.change is Change.BROKEN and not row.accepted for row in self.changes)
        is_broken |= any(not kernel.accepted for kernel in self.lost_kernels)
        is_broken |= self.require_identical and bool(self.unexplained_drift)
        if is_broken or (self.strict and self.unused) or (self.review and self.review.has(Status.NOT_FIXED)):
            return Exit.REGRESSION
        if self.obstacles:
            return Exit.NOT_JUDGED
        return Exit.REGRESSION if self.review and self.review.lacks_proof else Exit.GREEN


def nothing_compared(results: Results, base: str, candidate: str) -> list[str]:
    """The obstacle of a comparison that compared nothing. That is a fact of all its rows, so a merge asks again."""
    before, after = ({row.key: row for row in results.really_run() if row.build == side} for side in (base, candidate))
    keys = [{row.key for row in results.results if row.build == side} for side in (base, candidate)]
    ran = [row for row in (*before.values(), *after.values()) if all(row.key in own for own in keys)]
    if not ran:
        return ["no case that both sides have really ran"]
    return [] if any(row.outcome is Outcome.PASS for row in ran) else ["nothing passes on either side"]
