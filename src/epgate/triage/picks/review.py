"""Holds a comparison against a list of picks."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from epgate.results.changes import Change, Comparison
from epgate.results.picks import Review, Unexplained
from epgate.results.schema import RowKey
from epgate.triage.compare.sides import Side
from epgate.triage.picks.judge import Judge
from epgate.triage.picks.links import Catalog
from epgate.triage.picks.listing import PickList
from epgate.triage.picks.missing import missing_fixes


def with_picks(
    comparison: Comparison, base: Side, candidate: Side, picks: PickList, catalog: Catalog, *, require_proven: bool
) -> Comparison:
    judge = Judge(base, candidate)
    rows = tuple(judge.judge(pr, catalog.links_to(pr)) for pr in picks.numbers)
    review = Review(
        picks=rows,
        picks_file=str(picks.file),
        left_out=picks.left_out,
        unexplained=tuple(_unexplained(comparison, judge.explained)),
        missing_fixes=tuple(missing_fixes(base, candidate, catalog, picks.numbers)),
        require_proven=require_proven,
    )
    return replace(comparison, review=review)


def _unexplained(comparison: Comparison, explained: Collection[RowKey]) -> Iterator[Unexplained]:
    """An accepted change has its reason."""
    for finding in comparison.findings:
        if finding.change is not Change.STILL_BROKEN and not finding.accepted:
            cases = [row.case for row in finding.rows if row.key not in explained]
            if cases:
                yield Unexplained(finding.change, finding.title, tuple(dict.fromkeys(cases)), tuple(finding.fixed_by))
