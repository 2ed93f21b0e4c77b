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


def cause_of(row: Row, results: Results) -> Cause:
    """An error is known by its message. A wrong value or a crash says little, and is known by the case's ops."""
    family = row.case.rpartition("/")[0]
    if row.failure and row.outcome in (Outcome.ERROR, Outcome.UNSUPPORTED, Outcome.FALLBACK):
        symptom = NO_NODE if row.failure.kind is Kind.IDLE else row.failure.symptom()
        return Cause("" if row.outcome is Outcome.FALLBACK else family, row.check, row.outcome, symptom)
    record = results.corpus.cases.get(row.case)
    return Cause(family, row.check, row.outcome, ", ".join(record.about) if record else "")
