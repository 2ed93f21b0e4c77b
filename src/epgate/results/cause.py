"""Guesses which failures have one cause, so that fifty variants of a bug read as one finding."""

import re
from typing import NamedTuple

from epgate.results.schema import Results, Row
from epgate.vocabulary import Outcome

# What differs from one case to the next in a runtime's message, or from one build to the next.
_INCIDENTALS = re.compile(
    r"^[^:]*: \[ONNXRuntimeError\] : \d+ : \w+ : "  # the data set and the status code
    r"|Load model from .* failed:"
    r"|\S*/\S+|'[^']*'|\"[^\"]*\""  # paths and names
    r"|(?<=Missing Input: )\S+"
    r"|[{\[][-\d, ]*[}\]]|\d+"
)


class Cause(NamedTuple):
    family: str
    check: str
    outcome: Outcome
    symptom: str


def symptom_in(message: str) -> str:
    return " ".join(_INCIDENTALS.sub(" ", message).split())[:300]


def cause_of(row: Row, results: Results) -> Cause:
    """An error is known by its message. A wrong value or a crash says little, and is known by the case's ops."""
    family = row.case.rpartition("/")[0]
    if row.outcome in (Outcome.ERROR, Outcome.UNSUPPORTED):
        return Cause(family, row.check, row.outcome, symptom_in(row.detail))
    if row.outcome is Outcome.FALLBACK:
        return Cause("", row.check, row.outcome, re.sub(r" may be in.*|;.*", "", row.detail).partition(" ran on")[0])
    record = results.corpus.cases.get(row.case)
    return Cause(family, row.check, row.outcome, ", ".join(record.about) if record else "")
