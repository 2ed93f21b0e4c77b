"""What a row means to a reader. A run is judged by its known issues, and a comparison by its two sides alone."""

from collections.abc import Callable
from enum import StrEnum

from epgate.common.vocabulary import Outcome
from epgate.results.changes import Change, Comparison
from epgate.results.schema import Results, Row


class State(StrEnum):
    """The gravest first. A case on a build has the gravest of its rows."""

    REGRESSION = "regression"
    INVALID = "invalid"
    ACCEPTED = "accepted"
    STALE = "stale"
    FIXED = "fixed"
    KNOWN = "known"
    NOT_RUN = "not-run"
    PASS = "pass"


def state_finder(subject: Results | Comparison) -> Callable[[Row], State]:
    if isinstance(subject, Results):
        return _in_a_run
    changes = {(change.case, change.check, change.level): change for change in subject.changes}

    def in_a_comparison(row: Row) -> State:
        change = changes.get((row.case, row.check, row.level)) if row.build == subject.candidate else None
        if change is None or change.change is Change.STILL_BROKEN:
            return _by_outcome(row.outcome)
        if change.change is Change.BROKEN:
            return State.ACCEPTED if change.accepted else State.REGRESSION
        return State.FIXED

    return in_a_comparison


def _in_a_run(row: Row) -> State:
    if row.regression:
        return State.REGRESSION
    return State.STALE if row.is_stale else _by_outcome(row.outcome)


def _by_outcome(outcome: Outcome) -> State:
    if outcome is Outcome.PASS:
        return State.PASS
    if outcome is Outcome.INVALID:
        return State.INVALID
    return State.KNOWN if outcome.is_failure else State.NOT_RUN
