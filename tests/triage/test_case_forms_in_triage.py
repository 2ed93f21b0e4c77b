"""`explain`, its script, `reduce` and `add`, on each kind of value and folder that users bring."""

import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import ml_dtypes
import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper

from epgate.adding.input_files import read_inputs
from epgate.builds.lanes import Lane
from epgate.cases.case import CaseFolder
from epgate.cases.data_sets import Signature
from epgate.cases.read import read_case
from epgate.common.errors import FileError
from epgate.common.vocabulary import Level, Outcome
from epgate.guest.adapters.onnxruntime import CPU_PROVIDER
from epgate.guest.protocol import Settings
from epgate.guest.wire import marked_sparse
from epgate.results.explanation import Explanation
from epgate.triage.explain.script import script_for
from support.command import ROOT, epgate, judged
from support.forms import WORDS, X, in_ort_format, write
from support.user_cases import A, B, case, data_set, with_external_weights

CPU = Lane(name="cpu", file="", provider=CPU_PROVIDER)


def read(folder):
    return read_case(CaseFolder(folder.name, folder))


def narrow(name, sign):
    bf, i4 = X.astype(ml_dtypes.bfloat16), X.astype(ml_dtypes.int4)
    graph = """(bfloat16[3] x, int4[3] q, float s, string[2] w) => (bfloat16[3] y, int4[3] z, string[2] v) {
        d = DequantizeLinear(q, s)
        y = Cast<to=16>(d)
        f = Cast<to=1>(x)
        z = QuantizeLinear<output_dtype=22>(f, s)
        v = Identity(w)
    }"""
    inputs = {"x": bf, "q": i4, "s": np.array(1, np.float32), "w": WORDS}
    return write(name, graph, inputs, {"y": (sign * X).astype(bf.dtype), "z": i4, "v": WORDS}, 21)


def maps(name, sign):
    graph = """(map(string, float) x) => (seq(map(int64, float)) y) {
        v = ai.onnx.ml.DictVectorizer<string_vocabulary=["a", "b", "c"]>(x)
        y = ai.onnx.ml.ZipMap<classlabels_int64s=[0,1,2]>(v)
    }"""
    given = {key: np.array(value) for key, value in zip("abc", X, strict=True)}
    return write(name, graph, {"x": given}, {"y": [{key: np.array(value) for key, value in enumerate(sign * X)}]})


def ort_format(name, sign):
    return in_ort_format(case(Path(name), outputs={"y": sign * (A - B)}))


def linked(name, sign):
    folder = with_external_weights(Path(name))
    (folder / "weights.bin").rename("blob")
    (folder / "weights.bin").symlink_to("../blob")
    data_set(folder / "test_data_set_0", {"a": A}, {"y": sign * (A - B)})
    return folder


def clamped(name, sign):
    graph = "(float[3] x) => (float[3] y, float[3] z) { y = Neg(x) z = Abs(x) }"
    folder = write(name, graph, {"x": X}, {"y": (-X).clip(0), "z": (2 - sign) * abs(X)})
    (folder / "config.txt").write_text("post_processing: true")
    return folder


@pytest.mark.parametrize("form", [narrow, maps, ort_format, linked, clamped])
def test_a_script_fails_only_on_a_wrong_value(form):
    found = Explanation(case="a", build="cpu", check="outputs", level=Level.NONE, outcome=Outcome.WRONG, detail="")
    for name, sign, expected in (("right", 1, "passed"), ("wrong", -1, "Not equal to tolerance")):
        folder = form(name, sign)
        script = script_for(read(folder), CPU, found, Settings(found.level))
        done = subprocess.run([sys.executable, "-c", script], cwd=folder, capture_output=True, text=True)
        assert expected in done.stdout + done.stderr


def test_a_sparse_output_gets_no_script_and_its_golden_is_not_doubted_for_being_sparse():
    sparse = helper.make_sparse_tensor(*map(numpy_helper.from_array, (X[:1], np.int64([0]))), [1, 2])
    constant = helper.make_node("Constant", [], ["y"], sparse_value=sparse)
    graph = helper.make_graph([constant], "g", [], [helper.make_sparse_tensor_value_info("y", 1, [1, 2])])
    found = judged("explain", write("sparse", graph, {}, {"y": marked_sparse(np.float32([[0, 1]]))})).data
    assert not found.get("script")
    assert not found.get("golden_in_doubt")
    assert "No script can pass sparse tensors" in found["issue"]


def test_a_reduced_case_that_keeps_its_goldens_keeps_their_clamp():
    epgate("reduce", clamped("wrong", -1), "--out", "small")
    assert read(Path("small")).clamps_to_pixels


def test_a_clamped_case_that_is_reduced_passes_where_its_bug_is_fixed():
    folder = Path(shutil.copytree(ROOT / "corpus/layernorm/contrib-rms-odd-width", "case"))
    faulty = read(folder)
    for each in faulty.data_sets:
        data_set(folder / each.name, each.inputs, {name: golden.clip(0, 255) for name, golden in each.goldens.items()})
    (folder / "config.txt").write_text("post_processing: true")
    epgate("reduce", folder, "--out", "small", "--build", "1.20.0", "--seconds", "1")
    assert {row["outcome"] for row in judged("run", "small", "--build", "1.20.1").rows} == {"pass"}


def test_add_writes_an_optional_as_one():
    graph = "(optional(seq(float[3])) x) => (optional(seq(float[3])) y) { y = Identity(x) }"
    folder = write("source", graph, {"x": [X, -X]}, {"y": [X, -X]})
    epgate("add", folder / "model.onnx", "--inputs", folder / "test_data_set_0", "--out", "added")
    written = onnx.OptionalProto.FromString(Path("added/test_data_set_0/output_0.pb").read_bytes())
    assert len(written.sequence_value.tensor_values) == 2


def test_add_does_not_unpack_an_input_beyond_the_limit():
    with zipfile.ZipFile("inputs.npz", "w") as file:
        file.writestr("a.npy", b"")
        file.getinfo("a.npy").file_size = 2**32
    with pytest.raises(FileError, match="limit of 2 GiB"):
        read_inputs(["inputs.npz"], Signature(onnx.GraphProto()), print)
