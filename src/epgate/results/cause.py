"""Guesses which failures have one cause, so that fifty variants of a bug read as one finding."""

from typing import NamedTuple

from epgate.common.vocabulary import Outcome
from epgate.results.schema import Results, Row
from epgate.runtime.failure import Kind

NO_NODE = "no node"


class Cause(NamedTuple):
    family: str
    check: str
    outcome: Outcome
    symptom: str
    ops: tuple[str, ...] = ()
    mode: str | None = None


def cause_of(row: Row, results: Results) -> Cause:
    """Tells an error by its message, a fallback by its op, and a wrong value or a crash by the case's ops."""
    family, failure = row.case.rpartition("/")[0], row.failure
    if failure and row.outcome is Outcome.FALLBACK:
        op = NO_NODE if failure.kind is Kind.IDLE else failure.symptom()
        return Cause("", row.check, row.outcome, op, (op,) if op else (), row.mode)
    if failure and row.outcome in (Outcome.ERROR, Outcome.UNSUPPORTED):
        return Cause(family, row.check, row.outcome, failure.symptom(), (), row.mode)
    ops = record.about if (record := results.corpus.cases.get(row.case)) else ()
    return Cause(family, row.check, row.outcome, ", ".join(ops), ops, row.mode)
