"""The bugs that remain in a candidate, although they have been fixed elsewhere."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from packaging.version import Version

from epgate.common import bundled
from epgate.common.versions import in_range, parse_range, release_of
from epgate.common.vocabulary import Outcome
from epgate.known.file import checked_releases
from epgate.known.issue import KnownIssue, Platform
from epgate.results.picks import MissingFix
from epgate.results.schema import Row
from epgate.triage.compare.sides import Side
from epgate.triage.picks.links import Catalog


def missing_fixes(base: Side, candidate: Side, catalog: Catalog, picked: Collection[int]) -> list[MissingFix]:
    """Those with a pull request to pick come first. A bug whose fix was picked is the pick's to report."""
    fixes = [fix for fix in _remaining(base, candidate, catalog) if not fix.fixed_by or {*fix.fixed_by} - {*picked}]
    return sorted(fixes, key=lambda fix: (not fix.fixed_by, not fix.fixed_in, Version(fix.fixed_in or "0"), fix.issue))


def _remaining(base: Side, candidate: Side, catalog: Catalog) -> Iterator[MissingFix]:
    before = {row.key: row for row in base.rows}
    by_issue: dict[str, list[Row]] = defaultdict(list)
    by_fix: dict[tuple[int, ...], dict[str, None]] = defaultdict(dict)
    for row in candidate.rows:
        if row.outcome in (Outcome.PASS, Outcome.INVALID) or row.too_new or row.check == "speed":
            continue
        # A candidate may bear the version of the release that fixed a bug, and lack the fix.
        old = before.get(row.key)
        if known := row.known or (old.known if old and old.outcome is row.outcome else None):
            by_issue[known].append(row)
        elif row.outcome.is_failure and (fixed_by := catalog.fixes_of(row.case)):
            by_fix[fixed_by][row.case] = None
    issues = {issue.id: issue for issue in catalog.issues}
    releases = {release_of(each) for corpus in {bundled.CORPUS, *catalog.corpora} for each in checked_releases(corpus)}
    for name, rows in by_issue.items():
        issue = issues.get(name)
        record = issue or candidate.results.known_issues.get(name) or base.results.known_issues.get(name)
        side = candidate if any(row.known for row in rows) else base
        fixed_in = _fixed_in(issue, rows, side, releases) if issue else None
        if record and (record.fixed_by or (fixed_in and any(row.outcome.is_failure for row in rows))):
            cases = tuple(dict.fromkeys(row.case for row in rows))
            yield MissingFix(name, record.reason, record.fixed_by, fixed_in, cases)
    for fixed_by, names in by_fix.items():
        case = next(iter(names))
        about = candidate.results.corpus.cases.get(case)
        yield MissingFix(case, about.purpose if about else "", fixed_by, None, tuple(names))


def _fixed_in(issue: KnownIssue, rows: Sequence[Row], side: Side, releases: set[Version]) -> str | None:
    """The first later release on which the issue expects none of these cases to fail."""
    here = Platform.of(side.build, side.results.machine.cpu_features)
    cases = {(row.case, None if issue.corpus else row.path) for row in rows}
    ways = [way for way in issue.expectations if any(way.names(*case) for case in cases)]
    recorded = {
        way: [each.versions for case in cases for each in way.recorded_of(*case)] for way in ways if way.is_selector
    }

    def shows(platform: Platform) -> bool:
        in_record = {way: any(in_range(platform.version, each) for each in own) for way, own in recorded.items()}
        return any(way.applies_to(platform) and in_record.get(way, True) for way in ways)

    ends = {release_of(bound.version) for way in ways for bound in parse_range(way.versions) if bound.operator == "<"}
    # A range may end at a version that has no wheel, or at one newer than any that the corpus knows.
    unlisted = {end for end in ends if all(release < end for release in releases)}
    for lanes in (here.lanes, here.on_the_cpu().lanes):
        if shows(Platform(lanes, here.version, here.cpu_features)):
            later = sorted(release for release in releases | unlisted if release > release_of(here.version))
            settings = (Platform(lanes, str(release), here.cpu_features) for release in later)
            return next((s.version for s in settings if not shows(s)), None)
    return None
