"""A network that rounding makes hard to judge is judged segment by segment."""

import json
import shutil
from pathlib import Path

import numpy as np
import onnx
import pytest

from epgate.tensors.compare import difference
from epgate.tensors.tolerance import Tolerance
from support.command import epgate, judged
from support.networks import LAYERS, editing_build, layers, with_wrong_node, without

OUTPUTS = "--check=outputs", "--level=all"


@pytest.fixture(scope="module")
def int8(tmp_path_factory):
    folder = tmp_path_factory.mktemp("int8")
    done = epgate("add", layers(folder, "int8"), "--out", folder / "case")
    assert (done.code, "Warning" in done.text) == (0, False), done.text
    assert "a dropped bias: 4 of 4" in done.stdout
    return folder / "case"


def test_a_float_network_needs_no_segments():
    done = epgate("add", layers(Path()), "--out", "case")
    assert "segments" not in json.loads(Path("case/data.json").read_text())
    assert "it notices 16 of 16 planted faults" in done.stdout


def test_a_dropped_bias_passes_the_whole_model_and_fails_its_segment(int8):
    stated = json.loads((int8 / "data.json").read_text())
    assert [segment["output"] for segment in stated["segments"]] == [f"x{n + 1}" for n in range(LAYERS)]
    assert [path.name for path in int8.iterdir() if path.is_file()].count("model.onnx") == len([*int8.glob("*.*")]) - 1
    assert epgate("run", int8).code == 0

    build = editing_build("build", without(f"b{LAYERS - 1}"))
    [row] = judged("run", int8, "--build", build, *OUTPUTS).rows
    assert (row["outcome"], row["failure"]["segment"]) == ("wrong", f"x{LAYERS}")
    shutil.copytree(int8, "whole")
    Path("whole/data.json").write_text(json.dumps({**stated, "segments": []}))
    assert epgate("run", "whole", "--build", build, *OUTPUTS).code == 0


@pytest.mark.parametrize(("form", "bias"), [("qdq", "b1_scale"), ("float16", "b2")])
def test_other_forms_pass_and_notice_a_dropped_bias(form, bias):
    done = epgate("add", layers(Path(), form), "--out", "case")
    assert (done.code, "Warning" in done.text) == (0, False), done.text
    [row] = judged("run", "case", "--build", editing_build("build", without(bias)), *OUTPUTS).rows
    assert row["failure"]["segment"]


def test_triage_starts_from_the_segment(int8):
    build = editing_build("build", with_wrong_node("node.name == 'product2_quant'"))
    found = judged("explain", int8, "--build", build).data
    assert (found["segment"], found["op"], "product2" in found["node"]) == ("x3", "MatMulInteger", True)
    assert epgate("reduce", int8, "--build", build, "--out", "small", "--seconds", "3").code == 0
    assert [node.op_type for node in onnx.load("small/model.onnx").graph.node] == ["MatMulInteger"]
    assert [epgate("run", "small", *more, *OUTPUTS).code for more in ((), ("--build", build))] == [0, 1]


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        (lambda: Path("case/test_data_set_1/segment_2.pb").unlink(), "segment_2.pb"),
        (
            lambda: shutil.copy("case/test_data_set_0/segment_0.pb", "case/test_data_set_0/segment_1.pb"),
            "does not hold",
        ),
        (lambda: replace_in_metadata('"output": "x2"', '"output": "x9"'), "which no node of the model gives"),
        (lambda: replace_in_metadata('"output": "x2"', '"output": "x2", "fed_at": "x4"'), "does not lead to it"),
    ],
)
def test_damaged_segments_make_the_case_invalid(int8, damage, said):
    shutil.copytree(int8, "case")
    damage()
    [row] = judged("run", "case", *OUTPUTS).rows
    assert (row["outcome"], said in row["detail"]) == ("invalid", True), row["detail"]


def replace_in_metadata(old, new):
    Path("case/data.json").write_text(Path("case/data.json").read_text().replace(old, new))


def test_a_few_values_may_be_a_step_off_and_many_may_not():
    golden, tolerance = np.full(1000, 100, np.uint8), Tolerance(0, 1.5, rms=0.12)

    def off(count, steps):
        return difference(golden + np.uint8(steps) * (np.arange(1000) < count), golden, tolerance)

    assert off(10, 1) is None
    assert "the RMS error is 0.45" in str(off(200, 1))
    assert off(1, 2).wrong == 1
    assert difference(golden.astype(np.int64) + 1, golden.astype(np.int64), Tolerance(0, 9, rms=9))
