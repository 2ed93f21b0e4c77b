"""Fits Markdown into a size, by leaving out whole entries and saying how many."""

from collections.abc import Sequence
from dataclasses import dataclass

from epgate.reports.text import count


@dataclass(frozen=True)
class Block:
    title: str
    noun: str
    """What an entry is."""
    entries: Sequence[str]
    """Whole blocks or whole rows of a table, each with its line breaks, the most important first."""
    head: str = ""
    foot: str = ""
    weight: int = 1
    """Its claim on the room, where there is not enough for all."""

    def text(self, room: int | None = None) -> str:
        whole = self._with(self.entries)
        if room is None or size(whole) <= room:
            return whole
        room -= size(self._with([""])) + 10  # the count of what is cut may have more digits
        kept = []
        for entry in self.entries:
            if size(entry) + size(self._cut(len(self.entries))) <= room:
                kept.append(entry)
                room -= size(entry)
        return self._with(kept)

    def _with(self, entries: Sequence[str]) -> str:
        body = f"{self.head}{''.join(entries)}".rstrip("\n") + f"\n\n{self.foot}" if entries else ""
        return f"### {self.title}\n\n{body}{self._cut(len(self.entries) - len(entries))}"

    def _cut(self, number: int) -> str:
        left_out = f"{number:,} of {count(len(self.entries), self.noun)}"
        return f"*Cut to fit: {left_out}. The results file has them all.*\n\n" if number else ""


def fitted(blocks: Sequence[Block], room: int) -> str:
    """Joins the blocks. Each gets its share of the room, and what a short one leaves goes to the longer ones."""
    waiting = sorted((s for s in blocks if s.entries), key=lambda block: size(block.text()) / block.weight)
    texts = {}
    for number, block in enumerate(waiting):
        texts[block.title] = block.text(room * block.weight // sum(each.weight for each in waiting[number:]))
        room -= size(texts[block.title])
    return "".join(texts.get(block.title, "") for block in blocks)


def size(text: str) -> int:
    """The bytes in UTF-8, which is never less than any count of characters."""
    return len(text.encode())
