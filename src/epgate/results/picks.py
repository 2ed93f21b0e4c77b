"""What `compare --picks` finds."""

from enum import StrEnum

import msgspec


class Status(StrEnum):
    """A pick has the first that applies."""

    NOT_FIXED = "not-fixed"
    PROVEN = "proven"
    NOT_RUN = "not-run"
    UNCHANGED = "unchanged"
    NO_COVERAGE = "no-coverage"


class Evidence(msgspec.Struct, frozen=True):
    """The linked cases that say one thing of a pick."""

    status: Status | None
    """None for cases that ran, and say nothing either way."""
    why: str
    cases: tuple[str, ...]


class PickRow(msgspec.Struct, frozen=True):
    pr: int
    status: Status
    cases: tuple[str, ...]
    """Those that gave it its status."""
    lanes: tuple[str, ...] = ()
    """The lanes that linked cases need, and that were not run."""
    evidence: tuple[Evidence, ...] = ()
    """Every linked case, under what it says."""


class LeftOut(msgspec.Struct, frozen=True):
    """Something in the file of picks that could be taken for a pick, and was not."""

    line: int
    text: str
    why: str


class Unexplained(msgspec.Struct, frozen=True):
    """The changes of one finding that no pick accounts for."""

    change: str
    finding: str
    cases: tuple[str, ...]
    fixed_by: tuple[int, ...] = ()


class MissingFix(msgspec.Struct, frozen=True):
    """A bug of the candidate that has been fixed elsewhere."""

    issue: str
    reason: str
    fixed_by: tuple[int, ...]
    fixed_in: str | None
    """The first later release without it, if there is one."""
    cases: tuple[str, ...]


class Review(msgspec.Struct, frozen=True, kw_only=True):
    """Its fields stand at the top of the results file."""

    picks: tuple[PickRow, ...]
    picks_file: str
    left_out: tuple[LeftOut, ...]
    unexplained: tuple[Unexplained, ...]
    missing_fixes: tuple[MissingFix, ...]
    require_proven: bool

    def has(self, status: Status) -> bool:
        return any(pick.status is status for pick in self.picks)

    @property
    def lacks_proof(self) -> bool:
        """Proof of every pick was asked for, and is not there."""
        return self.require_proven and any(pick.status is not Status.PROVEN for pick in self.picks)
