"""What `compare --picks` finds."""

from collections.abc import Sequence
from enum import StrEnum
from typing import Annotated

import msgspec

from epgate.common.described import doc
from epgate.common.machine import Machine


class Status(StrEnum):
    """A pick has the first that applies."""

    NOT_FIXED = "not-fixed"
    PROVEN = "proven"
    NOT_RUN = "not-run"
    UNCHANGED = "unchanged"
    NO_COVERAGE = "no-coverage"


class Evidence(msgspec.Struct, frozen=True):
    """The linked cases that say one thing of a pick."""

    status: Annotated[Status | None, doc("None for cases that ran, and say nothing either way.")]
    why: Annotated[str, doc("What the cases did.")]
    cases: Annotated[tuple[str, ...], doc("The names of its cases.")]


class Touches(msgspec.Struct, frozen=True):
    """What a pull request changes."""

    ops: Annotated[tuple[str, ...], doc("The ops whose kernels or schemas it changes.")] = ()
    optimizers: Annotated[tuple[str, ...], doc("The optimizers and rules that it changes.")] = ()
    lanes: Annotated[tuple[str, ...], doc("The lanes whose own code it changes. Empty for code that all share.")] = ()
    cpus: Annotated[tuple[str, ...], doc("The CPUs or systems that alone run what it changes, such as `aarch64`.")] = ()
    shared: Annotated[tuple[str, ...], doc("Parts of the runtime that belong to no op, such as `session`.")] = ()
    outside: Annotated[tuple[str, ...], doc("What it changes that is no runtime code, such as `tests`.")] = ()
    source: Annotated[str, doc("`commit`, `title`, or empty if there was neither.")] = ""

    def is_elsewhere(self, lanes: Sequence[str], machine: Machine) -> bool:
        """Whether only another lane or another kind of machine runs it."""
        here = f"{machine.system} {' '.join(machine.cpu_features)}".lower()
        is_other_lane = bool(self.lanes) and {*self.lanes}.isdisjoint(lanes)
        return is_other_lane or (bool(self.cpus) and not any(name.lower() in here for name in self.cpus))

    def __or__(self, other: "Touches") -> "Touches":
        both = zip(msgspec.structs.astuple(self)[:-1], msgspec.structs.astuple(other)[:-1], strict=True)
        ops, optimizers, lanes, cpus, shared, outside = (tuple(sorted({*ours, *theirs})) for ours, theirs in both)
        return Touches(ops, optimizers, lanes, cpus, shared, outside, self.source or other.source)


class Reach(StrEnum):
    """Whether the cases ran the code that a pick touches. None of these is a proof."""

    EXERCISED = "exercised"
    NOT_EXERCISED = "not-exercised"
    ELSEWHERE = "elsewhere"
    SHARED_CODE = "shared-code"
    NO_RUNTIME_CODE = "no-runtime-code"
    UNKNOWN = "unknown"


class PickRow(msgspec.Struct, frozen=True):
    """One cherry-pick."""

    pr: Annotated[int, doc("The pull request's number.")]
    status: Annotated[Status, doc("The first that applies.")]
    cases: Annotated[tuple[str, ...], doc("Those that gave it its status.")]
    lanes: Annotated[tuple[str, ...], doc("The lanes that linked cases need, and that were not run.")] = ()
    evidence: Annotated[tuple[Evidence, ...], doc("Every linked case, under what it says.")] = ()
    title: Annotated[str, doc("From its commit, or else from the file of picks.")] = ""
    touches: Annotated[Touches, doc("What it changes.")] = Touches()
    reach: Annotated[Reach, doc("Whether the cases ran that.")] = Reach.UNKNOWN
    exercised: Annotated[tuple[str, ...], doc("The cases that ran its ops or optimizers on both sides.")] = ()
    missed: Annotated[tuple[str, ...], doc("Its ops and optimizers that no case ran on both sides.")] = ()
    broken: Annotated[tuple[str, ...], doc("The cases that it touches, and that broke.")] = ()
    fixed: Annotated[tuple[str, ...], doc("The cases that it touches, and that only the candidate passes.")] = ()
    drifted: Annotated[tuple[str, ...], doc("The cases that it touches, and that drifted.")] = ()
    introduced: Annotated[tuple[str, ...], doc("The new failures' known issues that name it as their cause.")] = ()
    verified: Annotated[str, doc("How it was verified elsewhere, as `--verified` says.")] = ""

    @property
    def is_settled(self) -> bool:
        """Whether it is proven here, or verified elsewhere and not refuted here."""
        return self.status is Status.PROVEN or (bool(self.verified) and self.status is not Status.NOT_FIXED)


class LeftOut(msgspec.Struct, frozen=True):
    """Something in the file of picks that could be taken for a pick, and was not."""

    line: Annotated[int, doc("Its line, from 1.")]
    text: Annotated[str, doc("Its text.")]
    why: Annotated[str, doc("Why it is no pick.")]


class Unexplained(msgspec.Struct, frozen=True):
    """The changes of one finding that no pick accounts for."""

    change: Annotated[str, doc("What the candidate changed.")]
    finding: Annotated[str, doc("The finding's title.")]
    cases: Annotated[tuple[str, ...], doc("The names of its cases.")]
    fixed_by: Annotated[tuple[int, ...], doc("The numbers of the pull requests that fix it.")] = ()


class MissingFix(msgspec.Struct, frozen=True):
    """A bug of the candidate that has been fixed elsewhere."""

    issue: Annotated[str, doc("The known issue's id.")]
    reason: Annotated[str, doc("What the bug is.")]
    fixed_by: Annotated[tuple[int, ...], doc("The numbers of the pull requests that fix it.")]
    fixed_in: Annotated[str | None, doc("The first later release without it, if there is one.")]
    cases: Annotated[tuple[str, ...], doc("The names of its cases.")]


class Review(msgspec.Struct, frozen=True, kw_only=True):
    """Its fields stand at the top of the results file."""

    picks: Annotated[tuple[PickRow, ...], doc("A row for each pick, in the order of their file.")]
    picks_file: Annotated[str, doc("That file, as it was given.")]
    left_out: Annotated[tuple[LeftOut, ...], doc("What it has that was not taken for a pick.")]
    unexplained: Annotated[tuple[Unexplained, ...], doc("The changes that no pick explains.")]
    missing_fixes: Annotated[tuple[MissingFix, ...], doc("The candidate's bugs that were fixed later.")]
    require_proven: Annotated[bool, doc("A pick that is not proven fails the comparison.")]

    def has(self, status: Status) -> bool:
        return any(pick.status is status for pick in self.picks)

    def fails(self, pick: PickRow) -> bool:
        return pick.status is Status.NOT_FIXED or (self.require_proven and not pick.is_settled)

    @property
    def unproven(self) -> list[PickRow]:
        return [pick for pick in self.picks if not pick.is_settled]

    @property
    def lacks_proof(self) -> bool:
        """Proof of every pick was asked for, and is not there."""
        return self.require_proven and bool(self.unproven)
