"""What `compare` says of results that pass on both sides, and of the builds as artifacts."""

import json
from pathlib import Path

import numpy as np
import pytest

from support.command import epgate, judged
from support.faulty_build import faulty_python
from support.user_cases import A, B, case

TANH = "g (float[2,3] a) => (float[2,3] y) { y = Tanh(a) }"
LINEAR = "g (float[2,3] a, float[3,2] w, float[2] b) => (float[2,2] y) { p = MatMul(a, w)  y = Add(p, b) }"
ONE_ULP = "if 'tanh' in self.model:\n    outputs = [np.nextafter(outputs[0], np.float32(2))]"
UNFUSED = "more['disabled_optimizers'] = ['MatMulAddFusion']"


@pytest.fixture(autouse=True)
def _cases(_in_an_empty_folder):
    case(Path("cases/plain"))
    case(Path("cases/tanh"), TANH, {"a": B}, {"y": np.tanh(B)})
    case(Path("cases/linear"), LINEAR, {"a": A, "w": B.T, "b": A[0, :2]}, {"y": A @ B.T + A[0, :2]})


def build(**faults):
    return faulty_python(Path("build").absolute(), **faults)


def drift(done):
    return {(row["case"], row["what"], row["shared"]) for row in done.data["drift"]}


def test_a_build_against_itself_is_bit_for_bit_the_same():
    done = judged("compare", "cpu", "cpu", "cases", "--require-identical")
    assert (done.code, done.data["drift"], done.data["package"]) == (0, [], [])
    assert "3 cases bit for bit the same" in done.stdout


def test_one_ulp_is_drift_of_just_those_cases_and_fails_only_on_request():
    arguments = "compare", "cpu", build(after_run=ONE_ULP), "cases"
    done = judged(*arguments, "--markdown", "page.md", "--html", "page.html")
    assert (done.code, drift(done)) == (0, {("tanh", "values", "Tanh")})
    assert {row["ulps"] for row in done.data["drift"]} == {1}
    assert all(
        "1 case with other bits" in text
        for text in (done.stdout, Path("page.md").read_text(), Path("page.html").read_text())
    )
    assert judged(*arguments, "--require-identical", "--junit", "junit.xml").code == 1
    assert "<failure" in Path("junit.xml").read_text()
    assert epgate("report", "results.json").code == 1


@pytest.mark.parametrize(("title", "code"), [("Vectorize the Tanh kernel", 0), ("Fix Sub of empty tensors", 1)])
def test_only_a_pick_that_touches_the_code_explains_its_drift(title, code):
    Path("picks.txt").write_text(f"0a1b2c3 {title} (#90001)\n")
    done = judged("compare", "cpu", build(after_run=ONE_ULP), "cases", "--picks", "picks.txt", "--require-identical")
    assert done.code == code
    assert done.data["picks"][0]["drifted"] == ["tanh"] * (not code)


def test_stored_results_show_other_bits_and_another_graph():
    judged("run", "cases", to="base.json")
    judged("run", "cases", "--build", build(after_run=ONE_ULP, at_load=UNFUSED), to="candidate.json")
    done = judged("compare", "base.json", "candidate.json")
    assert {row[:2] for row in drift(done)} == {("tanh", "values"), ("linear", "graph")}
    assert [(row["added"], row["removed"]) for row in done.data["drift"] if row["what"] == "graph"] == [
        (["Add", "MatMul"], ["Gemm"])
    ]


def test_across_cpus_it_cannot_tell_and_that_is_no_pass_of_require_identical():
    stored = judged("run", "cases", to="base.json").data
    stored["machine"]["cpu_features"] = ["aarch64"]
    Path("base.json").write_text(json.dumps(stored))
    done = judged("compare", "base.json", build(after_run=ONE_ULP), "cases", "--require-identical")
    assert (done.code, done.data["drift"]) == (2, [])
    assert "cannot tell, since the sides ran on different CPUs" in done.stdout
    assert "bit for bit" not in done.stdout


def test_a_case_that_differs_from_itself_is_no_drift():
    noise = "if 'tanh' in self.model:\n    outputs = [outputs[0] + np.random.uniform(-1e-6, 1e-6, (2, 3)).astype('f')]"
    judged("run", "cases", "--build", build(after_run=noise), to="candidate.json")
    done = judged("compare", "cpu", "candidate.json", "cases")
    assert (done.code, done.data["drift"]) == (0, [])
    assert list(done.data["sameness"]["unknown"].values()) == [["tanh"]]


def test_a_name_that_leaves_the_api_is_a_difference_of_the_package():
    done = judged("compare", "cpu", build(at_import="del ort.get_device"), "cases/plain")
    assert {"what": "API onnxruntime.get_device", "base": "()", "candidate": None} in done.data["package"]


def test_two_releases_differ_in_their_metadata_files_and_kernels():
    rows = {row["what"]: row for row in judged("compare", "1.20.1", "1.21.0", "cases/plain").data["package"]}
    assert rows["Requires-Python"]["candidate"] == ">=3.10"
    assert rows["kernel ai.onnx.Acos 22+"]["base"] is None
    assert {"file capi/libonnxruntime.so", "schema ai.onnx.Mish-22", "API onnxruntime.preload_dlls"} <= rows.keys()


def test_an_op_selects_a_stored_case_that_executed_it_before_it_broke():
    judged("run", "cases", to="base.json")
    judged("run", "cases", "--build", build(after_run="assert 'linear' not in self.model"), to="candidate.json")
    codes = [
        epgate("compare", "base.json", "candidate.json", "--op", "Sub", "--op", op).code
        for op in ("Tanh", "Gemm", "Gem")
    ]
    assert codes == [0, 1, 2]
