"""A case of the corpus stands in for a finding, and is held against the known issues with and without its own."""

from contextlib import closing

import pytest

from epgate.cases.read import read_case
from epgate.engine.plan import Request
from epgate.hunting.cause import Cause
from epgate.hunting.known_causes import KnownCauses
from epgate.hunting.oracles import Failure
from epgate.hunting.plan import outfit
from epgate.triage.lab import Lab
from epgate.triage.reduce.reducer import Reducer


def matches(lab, known, own):
    reducer = Reducer(lab, read_case(own.folder), own.level)
    reducer.reduce(10)
    case, optimizers = reducer.as_case(reducer.best), list(reducer.bug.optimizers)
    failure = Failure(case, own.level, lab.verdict(case, own.level))
    cause = Cause.of(failure, optimizers[-1] if optimizers else "", reducer.bug.op)
    others = [each for each in known if each.issue != own.issue]
    return tuple(KnownCauses(lab, some).issue_of(cause, optimizers) for some in (known, others))


@pytest.mark.parametrize(
    "issue",
    [
        "resize-truncates-flat-uint8",
        "resize-skips-unchanged-axes",
        "sparse-constant-as-output",
    ],
)
def test_a_finding_is_known_by_its_own_issue_and_by_no_other(issue):
    _, quarry, known = outfit(Request(builds=["1.32.0"]), None, 0, print)
    own = next(each for each in known if each.issue == issue)
    with closing(Lab(quarry.build, 30)) as lab:
        assert matches(lab, known, own) == (issue, None)
