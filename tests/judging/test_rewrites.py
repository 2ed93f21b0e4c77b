"""The check `rewrites`."""

import json
from pathlib import Path

import pytest

from support.command import epgate, judged
from support.user_cases import case

PADDED = "g (float[2,3] a, float[2,3] b) => (float[2,3] y) { c = Identity(a) y = Sub(c, b) }"


def with_contracts(name, *contracts):
    (case(Path(name), PADDED) / "data.json").write_text(json.dumps({"rewrites": contracts}))


def test_a_contract_is_held_at_its_levels_and_on_its_lane_alone():
    with_contracts(
        "kept",
        {"levels": ["none"], "ops": {"Identity|ai.onnx.Sub": 2}},
        {"levels": ["basic", "all"], "ops": {"Identity": 0, "Sub": 1}},
    )
    with_contracts("breached", {"levels": ["extended"], "ops": {"Identity": 1}})
    with_contracts("elsewhere", {"levels": ["all"], "ops": {"Sub": 0}, "lane": "webgpu"})
    case(Path("silent"))
    done = judged("run", ".")
    rows = [(row["case"], row["level"], row["outcome"]) for row in done.rows if row["check"] == "rewrites"]
    assert rows == [("breached", "extended", "wrong"), *(("kept", at, "pass") for at in ("none", "basic", "all"))]
    assert done.code == 1
    assert "has 0 Identity, expected 1 (it is Sub)" in done.stdout
    assert "--check rewrites --level extended" in done.stdout


@pytest.mark.parametrize("narrowed", [["-k", "silent"], ["--level", "none"]])
def test_a_run_in_which_no_contract_applies_is_not_green(narrowed):
    with_contracts("kept", {"levels": ["all"], "ops": {"Sub": 1}})
    case(Path("silent"))
    done = epgate("run", ".", "--check", "rewrites", *narrowed)
    assert done.code == 2
    assert "nothing was selected" in done.stdout


def test_a_contract_that_could_never_fail_is_invalid():
    with_contracts("empty", {"levels": ["all"], "ops": {}})
    done = judged("run", "empty", "--check", "rewrites")
    assert (done.code, set(done.outcomes())) == (2, {"invalid"})
