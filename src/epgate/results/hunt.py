"""What `hunt` writes to `hunt.json`. Its fields are a contract."""

import msgspec

from epgate.common.machine import Machine
from epgate.common.vocabulary import Exit, Level, Outcome
from epgate.results.schema import BuildRecord


class HuntFinding(msgspec.Struct, kw_only=True):
    """One cause, and the reduced case that shows it."""

    name: str
    path: str = ""
    known: str | None
    """The known issue whose cases fail alike. None if it is new."""
    optimizers: list[str]
    op: str
    level: Level | None
    outcome: Outcome
    detail: str
    sightings: int = 1
    graph: str
    """The name of the graph that it was reduced from."""
    story: str
    """The recipe and the variations that it takes."""
    model: list[str]

    @property
    def title(self) -> str:
        at = f" at {self.level}" if self.level else ""
        return f"{self.outcome}{at} in {' and '.join(self.optimizers) or self.op or 'the model'}"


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

    def obstacles(self) -> list[str]:
        return [*self.problems, *["no graph really ran"] * (not self.really_ran)]

    def exit_code(self) -> Exit:
        if any(finding.known is None for finding in self.findings):
            return Exit.REGRESSION
        return Exit.NOT_JUDGED if self.obstacles() else Exit.GREEN
