"""What `bisect` finds: the life of each case over a row of builds."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Annotated

import msgspec

from epgate.common.described import doc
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

    case: Annotated[str, doc("The case's name.")]
    path: Annotated[str, doc("The case's folder.")]
    check: Annotated[str, doc("The check's name.")]
    before: Annotated[str, doc("The last build before the change.")] = msgspec.field(name="from")
    after: Annotated[str, doc("The first build after it.")] = msgspec.field(name="to")
    change: Annotated[Change, doc("`broken` or `fixed`.")]
    outcome: Annotated[Outcome, doc("The outcome of the side that fails.")]
    levels: Annotated[list[Level], doc("The levels at which that side fails.")]
    detail: Annotated[str, doc("What went wrong, or what was measured.")]
    stepped_over: Annotated[list[str], doc("The builds between the two, where the case did not really run.")]
    url: Annotated[str | None, doc("The address of the commits between two releases.")]
    fixed_by: Annotated[list[int], doc("The numbers of the pull requests that fix it.")]
    mode: Annotated[str | None, doc("The mode, if the check is `modes`.")] = None


@dataclass(frozen=True)
class History:
    """One check of one case, in one mode."""

    case: str
    check: str
    spans: Sequence[Span]
    transitions: Sequence[Transition]
    mode: str | None = None

    def spans_that(self, state: State) -> list[Span]:
        return [span for span in self.spans if span.state is state]


def obstacles(results: Results, histories: Sequence[History]) -> list[str]:
    """Why the question has no whole answer."""
    if found := list(results.obstacles(each_build=False)):
        return found
    judged = (sum(len(s.builds) for s in h.spans if s.state is not State.STEPPED_OVER) for h in histories)
    return [] if any(builds > 1 for builds in judged) else ["no case really ran on two of the builds"]


def exit_code(results: Results, histories: Sequence[History]) -> Exit:
    """The exit code of `bisect`. A failure is what was asked about, and does not fail the command."""
    return Exit.NOT_JUDGED if obstacles(results, histories) else Exit.GREEN
