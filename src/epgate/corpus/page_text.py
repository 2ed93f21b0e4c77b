"""What the generated pages of the manual write alike."""

import re
from collections.abc import Iterable, Iterator, Sequence

from epgate.known.issue import Expectation

NOTICE = "`epgate corpus pages` writes this page from the corpus."
NO_REPORT = "no report found"


def escaped(text: str) -> str:
    return re.sub(r"([|*<])", r"\\\1", text)


def spans_of(chosen: Iterable[str], order: Sequence[str]) -> str:
    """Neighbours in `order` are joined: `11 to 13, 19`."""
    spans: list[list[int]] = []
    for position in sorted(map(order.index, chosen)):
        if spans and spans[-1][-1] == position - 1:
            spans[-1].append(position)
        else:
            spans.append([position])
    return ", ".join(order[s[0]] if len(s) == 1 else f"{order[s[0]]} to {order[s[-1]]}" for s in spans)


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> Iterator[str]:
    for row in (header, ["---"] * len(header), *rows):
        yield f"| {' | '.join(row)} |"


def how_it_shows(way: Expectation) -> str:
    """The outcome, with the modes or the check that it takes."""
    return str(way.outcome) if way.check == "outputs" else f"{way.outcome} ({', '.join(way.modes) or way.check})"
