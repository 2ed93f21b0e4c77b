"""Sorts the rows of a run for an update: into the record of an entry, out of it, or among those that need a new one."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from epgate.common.spelling import composed
from epgate.common.vocabulary import MODES, Outcome
from epgate.known.fit import Claim, Fit, signature_of
from epgate.known.issue import KnownIssue, Platform, Varies
from epgate.known.matching import KnownIssues
from epgate.known.names import paths_from
from epgate.known.recording import Place, Recording, Symptom
from epgate.known.selecting import closeness
from epgate.results.schema import CaseRecord, Results, Row


class Recordings(Protocol):
    def __call__(self, issue: KnownIssue) -> Recording | None:
        """The record of the issue's file, or None if that may not be edited."""


@dataclass
class Sorted:
    new: list[Row] = field(default_factory=list)
    """The regressions that no entry takes."""
    recorded: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    """The cases that were recorded, by issue."""
    cleared: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    """The cases that have passed where a selector's record had them fail, by issue."""
    differing: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    """The cases among the new regressions for which another failure is recorded, by issue."""


def platforms_of(results: Results) -> dict[str, Platform]:
    return {build.build: Platform.of(build, results.machine.cpu_features) for build in results.builds}


def case_of(row: Row, results: Results) -> CaseRecord:
    return results.corpus.cases.get(row.case) or CaseRecord()


def name_in(folder: str, row: Row, *, in_corpus: bool) -> str:
    """What a file in `folder` calls the row's case, so that no other case has the name."""
    return composed(row.case) if in_corpus else paths_from(folder, row.case, row.path)[0]


class Sorter:
    def __init__(self, results: Results, issues: Sequence[KnownIssue], recordings: Recordings, *, anew: bool) -> None:
        """With `anew`, a failure replaces the one that is recorded in its place."""
        self._results, self._known, self._recordings, self._anew = results, KnownIssues(issues), recordings, anew
        self._platforms, self._sorted = platforms_of(results), Sorted()
        self._of_outputs: dict[tuple[str, str], list[Row]] = defaultdict(list)
        for row in results.results:
            if row.check == "outputs" and (row.regression or row.expected):
                self._of_outputs[row.case, row.build].append(row)

    def sort(self) -> Sorted:
        for row in self._results.results:
            if row.outcome is Outcome.PASS:
                self._clear(row)
            elif (row.regression or row.expected) and not self._repeats_outputs(row):
                self._place(row)
        return self._sorted

    def _repeats_outputs(self, row: Row) -> bool:
        """Whether the check `outputs` has the same failure, so that its entry covers this row too."""
        if row.check == "outputs" or (row.outcome is Outcome.WRONG and row.check != MODES):
            return False
        seen = signature_of(row)
        for other in self._of_outputs.get((row.case, row.build), ()):
            if other.outcome is row.outcome and (row.check == MODES or other.level is row.level):
                theirs = signature_of(other)
                if not (seen and theirs) or theirs.brief().admits(seen):
                    return True
        return False

    def _clear(self, row: Row) -> None:
        corpus, platform = case_of(row, self._results).corpus, self._platforms[row.build]
        for issue, expectation in self._known.about(row, corpus, platform):
            claim = Claim(issue, expectation, row, platform, corpus is not None)
            if expectation.is_selector and claim.is_stale and (recording := self._recordings(issue)):
                for failure in claim.exact:
                    place = Place(issue.id, failure.case, failure.lane, failure.cpu, failure.check)
                    recording.note(place, platform.version, row.level, row.mode, None)
                self._sorted.cleared[issue.id].add(row.case)

    def _place(self, row: Row) -> None:
        claims = self._known.claims(row, case_of(row, self._results).corpus, self._platforms[row.build])
        if covering := [claim for claim in claims if claim.fit.covers]:
            for claim in filter(self._lacks_detail, covering):
                self._record(claim)
            return
        differing = [claim for claim in claims if claim.fit is Fit.OTHER and not _has_room(claim)]
        selectors = list(self._selectors(row))
        if selectors:  # an entry for `outputs` does not keep another failure of a mode from the mode's own entry
            differing = [claim for claim in differing if claim.expectation.check == row.check]
        takers = differing * self._anew if differing else [*filter(_has_room, claims), *selectors]
        if not any(map(self._record, takers)) and row.regression:
            self._sorted.new.append(row)
            for claim in differing[:1]:
                self._sorted.differing[claim.issue.id].add(row.case)

    def _lacks_detail(self, claim: Claim) -> bool:
        """Whether an entry that covers a row can be told more of its failure."""
        if claim.fit is Fit.UNSIGNED:
            return True
        if not (claim.needs_signature and claim.nearest and _is_its_own(claim)):
            return False
        if claim.expectation.varies is Varies.RACE and not claim.expectation.is_selector:
            return False  # the releases and modes in which it shows are a matter of chance
        is_rough = any(each.signature and not each.signature.is_measured for each in claim.exact)
        return not claim.exact or (not claim.expectation.varies and (is_rough or self._anew))

    def _selectors(self, row: Row) -> Iterator[Claim]:
        """The selectors that take the row's case, the most exact first."""
        case, platform = case_of(row, self._results), self._platforms[row.build]
        claims = [
            Claim(issue, expectation, row, platform, case.corpus is not None)
            for issue, expectation in self._known.on(platform)
            if expectation.is_selector and issue.corpus in (None, case.corpus) and expectation.matches(row)
        ]
        ranked = [(closeness(claim.expectation, row, case, claim.path), claim) for claim in filter(_is_its_own, claims)]
        return (claim for rank, claim in sorted(ranked, key=lambda pair: -pair[0]) if rank)

    def _record(self, claim: Claim) -> bool:
        """Notes the row's failure in the entry's record, and says whether that was possible."""
        recording = self._recordings(claim.issue)
        if recording is None or not note(recording, claim):
            return False
        self._sorted.recorded[claim.issue.id].add(claim.row.case)
        return True


def note(recording: Recording, claim: Claim) -> bool:
    """Notes the row's failure under the entry. A row of an earlier epgate has no signature to note."""
    entry, row, platform = claim.expectation, claim.row, claim.platform
    signature = signature_of(row) if claim.needs_signature else None
    if claim.needs_signature and signature is None:
        return False
    name = name_in(entry.folder, row, in_corpus=claim.in_corpus)
    # On a lane that inherits or extends the entry, another signature is that lane's own.
    lane = entry.lane if entry.lane in platform.lanes and claim.fit is not Fit.OTHER else platform.lanes[0]
    symptom = Symptom(row.outcome, signature and signature.brief(loosely=bool(entry.varies)))
    place = Place(claim.issue.id, name, lane, entry.cpu, row.check)
    recording.note(place, platform.version, row.level, row.mode, symptom)
    return True


def _is_its_own(claim: Claim) -> bool:
    """Whether the entry was written for the row's lane and check, and does not merely carry over to them."""
    return claim.expectation.lane in claim.platform.lanes and claim.expectation.check == claim.row.check


def _has_room(claim: Claim) -> bool:
    """Whether the entry names the case, and nothing is recorded yet for the row's release, level and mode."""
    return _is_its_own(claim) and not claim.exact
