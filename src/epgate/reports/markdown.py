"""Markdown for a pull request's comment or a job's summary."""

from collections.abc import Iterable, Iterator, Sequence

from epgate.reports import signoff
from epgate.reports.failures import at_levels
from epgate.reports.fitting import Block, fitted, size
from epgate.reports.groups import Group
from epgate.reports.markup import code, fenced, prose, table_row
from epgate.reports.matrix import grid
from epgate.reports.picks import in_reading_order, tally
from epgate.reports.run import totals
from epgate.reports.speed import speeds
from epgate.reports.text import clip, count, some_of
from epgate.reports.view import Standing, View
from epgate.results.changes import Comparison
from epgate.results.picks import Review

LIMIT = 65_536
"""The characters in a comment on GitHub. A job summary may have 1 MiB."""
_SPARE = 1000  # for what a workflow puts around it
_CASES_SHOWN = 10
_LONGEST_TEXT = 600
_LONGEST_DETAIL = 1500


def render(view: View) -> str:
    head = f"## epgate: {view.word}\n\n**Exit {view.exit_code:d}:** {_prose(view.summary)}\n\n"
    regressions, command = view.sections[0], view.explain_command or ""
    foot = f"To find the cause of the first:\n\n{fenced(command, 'sh')}\n\n" if command and _is_short(command) else ""
    header, rows = totals(view.results)
    blocks = [
        Block(regressions.title, "finding", list(map(_regression, regressions.groups)), foot=foot, weight=6),
        _list("Kernels that are gone", "op", (_prose(notice.message) for notice in view.lost)),
        _list("Could not judge", "reason", map(_prose, view.reasons_not_judged)),
        *(_to_sign(view.comparison) if view.comparison else ()),
        *_findings(view, Standing.STALE),
        _list("Not run", "reason", (f"Where {why}: {_names(cases)}" for why, cases in view.not_run())),
        _list("How it ran", "fact", map(_prose, view.facts())),
        _list("Kernels and optimizers", "remark", (_prose(notice.message) for notice in view.remarks)),
        _matrix(view),
        _table("Results by level", "build", ["build", *header[1:]], ([_code(str(r[0])), *r[1:]] for r in rows)),
        *(_of_a_comparison(view.comparison) if view.comparison else ()),
        *_findings(view, Standing.ACCEPTED, Standing.FIXED, Standing.KNOWN),
    ]
    return (head + fitted(blocks, LIMIT - _SPARE - size(head))).rstrip("\n") + "\n"


def _regression(group: Group) -> str:
    row = group.rows[0]
    blocks = [
        f"#### {_code(group.title)}",
        f"**{count(len(group.cases), 'case')}** {_where(group)}: {_names(group.cases)}",
    ]
    if group.issue.reason:
        blocks.append(f"Known issue: {_prose(group.issue.reason)}")
    if row.detail.strip():
        blocks.append(fenced(clip(row.detail.strip("\n"), _LONGEST_DETAIL)))
    if row.repeat and _is_short(row.repeat):
        blocks.append(fenced(row.repeat.replace("\n", "\\n"), "sh"))
    elif row.repeat:
        blocks.append("*The command that repeats it is too long to show. The results file has it.*")
    return "\n\n".join(blocks) + "\n\n"


def _findings(view: View, *standings: Standing) -> Iterator[Block]:
    for section in view.sections:
        if section.standing in standings:
            noun, folded = "finding" if view.comparison else "issue", section.standing is Standing.KNOWN
            yield _list(section.title, noun, map(_finding, section.groups), folded=folded)


def _finding(group: Group) -> str:
    fix = f", fixed by {_prs(group.issue.fixed_by)}" if group.issue.fixed_by else ""
    reason = f" {_prose(group.issue.reason)}" if group.issue.reason else ""
    return f"{_code(group.title)} {_where(group)}{fix}: {_names(group.cases, 3)}.{reason}"


