"""Users' text in Markdown, where it must stay text."""

import re

from epgate.reports.text import printable


def code(text: str) -> str:
    """A code span. Nothing in one is markup, a mention or a link."""
    text = printable(text)
    ticks = "`" * (_longest_run(text) + 1)
    padding = " " if text[:1] in ("`", " ", "") or text[-1:] in ("`", " ") else ""
    return f"{ticks}{padding}{text}{padding}{ticks}"


def fenced(text: str, language: str = "text") -> str:
    text = "\n".join(map(printable, text.split("\n")))
    fence = "`" * max(3, _longest_run(text) + 1)
    return f"{fence}{language}\n{text}\n{fence}"


def _longest_run(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
