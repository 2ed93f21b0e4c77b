"""Holds a run's outputs against the goldens, and counts them only if the provider under test gave them."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from epgate.cases.case import Case
from epgate.cases.metadata import PlacementContract
from epgate.common.vocabulary import Outcome
from epgate.judging.evidence import evidence_of_output
from epgate.judging.faults import judge_fault
from epgate.judging.placement import breaches, is_idle, why_fallback
from epgate.judging.verdict import PASS, Verdict
from epgate.runtime.worker import Run
from epgate.tensors.compare import difference

_MOST_VALUES_PICTURED = 2**25


def judge_outputs(run: Run, case: Case) -> Verdict:
    if run.fault:
        return judge_fault(run.fault, case)
    wrong, fallback = _what_is_wrong(run, case), why_fallback(run.placement, case)
    if wrong:
        return replace(wrong, detail=f"{wrong.detail} [{fallback}]", off_provider=True) if fallback else wrong
    return Verdict(Outcome.FALLBACK, fallback) if fallback else PASS


def judge_placement(run: Run, contract: PlacementContract, case: Case) -> Verdict:
    """An op that a contract keeps off the provider is no fallback. But the provider must have run something."""
    if run.fault:
        return judge_fault(run.fault, case)
    idle = run.placement is not None and is_idle(run.placement, case)
    if breached := "; ".join(breaches(contract, run.placement, case)):
        return Verdict(Outcome.WRONG, breached, off_provider=idle)
    if wrong := _what_is_wrong(run, case):
        return replace(wrong, off_provider=idle)
    if run.placement and idle:
        return Verdict(Outcome.FALLBACK, f"no node ran on {run.placement.provider}")
    return PASS


def _what_is_wrong(run: Run, case: Case) -> Verdict | None:
    differences = list(_differences(run, case))
    others = f" (and {len(differences) - 1} more of the goldens)" if len(differences) > 1 else ""
    return replace(differences[0], detail=differences[0].detail + others) if differences else None


def _differences(run: Run, case: Case) -> Iterator[Verdict]:
    names = [output.name for output in case.model.graph.output]
    for data_set, outputs in zip(case.data_sets, run.outputs, strict=True):
        if len(outputs) != len(names):
            yield Verdict(Outcome.WRONG, f"{data_set.name}: {len(outputs)} outputs, expected {len(names)}")
            continue
        for name, actual in zip(names, outputs, strict=True):
            golden = data_set.goldens[name]
            if found := difference(actual, golden, case.tolerance):
                is_vast = any(getattr(value, "size", 0) > _MOST_VALUES_PICTURED for value in (actual, golden))
                evidence = (
                    None
                    if is_vast
                    else partial(evidence_of_output, data_set.name, name, actual, golden, case.tolerance)
                )
                yield Verdict(Outcome.WRONG, f"{data_set.name}, output {name!r}: {found}", evidence=evidence)
