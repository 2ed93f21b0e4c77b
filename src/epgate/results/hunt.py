"""What `hunt` writes to `hunt.json`. Its fields are a contract."""

from typing import Any, Literal

import msgspec

from epgate.common.machine import Machine
from epgate.common.vocabulary import Exit, Level, Outcome
from epgate.results.schema import BuildRecord


class HuntFinding(msgspec.Struct, kw_only=True):
    """One cause, and the reduced case that shows it."""

    name: str
    path: str = ""
    known: str | None
    """The known issue whose cases fail alike, if there is one."""
    earlier: bool = False
    """An earlier hunt has found it."""
    optimizers: list[str]
    op: str
    level: Level | None
    mode: str | None = None
    outcome: Outcome
    """`pass` for a drift."""
    detail: str
    sightings: int = 1
    graph: str
    """The name of the graph that it was reduced from."""
    story: str
    """The recipe and the variations that it takes."""
    model: list[str]
    cause: dict[str, Any] = {}
    """What a later hunt recognises it by. Its keys are no contract."""

    @property
    def status(self) -> Literal["new", "earlier", "known"]:
        return "known" if self.known else "earlier" if self.earlier else "new"

    @property
    def is_drift(self) -> bool:
        return self.outcome is Outcome.PASS

    @property
    def title(self) -> str:
        at = f" in the mode {self.mode}" if self.mode else f" at {self.level}" if self.level else ""
        where = " and ".join(self.optimizers) or self.op or "the model"
        return f"{'drift' if self.is_drift else self.outcome}{at} in {where}"


class Hunt(msgspec.Struct, kw_only=True):
    hunt_format: int = 1
    build: BuildRecord
    against: BuildRecord | None
    machine: Machine
    seed: int
    seconds: float = 0
    complete: bool = False
    problems: list[str] = []
    tried: int = 0
    really_ran: int = 0
    optimizers: list[str]
    """All that the build's log can name. Empty where it is a provider's ops that are counted."""
    reached: dict[str, int] = {}
    """By how many graphs."""
    ways: int = 0
    excused: dict[str, int] = {}
    """The failures that were no findings, by the reason."""
    findings: list[HuntFinding] = []
    remembered: list[HuntFinding] = []
    """The earlier findings that it was given, so that the next hunt needs this file alone."""

    def obstacles(self) -> list[str]:
        return [*self.problems, *["no graph really ran"] * (not self.really_ran)]

    def exit_code(self) -> Exit:
        if any(finding.status == "new" for finding in self.findings):
            return Exit.REGRESSION
        return Exit.NOT_JUDGED if self.obstacles() else Exit.GREEN
