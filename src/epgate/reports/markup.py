"""Users' text in Markdown, where it must stay text."""

import itertools
import re
from collections.abc import Iterable

from epgate.reports.text import printable

# A word in which neither Markdown nor GitHub finds markup, a mention, an emoji or a link.
_PLAIN = re.compile(r"(?!\(?(?:www\.|gh-))(?!.*[0-9a-f]{7})\(?[^\W_]+(?:[-'.,][^\W_]+)*\)?[.,;:]?|", re.IGNORECASE)


def code(text: str) -> str:
    """A code span. Nothing in one is markup, a mention or a link."""
    text = printable(text)
    ticks = "`" * (_longest_run(text) + 1)
    padding = " " if text[:1] in ("`", " ", "") or text[-1:] in ("`", " ") else ""
    return f"{ticks}{padding}{text}{padding}{ticks}"


def prose(text: str) -> str:
    """Sentences, in which each word that could be more than text is in a code span."""
    words = printable(text).split(" ")
    # At the start of a line, `1.` would begin a list, and spaces a block of code.
    is_plain = [bool(_PLAIN.fullmatch(word)) for word in words]
    is_plain[0] &= bool(words[0]) and not re.fullmatch(r"\d+[.)]", words[0])
    runs = itertools.groupby(zip(words, is_plain, strict=True), lambda pair: pair[1])
    joined = ((" ".join(word for word, _ in run), plain) for plain, run in runs)
    return " ".join(part if plain else code(part) for part, plain in joined) if text else ""


def table_row(cells: Iterable[str]) -> str:
    """A pipe ends a cell even inside a code span, unless it is escaped."""
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |\n"


def fenced(text: str, language: str = "text") -> str:
    text = "\n".join(map(printable, text.split("\n")))
    fence = "`" * max(3, _longest_run(text) + 1)
    return f"{fence}{language}\n{text}\n{fence}"


def _longest_run(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
