"""The last screen of `compare`."""

import textwrap
from collections.abc import Iterator, Sequence

from epgate.reports.causes import regressions
from epgate.reports.failures import at_levels, evidence
from epgate.reports.picks import picks_report, tally
from epgate.reports.run import VERDICTS, invalid_cases, next_step
from epgate.reports.speed import speed_report
from epgate.reports.text import Line, count, printable, some_of
from epgate.results.changes import Change, Comparison, Finding

SECTIONS = (
    (Change.BROKEN, False, "Broken", "bold red"),
    (Change.BROKEN, True, "Broken, and accepted", "bold yellow"),
    (Change.FIXED, False, "Fixed", "bold green"),
    (Change.NEWLY_SUPPORTED, False, "Newly supported", "bold green"),
    (Change.STILL_BROKEN, False, "Still broken", "bold"),
)
_STILL_BROKEN_SHOWN = 3
_WIDTH = 110


def comparison_report(comparison: Comparison, *, verbose: bool = False) -> Iterator[Line]:
    yield from speed_report(comparison, verbose=verbose)
    for change, accepted, title, style in SECTIONS:
        if findings := _findings(comparison, change, accepted=accepted):
            yield Line(f"{title}: {count(_cases_in(findings), 'case')}, {count(len(findings), 'finding')}", style)
            yield from _section(findings, verbose=verbose)
            yield Line()
    if comparison.review:
        yield from picks_report(comparison.review, verbose=verbose)
    yield from invalid_cases(comparison.results)
    yield from (Line(printable(f"Note: {note}"), "yellow") for note in comparison.notes)
    if comparison.unused:
        yield Line(printable(f"Accepted, but not broken: {', '.join(comparison.unused)}"), "yellow")
    yield from next_step(regressions(comparison))
    yield Line(verdict_line(comparison), VERDICTS[comparison.exit_code()].style)


def verdict_line(comparison: Comparison) -> str:
    totals = []
    for change, accepted, title, _ in SECTIONS:
        cases = _cases_in(_findings(comparison, change, accepted=accepted))
        if cases or title == "Broken":
            totals.append(f"{cases:,} {'accepted' if accepted else title.lower()}")
    word = VERDICTS[comparison.exit_code()].text
    outcome = "; ".join([", ".join(totals), *_of_picks(comparison), *comparison.obstacles])
    return printable(
        f"{word}: {comparison.base} -> {comparison.candidate}: {outcome} ({count(comparison.compared, 'case')})"
    )


def _findings(comparison: Comparison, change: Change, *, accepted: bool) -> list[Finding]:
    return [finding for finding in comparison.findings if finding.change is change and finding.accepted is accepted]


def _cases_in(findings: Sequence[Finding]) -> int:
    return len({case for finding in findings for case in finding.cases})


def _of_picks(comparison: Comparison) -> Iterator[str]:
    if comparison.review:
        yield f"picks: {tally(comparison.review)}"
        if comparison.review.lacks_proof:
            yield "every pick must be proven"


def _section(findings: Sequence[Finding], *, verbose: bool) -> Iterator[Line]:
    if findings[0].change is Change.STILL_BROKEN and not verbose:
        titles = (f"{finding.title} ({len(finding.cases)})" for finding in findings)
        more = "; --verbose lists all" if len(findings) > _STILL_BROKEN_SHOWN else ""
        yield from _wrapped(some_of(titles, _STILL_BROKEN_SHOWN) + more, 2)
        return
    for finding in findings:
        yield from _finding(finding, verbose=verbose)


def _finding(finding: Finding, *, verbose: bool) -> Iterator[Line]:
    fix = f", fixed by {', '.join(f'#{number}' for number in finding.fixed_by)}" if finding.fixed_by else ""
    yield Line(printable(f"  {finding.title}: {count(len(finding.cases), 'case')}{at_levels(finding.rows)}{fix}"))
    yield from _wrapped(finding.reason, 4)
    if verbose:
        yield from (Line(f"    {printable(case)}", "dim") for case in finding.cases)
    else:
        yield Line(f"    {printable(some_of(finding.cases, 3 if finding.change is Change.BROKEN else 1))}", "dim")
    if verbose or (finding.change is Change.BROKEN and not finding.accepted):
        yield from map(Line, evidence(finding.rows[0]))


def _wrapped(text: str, indent: int) -> Iterator[Line]:
    for line in textwrap.wrap(printable(text), _WIDTH - indent, break_on_hyphens=False, break_long_words=False):
        yield Line(" " * indent + line)
