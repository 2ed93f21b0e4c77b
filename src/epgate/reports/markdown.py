"""Markdown for a pull request's comment or a job's summary."""

from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from epgate.reports import comparison as comparisons
from epgate.reports.causes import Group, group_of, next_command, regressions, stale_issues
from epgate.reports.failures import at_levels
from epgate.reports.faults import fails, obstacles
from epgate.reports.markup import code, fenced, prose, table_row
from epgate.reports.matrix import grid
from epgate.reports.picks import tally
from epgate.reports.run import lacking, totals, verdict_line
from epgate.reports.sections import Section, fitted, size
from epgate.reports.speed import speeds
from epgate.reports.text import clip, count, some_of
from epgate.results.changes import Change, Comparison
from epgate.results.picks import PickRow, Review, Status
from epgate.results.schema import Results

LIMIT = 65_536
"""The characters in a comment on GitHub. A job summary may have 1 MiB."""
_SPARE = 1000  # for what a workflow puts around it
_CASES_SHOWN = 10
_LONGEST_TEXT = 600
_LONGEST_DETAIL = 1500


def render(subject: Results | Comparison) -> str:
    verdict = verdict_line(subject) if isinstance(subject, Results) else comparisons.verdict_line(subject)
    word, _, rest = verdict.partition(": ")
    head = f"## epgate: {word}\n\n**Exit {subject.exit_code():d}:** {_prose(rest)}\n\n"
    groups = regressions(subject)
    command = next_command(groups)
    sections = [
        Section(
            "Regressions" if isinstance(subject, Results) else "Broken",
            "finding",
            [_regression(group) for group in groups],
            foot=f"To find the cause of the first:\n\n{fenced(command, 'sh')}\n\n"
            if command and _is_short(command)
            else "",
            weight=6,
        ),
        _list("Could not judge", "reason", map(_prose, obstacles(subject))),
        *(_of_a_run(subject) if isinstance(subject, Results) else _of_a_comparison(subject)),
    ]
    return (head + fitted(sections, LIMIT - _SPARE - size(head))).rstrip("\n") + "\n"


def _regression(group: Group) -> str:
    row = group.rows[0]
    blocks = [
        f"#### {_code(group.title)}",
        f"**{count(len(group.cases), 'case')}** {_where(group)}: {_names(group.cases)}",
    ]
    if group.reason:
        blocks.append(f"Known issue: {_prose(group.reason)}")
    if row.detail.strip():
        blocks.append(fenced(clip(row.detail.strip("\n"), _LONGEST_DETAIL)))
    if row.repeat and _is_short(row.repeat):
        blocks.append(fenced(row.repeat.replace("\n", "\\n"), "sh"))
    elif row.repeat:
        blocks.append("*The command that repeats it is too long to show. The results file has it.*")
    return "\n\n".join(blocks) + "\n\n"


def _of_a_run(results: Results) -> Iterator[Section]:
    stale = (f"{_code(issue.title)} {_where(issue)}: {_names(issue.cases)}" for issue in stale_issues(results))
    yield _list("Known issues that no longer fail", "issue", stale)
    yield _list("Not run", "reason", (f"Where {why}: {_names(cases)}" for why, cases in lacking(results)))
    yield _matrix(results)
    header, rows = totals(results)
    yield _table("Results by level", "build", ["build", *header[1:]], ([_code(str(r[0])), *r[1:]] for r in rows))
    cases: dict[str, set[str]] = {}
    for row in results.results:
        if row.expected and row.known:
            cases.setdefault(row.known, set()).add(row.case)
    reasons = {name: issue.reason for name, issue in results.known_issues.items()}
    known = (
        f"{_code(name)}, {count(len(own), 'case')}: {_prose(reasons.get(name, ''))}" for name, own in cases.items()
    )
    yield _list("Known issues", "issue", known, folded=True)


def _of_a_comparison(comparison: Comparison) -> Iterator[Section]:
    yield _list("Accepted, but not broken", "name", map(_code, comparison.unused))
    yield _list("Notes", "note", map(_prose, comparison.notes))
    yield _matrix(_as_compared(comparison))
    if comparison.review:
        yield from _picks(comparison.review)
    times = ([_code(row.case), row.level or "-", _prose(text)] for row, text in speeds(comparison))
    yield _table("Speed", "time", ["case", "level", "candidate"], times, align="---")
    for change, accepted, title, _ in comparisons.SECTIONS[1:]:
        findings = (f for f in comparison.findings if f.change is change and f.accepted is accepted)
        entries = (_finding(group_of(finding), finding.fixed_by) for finding in findings)
        yield _list(title, "finding", entries, folded=change is Change.STILL_BROKEN)


