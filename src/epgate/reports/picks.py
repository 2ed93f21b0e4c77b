"""The part of a comparison's report that speaks of picks."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from epgate.reports.signoff import about_pick, unexplained, word_for
from epgate.reports.text import Line, Notice, clip, count, printable, some_of, wrapped
from epgate.results.changes import Comparison
from epgate.results.picks import LeftOut, MissingFix, PickRow, Reach, Review, Status

_STYLES = {Status.NOT_FIXED: "red", Status.PROVEN: "green"}
_FIXES_SHOWN = 10
_LONGEST_TITLE = 82


def _as_read(file: str, numbers: Iterable[int], left_out: Sequence[LeftOut]) -> Iterator[Line]:
    listed = list(numbers)
    yield Line(printable(f"Read {count(len(listed), 'pick')} from {file}: {_prs(listed)}"))
    for entry in left_out:
        yield Line(printable(f"  left out, line {entry.line}: {entry.text} ({entry.why})"), "yellow")


def picks_report(review: Review, *, verbose: bool = False) -> Iterator[Line]:
    yield Line(f"Picks: {tally(review)}", "bold")
    width = max((len(str(pick.pr)) for pick in review.picks), default=0)
    for pick in in_reading_order(review):
        yield from _pick(pick, width, verbose=verbose)
    yield Line()
    yield from _as_read(review.picks_file, (pick.pr for pick in review.picks), review.left_out)
    yield Line()


def in_reading_order(review: Review) -> list[PickRow]:
    """What needs a decision comes first."""
    return sorted(
        review.picks,
        key=lambda pick: (
            not (pick.broken or pick.introduced),
            list(Status).index(pick.status),
            list(Reach).index(pick.reach),
        ),
    )


def tally(review: Review) -> str:
    counts = Counter(pick.status for pick in review.picks)
    return ", ".join(f"{counts[status]} {status}" for status in Status if counts[status])


def summary(review: Review | None) -> list[str]:
    """What the verdict says of the picks."""
    if review is None:
        return []
    verified = sum(word_for(pick) == "verified" for pick in review.picks)
    said = [f"picks: {tally(review)}", *[f"{verified} verified elsewhere"] * bool(verified)]
    return [*said, *[unproven(review)] * bool(review.unproven), *["every pick must be proven"] * review.lacks_proof]


def unproven(review: Review) -> str:
    return f"{len(review.unproven)} of {count(len(review.picks), 'pick')} unproven"


def faults(review: Review | None) -> list[Notice]:
    return [notice_of(pick) for pick in review.picks if review.fails(pick)] if review else []


def notice_of(pick: PickRow) -> Notice:
    said = (each.text + (f": {some_of(each.cases, 3)}" if each.cases else "") for each in about_pick(pick))
    return Notice(f"pick #{pick.pr}", f"{pick.status}: {'; '.join(said)}")


def _pick(pick: PickRow, width: int, *, verbose: bool) -> Iterator[Line]:
    style = "red" if pick.broken or pick.introduced else _STYLES.get(pick.status, "yellow")
    yield Line(
        printable(f"  #{pick.pr:<{width}}  {word_for(pick):<15}  {clip(pick.title, _LONGEST_TITLE)}".rstrip()), style
    )
    for each in about_pick(pick):
        yield from wrapped(each.text, 6)
        if each.cases and (verbose or each.is_alarming):
            yield from _cases(each.cases, 8, verbose=verbose)


def unexplained_report(comparison: Comparison, *, verbose: bool) -> Iterator[Line]:
    changes = comparison.review.unexplained if comparison.review else ()
    yield Line(unexplained(comparison), "bold yellow" if changes or comparison.unexplained_drift else "bold")
    for change in changes:
        fix = f", fixed by {_prs(change.fixed_by)}" if change.fixed_by else ""
        yield Line(printable(f"  {change.change}: {change.finding}: {count(len(change.cases), 'case')}{fix}"))
        if verbose:
            yield from _cases(change.cases, 4, verbose=True)
    yield Line()


def missing_report(fixes: Sequence[MissingFix], *, verbose: bool) -> Iterator[Line]:
    if not fixes:
        return
    yield Line(f"Still in the candidate, and fixed later: {count(len(fixes), 'bug')}", "bold")
    shown = [fix for n, fix in enumerate(fixes) if verbose or fix.fixed_by or n < _FIXES_SHOWN]
    for fix in shown:
        action = f"pick {_prs(fix.fixed_by)}" if fix.fixed_by else "no pull request on record"
        release = f", fixed in {fix.fixed_in}" if fix.fixed_in else ""
        yield Line(printable(f"  {action}: {fix.issue} ({count(len(fix.cases), 'case')}{release})"))
        if verbose:
            yield Line(f"    {printable(fix.reason)}")
            yield from _cases(fix.cases, 4, verbose=True)
    if hidden := len(fixes) - len(shown):
        yield Line(f"  and {hidden} more with no pull request on record; --verbose lists all")
    yield Line()


def _cases(cases: Sequence[str], indent: int, *, verbose: bool) -> Iterator[Line]:
    for text in cases if verbose else [some_of(cases, 3)]:
        yield Line(" " * indent + printable(text), "dim")


def _prs(numbers: Iterable[int]) -> str:
    return ", ".join(f"#{number}" for number in numbers)
