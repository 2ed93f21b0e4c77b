"""GitHub Actions' workflow commands, which put the failures on the page of a run and of a pull request."""

from collections.abc import Iterator, Sequence

from epgate.reports.failures import summary
from epgate.reports.groups import Group
from epgate.reports.text import Notice, clip, count, inert, printable, some_of
from epgate.reports.view import View

MOST_PER_STEP = 10
"""Of each severity. GitHub drops the rest without a word."""
_LONGEST_TITLE = 255
_LONGEST_DETAIL = 1500


def render(view: View) -> str:
    """One command a line, or nothing if there is nothing to point out."""
    errors = [*(_failure(group, view) for group in view.failures), *view.faults]
    if view.obstacles:  # first, so that no number of regressions hides it
        errors.insert(0, Notice("not judged", "\n".join(clip(reason, 300) for reason in view.reasons_not_judged[:10])))
    return "".join([*_commands("error", errors), *_commands("warning", view.warnings)])


def _failure(group: Group, view: View) -> Notice:
    row = group.rows[0]
    lines = [printable(summary(row)), view.remark(row) if row.is_stale else clip(row.detail, _LONGEST_DETAIL)]
    if others := group.cases[1:]:
        lines.append(printable(f"also: {some_of(others, 5)}"))
    if row.repeat:
        lines.append(f"repeat: {row.repeat}")
    return Notice(f"{group.title}: {group.extent}", "\n".join(lines))


def _commands(severity: str, notices: Sequence[Notice]) -> Iterator[str]:
    if len(notices) > MOST_PER_STEP:
        shown, rest = notices[: MOST_PER_STEP - 1], notices[MOST_PER_STEP - 1 :]
        titles = [*(printable(clip(notice.title, 150)) for notice in rest[:20]), "The reports list them all."]
        notices = [*shown, Notice(f"and {count(len(rest), f'more {severity}')}", "\n".join(titles))]
    for notice in notices:
        title = clip(inert(printable(f"epgate: {notice.title}")), _LONGEST_TITLE).replace("%", "%25")
        lines = (inert(printable(line)).replace("%", "%25") for line in notice.message.split("\n") if line.strip())
        yield f"::{severity} title={title.replace(':', '%3A').replace(',', '%2C')}::{'%0A'.join(lines)}\n"
