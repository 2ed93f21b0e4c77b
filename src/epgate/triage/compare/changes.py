"""What a candidate fixed, broke and left broken. It is judged by the two runs alone, whatever is known."""

import dataclasses
from collections import defaultdict
from collections.abc import Iterator, Sequence

import msgspec

from epgate.common.versions import release_of
from epgate.common.vocabulary import Outcome
from epgate.known.issue import KnownIssue, Platform
from epgate.known.matching import KnownIssues, covering
from epgate.known.selecting import closeness
from epgate.known.sorting import case_of
from epgate.reports.text import count, some_of
from epgate.results.cause import NO_NODE, cause_of
from epgate.results.changes import Change, ChangeRow, Comparison, Finding, in_report_order, nothing_compared
from epgate.results.schema import IssueRecord, Results, Row, RowKey
from epgate.results.union import union
from epgate.runtime.failure import Kind
from epgate.triage.compare.kernels import lost_kernels, unexercised
from epgate.triage.compare.package import package_differences
from epgate.triage.compare.sides import Side
from epgate.triage.compare.steady import is_unsteady
from epgate.triage.compare.worse import change_between, lacks_a_signature


def compare(base: Side, candidate: Side, accept: Sequence[KnownIssue] = (), *, strict: bool = False) -> Comparison:
    if base.results is not candidate.results and base.build.build == candidate.build.build:
        base = _relabelled(base, f"{base.build.build} (base)")
    if base.build.lane != candidate.build.lane:
        base, candidate = _shared_part(base, candidate), _shared_part(candidate, base)
    before, after = _by_key(base), _by_key(candidate)
    accepted, platform = KnownIssues(accept), Platform.of(candidate.build, candidate.results.machine.cpu_features)
    on_one_cpu = base.cpu_features == candidate.cpu_features
    changes: list[ChangeRow] = []
    groups: dict[tuple[Change, bool, object], tuple[str, IssueRecord, list[Row]]] = {}
    for key, new in after.items():
        old = before.get(key)
        change = change_between(old, new, on_one_cpu=on_one_cpu) if old else _change_alone(new, base)
        if change is None:
            continue
        side, row = (base, old) if old and new.outcome is Outcome.PASS else (candidate, new)
        entry = _accepting(accepted, new, candidate, platform) if change is Change.BROKEN else None
        cause, title, record = _explained(row, side.results, entry)
        title, _, rows = groups.setdefault((change, entry is not None, cause), (title, record, []))
        rows.append(row)
        outcomes = old.outcome if old else None, new.outcome
        changes.append(
            ChangeRow(new.case, new.path, new.check, new.level, change, *outcomes, bool(entry), title, new.mode)
        )
    findings = [
        Finding(change, accepted, title, record.reason, record.fixed_by, rows)
        for (change, accepted, _), (title, record, rows) in groups.items()
    ]
    merged, labels = _merged(base, candidate), (base.build.build, candidate.build.build)
    lost = list(lost_kernels(base.build, candidate.build, accept, platform, _ops_in_question(base, candidate)))
    used = {finding.title for finding in findings if finding.accepted} | {kernel.accepted for kernel in lost}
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
        obstacles=[
            *(list(merged.obstacles(each_build=False)) or nothing_compared(merged, *labels)),
            *_obstacles(base, after),
        ],
        lost_kernels=lost,
        unexercised=list(unexercised(base.build, candidate.build)),
        package=package_differences(base.build, candidate.build),
    )


def _ops_in_question(base: Side, candidate: Side) -> set[str] | None:
    """All, but for a step back: an earlier release lacks many kernels, so only those count that a case missed."""
    if release_of(candidate.build.version) >= release_of(base.build.version):
        return None
    cases = (case_of(row, candidate.results) for row in candidate.rows if row.outcome is Outcome.UNSUPPORTED)
    return {op for case in cases for op in case.about}


def _shared_part(side: Side, other: Side) -> Side:
    """The side without the modes and generated cases that only it has, since they run unasked on one lane alone."""
    keys = {row.key for row in other.rows}
    rows = [r for r in side.rows if r.key in keys or not (r.mode or case_of(r, side.results).generated)]
    return dataclasses.replace(side, rows=rows)


def _change_alone(new: Row, base: Side) -> Change | None:
    """A row that the base could not have had is judged as `run` judges it."""
    return Change.BROKEN if new.regression and base.ran_less else None


def _accepting(accepted: KnownIssues, row: Row, side: Side, platform: Platform) -> KnownIssue | None:
    """A selector for a missing kernel needs no record here, since the comparison lists all that it takes."""
    case = case_of(row, side.results)
    if claim := covering(accepted.claims(row, case.corpus, dataclasses.replace(platform, can_fall_back=False))):
        return claim.issue
    entries = accepted.on(platform) if row.outcome is Outcome.UNSUPPORTED else ()
    taking = (
        issue for issue, entry in entries if entry.ops and entry.matches(row) and closeness(entry, row, case, row.path)
    )
    return next((issue for issue in taking if issue.has_reason), None)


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
    is_slower = row.failure is not None and row.failure.kind is Kind.SLOWER
    return cause, f"{'slower or heavier' if is_slower else cause.outcome} in {where}", IssueRecord("")


def _obstacles(base: Side, after: dict[RowKey, Row]) -> Iterator[str]:
    before = _by_key(base)
    if flaky := dict.fromkeys(row.case for row in base.rows if is_unsteady(row)):
        yield f"the base is flaky on {some_of(flaky, 3)}, so nothing can be held against it there"
    alone = (row for key, row in after.items() if row.regression and key not in before and not base.ran_less)
    if unmatched := dict.fromkeys(row.case for row in alone):
        yield f"the candidate fails where the base has no result: {some_of(unmatched, 3)}"
    if unmatched := dict.fromkeys(row.case for key, row in before.items() if key not in after):
        yield f"the candidate has no result where the base has one: {some_of(unmatched, 3)} (PATH or -k narrows both)"


def _notes(base: Side, candidate: Side, accept: Sequence[KnownIssue]) -> Iterator[str]:
    for issue in accept:
        if not issue.has_reason:
            yield f"{issue.file}: {issue.id} accepts nothing until it has a reason"
    identities = {(side.build.sha256, side.build.lane, side.build.plugin_sha256) for side in (base, candidate)}
    if base.build.sha256 and len(identities) == 1:
        yield "both sides are the same build"
    if base.build.kernels and not candidate.build.kernels and base.build.lane == candidate.build.lane:
        yield "the candidate does not list its kernels (a build does with --gen_doc), so only its cases show a lost one"
    old, new = base.results, candidate.results
    if old.machine.cpu_features != new.machine.cpu_features:
        yield f"the sides ran on different CPUs ({old.machine.cpu}, {new.machine.cpu}), which choose different kernels"
    before = _by_key(base)
    if vague := dict.fromkeys(
        r.case for r in candidate.rows if r.key in before and lacks_a_signature(before[r.key], r)
    ):
        yield f"stored results have no signatures, so it is not known whether {some_of(vague, 3)} got more wrong"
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
