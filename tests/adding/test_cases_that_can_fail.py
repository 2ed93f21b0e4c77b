"""`add` writes cases that a faulty build fails."""

import json
from pathlib import Path

import numpy as np
import onnx
import pytest

from support.command import epgate, judged
from support.faulty_build import faulty_python
from support.user_cases import model

CENTRED = "g (float[1,3,8,8] image) => (float[1,3,8,8] y) <float mean = {127.5}> { c = Sub(image, mean) y = Relu(c) }"
GATHER = "g (float[3] x, int64[1] i) => (float[1] y) { y = Gather(x, i) }"


def add(graph, *options):
    onnx.save(model(graph), "model.onnx")
    return epgate("add", "model.onnx", "--out", "mine", "--force", *options)


def fails_with(fault, folder):
    return (
        epgate("run", "mine", "--check=outputs", "--build", faulty_python(folder / "build", after_run=fault)).code == 1
    )


@pytest.mark.parametrize(
    "graph", ["(float[8] x) => (float[8] y) { y = Neg(x) }", "(bool x) => (bool y) { y = Not(x) }"]
)
def test_a_session_that_repeats_its_first_answer_fails(graph, tmp_path):
    assert add(f"g {graph}").code == 0
    assert fails_with("outputs = self.__dict__.setdefault('first', outputs)", tmp_path)


def test_stated_values_make_one_data_set():
    assert "1 data set" in add("g (float[2] x) => (float[2] y) { y = Neg(x) }", "--value", "x=1,2").stdout


def test_each_output_gets_its_own_tolerance(tmp_path):
    body = "<float k = {640}> { s = Mul(x, k) box = Floor(s) score = Sigmoid(x) }"
    assert add(f"g (float[256,256] x) => (float[256,256] box, float[256,256] score) {body}").code == 0
    tolerances = json.loads(Path("mine/data.json").read_text())["tolerances"]
    assert tolerances["score"]["atol"] < 1e-5 < 1 < tolerances["box"]["atol"]
    assert fails_with("outputs[1] *= 1.001", tmp_path)


@pytest.mark.parametrize(
    "graph",
    [
        CENTRED,
        "g (float[8] x) => (float[8] y, float[8] z) <float low = {5}> { y = Neg(x) z = Max(x, low) }",
        "g (float[8] x) => (int64[1,N] y) <float k = {5}> { big = Greater(x, k) y = NonZero(big) }",
    ],
    ids=["zeros", "one output of two", "empty"],
)
def test_constant_goldens_from_generated_inputs_are_refused_unless_the_user_insists(graph):
    done = add(graph)
    assert (done.code, "--allow-constant" in done.stderr, Path("mine").exists()) == (2, True, False)
    assert add(graph, "--allow-constant").code == 0


def test_a_range_that_suits_the_model_and_an_output_that_reads_only_a_shape_are_taken():
    assert add(CENTRED, "--range", "image=0:255").code == 0
    done = add("g (float[2,2] x) => (float[2,2] y, int64[2] s) { y = Neg(x) s = Shape(x) }")
    assert (done.code, "Warning" in done.stdout) == (0, False)


def test_a_tolerance_that_zeros_pass_is_refused():
    done = add("g (float[8] x) => (float[8] y) { y = Neg(x) }", "--atol", "5")
    assert (done.code, "zeros" in done.stderr) == (2, True)


def test_a_measured_case_runs_in_the_modes_and_brings_its_session_entries():
    assert add("g (float[8] x) => (float[8] y) { y = Neg(x) }", "--session", "session.disable_prepacking=1").code == 0
    assert json.loads(Path("mine/data.json").read_text())["session"] == {"session.disable_prepacking": "1"}
    assert "threads" in {row.get("mode") for row in judged("run", "mine").rows}


def test_a_case_that_must_be_refused():
    done = add(GATHER, "--refused", "--value", "i=99")
    assert (done.code, "out of data bounds" in done.stdout, list(Path("mine").rglob("output*"))) == (0, True, [])
    assert epgate("run", "mine").code == 0
    np.savez("misfit.npz", x=np.zeros(4, np.float32), i=[0])
    assert (add(GATHER, "--refused", "--inputs", "misfit.npz").code, epgate("run", "mine").code) == (0, 0)
    assert "does not refuse" in add(GATHER, "--refused").stdout
    assert epgate("run", "mine").code == 1
    assert add(GATHER, "--refused", "--atol", "1").code == 2
