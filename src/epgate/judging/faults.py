"""The verdict on a run that gave no outputs."""

from epgate.cases.case import Case
from epgate.cases.model_file import checker_objection
from epgate.judging.verdict import PASS, Verdict
from epgate.runtime.failure import Failure, Kind, Stage

_LONGEST_OBJECTION = 2000


def judge_fault(fault: Failure, case: Case) -> Verdict:
    """A build is right to refuse a case that says that it must, and a model that ONNX's checker refuses too."""
    if case.metadata.refused and fault.kind is Kind.ERROR:
        return PASS
    # Every model of a corpus has passed the checker already, and importing it takes a second.
    may_be_invalid = (fault.kind, fault.stage) == (Kind.ERROR, Stage.LOAD) and case.folder.corpus is None
    if may_be_invalid and (objection := checker_objection(case.model if case.is_edited else case.model_file)):
        fault = Failure(Kind.INVALID, f"{case.model_file}: is not a valid model: {objection[:_LONGEST_OBJECTION]}")
    return Verdict.of(fault)
