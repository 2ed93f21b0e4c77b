"""The lanes `cuda` and `tensorrt`, as far as they can be tested with no GPU."""

import sys

import pytest

from epgate.builds.lane_files import load_lanes
from epgate.builds.needs import what_is_missing
from epgate.builds.nvidia import own_gpu, requirements_for
from epgate.cases.metadata import Metadata, Profile
from epgate.common import bundled
from epgate.judging.profiles import profile_options
from support.command import epgate, judged
from support.gpu import sessions_of, stand_in

LANES = ["cuda", "tensorrt"]
RESHAPE = "shape/reshape-minus-one-of-empty"
HEAD = "dds/placement-head"


def arguments(case, lane="tensorrt"):
    return "run", bundled.CORPUS / case, "--build", f"{lane}@{sys.executable}", "--level", "none", "-n", 0


def outcomes(done):
    return {row["check"]: row["outcome"] for row in done.rows}


@pytest.mark.parametrize("lane", LANES)
def test_with_no_gpu_a_lane_says_so_and_judges_nothing(lane):
    if not what_is_missing(load_lanes()[lane]):
        pytest.skip("this machine has an NVIDIA GPU")
    done = epgate("run", "--build", lane)
    assert done.code == 2
    assert "NVIDIA driver" in " ".join(done.text.split())


def test_a_shape_case_runs_without_profiles_and_with_them():
    stand_in()
    done = judged(*arguments(RESHAPE))
    assert (done.code, outcomes(done)) == (0, {"outputs": "pass", "profiles": "pass"})
    explicit = {
        "trt_profile_min_shapes": "x:0x6,shape:-1x2",
        "trt_profile_opt_shapes": "x:1x6,shape:-1x3",
        "trt_profile_max_shapes": "x:2x6,shape:-1x4",
    }
    sessions = sessions_of(RESHAPE)
    assert sorted((session["options"] for session in sessions), key=len) == [{}, explicit]
    assert all(session["then"] == ["CUDAExecutionProvider"] and session["tf32"] == "0" for session in sessions)


@pytest.mark.parametrize(
    ("name", "points"),
    [
        ("input:0", [(1,), (2,), (3,)]),
        ("a,b", [(1,), (2,), (3,)]),
        ("empty", [(), (), ()]),
        ("large", [(1,), (2,), (2**31,)]),
        ("small", [(-(2**31) - 1,), (2,), (3,)]),
    ],
)
def test_no_profile_is_passed_if_ort_would_misread_one(name, points):
    lane = load_lanes()["tensorrt"]
    widest = {"k": Profile((-(2**31),), (0,), (2**31 - 1,), shape_tensor=True)}
    assert profile_options(Metadata(profiles=widest), lane)["trt_profile_max_shapes"] == "k:2147483647"
    assert not profile_options(Metadata(profiles={**widest, name: Profile(*points, shape_tensor=True)}), lane)


def test_from_1_21_an_option_keeps_the_ops_off_tensorrt():
    stand_in("1.21.0")
    done = judged(*arguments(HEAD))
    assert (done.code, outcomes(done)) == (0, {"outputs": "pass", "placement": "pass"})
    excluding = {"trt_op_types_to_exclude": "NonMaxSuppression,NonZero,RoiAlign"}
    assert sorted((session["options"] for session in sessions_of(HEAD)), key=len) == [{}, excluding]
    assert all(session["declared"] and len(session["timing"]) == 2 for session in sessions_of(HEAD))


def test_1_20_2_keeps_them_off_unasked_and_that_fallback_is_known():
    stand_in("1.20.2")
    done = judged(*arguments(HEAD))
    assert (done.code, outcomes(done)) == (0, {"outputs": "fallback", "placement": "pass"})
    assert [session["options"] for session in sessions_of(HEAD)] == [{}, {}]


@pytest.mark.parametrize("version", ["1.20.2", "1.32.0"])
def test_a_tensorrt_that_takes_an_excluded_op_fails_the_gate(version):
    stand_in(version, "excludes-nothing")
    done = judged(*arguments(HEAD), "--check", "placement")
    assert (done.code, outcomes(done)) == (1, {"placement": "wrong"})
    assert "NonZero was not kept off TensorrtExecutionProvider" in done.rows[0]["detail"]


@pytest.mark.parametrize(("version", "options"), [("1.17.1", {}), ("1.18.0", {"use_tf32": "0"})])
def test_cuda_turns_tf32_off_and_takes_no_profiles(version, options):
    stand_in(version)
    done = judged(*arguments(RESHAPE, "cuda"))
    assert (done.code, outcomes(done)) == (0, {"outputs": "pass"})
    assert [(session["options"], session["tf32"]) for session in sessions_of(RESHAPE)] == [(options, "0")]


@pytest.mark.parametrize("lane", LANES)
def test_a_provider_that_drops_out_of_the_session_cannot_be_judged(lane):
    stand_in(flaw="drops-out")
    done = epgate(*arguments(RESHAPE, lane))
    assert done.code == 2
    assert "dropped it from the session" in " ".join(done.text.split())


def test_a_provider_that_stays_listed_and_runs_nothing_never_passes():
    stand_in(flaw="takes-nothing")
    done = judged(*arguments(RESHAPE))
    assert done.code != 0
    assert outcomes(done) == {"outputs": "fallback", "profiles": "fallback"}


def test_the_packages_of_nvidia_fit_the_libraries_that_a_wheel_names():
    new = requirements_for(["libcudart.so.13", "libcublas.so.13", "libcufft.so.12", "libnvinfer.so.10", "libc.so.6"])
    assert {
        "nvidia-cuda-runtime==13.*",
        "nvidia-cufft==12.*",
        "nvidia-cudnn-cu13==9.*",
        "tensorrt-cu13-libs==10.*",
    } <= {*new}
    assert {"nvidia-cublas-cu11", "nvidia-cudnn-cu11==8.*"} <= {
        *requirements_for(["libcudart.so.11.0", "libcudnn.so.8"])
    }
    assert requirements_for(["libc.so.6"]) == []


def test_each_process_gets_a_gpu_of_its_own(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "4,6")
    monkeypatch.setenv("PYTEST_XDIST_WORKER", "gw1")
    assert own_gpu() == {"CUDA_VISIBLE_DEVICES": "6"}
