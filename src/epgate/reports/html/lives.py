"""Each bug's life over the releases of one lane."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from epgate.common.versions import release_of
from epgate.common.vocabulary import Outcome
from epgate.reports.groups import Group, by_cause, by_issue
from epgate.reports.view import View
from epgate.results.schema import BuildRecord, RowKey

FAILS, PASSES, UNTOLD = "x", ".", "?"
"""A release tells nothing of a bug if its cases did not run there, or failed for another reason."""


@dataclass(frozen=True)
class Life:
    bug: Group
    marks: str
    """One for each release."""
    story: str


@dataclass(frozen=True)
class Timeline:
    lane: str
    builds: Sequence[str]
    lives: Sequence[Life]


def timelines(view: View) -> Iterator[Timeline]:
    lanes: dict[str, list[BuildRecord]] = defaultdict(list)
    for build in sorted(view.results.builds, key=lambda build: release_of(build.version)):
        lanes[build.lane].append(build)
    for lane, builds in lanes.items():
        labels = [build.build for build in builds]
        if len({release_of(build.version) for build in builds}) > 1 and (lives := _lives(labels, view)):
            yield Timeline(lane, labels, lives)


def story(marks: str, builds: Sequence[str]) -> str:
    """A life in words. A release broke or fixed something only if the one before it is known to differ."""
    told = []
    for spell in re.finditer(r"x(?:[x?]*x)?", marks):
        start, end = spell.span()
        told.append(f"{'broken in' if marks[:start].endswith(PASSES) else 'seen from'} {builds[start]}")
        if end == len(marks):
            told.append("still there")
        elif (mended := marks.find(PASSES, end)) < 0:
            told.append(f"last seen in {builds[end - 1]}")
        else:
            told.append(f"fixed {'in' if mended == end else 'by'} {builds[mended]}")
    return ", ".join(told)


def _marks(bug: Group, builds: Sequence[str], passing: Mapping[RowKey, set[str]]) -> Iterator[str]:
    """Marks each release. One passes if it passes a row that shows the bug on the nearest release that has it."""
    failing: dict[str, list[RowKey]] = defaultdict(list)
    for row in bug.rows:
        failing[row.build].append(row.key)
    places = [place for place, build in enumerate(builds) if build in failing]
    for place, build in enumerate(builds):
        _, nearest = min((abs(other - place), other) for other in places)
        if nearest == place:
            yield FAILS
        else:
            yield PASSES if any(build in passing.get(key, ()) for key in failing[builds[nearest]]) else UNTOLD


def _lives(builds: Sequence[str], view: View) -> list[Life]:
    """The life of each bug: new failures first, and then the youngest."""
    in_lane, results = set(builds), view.results
    failed = [r for r in results.results if r.build in in_lane and (r.regression or r.outcome.is_failure)]
    failed = [row for row in failed if not view.is_repetition(row)]
    bugs = by_cause((r for r in failed if r.regression), results) + by_issue((r for r in failed if r.expected), results)
    cases = {row.case for row in failed}
    passing: dict[RowKey, set[str]] = defaultdict(set)
    for row in results.results:
        if row.case in cases and row.outcome is Outcome.PASS:
            passing[row.key].add(row.build)
    lives = []
    for bug in bugs:
        marks = "".join(_marks(bug, builds, passing))
        lives.append(Life(bug, marks, story(marks, builds)))
    return sorted(
        lives, key=lambda life: (life.bug.rows[0].expected, -life.marks.find(FAILS), -life.marks.rfind(FAILS))
    )
