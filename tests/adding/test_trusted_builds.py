"""Goldens and triage where the reference lacks an op."""

import json
from pathlib import Path

import onnx
import pytest

from epgate.runtime.messages import words_in
from support import user_cases
from support.command import ROOT, epgate, judged
from support.faulty_build import faulty_python
from support.networks import editing_build, with_wrong_node

BEYOND_THE_REFERENCE = """g (float[1,1,1,4] x) => (float[3] y)
    <int32[1,1,1,4] mask = {1, 1, 1, 1}, int64[1] flat = {-1}> {
    bent = Tanh(x)  pooled = com.microsoft.MaxpoolWithMask <kernel_shape = [1, 2]> (bent, mask)
    grown = Exp(pooled)  y = Reshape(grown, flat) }"""


@pytest.fixture
def model():
    model = user_cases.model(BEYOND_THE_REFERENCE)
    model.opset_import.add(domain="com.microsoft", version=1)
    onnx.save(model, "model.onnx")
    return "model.onnx"


def test_only_the_node_that_the_reference_lacks_is_borrowed(model):
    wrong_elsewhere = editing_build("build", with_wrong_node("node.op_type == 'Exp'"))
    done = epgate("add", model, "--goldens-from", wrong_elsewhere, "--build", "cpu", "--out", "case")
    stated = json.loads(Path("case/data.json").read_text())
    assert (done.code, "Warning" in done.text, stated["borrowed"]) == (0, False, {"pooled": "MaxpoolWithMask"})
    assert 0 < stated["atol"] < 1e-4


@pytest.mark.parametrize("graph", [BEYOND_THE_REFERENCE, user_cases.SUB])
@pytest.mark.parametrize(
    ("fault", "said"),
    [
        ("outputs = [y + np.float32(self.runs) for y in outputs]", "differs from itself"),
        ("outputs[0][...] = np.nan", "NaNs"),
    ],
)
def test_a_build_that_is_unsteady_or_gives_nans_gives_no_goldens(model, graph, fault, said):
    if graph == user_cases.SUB:
        onnx.save(user_cases.model(graph), model)
    build = faulty_python(Path("build").absolute(), after_run=fault)
    done = epgate("add", model, "--goldens-from", build, "--out", "case")
    assert (done.code, said in done.stderr, Path("case").exists()) == (2, True, False), done.text


def test_a_fault_is_located_against_a_build_that_passes(model):
    epgate("add", model, "--goldens-from", "cpu", "--out", "case")
    build = editing_build("build", with_wrong_node("node.op_type == 'Exp'"))
    found = judged("explain", "case", "--build", build).data
    assert (found["op"], "MaxpoolWithMask" in found["notes"][0]) == ("Exp", True)
    assert epgate("reduce", "case", "--build", build, "--out", "small").code == 0
    assert [node.op_type for node in onnx.load("small/model.onnx").graph.node] == ["Exp"]


def test_with_no_build_that_passes_no_node_is_blamed_and_no_issue_drafted(model):
    wrong = editing_build("build", with_wrong_node("node.op_type == 'MaxpoolWithMask'"))
    epgate("add", model, "--goldens-from", wrong, "--out", "case")
    done = judged("explain", "case", "--markdown", "issue.md")
    assert (done.data["node"], done.data["issue"], Path("issue.md").exists()) == ("", "", False)
    assert "could not be found" in done.stdout
    assert judged("explain", "case", "--passes-on", wrong).data["op"] == "MaxpoolWithMask"


def test_an_error_that_grows_on_its_way_is_not_blamed_on_the_node_where_it_shows():
    graph = """g (float[8] x) => (float[8] y) <float thousand = {1000}> {
        wave = Sin(x)  large = Mul(wave, thousand)  y = Cos(large) }"""
    onnx.save(user_cases.model(graph), "model.onnx")
    epgate("add", "model.onnx", "--range", "x=0.1:0.2", "--atol", "0.1", "--out", "case")
    build = editing_build("build", "for node in graph.node:\n    node.op_type = node.op_type.replace('Sin', 'Tanh')")
    assert judged("explain", "case", "--build", build).data["op"] == "Sin"


def test_an_error_is_matched_whatever_name_the_optimizer_made_up():
    said = "Attempting to get index by a name which does not exist:InsertedPrecisionFreeCast_{}for node: /a/Fusion/"
    assert len({words_in(said.format(name), onnx.ModelProto()) for name in ("two", "/layer.5/Constant")}) == 1


def test_a_users_failure_gets_the_name_of_the_known_bug():
    source = ROOT / "corpus/fusion/pad-maxpool-zeros-win"
    epgate("add", source / "model.onnx", "--seed", "5", "--out", "mine")
    done = judged("explain", "mine", "--build", "1.20.1")
    bug = done.data["known_bug"]
    assert (bug["id"], bool(bug["releases"])) == ("pad-fused-into-maxpool", True)
    assert "disabled_optimizers=['Pad_Fusion']" in done.stdout
