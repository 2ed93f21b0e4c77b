"""`epgate add`."""

import json
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import numpy_helper

from epgate.adding.generate import Generator
from epgate.adding.input_files import read_inputs
from epgate.adding.input_options import read_input_options
from epgate.cases.case import CaseFolder
from epgate.cases.data_sets import Signature
from epgate.cases.read import read_case
from epgate.common.errors import EpgateError
from epgate.reference.evaluator import Reference
from support import user_cases
from support.command import ROOT, epgate
from support.user_cases import SUB, A, B

BIAS = ROOT / "corpus/layernorm/skip-simplified-bias"


def saved(graph=SUB):
    onnx.save(user_cases.model(graph) if isinstance(graph, str) else graph, "model.onnx")
    return "model.onnx"


def case_in(folder):
    return read_case(CaseFolder(folder, Path(folder)))


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def test_a_model_with_external_data_becomes_a_tight_case_that_is_only_replaced_on_request():
    source = user_cases.with_external_weights(Path("source"))
    np.save("x.npy", A.astype(np.float64))
    done = epgate("add", source / "model.onnx", "--inputs", "x.npy", "--pr", "#22862", "--out", "new case")
    assert (done.code, "Warning" in done.text) == (0, False), done.text
    assert "next: epgate run 'new case'" in done.stdout
    case = case_in("new case")
    assert np.array_equal(case.data_sets[0].goldens["y"], A - B)
    assert (case.metadata.goldens, case.metadata.fixed_by) == ("reference", (22862,))
    assert case.metadata.atol < 1e-5
    (source / "weights.bin").unlink()
    assert epgate("run", "new case").code == 0

    before = contents("new case")
    again = epgate("add", saved(), "--out", "new case")
    assert (again.code, "--force" in again.stderr, contents("new case")) == (2, True, before)
    assert epgate("add", saved(), "--out", "new case", "--force", "--atol", "0.25", "--data-sets", "2").code == 0
    assert (case_in("new case").metadata.atol, len(case_in("new case").data_sets)) == (0.25, 2)


def test_a_trusted_build_that_has_a_bug_is_recorded_and_warned_of():
    options = (BIAS / "model.onnx", "--inputs", BIAS / "test_data_set_0")
    done = epgate("add", *options, "--goldens-from", "1.20.0", "--build", "1.20.1", "--out", "case")
    assert (done.code, case_in("case").metadata.goldens) == (0, "1.20.0")
    assert "Warning: 1.20.0 and the reference disagree" in done.stdout
    assert "1.20.0 and 1.20.1 disagree at level none" in done.stdout
    assert case_in("case").metadata.atol < 1e-4


def test_an_op_that_the_reference_lacks_is_named_with_the_way_out():
    model = user_cases.model("""g (float[1,1,1,2] x) => (float[1,1,1,1] y) <int32[1,1,1,2] mask = {1, 1}> {
        y = com.microsoft.MaxpoolWithMask <kernel_shape = [1, 2]> (x, mask) }""")
    model.opset_import.add(domain="com.microsoft", version=1)
    done = epgate("add", saved(model), "--out", "case")
    assert (done.code, Path("case").exists()) == (2, False)
    assert "model.onnx: the reference does not know com.microsoft.MaxpoolWithMask" in done.stderr
    assert "--goldens-from" in done.stderr
    assert epgate("add", "model.onnx", "--goldens-from", "1.20.1", "--out", "case").code == 0
    data_set, _ = case_in("case").data_sets
    assert data_set.goldens["y"].item() == data_set.inputs["x"].max()


def test_rounding_steps_widen_the_tolerance_and_that_is_said():
    graph = """g (float[N] x) => (float[N] d, float[N] y) {
        t = Tanh(x) q, scale, zero = DynamicQuantizeLinear(t) d = DequantizeLinear(q, scale, zero) y = Sub(d, t) }"""
    done = epgate("add", saved(graph), "--dim", "N=100000", "--out", "case")
    step = 2 * np.tanh(1) / 255
    assert step < json.loads(Path("case/data.json").read_text())["atol"] < 3 * step
    assert "  segments " in done.stdout
    assert "disagree" not in done.stdout


def given(*texts):
    return read_inputs(texts, Signature(user_cases.model(SUB).graph), print)


