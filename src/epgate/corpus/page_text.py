"""What the generated pages of the manual write alike."""

import re
from collections.abc import Iterable, Iterator, Sequence

from epgate.common.vocabulary import Outcome
from epgate.known.issue import Expectation

WORST_FIRST = tuple(dict.fromkeys((Outcome.CRASH, Outcome.WRONG, Outcome.ERROR, *Outcome)))
NOTICE = "`epgate corpus pages` writes this page from the corpus."
NO_REPORT = "no report found"


def escaped(text: str) -> str:
    return re.sub(r"([|*<])", r"\\\1", text)


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> Iterator[str]:
    for row in (header, ["---"] * len(header), *rows):
        yield f"| {' | '.join(row)} |"


def how_it_shows(way: Expectation) -> str:
    """The outcome, with the modes or the check that it takes."""
    return str(way.outcome) if way.check == "outputs" else f"{way.outcome} ({', '.join(way.modes) or way.check})"
