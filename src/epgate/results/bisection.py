"""What `bisect` finds: the life of each case over a row of builds."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

import msgspec

from epgate.common.vocabulary import Exit, Level, Outcome
from epgate.results.changes import Change
from epgate.results.schema import BuildRecord, Results, Row

REPOSITORY = "https://github.com/microsoft/onnxruntime"


class State(StrEnum):
    PASSES = "passes"
    FAILS = "fails"
    STEPPED_OVER = "stepped over"


@dataclass(frozen=True)
class Span:
    """Neighbouring builds on which a case does the same."""

    state: State
    builds: Sequence[BuildRecord]
    rows: Sequence[Row]
    """Those that decide the state, on the last of the builds."""


class Transition(msgspec.Struct, frozen=True):
    """A row of `transitions` in the results file."""

    case: str
    path: str
    check: str
    before: str = msgspec.field(name="from")
    after: str = msgspec.field(name="to")
    change: Change
    outcome: Outcome
    """Of the side that fails, as are `levels` and `detail`."""
    levels: list[Level]
    detail: str
    stepped_over: list[str]
    url: str | None
    fixed_by: list[int]


@dataclass(frozen=True)
class History:
    """One check of one case."""

    case: str
    check: str
    spans: Sequence[Span]
    transitions: Sequence[Transition]

    def spans_that(self, state: State) -> list[Span]:
        return [span for span in self.spans if span.state is state]


def obstacles(results: Results, histories: Sequence[History]) -> list[str]:
    """Why the question has no whole answer."""
    if found := list(results.obstacles()):
        return found
    judged = (sum(len(s.builds) for s in h.spans if s.state is not State.STEPPED_OVER) for h in histories)
    return [] if any(builds > 1 for builds in judged) else ["no case really ran on two of the builds"]


def exit_code(results: Results, histories: Sequence[History]) -> Exit:
    """A failure is what was asked about, and does not fail the command."""
    return Exit.NOT_JUDGED if obstacles(results, histories) else Exit.GREEN
