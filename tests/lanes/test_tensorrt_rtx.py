"""TensorRT-RTX, which builds engines without a GPU, is a second opinion on the corpus's shape profiles."""

import importlib.util
import json
import subprocess
import sys

import pytest

from epgate.builds.lane_files import load_lanes
from epgate.cases.metadata import FILE_NAME, read_metadata
from epgate.common import bundled
from epgate.judging.profiles import profile_options
from support.command import ROOT

if not importlib.util.find_spec("tensorrt_rtx_bindings"):
    pytest.skip("TensorRT-RTX is proprietary, and only `tox -e tensorrt-rtx` installs it", allow_module_level=True)

METADATA = {
    f"{file.parent.parent.name}/{file.parent.name}": read_metadata(file)
    for file in sorted(bundled.CORPUS.glob(f"*/*/{FILE_NAME}"))
}
NO_ENGINE = {
    "shape/if-reads-outer-shape": "the builder segfaults when both branches read a shape tensor that varies",
    "shape/loop-pads-carried-value": "TensorRT does not let a loop's carried value change its shape",
}


@pytest.mark.parametrize("case", [name for name, metadata in METADATA.items() if metadata.profiles])
def test_it_sees_our_shape_tensors_and_builds_an_engine_with_our_profiles(case):
    options = profile_options(METADATA[case], load_lanes()["tensorrt"])
    if not options:
        pytest.skip("ORT's options cannot hold its profiles")
    command = [sys.executable, ROOT / "tests/support/ask_tensorrt.py", bundled.CORPUS / case / "model.onnx"]
    texts = [options[f"trt_profile_{point}_shapes"] for point in ("min", "opt", "max")]
    done = subprocess.run([*command, *texts], capture_output=True, text=True, timeout=300)
    said = dict(fact for line in done.stdout.splitlines() if line.startswith("{") for fact in json.loads(line).items())
    if "refusal" in said:
        pytest.skip(f"the parser refuses {case}: {said['refusal'][:200]}")

    ours = {name: profile.shape_tensor for name, profile in METADATA[case].profiles.items()}
    assert said.get("is_shape_tensor") == ours, done.stderr
    if case in NO_ENGINE:
        assert not said.get("is_built"), "it builds now: take it out of NO_ENGINE"
        pytest.xfail(NO_ENGINE[case])
    assert said.get("is_built"), done.stderr
