"""A trigger says what any graph with a known bug has, so that a hunt knows the bug in every guise."""

import shlex
from collections.abc import Collection

from epgate.known.names import matcher

_ANCHORS = ("by=", "says=")


def check_trigger(trigger: str) -> None:
    try:
        words = shlex.split(trigger)
    except ValueError as error:
        raise ValueError(f"the trigger {trigger!r} cannot be read: {error}") from None
    if not any(word.startswith(_ANCHORS) for word in words):
        raise ValueError(f"the trigger {trigger!r} needs `by=` or `says=`, or it would cover bugs of any kind")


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
