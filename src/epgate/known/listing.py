"""The known issues, for a person to read."""

from collections.abc import Iterator, Sequence
from itertools import chain

from packaging.version import InvalidVersion

from epgate.builds.lanes import DEFAULT_LANE
from epgate.cases.moved import names_of
from epgate.cases.select import name_filter
from epgate.common.errors import EpgateError
from epgate.common.versions import release_of
from epgate.common.vocabulary import Level
from epgate.known.issue import Expectation, IssueKind, KnownIssue
from epgate.reports.text import Line, count, printable, some_of


def issue_listing(issues: Sequence[KnownIssue], build: str | None, keyword: str) -> list[Line]:
    """`build` is a release of the lane `cpu`, a lane, or both: `openvino@1.24.1`."""
    matches = name_filter(keyword)
    lane, _, release = (build or "").strip().lower().rpartition("@")
    lanes = sorted({DEFAULT_LANE, *(expectation.lane for issue in issues for expectation in issue.expectations)})
    if not lane and release in lanes:
        lane, release = release, ""
    try:
        version = str(release_of(release)) if release else None
    except InvalidVersion:
        raise EpgateError(
            f"--build {build!r} is neither a release nor a lane with issues ({', '.join(lanes)})"
        ) from None
    lines, shown = [], 0
    for issue in issues:
        expectations = [
            e
            for e in issue.expectations
            if not build or (e.lane == (lane or DEFAULT_LANE) and (version is None or e.shows_in(version)))
        ]
        words = (word for e in expectations for word in (*e.cases, *e.subjects, *e.ops, *e.types, *e.modes, *e.by_case))
        if expectations and matches(" ".join([issue.id, issue.kind, issue.reason, *chain(*map(names_of, words))])):
            lines += [Line(printable(text), style) for text, style in _issue(issue, expectations)]
            shown += 1
    return [*lines, Line(count(shown, "known issue"))]


def _issue(issue: KnownIssue, expectations: Sequence[Expectation]) -> Iterator[Line]:
    yield Line(issue.id, "bold")
    yield Line(f"  {issue.reason}") if issue.has_reason else Line(f"  needs a reason, in {issue.file}", "yellow")
    if issue.kind is not IssueKind.FAULT:
        yield Line(f"  no bug: {issue.kind}")
    causes = (f"introduced by #{number}" for number in issue.introduced_by)
    for link in (*issue.upstream, *causes, *(f"fixed by #{number}" for number in issue.fixed_by)):
        yield Line(f"  {link}")
    for expected in expectations:
        versions = expected.versions or ("(as recorded)" if expected.is_selector else "(any version)")
        builds = " ".join([expected.lane, versions, *expected.cpu])
        levels = "" if set(expected.levels) == set(Level) else f" at {', '.join(expected.levels)}"
        modes = f" in {', '.join(expected.modes)}" if expected.modes else ""
        named = expected.by_case if expected.is_selector else (*expected.subjects, *expected.cases)
        cases = some_of(named, 3) or "nothing is recorded"
        yield Line(f"  {expected.outcome} on {builds}{levels}{modes}: {cases}", "dim")
    yield Line()
