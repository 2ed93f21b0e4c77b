"""Runs a base again where one run of it is nothing to hold a candidate against."""

from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from epgate.common.vocabulary import SPEED, Outcome
from epgate.engine.gate import Gate
from epgate.engine.plan import Plan
from epgate.known.issue import Varies
from epgate.results.schema import Results, Row, RowKey
from epgate.triage.compare.worse import differs_only_in_degree

MOST_RUNS = 5


def steady_base(results: Results, base: str, candidate: Mapping[RowKey, Row], plan: Plan, gate: Gate) -> None:
    """Replaces each flaky row of the base with a steady one, and marks the rows whose wrong values vary by themselves.

    Without that, a base that is killed once would excuse any failure of the candidate, and junk from uninitialised
    memory would read as a failure that got worse.
    """
    rows = {row.key: row for row in results.results if row.build == base}
    builds = [build for build in plan.builds if build.record.build == base]
    for _ in range(MOST_RUNS):
        if results.interrupted or not (doubtful := set(_in_doubt(rows, candidate))):
            break
        names, checks = {key.case for key in doubtful}, {key.check for key in doubtful}
        cases, checks_run = [case for case in plan.cases if case.name in names], sorted(checks)
        again = gate.run(replace(plan, builds=builds, cases=cases, checks=checks_run, shard=None))
        results.interrupted |= again.interrupted
        results.problems += again.problems
        results.known_issues |= again.known_issues
        results.evidence |= again.evidence
        rows |= {row.key: _settled(rows[row.key], row) for row in again.results if row.key in doubtful}
    results.results = [rows[row.key] if row.build == base else row for row in results.results]


def is_unsteady(row: Row) -> bool:
    return row.outcome is Outcome.FLAKY and not row.expected


def _in_doubt(rows: Mapping[RowKey, Row], candidate: Mapping[RowKey, Row]) -> Iterator[RowKey]:
    for key, row in rows.items():
        is_measured = key.check != SPEED and key in candidate and not row.varies
        if is_unsteady(row) or (is_measured and differs_only_in_degree(row, candidate[key])):
            yield key


def _settled(first: Row, later: Row) -> Row:
    if is_unsteady(first):
        return later
    varies = differs_only_in_degree(first, later) or differs_only_in_degree(later, first)
    return replace(first, varies=Varies.VALUES.value) if varies else first
