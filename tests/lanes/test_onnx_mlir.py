"""The lane `onnx-mlir`, on a command that replays what the real compiler said of some models of the corpus."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from epgate.common import bundled
from support.command import ROOT, epgate, judged
from support.user_cases import case

RECORDED = ROOT / "tests" / "data" / "onnx-mlir"
GELU = ROOT / "corpus" / "gelu"
WITH_CONTRACTS = [GELU / name for name in ("layouts-erf-half-x", "hf-new", "miss-erf-minus-one")]


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    """No lane starts before it has run the probe, so the stand-in needs one library to hand out."""
    if not shutil.which("cc"):
        pytest.skip("there is no C compiler")
    path = tmp_path_factory.mktemp("onnx-mlir") / "probe.so"
    subprocess.run(["cc", "-shared", "-fPIC", "-o", path, RECORDED / "probe.c"], check=True)
    return path


@pytest.fixture
def _lanes(library):
    command = json.dumps([sys.executable, str(RECORDED / "replay.py"), str(library)])
    Path("epgate.toml").write_text(
        f'[lanes.replayed]\nextends = "onnx-mlir"\ncommand = {command}\n'
        '[lanes.decomposed]\nextends = "replayed"\nflags = ["--disable-recompose"]\n'
    )


@pytest.mark.usefixtures("_lanes")
def test_contracts_hold_on_the_emitted_ir():
    done = judged("run", *WITH_CONTRACTS, "--build", "replayed", "--check", "rewrites")
    assert (done.code, done.outcomes()) == (0, ["pass"] * 3)
    assert done.data["builds"][0]["version"] == "0.5.0"


@pytest.mark.usefixtures("_lanes")
def test_without_recomposition_only_the_near_miss_keeps_its_contract():
    done = judged("run", *WITH_CONTRACTS, "--build", "decomposed", "--check", "rewrites")
    assert done.code == 1
    assert {row["case"]: row["outcome"] for row in done.rows} == {
        "gelu/layouts-erf-half-x": "wrong",
        "gelu/hf-new": "wrong",
        "gelu/miss-erf-minus-one": "pass",
    }
    assert "has 0 Gelu, expected 8; has 8 Erf|Tanh, expected 0" in done.stdout


@pytest.mark.usefixtures("_lanes")
def test_outputs_are_those_of_the_compiled_library():
    shutil.copytree(bundled.PROBE, "right")
    Path("another-name").hardlink_to("right/model.onnx")
    data = shutil.copytree(bundled.PROBE, Path("wrong")) / "test_data_set_0"
    shutil.copy(data / "input_0.pb", data / "output_0.pb")
    done = judged("run", "right", "wrong", "--build", "replayed")
    assert (done.code, done.outcomes("right"), done.outcomes("wrong")) == (1, ["pass"], ["wrong"])


@pytest.mark.usefixtures("_lanes")
def test_a_missing_lowering_is_told_from_a_pass_that_fails():
    cases = [GELU / name for name in ("contrib-fast", "hf-new-fp64", "enlarged-erf-rows")]
    done = judged("run", *cases, "--build", "replayed", "--check", "outputs")
    assert {row["case"]: row["outcome"] for row in done.rows} == {
        "gelu/contrib-fast": "unsupported",
        "gelu/hf-new-fp64": "unsupported",
        "gelu/enlarged-erf-rows": "error",
    }
    assert all(row["known"] for row in done.rows)


@pytest.mark.parametrize(
    ("command", "message"),
    [("./absent", "the command ./absent is not there"), (sys.executable, "names no version of onnx-mlir")],
    ids=["missing", "another program"],
)
def test_without_the_compiler_nothing_is_judged(command, message):
    done = epgate("run", case(Path("any")), "--build", f"onnx-mlir@{command}")
    assert done.code == 2
    assert message in done.text
    assert "Put the compiler on your PATH" in done.text
