"""Which ops and optimizers each case ran on both sides of a comparison."""

from collections import defaultdict
from collections.abc import Iterable

from epgate.cases.index import Exercised
from epgate.common.vocabulary import Outcome
from epgate.engine.subjects import expected_of
from epgate.results.schema import CaseRecord, Row
from epgate.runtime.optimizers import RULES, logs_names
from epgate.triage.compare.sides import Side


def exercised_on_both(base: Side, candidate: Side) -> dict[str, Exercised]:
    """By case. Where one side failed before it could tell, the other speaks for both."""
    sides = [_outputs_by_case(side.rows) for side in (base, candidate)]
    found = {}
    for name in (name for name in sides[1] if name in sides[0]):
        if all(any(row.really_ran for row in rows[name]) for rows in sides):
            record = candidate.results.corpus.cases.get(name, CaseRecord())
            told = [
                each
                for side, rows in zip((base, candidate), sides, strict=True)
                if (each := _told_by(rows[name], side, record))
            ]
            first, second = (told or [expected_of(name, record)])[0], (told or [expected_of(name, record)])[-1]
            found[name] = Exercised(first.ops & second.ops, first.optimizers & second.optimizers)
    return found


def exercised_on_either(base: Side, candidate: Side) -> dict[str, Exercised]:
    """By case. A change may come from code that only one side ran, or that the case would run if it could."""
    found: dict[str, Exercised] = {}
    for side in (base, candidate):
        for name, rows in _by_case(side.rows).items():
            record = side.results.corpus.cases.get(name, CaseRecord())
            own, other = _told_by(rows, side, record) or expected_of(name, record), found.get(name)
            found[name] = Exercised(own.ops | other.ops, own.optimizers | other.optimizers) if other else own
    return found


def _told_by(rows: list[Row], side: Side, record: CaseRecord) -> Exercised | None:
    """The log names no rule, and before 1.17 no optimizer at all. Those are taken from the index."""
    prints = [row.fingerprint for row in rows if row.fingerprint]
    if not any(each.ops for each in prints):
        return None
    has_graph = any(each.graph for each in prints)
    expected, has_names = expected_of(rows[0].case, record), has_graph and logs_names(side.build.version)
    is_whole = all(row.outcome is Outcome.PASS for row in rows if row.check == "outputs")
    is_optimized = any(each.optimizers for each in prints) or len({row.level for row in rows}) > 1
    unlogged = (
        name for name in expected.optimizers if is_optimized and (name in RULES or not (has_names and is_whole))
    )
    return Exercised(
        frozenset(op for each in prints for op in each.ops) | (frozenset() if is_whole else expected.ops),
        frozenset((*(name for each in prints for name in each.optimizers), *unlogged)),
    )


def _outputs_by_case(rows: Iterable[Row]) -> dict[str, list[Row]]:
    return _by_case(row for row in rows if row.check != "rewrites")


def _by_case(rows: Iterable[Row]) -> dict[str, list[Row]]:
    found = defaultdict(list)
    for row in rows:
        found[row.case].append(row)
    return found
