"""One failure, as the terminal and pytest both show it."""

from collections.abc import Iterable, Iterator, Sequence

from epgate.common.vocabulary import Level
from epgate.reports.text import inert, printable
from epgate.results.schema import Row

UNCONFIRMED = "unconfirmed: it was not run again, since too much else had failed"


def merge_levels(rows: Iterable[Row]) -> list[list[Row]]:
    """Puts together the rows in which one case has one outcome on one build, in one mode."""
    merged: dict[object, list[Row]] = {}
    for row in rows:
        merged.setdefault((row.case, row.build, row.check, row.mode, row.outcome), []).append(row)
    return list(merged.values())


def at_levels(rows: Iterable[Row]) -> str:
    """Names the levels and the modes of the rows. Every mode runs at the level `all`, which goes unsaid."""
    seen = dict.fromkeys((row.level, row.mode) for row in rows)
    levels = [level for level in Level if (level, None) in seen]
    modes = sorted({mode for _, mode in seen if mode})
    at = "at every level" if len(levels) == len(Level) else _listed("at level", levels)
    said = " and ".join(filter(None, (at, _listed("in the mode", modes))))
    return said and f" {said}"


def _listed(noun: str, names: Sequence[str]) -> str:
    return f"{noun}{'s' if len(names) > 1 else ''} {', '.join(names)}" if names else ""


def failure_lines(rows: Sequence[Row]) -> Iterator[str]:
    """The lines of one failure, with the detail and the command of its lowest level."""
    yield inert(printable(summary(*rows)))
    yield from evidence(rows[0])


def summary(*rows: Row) -> str:
    row = rows[0]
    check = "" if row.check == "outputs" else f" ({row.check})"
    return f"{row.outcome}{check}: {row.case} on {row.build}{at_levels(rows)}"


def evidence(row: Row) -> Iterator[str]:
    detail = f"the known issue {row.known} says that this fails" if row.is_stale else row.detail
    for line in filter(str.strip, detail.split("\n")):
        yield f"    {inert(printable(line.rstrip()))}"
    if row.unconfirmed:
        yield f"    {UNCONFIRMED}"
    if row.repeat:
        yield f"    repeat: {printable(row.repeat)}"
