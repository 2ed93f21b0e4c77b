"""Works out the entries that would cover a run's regressions, and the ranges that a run has closed."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from packaging.version import Version

from epgate.cases.discover import discover
from epgate.common.versions import parse_range, release_of
from epgate.common.vocabulary import Level, Outcome
from epgate.known.issue import Expectation, KnownIssue, Platform
from epgate.known.matching import KnownIssues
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
    example: Row


def proposals(results: Results, issues: Sequence[KnownIssue]) -> Iterator[Proposal]:
    """One per likely cause, for the regressions that no entry matches yet, with or without a reason."""
    known, platforms = KnownIssues(issues), _platforms(results)
    by_cause: dict[tuple[str, Cause], list[Row]] = defaultdict(list)
    of_outputs = (row for row in results.results if row.check == "outputs" and row.outcome is not Outcome.WRONG)
    faults = {(row.case, row.build, row.level, row.outcome) for row in of_outputs if row.regression}
    for row in results.results:
        platform = platforms[row.build]
        is_echo = row.check != "outputs" and (row.case, row.build, row.level, row.outcome) in faults
        if (
            row.regression
            and not is_echo
            and not any(e.matches(row) for _, e in known.about(row, _corpus(row, results), platform))
        ):
            by_cause[platform.lanes[0], cause_of(row, results)].append(row)
    for (lane, cause), rows in by_cause.items():
        name, reason, op = _described(cause, rows[0])
        slug = "-".join(re.findall(r"\w+", f"{'' if lane == 'cpu' else lane} {name}".lower()))
        yield Proposal(slug, reason, _expectations(lane, rows, op, results), rows[0])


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
    return f"{example.case} {cause.outcome}", "", ""


def closed_ranges(results: Results, issues: Sequence[KnownIssue]) -> Iterator[tuple[KnownIssue, int, str]]:
    """Each open-ended expectation that the newest builds no longer meet: its issue, its position, its new range."""
    known, platforms = KnownIssues(issues), _platforms(results)
    seen: dict[tuple[KnownIssue, Expectation], dict[Version, list[Row]]] = defaultdict(lambda: defaultdict(list))
    for row in results.results:
        platform = platforms[row.build]
        for issue, expectation in known.about(row, _corpus(row, results), platform):
            if expectation.expects_failure_of(row):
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
    return [case.name for case in discover([Path(corpus)])] if corpus else []


def _is_cured(expectation: Expectation, in_corpus: set[str], rows: Sequence[Row]) -> bool:
    """Whether every case that the entry names has passed, at all its levels."""
    each_alone = (Expectation(cases=(case,), outcome=expectation.outcome) for case in expectation.cases)
    return (
        all(row.outcome is Outcome.PASS for row in rows)
        and in_corpus <= {row.case for row in rows}
        and {row.level for row in rows} in ({None}, set(expectation.levels))
        and all(any(single.names(row.case, row.path) for row in rows) for single in each_alone)
    )


def _expectations(lane: str, rows: Sequence[Row], message: str, results: Results) -> list[Expectation]:
    """The fewest expectations that say just what was seen. A range that reaches the newest build stays open."""
    release = {build.build: release_of(build.version) for build in results.builds if build.lane == lane}
    levels: dict[str, dict[Version, set[Level | None]]] = defaultdict(lambda: defaultdict(set))
    for row in rows:
        levels[row.case][release[row.build]].add(row.level)
    cases: dict[tuple[str, tuple[Level, ...]], list[str]] = defaultdict(list)
    for case, by_release in levels.items():
        spans = itertools.groupby(sorted(set(release.values())), lambda v: by_release.get(v, set()))  # noqa: B023
        starts = [(failing, next(span)) for failing, span in spans]
        for (failing, first), after in itertools.zip_longest(starts, starts[1:]):
            if failing:
                versions = f">={first}, <{after[1]}" if after else f">={first}"
                cases[versions, tuple(level for level in Level if {level, None} & failing)].append(case)
    check, outcome = rows[0].check, rows[0].outcome
    return [
        Expectation(
            cases=tuple(names), outcome=outcome, lane=lane, versions=versions, check=check, levels=at, message=message
        )
        for (versions, at), names in cases.items()
    ]


def _platforms(results: Results) -> dict[str, Platform]:
    return {build.build: Platform.of(build, results.machine.cpu_features) for build in results.builds}


def _corpus(row: Row, results: Results) -> str | None:
    record = results.corpus.cases.get(row.case)
    return record.corpus if record else None
