"""Helps with a mistyped name."""

import difflib
from collections.abc import Iterable, Sequence

from epgate.errors import EpgateError


def did_you_mean(typed: str, names: Iterable[str]) -> str:
    """A sentence to append to a message, or nothing if no name is near."""
    nearest = difflib.get_close_matches(typed.lower(), list(names), n=1)
    return f" Did you mean {nearest[0]}?" if nearest else ""


def chosen(what: str, typed: Sequence[str], names: Sequence[str]) -> list[str]:
    """Those of the names that were typed, in their own order. With none typed, all of them."""
    wanted = [name.strip().lower() for text in typed for name in text.split(",")]
    for name in wanted:
        if name not in names:
            raise EpgateError(
                f"there is no {what} {name!r}.{did_you_mean(name, names)} Choose from: {', '.join(names)}"
            )
    return [name for name in names if name in wanted or not wanted]
