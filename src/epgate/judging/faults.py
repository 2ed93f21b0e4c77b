"""The verdict on a run that gave no outputs."""

from epgate.cases.case import Case
from epgate.cases.model_file import checker_objection
from epgate.common.vocabulary import Outcome
from epgate.judging.verdict import Verdict
from epgate.runtime.worker import Fault, FaultKind

_LONGEST_MESSAGE = 2000

_OUTCOMES = {
    FaultKind.ERROR: Outcome.ERROR,
    FaultKind.REFUSED: Outcome.ERROR,
    FaultKind.NO_KERNEL: Outcome.UNSUPPORTED,
    FaultKind.TOO_NEW: Outcome.UNSUPPORTED,
    FaultKind.CRASH: Outcome.CRASH,
    FaultKind.TIMEOUT: Outcome.TIMEOUT,
}


def judge_fault(fault: Fault, case: Case) -> Verdict:
    # Every model of a corpus has passed the checker already, and importing it takes a second.
    may_be_invalid = fault.kind is FaultKind.REFUSED and case.folder.corpus is None
    if may_be_invalid and (objection := checker_objection(case.model_file)):
        return Verdict(Outcome.INVALID, f"{case.model_file}: is not a valid model: {objection[:_LONGEST_MESSAGE]}")
    message = fault.message.strip()[:_LONGEST_MESSAGE]
    detail = f"{fault.where}: {message}" if fault.where else message
    return Verdict(_OUTCOMES[fault.kind], detail, too_new=fault.kind is FaultKind.TOO_NEW)
