"""Holds a run's outputs against the goldens, and counts them only if the provider under test gave them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import msgspec

from epgate.cases.case import Case, DataSet
from epgate.cases.metadata import PlacementContract
from epgate.common.vocabulary import Outcome
from epgate.judging.evidence import FailureEvidence, evidence_of_output
from epgate.judging.faults import judge_fault
from epgate.judging.placement import breaches, fallback_in, idleness_in
from epgate.judging.verdict import PASS, Verdict
from epgate.runtime.answers import Run
from epgate.runtime.failure import EVERY_SEGMENT, Failure, Kind, Mismatch, Stage
from epgate.tensors.compare import Difference, differences
from epgate.tensors.values import Value

_MOST_VALUES_PICTURED = 2**25


class _Wrong(NamedTuple):
    data_set: str
    output: str
    difference: Difference
    evidence: Callable[[], FailureEvidence] | None = None


def judge_outputs(run: Run, case: Case) -> Verdict:
    if run.fault:
        return judge_fault(run.fault, case)
    wrong, fallback = _what_is_wrong(run, case), fallback_in(run.placement, case)
    if run.segments:
        wrong = _what_is_wrong_in_segments(*run.segments, wrong) or wrong
        fallback = fallback or fallback_in(run.segments[0].placement, case)
    if wrong:
        return replace(wrong, detail=f"{wrong.detail} [{fallback.message}]", off_provider=True) if fallback else wrong
    return Verdict.of(fallback) if fallback else Verdict(Outcome.PASS, outputs=run.outputs)


def judge_placement(run: Run, contract: PlacementContract, case: Case) -> Verdict:
    """An op that a contract keeps off the provider is no fallback. But the provider must have run something."""
    if run.fault:
        return judge_fault(run.fault, case)
    idleness = idleness_in(run.placement, case)
    if wrong := _what_is_wrong(run, case):  # first, or a known breach would hide it
        return replace(wrong, off_provider=bool(idleness))
    if breached := tuple(breaches(contract, run.placement, case)):
        return Verdict.of(Failure(Kind.CONTRACT, "; ".join(breached), breaches=breached), off_provider=bool(idleness))
    return Verdict.of(idleness) if idleness else PASS


def _what_is_wrong(run: Run, case: Case) -> Verdict | None:
    if case.metadata.refused:
        if run.accepted is None:
            return None
        message = "it gave an answer, where it must raise an error"
        return Verdict.of(Failure(Kind.ACCEPTED, message, Stage.RUN, case.data_sets[run.accepted].name))
    found = list(_wrong_outputs(run, case))
    changed = dict.fromkeys(name for _, name in run.changed_inputs)
    mismatches = (*_mismatches(found), *(Mismatch(name, Kind.INPUTS) for name in changed))
    if changed:
        message = f"the runtime changed its input {', '.join(map(repr, changed))}"
        data_set = case.data_sets[run.changed_inputs[0][0]].name
        return Verdict.of(Failure(Kind.INPUTS, message, Stage.RUN, data_set, mismatches=mismatches))
    if not found:
        return None
    first, others = found[0], len({(each.data_set, each.output) for each in found}) - 1
    message = f"{first.difference}" + (f" (and {others} more of the goldens)" if others else "")
    kind = Kind(first.difference.kind)
    failure = Failure(kind, message, Stage.RUN, first.data_set, output=first.output, mismatches=mismatches)
    return Verdict.of(failure, evidence=first.evidence)


def _what_is_wrong_in_segments(run: Run, cut: Case, of_the_whole: Verdict | None) -> Verdict | None:
    """A wrong segment says more than a wrong output, and keeps that output's mismatches beside its own."""
    if run.fault:
        return of_the_whole or Verdict.of(msgspec.structs.replace(run.fault, segment=EVERY_SEGMENT))
    verdict = _what_is_wrong(run, cut)
    if not (verdict and verdict.failure):
        return None
    own, whole = verdict.failure, of_the_whole.failure if of_the_whole else None
    mismatches = (*own.mismatches, *(whole.mismatches if whole else ()))
    failure = msgspec.structs.replace(own, segment=own.output or EVERY_SEGMENT, mismatches=mismatches)
    return Verdict.of(failure, evidence=verdict.evidence)


def _wrong_outputs(run: Run, case: Case) -> Iterator[_Wrong]:
    """For each data set, what is wrong in its first run or, if nothing is, in the first repeat that is wrong."""
    for position, (data_set, outputs) in enumerate(zip(case.data_sets, run.outputs, strict=True)):
        each_run = (outputs, *(other for at, other in run.other_outputs if at == position))
        yield from next(filter(None, (list(_wrong_in(each, data_set, case, run)) for each in each_run)), ())


def _wrong_in(outputs: Sequence[Value], data_set: DataSet, case: Case, run: Run) -> Iterator[_Wrong]:
    names, least = [output.name for output in case.model.graph.output], case.narrowed(run.least_tolerance)
    if len(outputs) != len(names):
        form = f"{len(outputs)} outputs"
        yield _Wrong(data_set.name, "", Difference("shape", f"{form}, expected {len(names)}", form))
        return
    for name, actual in zip(names, outputs, strict=True):
        golden, tolerance = data_set.goldens[name], case.tolerance_of(name).widened(least)
        for found in differences(actual, golden, tolerance):
            is_vast = any(getattr(value, "size", 0) > _MOST_VALUES_PICTURED for value in (actual, golden))
            evidence = partial(evidence_of_output, data_set.name, name, actual, golden, tolerance)
            yield _Wrong(data_set.name, name, found, None if is_vast else evidence)


def _mismatches(found: Iterable[_Wrong]) -> tuple[Mismatch, ...]:
    """Adds up the differences that an output has in the same way, in several data sets or elements."""
    alike: dict[tuple[str, Kind, str], list[Difference]] = {}
    for _, output, each, _ in found:
        alike.setdefault((output, Kind(each.kind), each.form), []).append(each)
    return tuple(
        Mismatch(
            *way,
            wrong=sum(each.wrong for each in group),
            size=sum(each.size for each in group),
            error=max(each.error for each in group),
            non_finite=sum(each.non_finite for each in group),
        )
        for way, group in alike.items()
    )
