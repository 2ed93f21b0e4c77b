"""Delta debugging, blame and locating, with a stand-in for the build."""

from pathlib import Path
from types import SimpleNamespace

import numpy as np
import onnx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from epgate.cases.case import Case, CaseFolder, DataSet
from epgate.cases.metadata import Metadata
from epgate.common.vocabulary import Level
from epgate.guest.protocol import Settings
from epgate.judging.verdict import Verdict
from epgate.reference.evaluator import Reference
from epgate.runtime.answers import Run
from epgate.runtime.failure import Failure, Kind, Stage
from epgate.triage.ddmin import minimise
from epgate.triage.explain.blame import blame
from epgate.triage.explain.locate import locate


@given(st.sets(st.integers(0, 59), max_size=5))
def test_minimise_keeps_just_what_is_needed(needed):
    assert minimise(range(60), needed.issubset) == sorted(needed)


def test_minimise_finds_one_item_of_a_thousand_in_few_tries():
    tries = []
    assert minimise(range(1000), lambda kept: tries.append(kept) or 617 in kept) == [617]
    assert len(tries) < 40


class Optimizers:
    """A build whose verdict is a function of the optimizers that are on, and of the threads."""

    optimizers = ("A", "ConstantFolding", "B", "C")

    def __init__(self, fails):
        self._fails = fails

    def passes(self, case, settings):
        return not self._fails({*self.optimizers} - {*settings.disabled}, settings.threads)

    symptom = passes


@pytest.mark.parametrize(
    ("fails", "cure", "others"),
    [
        pytest.param(lambda on, _: "B" in on, ["B"], [], id="one"),
        pytest.param(lambda on, _: on >= {"A", "ConstantFolding"}, ["A"], ["ConstantFolding"], id="a preparer"),
        pytest.param(lambda on, _: on & {"A", "C"}, ["A", "C"], [], id="either of two"),
        pytest.param(lambda on, _: True, [], [], id="a kernel"),
        pytest.param(lambda on, threads: "C" in on and threads > 1, ["C"], [], id="the other settings stay"),
    ],
)
def test_blame_names_the_fewest_optimizers_whose_removal_cures(fails, cure, others):
    found = blame(Optimizers(fails), None, [Settings(Level.ALL, threads=2)])
    assert (list(found.cure), list(found.others)) == (cure, others)


class Kernels:
    """A build that is the reference, but for a hook on each node."""

    def __init__(self, hook):
        self._hook = hook

    def run_once(self, case, settings):
        try:
            return Run(outputs=[[*Reference(case.model, self._hook).outputs(case.data_sets[0].inputs).values()]])
        except ZeroDivisionError:
            return Run(outputs=[], fault=Failure(Kind.ERROR, "it divides by zero", Stage.RUN))

    lane = SimpleNamespace(least_tolerance=(0, 0))

    def symptom(self, case, settings):
        return Verdict.of(self.run_once(case, settings).fault or Failure(Kind.VALUES)).symptom(case.model)

    def optimize_once(self, case, settings):
        return SimpleNamespace(model=None)

    def tolerance_of(self, case, output=""):
        return case.tolerance_of(output)


def located(**faults):
    model = onnx.parser.parse_model("""<ir_version: 8, opset_import: ["": 17]>
        g (float[2] x) => (float[2] y) { unused = Sin(x)  a = Neg(x)  b = Exp(a)  c = Abs(b)  y = Add(c, x) }""")
    inputs = {"x": np.float32([1, 2])}
    values = Reference(model).tensors(inputs)
    case = Case(CaseFolder("g", Path()), Path(), model, (DataSet("0", inputs, {"y": values["y"]}),), Metadata())
    build = Kernels(lambda node, run, inputs: (faults.get(node.op_type, lambda y: y)(run(*inputs)[0]),))
    origin = locate(build, case, Settings(Level.NONE), [values])
    return origin.node.op_type, origin.tensor


def test_locate_follows_a_wrong_output_back_and_passes_over_what_leads_nowhere():
    assert located(Exp=lambda y: y + 1, Sin=lambda y: y + 1) == ("Exp", "b")


def test_locate_names_the_node_that_raises_unless_its_input_is_wrong_already():
    assert located(Abs=lambda y: 1 / 0) == ("Abs", "")
    assert located(Abs=lambda y: 1 / 0, Neg=lambda y: y + 1) == ("Neg", "a")
