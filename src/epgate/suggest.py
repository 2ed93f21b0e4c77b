"""Helps with a mistyped name."""

import difflib
from collections.abc import Iterable


def did_you_mean(typed: str, names: Iterable[str]) -> str:
    """A sentence to append to a message, or nothing if no name is near."""
    nearest = difflib.get_close_matches(typed.lower(), list(names), n=1)
    return f" Did you mean {nearest[0]}?" if nearest else ""
