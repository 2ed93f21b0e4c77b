"""Small pieces of plain text."""

import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

_WIDTH = 110
# Control characters, those that reorder the text around them, and those that XML cannot hold.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
# GitHub's runner obeys `::` at the start of a line and `##[` anywhere, and Azure's `##vso[` too. They compare by
# culture, and so pass over invisible characters.
_GAP = "[^ -~]*"
_COMMAND = re.compile(f"(^[^!-~]*):(?={_GAP}:)|#(?={_GAP}#{_GAP}(?:v{_GAP}s{_GAP}o{_GAP})?\\[)", re.IGNORECASE)


class Line(NamedTuple):
    """One line for a terminal. Its text is never markup."""

    text: str = ""
    style: str = ""


class Notice(NamedTuple):
    """Something to point out that is no row."""

    title: str
    message: str


def printable(text: str) -> str:
    """Escapes the characters by which a name or a message could steer a terminal."""
    return _UNSAFE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def inert(line: str) -> str:
    """A line that no CI runner takes for a command. Its first character is written as an escape, as in `printable`."""
    return _COMMAND.sub(lambda found: f"{found[0][:-1]}\\x{ord(found[0][-1]):02x}", line)


def clip(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 6]} [cut]"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some_of(names: Iterable[str], shown: int) -> str:
    listed = list(names)
    return ", ".join(listed[:shown]) + (f" and {len(listed) - shown} more" if len(listed) > shown else "")


def wrapped(text: str, indent: int) -> Iterator[Line]:
    for line in textwrap.wrap(printable(text), _WIDTH - indent, break_on_hyphens=False, break_long_words=False):
        yield Line(" " * indent + line)


def table(header: Sequence[str], rows: Sequence[Sequence[str | int]]) -> Iterator[Line]:
    """The lines of a table, with numbers set to the right and text to the left."""
    cells = [
        list(map(printable, header)),
        *([f"{cell:,}" if isinstance(cell, int) else printable(cell) for cell in row] for row in rows),
    ]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    numeric = (
        [isinstance(cell, int) or bool(re.fullmatch(r"[\d,]+( ![\d,]+)?", cell)) for cell in rows[0]]
        if rows
        else [False] * len(header)
    )
    for number, row in enumerate(cells):
        padded = (c.rjust(w) if right else c.ljust(w) for c, w, right in zip(row, widths, numeric, strict=True))
        yield Line("  ".join(padded).rstrip(), "" if number else "bold")


def spans_of(chosen: Iterable[str], order: Sequence[str]) -> str:
    """Neighbours in `order` are joined: `11 to 13, 19`."""
    spans: list[list[int]] = []
    for position in sorted(map(order.index, chosen)):
        if spans and spans[-1][-1] == position - 1:
            spans[-1].append(position)
        else:
            spans.append([position])
    return ", ".join(order[s[0]] if len(s) == 1 else f"{order[s[0]]} to {order[s[-1]]}" for s in spans)
