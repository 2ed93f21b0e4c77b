"""ONNX's own node tests get the verdicts of a plain loop, which shares no code with epgate."""

import ctypes
import sys
from pathlib import Path

import numpy as np
import onnx
import onnxruntime as ort
from onnx import numpy_helper

from epgate.builds.uv import run_uv
from support.command import judged

LEVELS = {"none": ort.GraphOptimizationLevel.ORT_DISABLE_ALL, "all": ort.GraphOptimizationLevel.ORT_ENABLE_ALL}


def load(file, declared):
    if declared.HasField("sequence_type"):
        return numpy_helper.to_list(onnx.SequenceProto.FromString(file.read_bytes()))
    if declared.HasField("optional_type"):
        return numpy_helper.to_optional(onnx.OptionalProto.FromString(file.read_bytes()))
    array = numpy_helper.to_array(onnx.load_tensor(file))
    return array.view(onnx.helper.tensor_dtype_to_np_dtype(16)) if declared.tensor_type.elem_type == 16 else array


def matches(got, golden):
    if isinstance(golden, list):
        return len(got) == len(golden) and all(map(matches, got, golden))
    if got.shape != golden.shape or got.dtype != golden.dtype:
        return False
    if "float" not in golden.dtype.name:
        return np.array_equal(got, golden)
    bounds = {"float16": (2**-8, 2**-10), "bfloat16": (2**-5, 2**-7)}.get(golden.dtype.name, (1e-3, 1e-7))
    return np.allclose(got.astype(float), golden.astype(float), *bounds, equal_nan=True)


def run_on_bytes(session, inputs):
    """`run` takes no type beyond NumPy's."""
    fed = {}
    for name, array in inputs.items():
        tensor = numpy_helper.from_array(array)
        fed[name] = ort.OrtValue.ortvalue_from_shape_and_type(list(tensor.dims), tensor.data_type)
        ctypes.memmove(fed[name].data_ptr(), tensor.raw_data, len(tensor.raw_data))
    outputs = []
    for value in session.run_with_ort_values(None, fed):
        data = ctypes.string_at(value.data_ptr(), value.tensor_size_in_bytes())
        tensor = onnx.TensorProto(data_type=value.element_type(), dims=value.shape(), raw_data=data)
        outputs.append(numpy_helper.to_array(tensor))
    return outputs


def plain_verdict(folder, level):
    model, settings = onnx.load(folder / "model.onnx"), ort.SessionOptions()
    settings.graph_optimization_level, settings.intra_op_num_threads = LEVELS[level], 1
    settings.log_severity_level = 4
    inputs, goldens = (
        {value.name: load(folder / f"test_data_set_0/{role}_{k}.pb", value.type) for k, value in enumerate(values)}
        for role, values in (("input", model.graph.input), ("output", model.graph.output))
    )
    is_narrow = any(value.type.tensor_type.elem_type >= 16 for value in (*model.graph.input, *model.graph.output))
    try:
        session = ort.InferenceSession(model.SerializeToString(), settings)
        got = run_on_bytes(session, inputs) if is_narrow else session.run(None, inputs)
    except Exception:
        return "raised"
    return "pass" if matches(got, list(goldens.values())) else "wrong"


def test_each_is_read_and_gets_the_verdict_of_a_plain_loop():
    install = ["pip", "install", "--no-deps", "--python-version", "3.11", "--python", sys.executable]
    run_uv(*install, "--target", Path("wheel").absolute(), "onnx==1.17.0")
    done = judged("run", "wheel/onnx/backend/test/data/node", "--build", sys.executable, "--level=none", "--level=all")
    assert len(done.rows) == 2 * 1288
    allowed = {"raised": ("error", "unsupported"), "pass": ("pass",), "wrong": ("wrong",)}
    plain = [(row, plain_verdict(Path(row["path"]), row["level"])) for row in done.rows]
    assert not [(r["case"], r["outcome"], r["detail"], v) for r, v in plain if r["outcome"] not in allowed[v]]
    assert done.outcomes().count("pass") > 2000