def test_inputs_are_bound_by_name_or_else_by_position():
    np.savez("named.npz", b=B, a=A, labels=A)
    np.savez("unnamed.npz", A, B)
    for name, value in (("first", A), ("second", B), ("b", B)):
        np.save(name, value.astype(">f4"))
    Path("input_0.pb").write_bytes(numpy_helper.from_array(B, "b").SerializeToString())
    texts = "named.npz unnamed.npz first.npy second.npy b.npy first.npy input_0.pb first.npy second.npy a=first.npy"
    data_sets = given(*texts.split())
    assert len(data_sets) == 6
    assert all(np.array_equal(each["a"], A) and np.array_equal(each["b"], B) for each in data_sets)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("pickled.npz", "pickled.npz: holds Python objects"),
        ("cut.npz", "cut.npz: is damaged"),
        ("three.npz", "three.npz: gives .* too many"),
        ("flat.npy", r"flat.npy: holds float32\[6\], but the model's input 'a' is float32\[2,3\]"),
        ("vast.npy", "vast.npy: holds float64 values that the float32 input 'a' cannot hold"),
        ("c=flat.npy", "no input 'c'"),
        ("absent.npy", "absent.npy: No such file"),
    ],
)
def test_a_bad_file_of_inputs_is_named(text, cause):
    np.savez("pickled.npz", a=np.array([A, B[:1]], object))
    np.savez("three.npz", A, B, A)
    Path("cut.npz").write_bytes(Path("three.npz").read_bytes()[:-40])
    np.save("flat.npy", A.ravel())
    np.save("vast.npy", A.astype(np.float64) * 1e300)
    with pytest.raises(EpgateError, match=cause):
        given(text)


def generated(graph, *, dims=(), ranges=(), values=(), seed=0, number=0):
    model = user_cases.model(graph)
    input_options = read_input_options(Signature(model.graph), dims, (), ranges, values)
    inputs = Generator(model, input_options, seed, number).complete({})
    return inputs, Reference(model).outputs(inputs)


def test_generated_integers_suit_the_nodes_that_read_them():
    inputs, outputs = generated(
        """g (float[3,4] table, int64[batch,length] ids, int64[batch,length] mask, int64[2] shape, int64[?] sizes,
              float[1,1,3,5] image) => (float[?,?] y, float[?,?,?,?] z) {
            same = Identity(ids) rows = Gather(table, same) y = Reshape(rows, shape) z = Resize(image, , , sizes) }""",
        dims=["length=50"],
    )
    assert set(inputs["ids"].flat) == {0, 1, 2}
    assert inputs["mask"].all()
    assert (outputs["y"].size, outputs["z"].shape) == (200, (1, 1, 6, 10))


def test_generated_inputs_follow_the_options_and_the_seed():
    graph = "g (float[N,3] a, float[3] b) => (float[N,3] y) { y = Sub(a, b) }"
    options = {"dims": ["N=2,40"], "ranges": ["a=-6:-5"], "values": ["b=1,2,3"], "number": 1}
    inputs, _ = generated(graph, **options)
    assert (inputs["a"].shape, inputs["b"].tolist()) == ((40, 3), [1, 2, 3])
    assert -6 <= inputs["a"].min() < inputs["a"].max() <= -5
    assert np.array_equal(inputs["a"], generated(graph, **options)[0]["a"])
    assert not np.array_equal(inputs["a"], generated(graph, **options, seed=1)[0]["a"])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"dims": ["bacth=2"]}, "Did you mean batch"),
        ({"dims": ["batch=-1"]}, "write it as"),
        ({"dims": ["batch=99999999999"]}, "more than a .pb file can hold"),
        ({"ranges": ["x=0:256"]}, "from 0 to 255"),
        ({"values": ["x=1,2"]}, "has 3 elements"),
    ],
)
def test_a_bad_input_option_is_explained(options, cause):
    with pytest.raises(EpgateError, match=cause):
        generated("g (uint8[batch,3] x) => (uint8[batch,3] y) { y = Identity(x) }", **options)


def test_a_case_is_not_written_as_a_data_set_of_another(brought):
    done = epgate("add", brought / "passes" / "plain" / "model.onnx", "--out", "case/test_data_set_1")
    assert done.code == 2
    assert "is the name of a data set" in done.stderr
    assert not Path("case").exists()
