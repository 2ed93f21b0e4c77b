"""The data that the page's script reads. Most rows are alike, so each text and each cell is kept once."""

import base64
import zlib
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from typing import Any, Generic, TypeVar

import msgspec

from epgate.reports.groups import Group, grouped
from epgate.reports.html.lives import Timeline
from epgate.reports.text import printable
from epgate.reports.view import View
from epgate.results.picks import Status
from epgate.results.schema import CaseRecord, Row

_T = TypeVar("_T", bound=Hashable)
_LONGEST_DETAIL = 4000
_LARGEST_AS_TEXT = 2**20
"""More is compressed. Less stays as it is, so that the page is drawn by the time it has loaded."""


class _Pool(Generic[_T]):
    """Numbers what it is given, in the order in which it first sees it."""

    def __init__(self, known: Iterable[_T] = ()) -> None:
        self.numbers = {item: number for number, item in enumerate(dict.fromkeys(known))}

    def __call__(self, item: _T) -> int:
        return self.numbers.setdefault(item, len(self.numbers))


def payload(view: View, timelines: Sequence[Timeline]) -> str:
    """JSON that cannot end the element that holds it. `assets/model.js` describes the fields."""
    text = msgspec.json.encode(_Packer(view).pack(timelines))
    if len(text) > _LARGEST_AS_TEXT:
        return f'"{base64.b64encode(zlib.compress(text)).decode()}"'
    return text.decode().replace("<", "\\u003c")


class _Packer:
    def __init__(self, view: View) -> None:
        self._view, self._results = view, (results := view.results)
        self._texts = _Pool([""])
        self._cells: _Pool[tuple[object, ...]] = _Pool([(False,)])
        self._builds = _Pool(build.build for build in results.builds)
        self._cases = _Pool(sorted({row.case for row in results.results}))
        self._issues = _Pool(results.known_issues)
        self._evidence: _Pool[str] = _Pool()
        self._caveats = _caveats(view)

    def pack(self, timelines: Sequence[Timeline]) -> dict[str, object]:
        results, grid = self._results, self._grid()
        described = {
            "builds": list(self._builds.numbers),
            "cases": [self._case(name) for name in self._cases.numbers],
            "issues": [[name, issue] for name, issue in results.known_issues.items()],
            "evidence": [results.evidence.get(key) for key in self._evidence.numbers],
            "sections": {section.id: list(map(self._group, section.groups)) for section in self._view.sections},
            "timelines": list(map(self._timeline, timelines)),
        }
        return {
            **_printable(msgspec.to_builtins(described)),
            "texts": ["\n".join(map(printable, text.split("\n"))) for text in self._texts.numbers],
            "cells": list(self._cells.numbers),
            "grid": grid,
        }

    def _grid(self) -> list[list[int]]:
        shown = (row for row in self._results.results if not self._view.is_repetition(row))
        rows = grouped(shown, lambda row: (row.case, row.build))
        ran = {(row.case, row.build) for row in self._results.really_run()}
        return [
            [self._cell(rows.get((case, build), ()), ran=(case, build) in ran) for build in self._builds.numbers]
            for case in self._cases.numbers
        ]

    def _cell(self, rows: Sequence[Row], *, ran: bool) -> int:
        """Numbers a cell. Levels and modes that say the same are one entry, with the command of the first."""
        alike = grouped(rows, lambda r: (r.check, r.outcome, self._view.standing(r), r.known, r.detail, r.evidence))
        return self._cells((ran, *map(self._entry, alike.values())))

    def _entry(self, rows: Sequence[Row]) -> tuple[object, ...]:
        row, text = rows[0], self._texts
        cut = len(row.detail) - _LONGEST_DETAIL
        return (
            text(self._view.standing(row)),
            text(row.outcome),
            text(row.check),
            text(", ".join([each.level for each in rows if each.level and not each.mode])),
            text(", ".join([each.mode for each in rows if each.mode])),
            text(f"{row.detail[:_LONGEST_DETAIL]}\n({cut:,} more characters in --json)" if cut > 0 else row.detail),
            self._issues.numbers.get(row.known, -1) if row.known else -1,
            self._evidence(row.evidence) if row.evidence else -1,
            *(map(text, printable(row.repeat).split(" ")) if row.repeat else ()),
        )

    def _case(self, name: str) -> dict[str, object]:
        record = msgspec.structs.replace(self._results.corpus.cases.get(name, CaseRecord()), digest="", corpus=None)
        caveats = {"caveats": self._caveats[name]} if name in self._caveats else {}
        return {"name": name, **msgspec.to_builtins(record), **caveats}

    def _group(self, group: Group) -> dict[str, object]:
        """Packs a group. A member is a case, with the last build, check and mode that put it in the group."""
        members = {r.case: (self._cases(r.case), self._builds(r.build), r.check, r.mode) for r in group.rows}
        builds = sorted({self._builds(row.build) for row in group.rows})
        packed = {"title": group.title, "issue": group.issue, "members": list(members.values()), "builds": builds}
        return {**packed, "modes": sorted({row.mode for row in group.rows if row.mode})}

    def _timeline(self, timeline: Timeline) -> dict[str, object]:
        lives = [
            {**self._group(life.bug), "marks": life.marks, "story": life.story, "known": life.bug.rows[0].expected}
            for life in timeline.lives
        ]
        return {"lane": timeline.lane, "builds": list(map(self._builds, timeline.builds)), "lives": lives}


def _caveats(view: View) -> dict[str, list[str]]:
    """For each case of a pick that needs another lane, that its result here proves nothing about the pick."""
    review, said = view.comparison and view.comparison.review, defaultdict(list)
    for pick in (pick for pick in review.picks if pick.lanes) if review else ():
        lanes = " or ".join(pick.lanes)
        for case in pick.cases if pick.status is Status.NOT_RUN else ():
            said[case].append(f"This says nothing of the pick #{pick.pr}: it needs the lane {lanes}, which never ran.")
    return said


def _printable(data: Any) -> Any:
    if isinstance(data, str):
        return printable(data)
    if isinstance(data, dict):
        return {printable(key): _printable(value) for key, value in data.items()}
    return list(map(_printable, data)) if isinstance(data, list | tuple) else data
