"""The times that `compare --check speed` measured, which a green comparison shows as well."""

from collections.abc import Iterator

from epgate.common.vocabulary import SPEED, Outcome
from epgate.reports.text import Line, count, table
from epgate.results.changes import Comparison
from epgate.results.schema import Row
from epgate.runtime.failure import Kind

_SHOWN = 20
_WIDTH = 110


def speed_report(comparison: Comparison, *, verbose: bool = False) -> Iterator[Line]:
    every = speeds(comparison)
    if not every:
        return
    said = every if verbose else every[:_SHOWN]
    yield from table(("Speed", "level", "candidate"), [(row.case, row.level or "-", text) for row, text in said])
    if len(said) < len(every):
        yield Line(f"and {count(len(every) - len(said), 'other')}; --verbose lists all", "dim")
    yield Line()


def speeds(comparison: Comparison) -> list[tuple[Row, str]]:
    """The candidate's rows, each with what to say of it. Where there are many, the telling ones come first."""
    rows = [row for row in comparison.results.results if row.check == SPEED and row.build == comparison.candidate]
    base = {r.key: r for r in comparison.results.results if r.check == SPEED and r.build == comparison.base}
    if len(rows) > _SHOWN:
        rows.sort(key=lambda row: _interest(row, base.get(row.key)), reverse=True)
    return [(row, _said_of(row, base.get(row.key))) for row in rows]


def _said_of(row: Row, base: Row | None) -> str:
    if row.outcome is not Outcome.PASS and not _is_slower(row):
        return f"not timed, {row.outcome}: {' '.join(row.detail.split())}"[:_WIDTH]
    return f"faster: {row.detail}" if _is_slower(base) else row.detail


def _is_slower(row: Row | None) -> bool:
    return bool(row and row.failure and row.failure.kind is Kind.SLOWER)


def _interest(row: Row, base: Row | None) -> tuple[bool, bool, bool, float]:
    """Ranks slowdowns first, then speed-ups, then what was not timed, then the highest ratios."""
    return _is_slower(row), _is_slower(base), row.outcome is not Outcome.PASS, row.time_ratio or 0
