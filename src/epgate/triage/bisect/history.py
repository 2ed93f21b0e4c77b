"""The life of each case over a row of builds. Every build is run, since a bug can come and go between any two."""

import itertools
from collections.abc import Collection, Iterator, Sequence

from epgate.common.vocabulary import Level, Outcome
from epgate.guest.adapters.onnxruntime import CPU_PROVIDER
from epgate.results.bisection import REPOSITORY, History, Span, State, Transition
from epgate.results.changes import Change
from epgate.results.schema import BuildRecord, Results, Row


def histories_of(results: Results) -> list[History]:
    """Known issues play no part. Each check and mode has its own history, so that one bug hides no other."""
    by_check: dict[tuple[str, str, str | None], list[Row]] = {}
    of_outputs = [row for row in results.results if row.check == "outputs" and row.outcome.is_failure]
    failing = {(row.case, row.build) for row in of_outputs}
    without_a_mode = {(row.case, row.build, row.level, row.outcome) for row in of_outputs}
    for row in results.results:
        if row.mode:
            is_echo = (row.case, row.build, row.level, row.outcome) in without_a_mode
        else:  # a model that does not load fails every check, and that is one bug
            is_echo = row.check != "outputs" and row.outcome is not Outcome.WRONG and (row.case, row.build) in failing
        if not is_echo:
            by_check.setdefault((row.case, row.check, row.mode), []).append(row)
    histories = []
    for (case, check, mode), rows in by_check.items():
        if check == "outputs" or (case, "outputs", None) not in by_check or any(r.outcome.is_failure for r in rows):
            spans = list(_spans(rows, results.builds))
            histories.append(History(case, check, spans, list(_transitions(spans, results)), mode))
    return histories


def _state(rows: Sequence[Row], telling: Collection[Level | None]) -> tuple[State, list[Row]]:
    """`telling` are the levels that fail on some build. A pass at another level says nothing about the bug."""
    if failures := [row for row in rows if row.outcome.is_failure]:
        return State.FAILS, failures
    if passes := [row for row in rows if row.outcome is Outcome.PASS and (row.level in telling or not telling)]:
        return State.PASSES, passes
    return State.STEPPED_OVER, [row for row in rows if row.outcome is not Outcome.PASS]


def _spans(rows: Sequence[Row], builds: Sequence[BuildRecord]) -> Iterator[Span]:
    """Another outcome, or a failure at other levels, begins another span."""
    telling = {row.level for row in rows if row.outcome.is_failure}
    each = []
    for build in builds:
        state, deciding = _state([row for row in rows if row.build == build.build], telling)
        each.append(Span(state, [build], deciding))
    for _, group in itertools.groupby(each, _kind):
        alike = list(group)
        yield Span(alike[0].state, [span.builds[0] for span in alike], alike[-1].rows)


def _kind(span: Span) -> tuple[State, set[tuple[Outcome, Level | None]]]:
    return span.state, {(row.outcome, row.level if span.state is State.FAILS else None) for row in span.rows}


def _transitions(spans: Sequence[Span], results: Results) -> Iterator[Transition]:
    judged = [(number, span) for number, span in enumerate(spans) if span.state is not State.STEPPED_OVER]
    for (start, before), (end, after) in itertools.pairwise(judged):
        if before.state is after.state:
            continue
        is_fix = before.state is State.FAILS
        old, new, sample = before.builds[-1], after.builds[0], (before if is_fix else after).rows[0]
        wanted = (sample.case, sample.check, sample.mode, (old if is_fix else new).build)
        rows = [r for r in results.results if (r.case, r.check, r.mode, r.build) == wanted and r.outcome.is_failure]
        for_good = not any(span.state is State.FAILS for span in spans[end:])
        yield Transition(
            case=sample.case,
            path=sample.path,
            check=sample.check,
            before=old.build,
            after=new.build,
            change=Change.FIXED if is_fix else Change.BROKEN,
            outcome=rows[0].outcome,
            levels=[row.level for row in rows if row.level],
            detail=rows[0].detail,
            stepped_over=[build.build for span in spans[start + 1 : end] for build in span.builds],
            url=f"{REPOSITORY}/compare/v{old.version}...v{new.version}" if _are_releases(old, new) else None,
            fixed_by=_fixes(rows, results, for_good=for_good) if is_fix else [],
            mode=sample.mode,
        )


def _are_releases(old: BuildRecord, new: BuildRecord) -> bool:
    """Whether ORT's commits are all that lies between the two."""
    return _has_tag(old) and _has_tag(new) and old.version != new.version and old.plugin_sha256 == new.plugin_sha256


def _has_tag(build: BuildRecord) -> bool:
    """A wheel's version names no commit, and other runtimes and ORT's plugins count their own releases."""
    is_release = build.build.rpartition("@")[2].rpartition("==")[2] in (build.version, build.lane)
    return is_release and CPU_PROVIDER in build.providers and build.version.startswith("1.")


def _fixes(rows: Sequence[Row], results: Results, *, for_good: bool) -> list[int]:
    """A known issue speaks of these very builds. The case's own link is taken to be about its last fix."""
    issues = (results.known_issues[row.known] for row in rows if row.known in results.known_issues)
    linked = [number for issue in issues for number in issue.fixed_by]
    record = results.corpus.cases.get(rows[0].case)
    return list(dict.fromkeys(linked or (record.fixed_by if record and for_good else ())))
