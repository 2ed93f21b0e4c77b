"""Holds a comparison against a list of picks."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import msgspec

from epgate.results.changes import Change, Comparison
from epgate.results.picks import PickRow, Review, Status, Touches, Unexplained
from epgate.triage.compare.sides import Side
from epgate.triage.picks.commits import Repository
from epgate.triage.picks.files import touched_by_commit
from epgate.triage.picks.judge import Judge
from epgate.triage.picks.links import Catalog
from epgate.triage.picks.listing import PickList
from epgate.triage.picks.missing import missing_fixes
from epgate.triage.picks.names import Names
from epgate.triage.picks.reach import Tracer
from epgate.triage.picks.titles import touched_by_title


@dataclass(frozen=True)
class Picks:
    """What the release manager has said of them."""

    listed: PickList
    repository: Repository | None
    verified: Mapping[int, str]
    require_proven: bool


def with_picks(comparison: Comparison, base: Side, candidate: Side, picks: Picks, catalog: Catalog) -> Comparison:
    judge, tracer = Judge(base, candidate), Tracer(comparison, base, candidate)
    names, numbers = Names.of([base.build, candidate.build]), picks.listed.numbers
    rows = []
    for pr in numbers:
        title, touches = _described(pr, picks, names, tracer)
        row = msgspec.structs.replace(
            judge.judge(pr, catalog.links_to(pr)), title=title, verified=picks.verified.get(pr, "")
        )
        rows.append(tracer.with_reach(row, touches))
    review = Review(
        picks=tuple(rows),
        picks_file=str(picks.listed.file),
        left_out=picks.listed.left_out,
        unexplained=tuple(_unexplained(comparison, rows)),
        missing_fixes=tuple(missing_fixes(base, candidate, catalog, numbers)),
        require_proven=picks.require_proven,
    )
    drift = [
        msgspec.structs.replace(row, picks=tuple(pick.pr for pick in rows if tracer.explains(pick, row)))
        for row in comparison.drift
    ]
    return replace(comparison, review=review, drift=drift, notes=[*comparison.notes, *_notes(picks)])


def _described(pr: int, picks: Picks, names: Names, tracer: Tracer) -> tuple[str, Touches]:
    if commit := picks.repository and picks.repository.commit_of(pr):
        return commit.title, touched_by_commit(commit, names, tracer.lanes, tracer.machine)
    title = picks.listed.titles.get(pr, "")
    return title, touched_by_title(title, names) if title else Touches()


def _notes(picks: Picks) -> Iterator[str]:
    if strays := [pr for pr in picks.verified if pr not in picks.listed.numbers]:
        yield f"verified, but not among the picks: {', '.join(f'#{pr}' for pr in strays)}"
    if picks.repository and (absent := [pr for pr in picks.listed.numbers if not picks.repository.commit_of(pr)]):
        numbers = ", ".join(f"#{pr}" for pr in absent)
        yield f"{picks.repository.folder} has no commit of {numbers}; fetch its branch main, with its history"


def _unexplained(comparison: Comparison, picks: Sequence[PickRow]) -> Iterator[Unexplained]:
    """An accepted change has its reason. A case that proves a pick is explained in all that it has gained."""
    broken = {case for pick in picks for case in pick.broken}
    gained = {
        case
        for pick in picks
        for case in (*pick.fixed, *(c for e in pick.evidence if e.status is Status.PROVEN for c in e.cases))
    }
    introduced = {name for pick in picks for name in pick.introduced}
    for finding in comparison.findings:
        if finding.change is not Change.STILL_BROKEN and not finding.accepted:
            explained = broken if finding.change is Change.BROKEN else gained
            cases = [row.case for row in finding.rows if row.case not in explained and row.known not in introduced]
            if cases:
                yield Unexplained(finding.change, finding.title, tuple(dict.fromkeys(cases)), tuple(finding.fixed_by))
