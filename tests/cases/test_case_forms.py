"""Each kind of value and folder that users bring, and the limits."""

import io
import pickle
import zipfile
from pathlib import Path

import ml_dtypes
import numpy as np
import onnx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from onnx import helper, numpy_helper

from epgate.cases.case import CaseFolder, DataSet
from epgate.cases.metadata import Metadata
from epgate.cases.read import read_case
from epgate.cases.write import case_files, write_files
from epgate.common.errors import FileError
from epgate.guest import wire
from epgate.guest.wire import marked_sparse
from epgate.tensors.compare import difference
from epgate.tensors.decode import decode, dtype_of, name_in
from epgate.tensors.encode import encode
from epgate.tensors.tolerance import Tolerance
from support.command import judged
from support.forms import WORDS, X, in_ort_format, write
from support.user_cases import A, B, case, with_external_weights


def outcomes(*builds):
    done = judged("run", "c", "--level", "all", *(f"--build={build}" for build in builds))
    return {(row["case"], row["build"]): (row["outcome"], row["detail"]) for row in done.rows}


def test_values_of_every_kind_really_run():
    bf, f8, i4 = (X.astype(t) for t in (ml_dtypes.bfloat16, ml_dtypes.float8_e4m3fn, ml_dtypes.int4))
    for name, number, x, opset in (("bfloat16", 16, bf, 16), ("float8e4m3fn", 17, f8, 19)):
        graph = (
            f"({name}[3] x, float[3] f) => (float[3] y, {name}[3] z) {{ y = Cast<to=1>(x) z = Cast<to={number}>(f) }}"
        )
        write(name, graph, {"x": x, "f": -X}, {"y": X, "z": -x}, opset)
        write(f"wrong-{name}", graph, {"x": x, "f": -X}, {"y": X, "z": x}, opset)
    graph = """(int4[3] x, float s) => (float[3] y, int4[3] z) {
        y = DequantizeLinear(x, s)
        z = QuantizeLinear<output_dtype=22>(y, s)
    }"""
    write("int4", graph, {"x": i4, "s": np.array(2, np.float32)}, {"y": 2 * X, "z": i4}, 21)
    graph = "(bfloat16[3] x, string[2] w, seq(float[3]) s) => (bfloat16[3] y, string[2] v, seq(float[3]) t)"
    body = "{ y = Identity(x) v = Identity(w) t = Identity(s) }"
    write("mixed", graph + body, {"x": bf, "w": WORDS, "s": [X, -X]}, {"y": bf, "v": WORDS, "t": [X, -X]})
    graph = "(optional(float[3]) x) => (bool y) { y = OptionalHasElement(x) }"
    write("optional-empty", graph, {"x": None}, {"y": np.array(False)})
    write("optional-full", graph, {"x": X}, {"y": np.array(True)})
    graph = "(optional(seq(float[3])) x) => (optional(seq(float[3])) y) { y = Identity(x) }"
    write("optional-sequence", graph, {"x": [X, -X]}, {"y": [X, -X]})
    sparse = helper.make_sparse_tensor(*map(numpy_helper.from_array, (X[:2], np.int64([0, 2]))), [1, 3])
    constant = helper.make_node("Constant", [], ["y"], sparse_value=sparse)
    graph = helper.make_graph([constant], "g", [], [helper.make_sparse_tensor_value_info("y", 1, [1, 3])])
    write("sparse", graph, {}, {"y": marked_sparse(np.float32([[1, 0, -2]]))})
    mapping = {k: np.array(v) for k, v in enumerate(X)}
    graph = "(float[1,3] x) => (seq(map(int64, float)) y) { y = ai.onnx.ml.ZipMap<classlabels_int64s=[0,1,2]>(x) }"
    write("zip-map", graph, {"x": X[None]}, {"y": [mapping]})
    graph = "(map(int64, float) x) => (float[1,3] y) { y = ai.onnx.ml.DictVectorizer<int64_vocabulary=[0,1,2]>(x) }"
    write("map", graph, {"x": mapping}, {"y": X[None]})
    too_old = {("float8e4m3fn", "1.15.1"): "error", ("int4", "1.15.1"): "unsupported"}  # the first has only the opset
    found = outcomes("1.15.1", "1.20.1", "1.32.0")
    assert len(found) == 36
    for (name, build), (outcome, detail) in found.items():
        expected = too_old.get((name.removeprefix("wrong-"), build), "wrong" if "wrong" in name else "pass")
        assert outcome == expected, (name, build, detail)


def test_folders_of_every_kind_really_run():
    in_ort_format(case(Path("c/ort")))
    (with_external_weights(Path("c/linked")) / "weights.bin").rename("blob")
    Path("c/linked/weights.bin").symlink_to("../../blob")
    accent = with_external_weights(Path("c/cafe\u0301"))
    onnx.save(
        onnx.load(accent / "model.onnx"),
        accent / "model.onnx",
        save_as_external_data=True,
        location="\xe9",
        size_threshold=0,
    )
    (accent / "\xe9").rename(accent / "e\u0301")
    config = case(Path("c/config"), outputs={"y": (A - B) * np.float32(1.02)}) / "config.txt"
    config.write_text(" Relative_per_sample_tolerance : 0.05\r\n", "utf-16")
    clamped = case(Path("c/clamped"), inputs={"a": B, "b": A}, outputs={"y": 0 * A})
    (clamped / "config.txt").write_text("post_processing: true")
    Path("c/link").symlink_to(case(Path("read-only")).absolute())
    for path in (*Path("read-only").rglob("*"), Path("read-only")):
        path.chmod(0o555)
    Path("c/dead").symlink_to("gone")
    found = outcomes("1.32.0")
    assert found.pop(("dead", "1.32.0"))[1].endswith("dead: is a link that leads nowhere")
    assert list(found.values()) == [("pass", "")] * 6


