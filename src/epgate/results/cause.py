"""Guesses which failures have one cause, so that fifty variants of a bug read as one finding."""

import re
from typing import NamedTuple

from epgate.common.vocabulary import Outcome
from epgate.results.schema import Results, Row
from epgate.runtime.messages import symptom_in


class Cause(NamedTuple):
    family: str
    check: str
    outcome: Outcome
    symptom: str


def cause_of(row: Row, results: Results) -> Cause:
    """An error is known by its message. A wrong value or a crash says little, and is known by the case's ops."""
    family = row.case.rpartition("/")[0]
    if row.outcome in (Outcome.ERROR, Outcome.UNSUPPORTED):
        return Cause(family, row.check, row.outcome, symptom_in(row.detail))
    if row.outcome is Outcome.FALLBACK:
        return Cause("", row.check, row.outcome, re.sub(r" may be in.*|;.*", "", row.detail).partition(" ran on")[0])
    record = results.corpus.cases.get(row.case)
    return Cause(family, row.check, row.outcome, ", ".join(record.about) if record else "")
