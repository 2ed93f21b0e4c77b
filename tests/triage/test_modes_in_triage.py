"""`explain`, its script, `reduce`, `bisect` and the reports work on a failure that needs a mode, and name the mode."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from epgate.builds.lane_files import load_lanes
from epgate.cases.case import CaseFolder
from epgate.cases.read import read_case
from epgate.common import bundled
from epgate.common.vocabulary import Outcome
from epgate.results.explanation import Explanation
from epgate.runtime.modes import MODES
from epgate.triage.explain.script import script_for
from support.command import epgate, judged
from support.faulty_build import faulty_python
from support.user_cases import A, case

CHAIN = "g (float[2,3] a) => (float[2,3] y) { b = Abs(a) c = Neg(b) y = Mul(c, b) }"
SAVED = "session/gemm-in-loop-with-constants"


def run_script(python, text):
    Path("repro.py").write_text(text)
    return subprocess.run([python, "repro.py"], capture_output=True, text=True)


@pytest.mark.parametrize("mode", MODES)
def test_the_script_of_each_mode_passes_on_a_good_build(mode):
    subject = read_case(CaseFolder("linear", bundled.CORPUS / "session/linear"))
    found = Explanation(case="c", build="b", check="modes", level=None, mode=mode, outcome=Outcome.WRONG, detail="")
    done = run_script(sys.executable, script_for(subject, load_lanes(None)["cpu"], found, MODES[mode].settings[0]))
    assert (done.returncode, done.stdout.strip()) == (0, "passed"), done.stderr


@pytest.mark.parametrize(
    ("mode", "condition"),
    [("threads", "self.options.intra_op_num_threads == 3"), ("bytes", "isinstance(self.model, bytes)")],
)
def test_a_failure_in_a_mode_is_explained_and_reduced(mode, condition, tmp_path):
    has_mul = "b'Mul' in (self.model if isinstance(self.model, bytes) else open(self.model, 'rb').read())"
    python = faulty_python(tmp_path / "build", after_run=f"if {condition} and {has_mul}: outputs[-1] += 1")
    case(Path("mine"), CHAIN, {"a": A}, {"y": -A * A})
    done = judged("explain", "mine", "--build", python)
    assert (done.code, done.data["mode"], f"in the mode {mode}" in done.stdout) == (0, mode, True)
    assert f"`{mode}`" in done.data["issue"]
    assert [run_script(each, done.data["script"]).returncode for each in (python, sys.executable)] == [1, 0]

    reduced = epgate("reduce", "mine", "--build", python, "--out", "small")
    assert (reduced.code, f"--mode {mode}" in reduced.stdout) == (0, True)
    assert [node.op_type for node in read_case(CaseFolder("small", Path("small"))).model.graph.node] == ["Mul"]
    assert {row.get("mode") for row in judged("run", "small", "--build", python).rows if row.get("regression")} == {
        mode
    }


def test_bisect_follows_a_mode_and_shows_a_failure_without_it_once():
    done = judged("bisect", SAVED, "--build", "1.20.1", "--build", "1.24.1", "--build", "cpu", "--mode", "reload")
    changes = [(each["mode"], each["change"], each["to"]) for each in done.data["transitions"]]
    assert changes == [("reload", "broken", "1.24.1"), ("reload", "fixed", "1.32.0")]
    assert "in the mode reload" in done.stdout
    plain = judged("bisect", "layernorm/skip-simplified-bias", "--build=1.20.0", "--build=1.20.1", "--mode=bytes")
    assert [each["check"] for each in plain.data["transitions"]] == ["outputs"]


def test_every_report_names_the_mode(tmp_path):
    python = faulty_python(tmp_path / "build", after_run="if isinstance(self.model, bytes): outputs[0] += 1")
    case(Path("mine"))
    reports = {"--junit": "junit.xml", "--markdown": "summary.md", "--html": "report.html"}
    done = epgate(
        "run", "mine", "--mode=bytes", "--build", python, *(word for pair in reports.items() for word in pair)
    )
    assert "in the mode bytes" in done.stdout
    assert all("bytes" in Path(reports[option]).read_text() for option in ("--junit", "--markdown"))


def test_a_case_that_must_be_refused_is_explained_and_not_reduced():
    graph = "g (float[3] x, int64[1] i) => (float[1] y) { y = Gather(x, i) }"
    case(Path("mine"), graph, {"x": A[0], "i": np.array([1])}, {})
    Path("mine/data.json").write_text(json.dumps({"refused": True}))
    done = judged("explain", "mine")
    assert "these inputs are invalid" in run_script(sys.executable, done.data["script"]).stderr
    assert epgate("reduce", "mine", "--out", "small").code == 2


def test_the_script_notices_an_input_that_is_changed(tmp_path):
    python = faulty_python(tmp_path / "build", after_run="feeds['a'].fill(0)")
    case(Path("mine"))
    assert (
        "the input a was changed"
        in run_script(python, judged("explain", "mine", "--build", python).data["script"]).stderr
    )
