"""The last screen of `bisect`."""

import textwrap
from collections.abc import Iterator, Sequence

from epgate.common.vocabulary import MODES, Outcome
from epgate.reports.failures import at_levels
from epgate.reports.run import invalid_cases
from epgate.reports.text import Line, count, printable, some_of
from epgate.results.bisection import REPOSITORY, History, Span, State, Transition, obstacles
from epgate.results.changes import Change
from epgate.results.schema import Results
from epgate.runtime.messages import gist_of

_STYLES = {State.PASSES: "green", State.FAILS: "red", State.STEPPED_OVER: "dim"}
_DETAIL_WIDTH = 160
_QUIET_CASES_SHOWN = 5


def bisection_report(results: Results, histories: Sequence[History]) -> Iterator[Line]:
    invalid = {row.case for row in results.results if row.outcome is Outcome.INVALID}
    readable = [history for history in histories if history.case not in invalid]
    failing = {history.case for history in readable if history.spans_that(State.FAILS)}
    quiet = [history for history in readable if history.case not in failing]
    for history in readable:
        if history.spans_that(State.FAILS) or (history.case not in failing and len(quiet) <= _QUIET_CASES_SHOWN):
            yield from (Line(printable(line.text), line.style) for line in _history(history))
            yield Line()
    if len(quiet) > _QUIET_CASES_SHOWN:
        for title, ran in (("Never fails", True), ("Runs on none of the builds", False)):
            if names := [history.case for history in quiet if bool(history.spans_that(State.PASSES)) is ran]:
                yield Line(printable(f"{title}: {some_of(names, _QUIET_CASES_SHOWN)}"))
                yield Line()
    yield from invalid_cases(results)
    yield _verdict(results, histories)


def _history(history: History) -> Iterator[Line]:
    mode = f" in the mode {history.mode}" if history.mode else ""
    yield Line(history.case + ("" if history.check == "outputs" else f" ({history.check})") + mode, "bold")
    width = max(len(_builds(span)) for span in history.spans)
    arriving = {transition.after: transition for transition in history.transitions}
    for span in history.spans:
        if transition := arriving.get(span.builds[0].build):
            yield from _transition(transition)
        yield Line(f"  {_builds(span):{width}}  {_what_happens(span)}", _STYLES[span.state])
    failing, passing = history.spans_that(State.FAILS), history.spans_that(State.PASSES)
    if not failing:
        yield Line("  It never fails on these builds." if passing else "  It runs on none of these builds.")
        return
    if not passing:
        yield Line("  It fails on every one of these builds that can run it.")
    row = failing[-1].rows[0]
    detail = textwrap.shorten(gist_of(row.detail), _DETAIL_WIDTH, placeholder=" ...")
    yield Line(f"  on {row.build}: {detail}", "dim")
    if row.repeat:
        yield Line(f"  next: {(row.check in ('outputs', MODES) and row.explain) or row.repeat}")


def _transition(transition: Transition) -> Iterator[Line]:
    style = "bold red" if transition.change is Change.BROKEN else "bold green"
    link = f"  {transition.url}" if transition.url else ""
    yield Line(f"    {transition.change}: {transition.before} -> {transition.after}{link}", style)
    for number in transition.fixed_by:
        yield Line(f"    linked fix: #{number}  {REPOSITORY}/pull/{number}")


def _builds(span: Span) -> str:
    first, last = span.builds[0], span.builds[-1]
    if len(span.builds) == 1:
        return first.build
    return f"{first.build}{'..' if last.build == last.version else ' .. '}{last.build}"


def _what_happens(span: Span) -> str:
    outcomes = dict.fromkeys(row.outcome for row in span.rows)
    if span.state is State.FAILS:
        return "; ".join(f"{o}{at_levels(row for row in span.rows if row.outcome is o)}" for o in outcomes)
    return "pass" if span.state is State.PASSES else f"{', '.join(outcomes) or 'not run'}, stepped over"


def _verdict(results: Results, histories: Sequence[History]) -> Line:
    changes = [transition.change for history in histories for transition in history.transitions]
    broken = changes.count(Change.BROKEN)
    found = f"{count(len(changes), 'transition')}: {broken} broken, {len(changes) - broken} fixed"
    cases, builds = count(len(results.corpus.cases), "case"), count(len(results.builds), "build")
    text = f"{found if changes else 'No transition'} ({cases} on {builds}, {results.seconds:.1f} s)"
    if missing := obstacles(results, histories):
        return Line(printable(f"NOT JUDGED: {'; '.join(missing)}. {text}"), "bold yellow")
    return Line(text, "bold")
