"""A case of the corpus stands in for a finding, and is held against the known issues with and without its own."""

import pytest

from epgate.cases.read import read_case
from epgate.engine.request import Request
from epgate.guest.protocol import Settings
from epgate.hunting.plan import plan_hunt
from epgate.runner import Runner
from epgate.triage.causes.fingerprint import FailedRun
from epgate.triage.causes.known_causes import KnownCauses
from epgate.triage.reduce.reducer import Reducer


def matches(runner, known, own):
    reducer = Reducer(runner, read_case(own.folder), Settings(own.level))
    reducer.reduce(10)
    case, optimizers = reducer.as_case(reducer.best), list(reducer.invariant.optimizers)
    failure = FailedRun(case, Settings(own.level), runner.judge(case, Settings(own.level)))
    others = [each for each in known if each.issue != own.issue]
    return tuple(
        KnownCauses(runner, some).issue_of(failure, optimizers, reducer.invariant.op) for some in (known, others)
    )


@pytest.mark.parametrize(
    "issue",
    [
        "resize-truncates-flat-uint8",
        "resize-skips-unchanged-axes",
        "sparse-constant-as-output",
    ],
)
def test_a_finding_is_known_by_its_own_issue_and_by_no_other(issue):
    _, target, known = plan_hunt(Request(builds=["1.32.0"]), None, 0, print)
    own = next(each for each in known if each.issue == issue)
    with Runner(target.build, 30) as runner:
        assert matches(runner, known, own) == (issue, None)
