"""A sample of the corpus on each lane that this machine can run. A skipped test says what the machine lacks."""

import json
import os
from pathlib import Path

import numpy as np
import pytest

from epgate.builds.lane_files import load_lanes
from support.command import epgate, judged
from support.lanes import need
from support.user_cases import case, model

SAMPLE = "resize/plain or gelu/torch-erf or dql/quantize- or fusion/conv-"
MIXED = "g (float[2,2] x) => (int64[2,N] y) { r = MatMul(x, x)  y = NonZero(r) }"


@pytest.mark.parametrize("lane", [name for name in load_lanes() if name != "cpu"])
def test_a_sample_really_runs_on_the_lane(lane):
    need(lane)
    done = judged("run", "-k", SAMPLE, "--build", lane, "--level", "all", "--timeout", 120, "-n", 0)
    assert done.code == 0, done.text
    assert len({row["case"] for row in done.rows if row["outcome"] == "pass"}) >= 10


def test_a_shader_that_an_earlier_case_cached_does_not_spoil_an_isolated_op():
    need("webgpu")
    done = judged(
        "run", "qdq/add", "qdq/maxpool-to-float-negative-scale", "--build", "webgpu", "--level", "none", "-n", 0
    )
    assert [row["outcome"] for row in done.rows if "maxpool" in row["case"]] == ["pass"]


@pytest.mark.parametrize("lane", ["dnnl", "xnnpack"])
def test_a_case_that_the_provider_leaves_to_the_cpu_is_not_green(lane, brought):
    need(lane)
    alone = judged("run", brought / "passes/strings", "--build", lane)
    assert (alone.code, alone.outcomes()) == (1, ["fallback"] * 4)
    allowed = epgate("run", brought / "passes/strings", "--build", lane, "--allow-fallback")
    assert allowed.code == 2
    assert f"no case really ran on the lane {lane}" in allowed.stdout


def mixed_case(name, **metadata):
    folder = case(Path(name), model(MIXED, 13), {"x": np.eye(2, dtype=np.float32)}, {"y": np.array([[0, 1], [0, 1]])})
    (folder / "data.json").write_text(json.dumps(metadata))


def test_it_is_a_fallback_only_if_an_op_that_the_case_is_about_ran_elsewhere():
    need("dnnl")
    mixed_case("about-matmul", about=["MatMul"])
    mixed_case("about-nonzero", about=["NonZero"])
    mixed_case("allowed", about=["NonZero"], allow_fallback=True)
    done = judged("run", ".", "--build", "dnnl", "--build", "cpu", "--level", "all")
    on_dnnl = [(row["outcome"], row.get("regression", False)) for row in done.rows if row["build"] == "dnnl"]
    assert on_dnnl == [("pass", False), ("fallback", True), ("fallback", False)]
    assert "NonZero ran on CPUExecutionProvider" in done.stdout
    assert ["all", "3", "1", "!1", "3"] in [line.split() for line in done.stdout.splitlines()]

    epgate("known", "update", "results.json")
    assert epgate("run", ".", "--build", "dnnl", "--level", "all", "--strict").code == 0


def test_a_mistyped_op_cannot_pass_for_one_that_the_provider_ran():
    need("dnnl")
    mixed_case("mistyped", about=["nonzero"])
    done = judged("run", ".", "--build", "dnnl", "--level", "all", "--check", "outputs", "--allow-fallback")
    assert (done.code, done.outcomes()) == (2, ["fallback"])


def test_a_placement_contract_passes_and_fails_on_a_real_provider():
    need("dnnl")
    mixed_case("kept", placement=[{"lane": "dnnl", "on": ["MatMul"], "off": ["NonZero"]}])
    mixed_case("must-not", placement=[{"lane": "dnnl", "off": ["MatMul"]}])
    mixed_case("must", placement=[{"lane": "dnnl", "on": ["NonZero"]}])
    mixed_case("mistyped", placement=[{"lane": "dnnl", "off": ["NonZeros"]}])
    mixed_case("older", placement=[{"lane": "dnnl", "off": ["MatMul"], "versions": "<1.16"}])
    done = judged("run", ".", "--build", "dnnl", "--check", "placement", "--level", "all")
    assert done.code == 1
    assert {row["case"]: row["detail"].partition(";")[0] for row in done.rows} == {
        "kept": "",
        "must-not": "MatMul was not kept off DnnlExecutionProvider",
        "must": "NonZero ran on CPUExecutionProvider",
        "mistyped": "the model has no NonZeros",
    }


def test_a_provider_that_is_listed_but_has_no_driver_exits_2(brought):
    need("webgpu")
    done = epgate("run", brought / "passes/plain", "--build", "webgpu", env={"VK_ICD_FILENAMES": "/nowhere.json"})
    assert done.code == 2
    assert "Vulkan driver" in done.stderr


def test_a_release_without_the_provider_says_how_to_get_one(brought):
    done = epgate("run", brought / "passes/plain", "--build", "dnnl@1.20.1")
    assert done.code == 2
    assert "it has no DnnlExecutionProvider" in done.stderr
    assert "--use_dnnl" in done.stderr


def test_the_saturation_of_8_bit_products_shows_on_the_emulated_cpu():
    need("avx2")
    done = judged("run", "dql", "-k", "full-range", "--build", "avx2", "--level", "none", "--check", "outputs")
    assert (done.code, "u8s8-saturates" in {row.get("known") for row in done.rows if row["outcome"] == "wrong"}) == (
        0,
        True,
    )


def test_a_package_that_was_just_built_is_compared_with_a_release(brought):
    need("web")
    release = f"web@{load_lanes()['web'].version}"
    assert epgate("run", brought / "passes/plain", "--build", release).code == 0
    [folder] = Path(os.environ["EPGATE_CACHE"]).glob("builds/onnxruntime-web-*/node_modules/onnxruntime-web")
    done = epgate("compare", release, f"web@{folder}", brought / "passes/plain")
    assert (done.code, "both sides are the same build" in done.stdout) == (0, True)
    other = epgate("run", brought / "passes/plain", "--build", f"node@{folder}")
    assert (other.code, "is not that of the package onnxruntime-node" in other.stderr) == (2, True)


def test_a_lane_runs_its_default_cases_and_says_so():
    Path("epgate.toml").write_text(
        '[lanes.few]\nextends = "cpu"\n'
        'default_cases = { reason = "sparse at one level", families = ["sparse"], levels = ["all"] }\n'
    )
    done = judged("run", "--build", "few")
    assert {(row["case"].partition("/")[0], row["level"]) for row in done.rows} == {("sparse", "all")}
    assert "only its default ran: sparse at one level" in done.stdout
    assert len(judged("run", "layernorm/skip-gamma", "--build", "few", "--check", "outputs").rows) == 4