def nested(depth):
    model = onnx.ModelProto()
    graph = model.graph
    for _ in range(depth):
        graph = graph.node.add().attribute.add().g
    graph.name = "g"
    return model.SerializeToString()


def archive(shape):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as file, file.open("inputs.npy", "w") as member:
        np.lib.format.write_array_header_1_0(member, {"descr": "<f4", "fortran_order": False, "shape": shape})
    return content.getvalue()


def outside():
    tensor = onnx.TensorProto(data_location="EXTERNAL", external_data=[{"key": "location", "value": "../blob"}])
    return onnx.ModelProto(graph={"output": [{}], "initializer": [tensor]}).SerializeToString()


REFUSED = {
    "several models": ("model.ort", b""),
    "disagrees with data.json": ("config.txt", b"per_sample_tolerance: 0.25"),
    "needs a colon": ("config.txt", b"per_sample_tolerance = 0.5"),
    "must be a finite number": ("config.txt", b"per_sample_tolerance: inf"),
    "nested beyond the limit": ("model.onnx", nested(2000)),
    "no file inside the case": ("model.onnx", outside()),
    "limit of 2 GiB": ("test_data_0.npz", archive((2, 2**40))),
    "but the model has 2": ("test_data_0.npz", archive((2**40, 0))),
    "claims to be int4": (
        "test_data_set_0/input_0.pb",
        onnx.TensorProto(data_type=22, dims=[2**40]).SerializeToString(),
    ),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_what_is_ambiguous_or_beyond_a_limit_is_refused(cause):
    write_files(case(Path("a")), dict([("data.json", b'{"atol": 0.5}'), REFUSED[cause]]))
    with pytest.raises(FileError, match=cause):
        read_case(CaseFolder("a", Path("a")))


def test_the_pipe_calls_nothing():
    with pytest.raises(EOFError):
        wire.receive(io.BytesIO(pickle.dumps(Path("a"))))


def tensors(element):
    dtype, shapes = dtype_of(element), array_shapes(min_dims=0, min_side=0, max_side=3)
    if dtype.kind == "O":
        return arrays(object, shapes, elements=st.text())
    return arrays(np.int8, shapes, elements=st.integers(0, 7)).map(lambda x: x.astype(np.float32).astype(dtype))


@st.composite
def typed_values(draw):
    element = draw(st.integers(1, 23))
    declared, values = helper.make_tensor_type_proto(element, None), tensors(element)
    if element == 1 and draw(st.booleans()):
        declared, values = helper.make_sparse_tensor_type_proto(1, None), values.map(marked_sparse)
    if draw(st.booleans()):
        declared, values = helper.make_map_type_proto(8, declared), st.dictionaries(st.text(), values, max_size=2)
    if draw(st.booleans()):
        declared, values = helper.make_sequence_type_proto(declared), st.lists(values, max_size=2)
    if draw(st.booleans()):
        declared, values = helper.make_optional_type_proto(declared), st.none() | values
    return declared, draw(values)


@given(typed_values(), st.text("xé/", min_size=1, max_size=200))
def test_what_is_written_is_read_and_passes_the_pipe(typed, name):
    declared, value = typed
    content = encode(name, value, declared)
    assert name_in(content) == name
    assert difference(wire.unpack(wire.pack(decode(content, declared))), value, Tolerance(0, 0)) is None


@given(typed_values(), st.data())
def test_a_damaged_file_is_read_or_refused_in_words(typed, data):
    content = bytearray(encode("x", typed[1], typed[0]))
    content[data.draw(st.integers(0, len(content) - 1))] = data.draw(st.integers(0, 255))
    name_in(bytes(content))
    try:
        decode(bytes(content), typed[0])
    except ValueError as error:
        assert str(error)  # noqa: PT017


@given(st.lists(typed_values(), min_size=1, max_size=3), st.none() | st.floats(0, 0.5))
def test_a_case_that_is_written_is_read_back(tmp_path_factory, typed, rtol):
    values = {f"v{k}": value for k, (_, value) in enumerate(typed)}
    declared = [helper.make_value_info(name, each) for name, (each, _) in zip(values, typed, strict=True)]
    model, folder = helper.make_model(helper.make_graph([], "g", declared, declared)), tmp_path_factory.mktemp("case")
    backwards = dict(reversed(values.items()))
    write_files(folder, case_files(model, [DataSet("test_data_set_0", backwards, backwards)], Metadata(rtol=rtol)))
    read = read_case(CaseFolder("a", folder))
    assert (read.model, read.metadata.rtol, list(read.data_sets[0].goldens)) == (model, rtol, list(values))
    assert difference([read.data_sets[0].inputs, read.data_sets[0].goldens], [values, values], Tolerance(0, 0)) is None
