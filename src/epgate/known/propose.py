"""Works out the entries that would cover a run's regressions, and the ranges that a run has closed."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from packaging.version import Version

from epgate.cases.select import select
from epgate.common.versions import parse_range, release_of
from epgate.common.vocabulary import Level, Outcome
from epgate.known import not_taken
from epgate.known.issue import Expectation, KnownIssue
from epgate.known.matching import KnownIssues
from epgate.known.names import matcher
from epgate.known.sorting import case_of, platforms_of
from epgate.results.cause import Cause, cause_of
from epgate.results.schema import Results, Row
from epgate.runtime.failure import Kind
from epgate.runtime.messages import op_in


@dataclass(frozen=True)
class Proposal:
    name: str
    reason: str
    """Empty for a failure: only a person can say why that is acceptable."""
    expectations: Sequence[Expectation]
    rows: Sequence[Row]


def proposals(results: Results, regressions: Sequence[Row]) -> Iterator[Proposal]:
    """One per likely cause of the regressions. Its expectations name cases as the run does."""
    platforms = platforms_of(results)
    by_cause: dict[tuple[str, Cause], list[Row]] = defaultdict(list)
    for row in regressions:
        by_cause[platforms[row.build].lanes[0], cause_of(row, results)].append(row)
    for (lane, cause), rows in by_cause.items():
        name, reason, op = _described(cause, rows[0])
        slug = "-".join(re.findall(r"\w+", f"{'' if lane == 'cpu' else lane} {name}".lower()))
        yield Proposal(slug, reason, _expectations(lane, rows, op, results), rows)


def _described(cause: Cause, example: Row) -> tuple[str, str, str]:
    """An entry's name, its reason if that needs no person, and the text that its failures contain."""
    assert example.failure
    op = example.failure.op
    if cause.outcome is Outcome.FALLBACK:
        if example.failure.kind is Kind.IDLE:
            return "takes nothing", "The provider takes no node of these models.", ""
        if not op:
            return "falls back", "The provider leaves to another what these models are about.", ""
        return f"leaves {op}", f"The provider takes other nodes of these models, but leaves {op} to another.", ""
    if cause.outcome is Outcome.UNSUPPORTED:
        op = op or op_in(example.failure.message)
        reason = f"The build has no {op or 'such'} kernel for this type and opset."
        return f"{cause.family} no {op} kernel" if op else f"{example.case} unsupported", reason, op
    return f"{example.case} {example.mode or ''} {cause.outcome}", "", ""


def closed_ranges(results: Results, issues: Sequence[KnownIssue]) -> Iterator[tuple[KnownIssue, int, str]]:
    """Each open-ended expectation that the newest builds no longer meet: its issue, its position, its new range."""
    known, platforms = KnownIssues(issues), platforms_of(results)
    seen: dict[tuple[KnownIssue, Expectation], dict[Version, list[Row]]] = defaultdict(lambda: defaultdict(list))
    for row in results.results:
        platform = platforms[row.build]
        for issue, expectation in known.about(row, case_of(row, results).corpus, platform):
            # A pass on a lane that only extends the entry's says nothing of that one.
            if (
                expectation.lane == platform.lanes[0]
                and expectation.expects_failure_of(row)
                and not expectation.is_selector
                and issue.id != not_taken.id_for(expectation.lane)
            ):
                seen[issue, expectation][release_of(platform.version)].append(row)
    cases_of = cache(_cases_of)
    for (issue, expectation), by_release in seen.items():
        newest_first = sorted(by_release, reverse=True)
        named = {name for name in cases_of(issue.corpus) if expectation.names(name)}
        cured = [*itertools.takewhile(lambda v: _is_cured(expectation, named, by_release[v]), newest_first)]  # noqa: B023
        bounds = parse_range(expectation.versions)
        if cured and all(bound.operator == ">=" and Version(bound.version) < cured[-1] for bound in bounds):
            yield issue, issue.expectations.index(expectation), ", ".join([*map(str, bounds), f"<{cured[-1]}"])


def _cases_of(corpus: str | None) -> list[str]:
    return [case.name for case in select([Path(corpus)], "").cases] if corpus else []


def _is_cured(expectation: Expectation, in_corpus: set[str], rows: Sequence[Row]) -> bool:
    """Whether every case that the entry names has passed, at all its levels."""
    run = {pattern for row in rows for pattern in expectation.patterns_for(row.case, row.path)}
    recorded = {each.case for row in rows for each in expectation.recorded_of(row.case, row.path)}
    return (
        all(row.outcome is Outcome.PASS for row in rows)
        and in_corpus <= {row.case for row in rows}
        and recorded == expectation.by_case.keys()
        and {row.level for row in rows} in ({None}, {Level.ALL} if expectation.modes else set(expectation.levels))
        and all(any(matcher((mode,))(row.mode or "") for row in rows) for mode in expectation.modes)
        and run >= {pattern.rstrip("/") for pattern in expectation.cases}
    )


def _expectations(lane: str, rows: Sequence[Row], message: str, results: Results) -> list[Expectation]:
    """The fewest expectations that say just what was seen. A range that reaches the newest build stays open."""
    release = {build.build: release_of(build.version) for build in results.builds if build.lane == lane}
    places: dict[str, dict[Version, set[Level | str | None]]] = defaultdict(lambda: defaultdict(set))
    for row in rows:
        places[row.case][release[row.build]].add(row.mode or row.level)
    cases: dict[tuple[str, frozenset[Level | str | None]], list[str]] = defaultdict(list)
    for case, by_release in places.items():
        spans = itertools.groupby(sorted(set(release.values())), lambda v: by_release.get(v, set()))  # noqa: B023
        starts = [(failing, next(span)) for failing, span in spans]
        for (failing, first), after in itertools.zip_longest(starts, starts[1:]):
            if failing:
                cases[f">={first}, <{after[1]}" if after else f">={first}", frozenset(failing)].append(case)
    example = rows[0]
    return [
        Expectation(
            cases=tuple(names),
            modes=tuple(sorted(map(str, at))) if example.mode else (),
            outcome=example.outcome,
            lane=lane,
            versions=versions,
            check=example.check,
            levels=tuple(level for level in Level if example.mode or {level, None} & at),
            message=message,
        )
        for (versions, at), names in cases.items()
    ]
