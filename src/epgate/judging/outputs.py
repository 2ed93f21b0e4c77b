"""Holds a run's outputs against the goldens."""

from collections.abc import Iterator

from epgate.cases.case import Case
from epgate.judging.faults import judge_fault
from epgate.judging.verdict import PASS, Verdict
from epgate.tensors.compare import difference
from epgate.vocabulary import Outcome
from epgate.worker.build import Run


def judge_outputs(run: Run, case: Case) -> Verdict:
    if run.fault:
        return judge_fault(run.fault, case)
    differences = list(_differences(run, case))
    if not differences:
        return PASS
    others = f" (and {len(differences) - 1} more of the goldens)" if len(differences) > 1 else ""
    return Verdict(Outcome.WRONG, differences[0] + others)


def _differences(run: Run, case: Case) -> Iterator[str]:
    names = [output.name for output in case.model.graph.output]
    for data_set, outputs in zip(case.data_sets, run.outputs, strict=True):
        if len(outputs) != len(names):
            yield f"{data_set.name}: {len(outputs)} outputs, expected {len(names)}"
            continue
        for name, actual in zip(names, outputs, strict=True):
            if found := difference(actual, data_set.goldens[name], case.tolerance):
                yield f"{data_set.name}, output {name!r}: {found}"
