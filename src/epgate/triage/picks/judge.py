"""What the cases that are linked to a pick say of it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from epgate.common.vocabulary import Level, Outcome
from epgate.known.issue import Platform
from epgate.results.picks import Evidence, PickRow, Status
from epgate.results.schema import Row
from epgate.triage.compare.sides import Side
from epgate.triage.picks.links import Link, on_any_release

_ORDER = (*Status, None)


class _Reading(NamedTuple):
    status: Status | None
    why: str
    lane: str = ""


class Judge:
    def __init__(self, base: Side, candidate: Side) -> None:
        self._base, self._candidate = base, candidate
        self._settings = [Platform.of(side.build, side.results.machine.cpu_features) for side in (base, candidate)]
        self._lanes = set(self._settings[0].lanes) & set(self._settings[1].lanes)
        before = {row.key: row for row in base.rows}
        self._pairs: dict[str, list[tuple[Row, Row]]] = defaultdict(list)
        for new in candidate.rows:
            if old := before.get(new.key):
                self._pairs[new.case].append((old, new))

    def judge(self, pr: int, links: Sequence[Link]) -> PickRow:
        by_case: dict[str, list[Link]] = defaultdict(list)
        for link in links:
            by_case[link.case].append(link)
        groups: dict[_Reading, list[str]] = defaultdict(list)
        for case, of_the_case in sorted(by_case.items()):
            groups[min(self._readings(pr, case, of_the_case), key=_rank)].append(case)
        readings = sorted(groups, key=lambda reading: (_rank(reading), -len(groups[reading])))
        if not readings:
            return PickRow(pr, Status.NO_COVERAGE, ())
        best = readings[0].status
        return PickRow(
            pr,
            best or Status.NOT_RUN,
            tuple(case for reading in readings if reading.status is best for case in groups[reading]),
            tuple(sorted({reading.lane for reading in readings if reading.lane})),
            tuple(Evidence(reading.status, reading.why, tuple(groups[reading])) for reading in readings),
        )

    def _readings(self, pr: int, case: str, links: Sequence[Link]) -> Iterator[_Reading]:
        """At least one. A link that states what it needs is not met by another that does not."""
        pairs = self._pairs.get(case, [])
        stated = [link for link in links if link.lane] or links
        if not any(self._is_met(link, old, new) for link in stated for old, new in pairs):
            yield self._why_not_run(stated)
        for old, new in pairs:
            if met := [link for link in links if self._is_met(link, old, new)]:
                yield self._reading(pr, met, links, old, new)

    def _is_met(self, link: Link, old: Row, new: Row) -> bool:
        if not self._lanes:
            return False
        if link.expectation and not all(self._has_the_cpu(link, setting) for setting in self._settings):
            return False
        if link.issue and any(row.known == link.issue and row.expected for row in (old, new)):
            return True  # as on a provider's lane, which shares the optimizer's bugs
        if link.lane and link.lane not in self._lanes:
            return False
        if link.expectation and new.level not in (None, *link.expectation.levels):
            return False
        # A slowdown is a regression of its own, and does not say that a fix is missing.
        return new.check == link.check if link.check else new.check != "speed" or old.outcome.is_failure

    @staticmethod
    def _has_the_cpu(link: Link, setting: Platform) -> bool:
        on_its_lane = Platform((link.lane,), setting.version, setting.cpu_features)
        return link.expectation is None or on_any_release(link.expectation).applies_to(on_its_lane)

    def _why_not_run(self, links: Sequence[Link]) -> _Reading:
        if not self._lanes:
            return _Reading(Status.NOT_RUN, "run on a different lane on each side")
        here = [link for link in links if not link.lane or link.lane in self._lanes]
        if not here:
            return _Reading(Status.NOT_RUN, f"waiting for the lane {links[0].lane}", links[0].lane)
        link = here[0]
        if link.expectation and not all(self._has_the_cpu(link, setting) for setting in self._settings):
            return _Reading(Status.NOT_RUN, f"waiting for a CPU with {', '.join(link.expectation.cpu)}")
        if link.case not in self._pairs:
            return _Reading(Status.NOT_RUN, "not among the cases that both sides ran")
        levels = link.expectation.levels if link.expectation else tuple(Level)
        at = f" at level {' or '.join(levels)}" if len(levels) < len(Level) else ""
        return _Reading(Status.NOT_RUN, f"without a result of the check {link.check or 'outputs'}{at}")

    def _reading(self, pr: int, met: Sequence[Link], links: Sequence[Link], old: Row, new: Row) -> _Reading:
        if Outcome.INVALID in (old.outcome, new.outcome):
            return _Reading(Status.NOT_RUN, "unreadable")
        was, now = _other_cause(pr, links, old, self._base), _other_cause(pr, links, new, self._candidate)
        if new.outcome is not Outcome.PASS:
            if not now:
                how = "failing on the candidate alone" if old.outcome is Outcome.PASS else "still failing"
                return _Reading(Status.NOT_FIXED, how)
            hides_the_answer = old.outcome is not Outcome.PASS and not was
            return _Reading(Status.NOT_RUN if hides_the_answer else None, f"hidden on the candidate by {now}")
        if old.outcome is Outcome.PASS:
            return _Reading(Status.UNCHANGED, "passing on both sides")
        if not was and not old.known and not any(not k.expectation or k.expectation.matches(old) for k in met):
            was = "a failure that its known issue does not describe"
        if was:
            return _Reading(None, f"hidden on the base by {was}")
        records = [side.results.corpus.cases.get(new.case) for side in (self._base, self._candidate)]
        if records[0] and records[1] and records[0].differs_from(records[1]):
            return _Reading(Status.NOT_RUN, "edited between the two runs")
        by_luck = old.outcome is Outcome.FLAKY or all(k.expectation and k.expectation.intermittent for k in met)
        caveat = ", though the failure does not show on every run" if by_luck else ""
        return _Reading(Status.PROVEN, f"failing on the base and passing on the candidate{caveat}")


def _rank(reading: _Reading) -> int:
    return _ORDER.index(reading.status)


def _other_cause(pr: int, links: Sequence[Link], row: Row, side: Side) -> str:
    """What keeps a row from passing, if that is known not to be what the pull request is about."""
    if row.outcome is Outcome.PASS:
        return ""
    if row.too_new:
        return "an opset or IR version that it lacks"
    if not row.known:
        is_foreseen = any(link.expectation and link.expectation.matches(row) for link in links)
        is_allowed = row.outcome is Outcome.FALLBACK and not row.regression
        return "a fallback to the CPU" if is_allowed and not is_foreseen else ""
    record = side.results.known_issues.get(row.known)
    fixed_by = record.fixed_by if record else ()
    if pr in fixed_by or any(link.issue == row.known for link in links):
        return ""
    # An issue that names no fix may be the very bug of a case that does, unless another issue describes that bug.
    may_be_the_bug = not fixed_by and all(link.claims_a_fix and not link.issue for link in links)
    return "" if may_be_the_bug and row.outcome is not Outcome.FALLBACK else f"the known issue {row.known}"
