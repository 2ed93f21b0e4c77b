"""The last screen of `explain`."""

from collections.abc import Iterator, Sequence

from epgate.common.vocabulary import Level, Outcome
from epgate.reports.bug_report import shortened
from epgate.reports.text import Line, printable
from epgate.results.explanation import Explanation
from epgate.results.schema import Results
from epgate.runtime.modes import how_it_is_used


def explanation_report(found: Explanation, results: Results, *, with_issue: bool = True) -> Iterator[Line]:
    at = f", from the level {found.level}" if found.level else ""
    mode = f" in the mode {found.mode}" if found.mode else ""
    yield Line(printable(f"{found.outcome}: {found.case} on {found.build}{mode}{at}"), "bold red")
    yield from _indented(found.detail.split("\n"))
    for name in dict.fromkeys(row.known for row in results.results if row.expected and row.known):
        yield from _indented([f"known issue {name}: {results.known_issues[name].reason}"])
    if bug := found.known_bug:
        reports = [f"Reported at {url}" for url in bug.upstream]
        yield from _section(
            f"It looks like the known bug {bug.id}", [bug.reason, f"Releases: {bug.releases}", *reports]
        )
    if found.is_of_outputs:
        yield from _section("Cause", list(_cause(found)))
    subject = found.rewrite or "the optimizer"
    if found.before or found.after:
        yield from _section(f"Before {subject}", shortened(found.before) or ["(nothing is taken away)"])
        after = ["(no graph: the optimizer fails)"] if found.after is None else shortened(found.after)
        yield from _section(f"After {subject}", after or ["(those are gone, and nothing takes their place)"])
    if found.tensor:
        yield from _section(f"First wrong tensor: {found.tensor}", [found.node, found.tensor_detail])
    elif found.node:
        yield from _section("Failing node", [found.node])
    for note in found.notes:
        yield Line()
        yield Line(printable(f"Note: {note}"), "yellow")
    if found.is_of_outputs:
        upgrade = [f"Upgrade to {bug.fixed_in} or later."] if bug and bug.fixed_in else []
        yield from _section("Workaround", [*upgrade, *found.workarounds] or [_without_a_setting(found)])
    if with_issue and found.issue:
        yield Line()
        yield Line("For an upstream issue, paste all that follows (--markdown FILE writes it to a file):", "bold")
        yield Line()
        yield from (Line(printable(line)) for line in found.issue.splitlines())


def _cause(found: Explanation) -> Iterator[str]:
    if found.mode:
        yield f"It fails only when {how_it_is_used(found.mode)}."
    if len(found.optimizers) > 1:
        yield f"The optimizers {' and '.join(found.optimizers)}. It is not enough to switch off one of them."
    elif found.optimizers:
        yield f"The optimizer {found.optimizers[0]}."
        if found.also_cured_by:
            yield f"Switching off {' or '.join(found.also_cured_by)}, which the failure needs too, cures it as well."
    elif found.golden_in_doubt and found.outcome is Outcome.WRONG:
        yield "Perhaps the golden, and not the build."
    elif not found.is_located:
        yield "Not an optimizer. The node could not be found, so none is named and no issue is drafted."
    elif found.level is Level.NONE and found.before:
        yield f"A rewrite that cannot be switched off, or else the kernel of {found.op or 'a node'}."
    elif found.mode and not found.op:
        yield "No optimizer that can be switched off has a part in it."
    elif found.level in (None, Level.NONE):
        yield f"The kernel of {found.op}, or the loading of it." if found.op else "Not an optimizer."
    else:
        yield f"A step of the level {found.level} that cannot be switched off, such as a provider's change of layout."


def _without_a_setting(found: Explanation) -> str:
    if found.golden_in_doubt and found.outcome is Outcome.WRONG:
        return "No setting cures it. If the golden is wrong, `epgate add` makes the case anew with the reference's."
    if found.mode:
        return f"Avoid the mode {found.mode}; `epgate bisect --mode {found.mode}` shows which releases pass."
    subject = found.op if found.op and not found.before else "the model"
    return f"No setting cures it. Avoid this form of {subject}; `epgate bisect` shows which releases pass."


def _section(title: str, lines: Sequence[str]) -> Iterator[Line]:
    yield Line()
    yield Line(printable(title), "bold")
    yield from _indented(lines)


def _indented(lines: Sequence[str]) -> Iterator[Line]:
    yield from (Line(f"  {printable(line)}") for line in lines if line.strip())
