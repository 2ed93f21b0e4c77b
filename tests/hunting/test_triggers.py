from pathlib import Path

import pytest

from epgate.cases.case import Case, CaseFolder
from epgate.common.errors import FileError
from epgate.engine.request import Request
from epgate.guest.protocol import Settings
from epgate.hunting.investigation import Investigator
from epgate.hunting.plan import plan_hunt
from epgate.judging.outputs import judge_outputs
from epgate.known.file import read_issues
from epgate.known.trigger import holds
from epgate.recipes import variations as v
from epgate.recipes.build_case import build_case
from epgate.recipes.data import floats
from epgate.recipes.sketch import sketch
from epgate.recipes.space.context import Move
from epgate.recipes.space.graphs import replayed
from epgate.runner import Runner
from epgate.runtime.answers import Run
from epgate.triage.causes.facts import facts_of
from epgate.triage.causes.fingerprint import FailedRun
from epgate.triage.causes.known_causes import KnownCauses
from epgate.triage.explain.blame import blame
from epgate.triage.reduce.reducer import Reducer

FACTS = {"by=PadFusion", "says=at load: no such output", "Pad", "Conv.0=Pad", "Pad.1=0,1"}


@pytest.mark.parametrize(
    ("trigger", "is_so"),
    [
        ("by=PadFusion Pad", True),
        ("by=PadFusion Pad Relu", False),
        ("by=Other|Pad* MaxPool|Conv.0|1=Slice|Pad", True),
        ("by=PadFusion !Pad.1=0,1", False),
        ("'says=*no such*' !Conv.1=Pad", True),
        ("'says=no such'", False),
    ],
)
def test_every_word_of_a_trigger_must_hold(trigger, is_so):
    assert holds(trigger, FACTS) is is_so


@pytest.mark.parametrize(
    ("trigger", "cause"),
    [
        ("Conv", "needs `by=` or `says=`"),
        ("by=* Conv", "needs `by=`"),
        ("'says=a b", "cannot be read"),
        ("by=Conv !has=subgrah", "takes one of"),
        ("by=Conv iss=wrong", "is no op"),
    ],
)
def test_a_trigger_that_is_too_wide_or_cannot_be_read_is_refused(trigger, cause):
    Path("k.toml").write_text(f'[[issue]]\nreason = "r"\ncases = ["a"]\noutcome = "wrong"\ntriggers = ["{trigger}"]\n')
    with pytest.raises(FileError, match=f"k.toml.*{cause}"):
        read_issues(Path("k.toml"))


@pytest.fixture
def planned(real_grids):
    return plan_hunt(Request(builds=["1.32.0"]), None, 0, print)[1:]


def test_each_issue_with_triggers_has_a_case_on_which_one_holds(planned):
    target, known = planned
    known = [each for each in known if each.triggers]
    failing, shown = set(), set()
    with Runner(target.build, 30) as runner:
        causes = KnownCauses(runner, known)
        for number, each in enumerate(known):
            if each.issue not in shown and (failure := causes.failure_of(number)):
                cure = blame(runner, failure.case, [failure.settings]).cure
                op = "" if cure else Reducer(runner, failure.case, failure.settings).invariant.op
                facts = facts_of(failure, cure, op)
                failing.add(each.issue)
                shown |= {each.issue for trigger in each.triggers if holds(trigger, facts)}
    assert len(failing) > 50
    assert failing == shown


def test_two_bugs_of_one_fusion_are_told_apart_and_each_is_new_without_its_issue(planned, monkeypatch):
    target, known = planned
    moves = {
        "layernorm-fusion-ignores-operand-order": v.swapped("centred"),
        "layernorm-fusion-ignores-exponent": v.with_value("two", "is 4", lambda two: 2 * two),
    }
    graphs = {issue: replayed("layernorm/spelled-axes-input", [Move(move)]) for issue, move in moves.items()}
    monkeypatch.setattr("epgate.recipes.space.graphs.Space._graph", lambda _, name: graphs[name])
    without_one = Investigator(target, [], [each for each in known if each.issue != next(iter(moves))])
    assert [without_one.investigate(issue).finding.known for issue in moves] == [None, [*moves][1]]


def facts_about(nodes, **constants):
    built = build_case(sketch("facts", "", nodes, {"x": floats(2, 4)}, opset=19, **constants))
    case = Case(CaseFolder("facts", Path()), Path(), built.model, built.data_sets, built.metadata)
    zeros = Run(outputs=[[0 * golden for golden in each.goldens.values()] for each in case.data_sets])
    return facts_of(FailedRun(case, Settings(), judge_outputs(zeros, case)), [], "Resize")


@pytest.mark.parametrize(("second", "are_unlike"), [(0.5, False), (0.25, True)])
def test_nodes_are_unlike_only_if_their_values_differ(second, are_unlike):
    facts = facts_about("a = Mul(x, first)  y = Mul(a, second)", first=0.5, second=second)
    assert ("Mul.1=constant" in facts, "Mul.1=unlike" in facts) == (True, are_unlike)


@pytest.mark.parametrize(("sizes", "is_so"), [([2, 3], False), ([3, 4], True)])
def test_a_crop_is_known_only_on_an_axis_that_keeps_its_length(sizes, is_so):
    nodes = 'y = Resize <coordinate_transformation_mode = "tf_crop_and_resize"> (x, box, "", sizes)'
    facts = facts_about(nodes, box=[0.0, 0.25, 1.0, 0.75], sizes=sizes)
    assert ("Resize.3=constant" in facts, "Resize.1=on-unchanged-axis" in facts) == (True, is_so)
