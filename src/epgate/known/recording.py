"""Changes a record by what a run has shown, and keeps what the run says nothing of."""

import itertools
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from msgspec.structs import replace
from packaging.version import Version

from epgate.common.versions import in_range, parse_range, release_of
from epgate.common.vocabulary import Level, Outcome
from epgate.known.issue import KnownIssue
from epgate.known.record import Record, Recorded
from epgate.runtime.failure import Signature

_BEFORE_ALL = Version("0.0.0")


class Place(NamedTuple):
    """Where a failure is recorded, but for its release, level and mode."""

    issue: str
    case: str
    lane: str
    cpu: tuple[str, ...]
    check: str


class Symptom(NamedTuple):
    outcome: Outcome
    signature: Signature | None


_Setting: TypeAlias = tuple[str | None, Level]
"""A mode and a level."""
_Seen: TypeAlias = dict[_Setting, dict[Version, Symptom | None]]


class Recording:
    """The record of one file, while an update changes it."""

    def __init__(self, stored: Record, issues: Iterable[KnownIssue]) -> None:
        """`issues` are those of the file. What none of them has taken from the record is dropped."""
        self._releases = {lane: {*map(release_of, seen)} for lane, seen in stored.releases.items()}
        self._failures: dict[Place, dict[Recorded, None]] = defaultdict(dict)
        for issue in issues:
            for failure in (failure for each in issue.expectations for failure in each.record):
                self._failures[Place(issue.id, failure.case, failure.lane, failure.cpu, failure.check)][failure] = None
        self._seen: dict[Place, _Seen] = defaultdict(lambda: defaultdict(dict))

    def note(self, place: Place, version: str, level: Level | None, mode: str | None, symptom: Symptom | None) -> None:
        """Notes what a row has shown. No symptom means that the recorded failure is gone."""
        for each in [level] if level else Level:
            seen = self._seen[place][mode, each]
            if symptom or release_of(version) not in seen:
                seen[release_of(version)] = symptom

    def finished(self, releases_run: Mapping[str, set[Version]]) -> Record:
        """The record with all that was noted. `releases_run` has those of the run, by lane."""
        releases = dict(self._releases)
        for lane in {place.lane for place in self._seen}:
            releases[lane] = releases.get(lane, set()) | releases_run.get(lane, set())
        issues: dict[str, list[Recorded]] = defaultdict(list)
        for place in self._failures.keys() | self._seen.keys():
            failures = list(self._failures.get(place, ()))
            if place in self._seen:
                failures = _rewritten(place, failures, self._seen[place], releases[place.lane])
            issues[place.issue] += failures
        return Record(releases={lane: list(map(str, sorted(seen))) for lane, seen in releases.items()}, issues=issues)


def _rewritten(place: Place, failures: Sequence[Recorded], seen: _Seen, releases: set[Version]) -> list[Recorded]:
    """The fewest failures that say what was seen and, for every other release, level and mode, what was recorded."""
    bounds = {release_of(bound.version) for failure in failures for bound in parse_range(failure.versions)}
    points = sorted({_BEFORE_ALL, *releases, *bounds})
    table: _Seen = defaultdict(dict)
    for failure in failures:
        within = [point for point in points if in_range(str(point), failure.versions)]
        for setting in itertools.product(failure.modes or [None], failure.levels or Level):
            table[setting] |= dict.fromkeys(within, Symptom(failure.outcome, failure.signature))
    for setting, by_release in seen.items():
        table[setting] |= by_release
    levels: dict[tuple[str, Symptom, str | None], set[Level]] = defaultdict(set)
    for (mode, level), by_release in table.items():
        for versions, symptom in _spans(points, by_release):
            levels[versions, symptom, mode].add(level)
    modes: dict[Recorded, list[str]] = defaultdict(list)
    for (versions, symptom, mode), at in levels.items():
        # msgspec leaves out a default only if it is the very same object.
        some = tuple(level for level in Level if level in at and len(at) < len(Level))
        where = sys.intern(place.lane), place.cpu, sys.intern(place.check), (), versions, some
        modes[Recorded(place.case, symptom.outcome, *where, symptom.signature)] += [mode] if mode else []
    return [replace(failure, modes=tuple(sorted(names))) for failure, names in modes.items()]


def _spans(points: Sequence[Version], symptoms: Mapping[Version, Symptom | None]) -> Iterator[tuple[str, Symptom]]:
    """Each run of releases with one symptom, as a range. One that reaches the newest release stays open."""
    starts = [(symptom, next(span)) for symptom, span in itertools.groupby(points, symptoms.get)]
    for (symptom, first), after in itertools.zip_longest(starts, starts[1:]):
        if symptom:
            ends = [f">={first}"] if first != _BEFORE_ALL else []
            yield ", ".join([*ends, f"<{after[1]}"] if after else ends), symptom
