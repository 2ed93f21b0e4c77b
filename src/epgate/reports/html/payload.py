"""The data that the page's script reads. Most rows are alike, so each text and each cell is kept once."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any, Generic, TypeVar

import msgspec

from epgate.reports.html.findings import Group, Section
from epgate.reports.html.lives import Timeline
from epgate.reports.html.states import state_finder
from epgate.reports.text import printable
from epgate.results.changes import Comparison
from epgate.results.schema import CaseRecord, Results, Row

_T = TypeVar("_T", bound=Hashable)
_LONGEST_DETAIL = 4000


class _Pool(Generic[_T]):
    """Numbers what it is given, in the order in which it first sees it."""

    def __init__(self, known: Iterable[_T] = ()) -> None:
        self.numbers = {item: number for number, item in enumerate(dict.fromkeys(known))}

    def __call__(self, item: _T) -> int:
        return self.numbers.setdefault(item, len(self.numbers))


def payload(subject: Results | Comparison, sections: Sequence[Section], timelines: Sequence[Timeline]) -> str:
    """JSON that cannot end the element that holds it. `assets/model.js` describes the fields."""
    text = msgspec.json.encode(_Packer(subject).pack(sections, timelines)).decode()
    return text.replace("<", "\\u003c")


class _Packer:
    def __init__(self, subject: Results | Comparison) -> None:
        self._results = results = subject if isinstance(subject, Results) else subject.results
        self._state_of = state_finder(subject)
        self._texts = _Pool([""])
        self._cells: _Pool[tuple[object, ...]] = _Pool([(False,)])
        self._builds = _Pool(build.build for build in results.builds)
        self._cases = _Pool(sorted({row.case for row in results.results}))
        self._issues = _Pool(results.known_issues)
        self._evidence: _Pool[str] = _Pool()

    def pack(self, sections: Sequence[Section], timelines: Sequence[Timeline]) -> dict[str, object]:
        results, grid = self._results, self._grid()
        described = {
            "builds": list(self._builds.numbers),
            "cases": [self._case(name) for name in self._cases.numbers],
            "issues": [[name, issue] for name, issue in results.known_issues.items()],
            "evidence": [results.evidence.get(key) for key in self._evidence.numbers],
            "sections": {section.id: list(map(self._group, section.groups)) for section in sections},
            "timelines": list(map(self._timeline, timelines)),
        }
        return {
            **_printable(msgspec.to_builtins(described)),
            "texts": ["\n".join(map(printable, text.split("\n"))) for text in self._texts.numbers],
            "cells": list(self._cells.numbers),
            "grid": grid,
        }

    def _grid(self) -> list[list[int]]:
        rows: dict[tuple[str, str], list[Row]] = {}
        for row in self._results.results:
            rows.setdefault((row.case, row.build), []).append(row)
        ran = {(row.case, row.build) for row in self._results.really_run()}
        return [
            [self._cell(rows.get((case, build), ()), ran=(case, build) in ran) for build in self._builds.numbers]
            for case in self._cases.numbers
        ]

    def _cell(self, rows: Sequence[Row], *, ran: bool) -> int:
        """Levels that say the same are one entry, with the command of the lowest."""
        alike: dict[object, list[Row]] = {}
        for row in rows:
            key = row.check, row.outcome, self._state_of(row), row.known, row.detail, row.evidence
            alike.setdefault(key, []).append(row)
        return self._cells((ran, *map(self._entry, alike.values())))

    def _entry(self, rows: Sequence[Row]) -> tuple[object, ...]:
        row, text = rows[0], self._texts
        cut = len(row.detail) - _LONGEST_DETAIL
        return (
            text(self._state_of(row)),
            text(row.outcome),
            text(row.check),
            text(", ".join([each.level for each in rows if each.level])),
            text(f"{row.detail[:_LONGEST_DETAIL]}\n({cut:,} more characters in --json)" if cut > 0 else row.detail),
            self._issues.numbers.get(row.known, -1) if row.known else -1,
            self._evidence(row.evidence) if row.evidence else -1,
            *(map(text, printable(row.repeat).split(" ")) if row.repeat else ()),
        )

    def _case(self, name: str) -> dict[str, object]:
        record = msgspec.structs.replace(self._results.corpus.cases.get(name, CaseRecord()), digest="", corpus=None)
        return {"name": name, **msgspec.to_builtins(record)}

    def _group(self, group: Group) -> dict[str, object]:
        """A member is a case, with the last build and the check on which it shows what the group is about."""
        members = {row.case: (self._cases(row.case), self._builds(row.build), row.check) for row in group.rows}
        builds = sorted({self._builds(row.build) for row in group.rows})
        return {"title": group.title, "issue": group.issue, "members": list(members.values()), "builds": builds}

    def _timeline(self, timeline: Timeline) -> dict[str, object]:
        lives = [
            {**self._group(life.bug), "marks": life.marks, "story": life.story, "known": life.bug.rows[0].expected}
            for life in timeline.lives
        ]
        return {"lane": timeline.lane, "builds": list(map(self._builds, timeline.builds)), "lives": lives}


def _printable(data: Any) -> Any:
    if isinstance(data, str):
        return printable(data)
    if isinstance(data, dict):
        return {printable(key): _printable(value) for key, value in data.items()}
    return list(map(_printable, data)) if isinstance(data, list | tuple) else data
