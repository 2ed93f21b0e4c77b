"""A trigger says what any graph with a known bug has, so that a hunt knows the bug in every guise."""

import re
import shlex
from collections.abc import Collection

from epgate.known.names import matcher
from epgate.runtime.modes import MODES

_KINDS = ("wrong", "error", "crash", "timeout", "values", "shape", "type")
_CIRCUMSTANCES = (
    "bfloat16",
    "empty",
    "extreme",
    "float16",
    "float64",
    "no-inputs",
    "overridable",
    "sparse",
    "subgraph",
)


def check_trigger(trigger: str) -> None:
    """A misspelt word would never hold, and after `!` always."""
    try:
        words = shlex.split(trigger)
    except ValueError as error:
        raise ValueError(f"the trigger {trigger!r} cannot be read: {error}") from None
    if not any(re.match(r"(by|says)=.*\w", word) and "|*|" not in f"|{word.partition('=')[2]}|" for word in words):
        raise ValueError(f"the trigger {trigger!r} needs `by=` or `says=`, or it would cover bugs of any kind")
    choices = {"is": _KINDS, "has": (*_CIRCUMSTANCES, *(f"mode-{name}" for name in MODES))}
    for subject, _, value in (each.partition("=") for word in words for each in _alternatives(word.removeprefix("!"))):
        if subject in choices and value not in choices[subject]:
            raise ValueError(f"in the trigger {trigger!r}, `{subject}=` takes one of {', '.join(choices[subject])}")
        if subject[:1].islower() and subject not in ("by", "says", *choices):
            raise ValueError(f"in the trigger {trigger!r}, {subject!r} is no op, and none of by, says, is and has")


def holds(trigger: str, facts: Collection[str]) -> bool:
    """Whether each word matches one of the facts or, after `!`, none. `|` parts the alternatives of a word."""
    return all(
        any(map(matcher(_alternatives(word.removeprefix("!"))), facts)) != word.startswith("!")
        for word in shlex.split(trigger)
    )


def _alternatives(word: str) -> tuple[str, ...]:
    """`Add|Mul.1=rank2|rank3` has four."""
    subjects, equals, values = word.partition("=")
    ops, dot, part = subjects.partition(".")
    return tuple(
        f"{op}{dot}{each}{equals}{value}"
        for op in ops.split("|")
        for each in part.split("|")
        for value in values.split("|")
    )
