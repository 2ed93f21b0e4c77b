"""Delta debugging."""

from collections.abc import Callable, Sequence
from typing import TypeVar

Item = TypeVar("Item")


def minimise(items: Sequence[Item], suffices: Callable[[list[Item]], bool]) -> list[Item]:
    """Drops items while the rest suffices, until no single one can go. The whole list must suffice."""
    kept, size = list(items), len(items)
    while kept:
        size, before = max(1, (min(size, len(kept)) + 1) // 2), len(kept)
        end = len(kept)
        while end > 0:
            start = max(0, end - size)
            if suffices(fewer := kept[:start] + kept[end:]):
                kept = fewer
            end = start
        if size == 1 and len(kept) == before:
            break
    return kept
