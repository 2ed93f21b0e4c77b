"""What a candidate fixed, broke and left broken. It is judged by the two runs alone, whatever is known."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import msgspec

from epgate.common.vocabulary import Outcome
from epgate.known.issue import KnownIssue, Platform
from epgate.known.matching import KnownIssues
from epgate.reports.text import count, some_of
from epgate.results.cause import NO_NODE, cause_of
from epgate.results.changes import Change, ChangeRow, Comparison, Finding, in_report_order, nothing_compared
from epgate.results.schema import IssueRecord, Results, Row, RowKey
from epgate.results.union import union
from epgate.triage.compare.sides import Side


def change_between(base: Outcome, candidate: Outcome) -> Change | None:
    if Outcome.INVALID in (base, candidate):
        return None
    if base is Outcome.PASS:
        return None if candidate is Outcome.PASS else Change.BROKEN
    if candidate is Outcome.PASS:
        return Change.FIXED if base.is_failure else Change.NEWLY_SUPPORTED
    if base.is_failure:
        return Change.BROKEN if candidate.is_fatal and candidate is not base else Change.STILL_BROKEN
    if not candidate.is_failure:
        return None
    return Change.BROKEN if base is Outcome.FALLBACK else Change.STILL_BROKEN


def compare(base: Side, candidate: Side, accept: Sequence[KnownIssue] = (), *, strict: bool = False) -> Comparison:
    if base.results is not candidate.results and base.build.build == candidate.build.build:
        base = _relabelled(base, f"{base.build.build} (base)")
    before, after = _by_key(base), _by_key(candidate)
    accepted, platform = KnownIssues(accept), Platform.of(candidate.build, candidate.results.machine.cpu_features)
    changes: list[ChangeRow] = []
    groups: dict[tuple[Change, bool, object], tuple[str, IssueRecord, list[Row]]] = {}
    for key, new in after.items():
        old = before.get(key)
        change = change_between(old.outcome, new.outcome) if old else None
        if old is None or change is None:
            continue
        side, row = (base, old) if new.outcome is Outcome.PASS else (candidate, new)
        entries = accepted.about(new, None, platform) if change is Change.BROKEN else ()
        entry = next((issue for issue, expected in entries if issue.has_reason and expected.matches(new)), None)
        cause, title, record = _explained(row, side.results, entry)
        title, _, rows = groups.setdefault((change, entry is not None, cause), (title, record, []))
        rows.append(row)
        changes.append(
            ChangeRow(new.case, new.path, new.check, new.level, change, old.outcome, new.outcome, bool(entry), title)
        )
    findings = [
        Finding(change, accepted, title, record.reason, record.fixed_by, rows)
        for (change, accepted, _), (title, record, rows) in groups.items()
    ]
    merged, labels = _merged(base, candidate), (base.build.build, candidate.build.build)
    used = {finding.title for finding in findings if finding.accepted}
    return Comparison(
        base=base.build.build,
        candidate=candidate.build.build,
        results=merged,
        changes=changes,
        findings=in_report_order(findings),
        compared=len({key.case for key in before.keys() & after.keys()}),
        notes=list(_notes(base, candidate, accept)),
        unused=[issue.id for issue in accept if issue.has_reason and issue.id not in used],
        strict=strict,
        obstacles=list(merged.obstacles()) or [*nothing_compared(merged, *labels), *_obstacles(before, after)],
    )


def _by_key(side: Side) -> dict[RowKey, Row]:
    return {row.key: row for row in side.rows}


def _explained(row: Row, results: Results, accepted: KnownIssue | None) -> tuple[object, str, IssueRecord]:
    """What a change is grouped by, what the group is called, and what is known of it."""
    if accepted:
        return accepted.id, accepted.id, IssueRecord(accepted.reason)
    if row.known in results.known_issues and row.known:
        return row.known, row.known, results.known_issues[row.known]
    if row.too_new:
        return "too new", "a newer opset or IR version", IssueRecord("")
    cause = cause_of(row, results)
    if row.outcome is Outcome.FALLBACK:
        where = "on" if cause.symptom == NO_NODE else "off"
        return cause, f"{cause.symptom or 'a node'} {where} the provider", IssueRecord("")
    ops = cause.symptom if row.outcome not in (Outcome.ERROR, Outcome.UNSUPPORTED) else ""
    where = f"{cause.family or row.case} ({some_of(ops.split(', '), 4)})" if ops else cause.family or row.case
    return cause, f"{cause.outcome} in {where}", IssueRecord("")


def _obstacles(before: dict[RowKey, Row], after: dict[RowKey, Row]) -> Iterator[str]:
    if unmatched := dict.fromkeys(row.case for key, row in after.items() if row.regression and key not in before):
        yield f"the candidate fails where the base has no result: {some_of(unmatched, 3)}"
    if unmatched := dict.fromkeys(row.case for key, row in before.items() if key not in after):
        yield f"the candidate has no result where the base has one: {some_of(unmatched, 3)} (PATH or -k narrows both)"


def _notes(base: Side, candidate: Side, accept: Sequence[KnownIssue]) -> Iterator[str]:
    for issue in accept:
        if not issue.has_reason:
            yield f"{issue.file}: {issue.id} accepts nothing until it has a reason"
    if base.build.sha256 and (base.build.sha256, base.build.lane) == (candidate.build.sha256, candidate.build.lane):
        yield "both sides are the same build"
    old, new = base.results, candidate.results
    if old.machine.cpu_features != new.machine.cpu_features:
        yield f"the sides ran on different CPUs ({old.machine.cpu}, {new.machine.cpu}), which choose different kernels"
    differing = defaultdict(list)
    for name in dict.fromkeys(row.case for row in candidate.rows):
        was, now = old.corpus.cases.get(name), new.corpus.cases.get(name)
        if now and (was is None or was.differs_from(now)):
            differing["not in the base's results" if was is None else "changed between the two runs"].append(name)
    for how, names in differing.items():
        yield f"{count(len(names), 'case')} {how}: {some_of(names, 3)}"


def _relabelled(side: Side, label: str) -> Side:
    """The side under another label, since last night's wheel and today's often have one path."""
    build = msgspec.structs.replace(side.build, build=label)
    return Side(build, [msgspec.structs.replace(row, build=label) for row in side.rows], side.results)


def _merged(base: Side, candidate: Side) -> Results:
    old, new = base.results, candidate.results
    if old is new:
        return new
    rows, shard = [*base.rows, *candidate.rows], new.shard or old.shard
    merged = union([msgspec.structs.replace(each, results=[], builds=[]) for each in (old, new)])
    own = {"builds": [base.build, candidate.build], "results": rows, "machine": new.machine, "machines": new.machines}
    return msgspec.structs.replace(merged, **own, shard=shard and msgspec.structs.replace(shard, rows=len(rows)))
