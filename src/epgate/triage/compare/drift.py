"""Finds the cases that pass on both sides, and give other bits or have another optimized graph."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace

import msgspec

from epgate.cases.index import Exercised
from epgate.cases.read import read_case
from epgate.common.progress import Progress
from epgate.common.vocabulary import Outcome
from epgate.guest.protocol import Settings
from epgate.reports.text import count
from epgate.results.changes import Comparison
from epgate.results.drift import DriftRow, Moved, Sameness
from epgate.results.schema import CaseRecord, Fingerprint, Row
from epgate.tensors.distance import digest_of, distance
from epgate.triage.compare.exercised import exercised_on_either
from epgate.triage.compare.sides import Side

_UNSTEADY = "they differ from themselves on one build"


def with_drift(
    comparison: Comparison, base: Side, candidate: Side, progress: Progress, *, required: bool
) -> Comparison:
    """With `required`, a case of which it cannot be told keeps the comparison from being judged."""
    before = {row.key: row for row in base.rows if _is_a_pass(row)}
    pairs = [(before[new.key], new) for new in candidate.rows if _is_a_pass(new) and new.key in before]
    unknown = {new.case: why for old, new in pairs if (why := _why_unknown(old, new, base, candidate))}
    rows = [row for old, new in pairs if new.case not in unknown for row in _drift_between(old, new)]
    rows, unsteady = _measured(rows, base, candidate, progress)
    unknown |= dict.fromkeys(unsteady, _UNSTEADY)
    cases = dict.fromkeys(new.case for _, new in pairs if new.case not in unknown)
    either = exercised_on_either(base, candidate) if rows else {}
    rows = _grouped(
        [row for row in rows if row.case in cases], {name: either[name] for name in either if name in cases}
    )
    by_reason = {why: [case for case in unknown if unknown[case] == why] for why in dict.fromkeys(unknown.values())}
    untold = [
        f"it cannot be told whether {count(len(own), 'case')} moved, since {why}" for why, own in by_reason.items()
    ]
    return replace(
        comparison,
        drift=rows,
        sameness=Sameness(len(cases.keys() - {row.case for row in rows}), by_reason),
        require_identical=required,
        obstacles=[*comparison.obstacles, *(untold if required else ())],
    )


def _is_a_pass(row: Row) -> bool:
    return row.check == "outputs" and row.outcome is Outcome.PASS


def _why_unknown(old: Row, new: Row, base: Side, candidate: Side) -> str:
    was, now = (side.results.corpus.cases.get(new.case, CaseRecord()) for side in (base, candidate))
    if now.refused:
        return ""
    if base.build.lane != candidate.build.lane and base.build.provider != candidate.build.provider:
        return "the sides ran on different providers"
    if base.cpu_features != candidate.cpu_features:
        return "the sides ran on different CPUs"
    if not (old.fingerprint and new.fingerprint):
        return "the stored results are from an epgate that recorded no bits"
    if was.differs_from(now):
        return "they were edited between the two runs"
    return _UNSTEADY if old.fingerprint.unsteady or new.fingerprint.unsteady or old.varies or new.varies else ""


def _drift_between(old: Row, new: Row) -> Iterator[DriftRow]:
    was, now = old.fingerprint or Fingerprint(""), new.fingerprint or Fingerprint("")
    if was.bits != now.bits:
        yield DriftRow(new.case, new.path, new.level, Moved.VALUES, distance=abs(was.error - now.error))
    if was.graph and now.graph and was.graph != now.graph:
        added, removed = (tuple(op for op in one.ops if op not in other.ops) for one, other in ((now, was), (was, now)))
        yield DriftRow(new.case, new.path, new.level, Moved.GRAPH, added=added, removed=removed)


def _measured(
    rows: Sequence[DriftRow], base: Side, candidate: Side, progress: Progress
) -> tuple[list[DriftRow], list[str]]:
    """Runs what moved again on each side that is a build. That gives the distance, or shows that a case is unsteady."""
    live = [(side, side.plan, side.planned) for side in (base, candidate) if side.plan and side.planned]
    if not (live and any(row.what is Moved.VALUES for row in rows)):
        return list(rows), []
    folders, measured, unsteady = {case.name: case for case in live[0][1].cases}, [], []
    bits = [{(r.case, r.level): r.fingerprint.bits for r in side.rows if r.fingerprint} for side, *_ in live]
    known: dict[tuple[str, ...], tuple[float, float]] = {}
    with ExitStack() as stack, progress("Measuring what moved") as advance:
        runners = [stack.enter_context(plan.runner_for(planned)) for _, plan, planned in live]
        for done, row in enumerate(rows):
            advance(done, len(rows))
            first = tuple(each.get((row.case, row.level), "") for each in bits)
            if row.what is Moved.VALUES and (row.case, *first) not in known:
                case = read_case(folders[row.case])
                outputs = [runner.run_once(case, Settings(row.level)).outputs for runner in runners]
                unsteady += [row.case] * (tuple(map(digest_of, outputs)) != first)
                known[row.case, *first] = distance(outputs[0], outputs[-1])
            if row.what is Moved.VALUES and len(live) == 2:
                largest, ulps = known[row.case, *first]
                measured.append(msgspec.structs.replace(row, distance=largest, ulps=ulps))
            else:
                measured.append(row)
    return measured, unsteady


def _grouped(rows: Sequence[DriftRow], exercised: Mapping[str, Exercised]) -> list[DriftRow]:
    """Again and again, takes the op or optimizer that covers the most rows while few of its cases stayed the same."""
    subjects = {name: {*each.ops, *each.optimizers} for name, each in exercised.items()}
    cases_with = Counter(subject for own in subjects.values() for subject in own)
    shared: dict[tuple[str, Moved], str] = {}
    for what in Moved:
        moved = defaultdict(set)
        for row in (row for row in rows if row.what is what):
            for subject in {*row.added, *row.removed} or subjects[row.case]:
                moved[subject].add(row.case)
        shares = {subject: len(cases) / max(cases_with[subject], len(cases)) for subject, cases in moved.items()}
        while any(moved.values()):
            best = max(sorted(moved), key=lambda subject: len(moved[subject]) * shares[subject])
            taken = set(moved[best])
            shared |= {(case, what): best for case in taken}
            for cases in moved.values():
                cases -= taken
    return [msgspec.structs.replace(row, shared=shared.get((row.case, row.what), "")) for row in rows]
