"""Lanes in a user's configuration file."""

import json
import sys
from pathlib import Path

import pytest

from epgate.builds.lane_files import load_lanes
from epgate.common.errors import FileError
from support.command import ROOT, epgate, judged
from support.user_cases import A, B, case

MINE = """
[lanes.mine]
extends = "openvino"
options = { num_streams = 2 }
launcher = "tools/on-board --quiet"
environment = { NAME = "naïve" }
"""


def lanes_from(content):
    Path("epgate.toml").write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_lanes()


def test_a_lane_adds_to_the_one_that_it_extends():
    lane = lanes_from(MINE)["mine"]
    assert lane.options == {"device_type": "CPU", "precision": "FP32", "num_streams": 2}
    assert (lane.package, lane.extends) == ("onnxruntime-openvino", ("openvino",))
    assert lane.launcher == (str(Path.cwd() / "tools/on-board"), "--quiet")


def test_a_table_with_one_of_our_names_changes_only_its_keys():
    lane = lanes_from('[lanes.dnnl]\nbuild = "dist/mine.whl"')["dnnl"]
    assert (lane.provider, lane.debian, lane.build) == ("DnnlExecutionProvider", "", str(Path.cwd() / "dist/mine.whl"))


def test_options_follow_the_release():
    lane = load_lanes()["openvino"]
    assert lane.on("1.17.1").options == {"device_type": "CPU_FP32"}
    assert lane.on("1.18.0").options == lane.options
    assert lanes_from(MINE)["mine"].on("1.17.1").options == {"device_type": "CPU_FP32", "num_streams": 2}


@pytest.mark.parametrize(
    "content",
    [
        MINE.replace("\n", "\r\n").encode("utf-8-sig"),
        MINE.encode("utf-16"),
        MINE.replace("lanes.mine", "Lanes.Mine").replace('extends = "openvino"', 'Extends = " OpenVINO "'),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(content):
    assert lanes_from(content) == lanes_from(MINE)


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ('provder = "X"', "unknown key 'provder'. Did you mean provider?"),
        ("provider = 3", "Expected `str`, got `int` - at `provider`"),
        ('provider = "X"\noptions = ["a"]', "at `options`"),
        ("options = {}", "`provider` is missing"),
        ('extends = "opnvino"', "`extends` must name a lane above it. Did you mean openvino?"),
        ('provider = "X"\npackage = "other"', "`version` is missing"),
        ('provider = "X"\nversion = "1.x"', "`version`"),
        ('provider = "X"\nrequires = ["a b c"]', "`requires`"),
        ('provider = "X"\nenvironment = { "A=B" = "1" }', "`environment`"),
        ('runtime = "onnx-mlir"', "`command` is missing"),
        ('provider = "X"\ntolerance = { rtol = 0.1, atol = 0.1 }', "`reason`"),
        ('provider = "X"\nneeds = "luck"', "at `needs[0]`"),
        ('provider = "X"\nlauncher = "a \'b"', "`launcher`"),
    ],
)
def test_a_bad_lane_names_the_file_and_the_key(table, cause):
    with pytest.raises(FileError) as raised:
        lanes_from(f"[lanes.mine]\n{table}")
    assert str(raised.value).startswith("epgate.toml: [lanes.mine]: ")
    assert cause in str(raised.value)


@pytest.mark.parametrize(
    ("table", "key"),
    [('provider = "NoSuchExecutionProvider"', "provider"), ('provider = "X"\nplugin = "no.so"', "plugin")],
)
def test_what_the_build_lacks_names_the_file_and_the_key(table, key, brought):
    Path("lanes.toml").write_text(f"[lanes.mine]\n{table}")
    done = epgate("run", brought / "passes/plain", "--build", "mine", "--config", "lanes.toml")
    assert done.code == 2
    assert f"lanes.toml: [lanes.mine] `{key}`" in done.stderr


def test_a_users_lane_runs_behind_its_launcher_with_its_environment_and_its_tolerance():
    launcher = Path("launch")
    launcher.write_text('#!/bin/sh\necho "$GREETING" > "$(dirname "$0")/launched"\nexec "$@"\n')
    launcher.chmod(0o755)
    Path("epgate.toml").write_text(f"""
        [lanes.coarse]
        extends = "cpu"
        build = {json.dumps(sys.executable)}
        launcher = "./launch"
        environment = {{ GREETING = "hello" }}
        tolerance = {{ rtol = 0.05, atol = 0, reason = "It stands for a provider that computes in 8 bits." }}
    """)
    case(Path("near"), outputs={"y": (A - B) * 1.02})
    done = judged("run", "near", "--build", "coarse", "--build", "cpu", "--level", "all")
    assert done.outcomes() == ["pass", "wrong"]
    assert Path("launched").read_text() == "hello\n"
    assert "coarse" in epgate("builds").stdout


def test_a_session_option_reaches_the_runtime_and_the_lane_keeps_the_contracts_of_its_base():
    Path("epgate.toml").write_text("""
        [lanes.approximate]
        extends = "cpu"
        session = { "optimization.enable_gelu_approximation" = true }
    """)
    done = judged("run", ROOT / "corpus/models/transformer-opset17", "--build", "approximate", "--level", "all")
    assert [(row["check"], row["outcome"]) for row in done.rows] == [("outputs", "wrong"), ("rewrites", "wrong")]
