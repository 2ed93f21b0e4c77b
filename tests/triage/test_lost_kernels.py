"""What `compare` makes of the kernels and optimizers that two builds register."""

from pathlib import Path

import pytest

from epgate.known.issue import Platform
from epgate.results.schema import BuildRecord
from epgate.triage.compare.kernels import lost_kernels, unexercised
from support.command import epgate, judged
from support.faulty_build import faulty_python
from support.user_cases import case

WITHOUT_TAN = """
from onnxruntime.capi import _pybind_state as state
every = state.get_all_opkernel_def
state.get_all_opkernel_def = lambda: [kernel for kernel in every() if kernel.op_name != "Tan"]
"""


def build(*kernels, lane="cpu", optimizers=()):
    lines = tuple(f"ai.onnx {line}" for line in kernels)
    return BuildRecord(build="b", lane=lane, version="1.32.0", kernels=lines, optimizers=optimizers)


@pytest.mark.parametrize(
    ("after", "lost"),
    [
        (["Abs 6-9 T:0=float|int8", "Abs 10-12 T:0=float|int8"], []),
        (["Abs 6-12 T:0=float", "Abs 6-12 T:0=int8"], []),
        (["Abs 6-12 T:0=float"], [("int8", [6, 7, 8, 9, 10, 11, 12])]),
        (["Abs 6-11 T:0=float|int8"], [("float", [12]), ("int8", [12])]),
    ],
)
def test_a_kernel_is_lost_only_where_nothing_serves_its_op_type_and_opset(after, lost):
    base, candidate = build("Abs 6-12 T:0=float|int8"), build(*after)
    found = lost_kernels(base, candidate, [], Platform.of(candidate, ()), None)
    assert [(kernel.type, kernel.opsets) for kernel in found] == lost


def test_another_type_of_a_second_output_loses_no_kernel():
    base, candidate = (build(f"LayerNormalization 1-16 T:0=double U:-2={name}") for name in ("double", "float"))
    assert not list(lost_kernels(base, candidate, [], Platform.of(candidate, ()), None))


def test_another_lane_has_lost_nothing():
    candidate = build("Abs 13- T:0=float", lane="dnnl")
    assert not list(lost_kernels(build("Tan 7- T:0=float"), candidate, [], Platform.of(candidate, ()), None))


def test_what_is_new_is_named_unless_a_case_runs_it():
    base = build("Tan 7- T:0=float", optimizers=("ConstantFolding",))
    names = ("ConstantFolding", "BiasGeluFusion", "NewFusion")
    candidate = build("Tan 7- T:0=float", "Abs 13- T:0=float|complex64", optimizers=names)
    assert list(unexercised(base, candidate)) == ["Abs 13+ (complex64)", "NewFusion"]


def test_a_lost_kernel_that_no_case_needs_fails_until_it_is_accepted():
    case(Path("plain"))
    arguments = ["compare", "cpu", faulty_python(Path("build").absolute(), at_import=WITHOUT_TAN), "plain"]
    done = judged(*arguments)
    assert done.code == 1
    assert {kernel["op"] for kernel in done.data["lost_kernels"]} == {"Tan"}
    assert "Tan is no longer served" in done.stdout
    assert epgate("report", "results.json").code == 1
    Path("accept.toml").write_text('[[issue]]\nreason = "Nobody uses it."\nops = ["Tan"]\noutcome = "unsupported"\n')
    assert epgate(*arguments, "--accept", "accept.toml", "--strict").code == 0


def test_a_build_that_crashes_when_asked_for_its_kernels_is_still_compared():
    case(Path("plain"))
    crash = "from onnxruntime.capi import _pybind_state as state\nstate.get_all_opkernel_def = os.abort"
    done = epgate("compare", "cpu", faulty_python(Path("build").absolute(), at_import=crash), "plain")
    assert done.code == 0
    assert "does not list its kernels" in done.stdout