def _of_a_comparison(comparison: Comparison) -> Iterator[Block]:
    yield _list("Accepted, but not broken", "name", map(_code, comparison.unused))
    yield _list("Notes", "note", map(_prose, comparison.notes))
    if comparison.review:
        yield _missing_fixes(comparison.review)
    times = ([_code(row.case), row.level or "-", _prose(text)] for row, text in speeds(comparison))
    yield _table("Speed", "time", ["case", "level", "candidate"], times, align="---")


def _to_sign(comparison: Comparison) -> Iterator[Block]:
    if comparison.review:
        yield from _picks(comparison.review)
    yield _list("Drift", "group", map(_statement, signoff.drift_groups(comparison.drift)))
    yield _list("The package", "difference", map(_prose, signoff.package_changes(comparison.package)))
    yield _list("Not looked at", "item", map(_statement, signoff.not_looked_at(comparison)))


def _statement(said: signoff.Statement) -> str:
    return _prose(said.text) + (f": {_names(said.cases, 2)}" if said.cases else "")


def _picks(review: Review) -> Iterator[Block]:
    rows = (
        [
            f"{_prs([pick.pr])} {_prose(pick.title)}".rstrip(),
            f"**{signoff.word_for(pick)}**",
            "; ".join(map(_statement, signoff.about_pick(pick))),
        ]
        for pick in in_reading_order(review)
    )
    yield _table(f"Picks: {tally(review)}", "pick", ["pick", "status", "evidence"], rows, align="---", weight=3)
    left_out = (f"Line {entry.line}: {_code(entry.text)} ({_prose(entry.why)})" for entry in review.left_out)
    yield _list("Not taken for picks", "line", left_out)
    unexplained = (f"{_code(f'{c.change}: {c.finding}')}: {_names(c.cases, 3)}" for c in review.unexplained)
    yield _list("Changed with no pick to explain it", "finding", unexplained)


def _missing_fixes(review: Review) -> Block:
    missing = (
        f"{_code(fix.issue)}, {count(len(fix.cases), 'case')}"
        + (f", fixed in {_code(fix.fixed_in)}" if fix.fixed_in else "")
        + (f": pick {_prs(fix.fixed_by)}" if fix.fixed_by else "")
        for fix in review.missing_fixes
    )
    return _list("Still in the candidate, and fixed later", "bug", missing, folded=True)


def _matrix(view: View) -> Block:
    header, *rows = grid(view)
    cells = ([_code(row[0]), *(f"**{cell}**" if "!" in cell else cell for cell in row[1:])] for row in rows)
    legend = "After `!`: the cases with a regression.\n\n" if view.sections[0].groups else ""
    return _table(
        "Cases really run",
        "row",
        ["", *(name if name == "of" else _code(name) for name in header[1:])],
        cells if view.results.results else (),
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
) -> Block:
    head = table_row(header) + table_row(["---", *[align] * (len(header) - 1)])
    entries = [table_row(f"{cell:,}" if isinstance(cell, int) else cell for cell in row) for row in rows]
    return Block(title, noun, entries, head, foot, weight)


def _list(title: str, noun: str, items: Iterable[str], *, folded: bool = False) -> Block:
    entries = [f"- {item}\n" for item in items]
    if not folded:
        return Block(title, noun, entries)
    return Block(title, noun, entries, f"<details><summary>{count(len(entries), noun)}</summary>\n\n", "</details>\n\n")


def _where(group: Group) -> str:
    return f"on {_names(group.builds, 4)} {_prose(at_levels(group.rows).strip())}".rstrip()


def _names(names: Sequence[str], shown: int = _CASES_SHOWN) -> str:
    return some_of([*map(_code, names[:shown]), *names[shown:]], shown)


def _prs(numbers: Iterable[int]) -> str:
    """The numbers in code spans. A link would leave a mention on the pull request at each comment."""
    return ", ".join(f"`#{number}`" for number in numbers)


def _code(text: str) -> str:
    return code(clip(text, _LONGEST_TEXT))


def _prose(text: str) -> str:
    return prose(clip(text, _LONGEST_TEXT))


def _is_short(command: str) -> bool:
    """Whether a command fits. It is shown whole or not at all."""
    return len(command) <= _LONGEST_DETAIL