def _as_compared(comparison: Comparison) -> Results:
    """In a comparison only what is broken is a regression, whatever is known."""
    broken = {(c.case, c.check, c.level) for c in comparison.changes if c.change is Change.BROKEN and not c.accepted}
    rows = [
        replace(row, regression=row.build == comparison.candidate and (row.case, row.check, row.level) in broken)
        for row in comparison.results.results
    ]
    return replace(comparison.results, results=rows)


def _finding(group: Group, fixed_by: Sequence[int]) -> str:
    fix = f", fixed by {_prs(fixed_by)}" if fixed_by else ""
    reason = f" {_prose(group.reason)}" if group.reason else ""
    return f"{_code(group.title)}{at_levels(group.rows)}{fix}: {_names(group.cases, 3)}.{reason}"


def _picks(review: Review) -> Iterator[Section]:
    picks = sorted(review.picks, key=lambda pick: (not fails(pick, review), list(Status).index(pick.status)))
    rows = ([_prs([pick.pr]), f"**{pick.status}**", _evidence(pick)] for pick in picks)
    yield _table(f"Picks: {tally(review)}", "pick", ["pick", "status", "evidence"], rows, align="---", weight=3)
    left_out = (f"Line {entry.line}: {_code(entry.text)} ({_prose(entry.why)})" for entry in review.left_out)
    yield _list("Not taken for picks", "line", left_out)
    unexplained = (f"{_code(f'{c.change}: {c.finding}')}: {_names(c.cases, 3)}" for c in review.unexplained)
    yield _list("Changed with no pick to explain it", "finding", unexplained)
    missing = (
        f"{_code(fix.issue)}, {count(len(fix.cases), 'case')}"
        + (f", fixed in {_code(fix.fixed_in)}" if fix.fixed_in else "")
        + (f": pick {_prs(fix.fixed_by)}" if fix.fixed_by else "")
        for fix in review.missing_fixes
    )
    yield _list("Still in the candidate, and fixed later", "bug", missing, folded=True)


def _evidence(pick: PickRow) -> str:
    said = (f"{count(len(each.cases), 'case')} {_prose(each.why)}: {_names(each.cases, 2)}" for each in pick.evidence)
    return "; ".join(said) or "no case is linked to it"


def _matrix(results: Results) -> Section:
    header, *rows = grid(results)
    cells = ([_code(row[0]), *(f"**{cell}**" if "!" in cell else cell for cell in row[1:])] for row in rows)
    legend = "After `!`: the cases with a regression.\n\n" if any(r.regression for r in results.results) else ""
    return _table(
        "Cases really run",
        "row",
        ["", *(name if name == "of" else _code(name) for name in header[1:])],
        cells if results.results else (),
        foot=legend,
    )


def _table(
    title: str,
    noun: str,
    header: Sequence[str],
    rows: Iterable[Sequence[str | int]],
    *,
    align: str = "--:",
    foot: str = "",
    weight: int = 1,
) -> Section:
    head = table_row(header) + table_row(["---", *[align] * (len(header) - 1)])
    entries = [table_row(f"{cell:,}" if isinstance(cell, int) else cell for cell in row) for row in rows]
    return Section(title, noun, entries, head, foot, weight)


def _list(title: str, noun: str, items: Iterable[str], *, folded: bool = False) -> Section:
    entries = [f"- {item}\n" for item in items]
    if not folded:
        return Section(title, noun, entries)
    return Section(
        title, noun, entries, f"<details><summary>{count(len(entries), noun)}</summary>\n\n", "</details>\n\n"
    )


def _where(group: Group) -> str:
    return f"on {_names(group.builds, 4)}{at_levels(group.rows)}"


def _names(names: Sequence[str], shown: int = _CASES_SHOWN) -> str:
    return some_of([*map(_code, names[:shown]), *names[shown:]], shown)


def _prs(numbers: Iterable[int]) -> str:
    """Not links: each comment would leave a mention on the pull request."""
    return ", ".join(f"`#{number}`" for number in numbers)


def _code(text: str) -> str:
    return code(clip(text, _LONGEST_TEXT))


def _prose(text: str) -> str:
    return prose(clip(text, _LONGEST_TEXT))


def _is_short(command: str) -> bool:
    """A command is shown whole or not at all."""
    return len(command) <= _LONGEST_DETAIL
