"""Commands that can be printed and pasted into a shell, whatever their words hold."""

import os
import re
import shlex
from collections.abc import Iterable

from epgate.reports.text import printable


def join(words: Iterable[str]) -> str:
    """As `shlex.join`, but always one line that no terminal and no CI log takes for anything but text."""
    return " ".join(map(_quote, words))


def _quote(word: str) -> str:
    if printable(word) == word:
        return re.sub("#(?=[^ -~]*#)", "#''", shlex.quote(word))  # `##[` is a command to a CI runner
    return "".join(map(_quote_piece, filter(None, re.split("([^ -~]+)", word))))


def _quote_piece(piece: str) -> str:
    """`$'…'` holds nothing but digits and backslashes, so a shell that lacks it runs nothing by mistake."""
    if printable(piece) == piece:
        return _quote(piece)
    return "$'" + "".join(f"\\{byte:03o}" for byte in os.fsencode(piece)) + "'"
