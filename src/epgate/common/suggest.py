"""Helps with a mistyped name."""

import difflib
from collections.abc import Iterable, Sequence

from epgate.common.errors import EpgateError


def nearest(typed: str, names: Iterable[str], most: int, cutoff: float = 0.6) -> list[str]:
    """Lists the names that resemble what was typed, nearest first, in any letter case."""
    by_lower = {name.lower(): name for name in names}
    return [by_lower[name] for name in difflib.get_close_matches(typed.lower(), by_lower, most, cutoff)]


def did_you_mean(typed: str, names: Iterable[str], cutoff: float = 0.6) -> str:
    """Gives a sentence to append to a message, or nothing if no name is near."""
    return "".join(f" Did you mean {name}?" for name in nearest(typed, names, 1, cutoff))


def is_near_miss(typed: str, name: str) -> bool:
    """Whether the text is the name with a slip: letters swapped, one replaced, or about one in six added or lost."""
    if len(typed) == len(name) and (sorted(typed) == sorted(name) or sum(map(str.__ne__, typed, name)) == 1):
        return True
    return difflib.SequenceMatcher(None, typed, name).ratio() >= 0.85


def chosen(what: str, typed: Sequence[str], names: Sequence[str]) -> list[str]:
    """Picks the names that were typed, in the order of `names`. With none typed, it picks them all."""
    wanted = [name.strip().lower() for text in typed for name in text.split(",")]
    for name in wanted:
        if name not in names:
            raise EpgateError(
                f"there is no {what} {name!r}.{did_you_mean(name, names)} Choose from: {', '.join(names)}"
            )
    return [name for name in names if name in wanted or not wanted]
