"""What would let a run pass without judging is refused, and the last screen says how the run was made."""

import json
import os
from pathlib import Path

import numpy as np
import pytest

from epgate.cases.case import CaseFolder
from epgate.cases.read import read_case
from support.command import epgate, judged
from support.user_cases import A, B, case, model

NO_SUCH_OP = "g (float[2,3] a, float[2,3] b) => (float[2,3] y) { y = Subb(a, b) }"
CONTRACT = {"levels": ["all"], "ops": {"Sub": 1}}


def test_a_case_of_the_users_that_is_unsupported_fails_unless_that_is_allowed():
    case(Path("cases/sub"))
    case(Path("cases/typo"), NO_SUCH_OP)
    assert (epgate("run", "cases").code, epgate("run", "cases", "--allow-unsupported").code) == (1, 0)
    assert epgate("run", "cases/typo", "--allow-unsupported").code == 2


def test_each_build_must_really_have_run_something():
    newer = model("g (float[2,3] a, float[2,3] b) => (float[2,3] y) { y = Sub(a, b) }", opset=23)
    case(Path("new"), newer)
    done = epgate("run", "new", "--build", "1.20.1", "--build", "cpu")
    assert (done.code, "no case really ran on 1.20.1" in done.stdout) == (2, True)


@pytest.mark.parametrize(
    ("stated", "words"),
    [
        ({"atol": 100}, "accepts zeros"),
        ({"tolerances": {"y": {"atol": 100}}}, "accepts zeros"),
        ({"tolerances": {"Y": {"atol": 0}}}, "no output"),
        ({"rewrites": [CONTRACT | {"lane": "cpuu"}]}, "Did you mean cpu?"),
        ({"placement": [{"lane": "tensort", "on": ["Sub"]}]}, "Did you mean tensorrt"),
        ({"rewrites": [CONTRACT | {"ops": {"sub": 0}}]}, "Did you mean Sub"),
        ({"rewrites": [CONTRACT, CONTRACT | {"ops": {"Sub": 0}}]}, "both 1 and 0"),
        ({"placement": [{"lane": "dnnl", "on": ["Sub"]}, {"lane": "dnnl", "off": ["Sub"]}]}, "both on and off"),
        ({"rewrite": [CONTRACT]}, "rewrites"),
        ({"a_tol": 0}, "atol"),
    ],
)
def test_a_check_that_cannot_fail_is_invalid(stated, words):
    (case(Path("mine")) / "data.json").write_text(json.dumps(stated))
    done = epgate("run", "mine")
    assert (done.code, "data.json" in done.text, words in done.text) == (2, True, True), done.text


def test_keys_of_other_tools_and_goldens_of_zeros_are_left_alone():
    zeros = case(Path("mine"), inputs={"a": A, "b": A}, outputs={"y": 0 * A})
    (zeros / "data.json").write_text('{"atol": 100, "model_name": "sub", "url": "none"}')
    assert epgate("run", "mine").code == 0


def test_the_tolerance_of_a_lane_never_lets_zeros_pass():
    small = np.float32(1e-3)
    folder = case(Path("mine"), inputs={"a": A * small, "b": B * small}, outputs={"y": (A - B) * small})
    read = read_case(CaseFolder("mine", folder))
    assert read.largest_golden_if_zeros_pass((0.01, 0.01))
    assert not read.largest_golden_if_zeros_pass(read.narrowed((0.01, 0.01)))


def test_a_named_check_must_have_rows():
    case(Path("mine"))
    done = epgate("run", "mine", "--check=outputs", "--check=rewrites")
    assert (done.code, "the check rewrites applies to none" in done.stdout) == (2, True)


def test_only_a_bare_name_is_taken_from_the_corpus_and_the_last_screen_says_so():
    assert [epgate("run", path).code for path in ("./sparse", "sparse/")] == [2, 2]
    done = epgate("run", "sparse", "--quick")
    assert (done.code, "taken from the bundled corpus: sparse" in done.stdout) == (0, True)


def test_a_case_that_has_lost_its_files_is_invalid():
    case(Path("cases/whole"))
    Path("cases/lost").mkdir()
    Path("cases/lost/data.json").write_text('{"rtol": 1e-4, "goldens": "reference"}')
    assert judged("run", "cases", "--level=all").outcomes() == ["invalid", "pass"]


@pytest.mark.parametrize(
    ("name", "head"),
    [
        ("pyproject.toml", "[epgate]"),
        ("pyproject.toml", "[tools.epgate]"),
        ("Epgate.toml", ""),
        ("epgate.toml.txt", ""),
    ],
)
def test_a_configuration_that_is_nearly_right_is_refused(name, head):
    Path(name).write_text(f'{head}\ncases = ["cases"]\n')
    done = epgate("run", "sparse")
    assert (done.code, name in done.stderr) == (2, True)


def test_the_last_screen_names_the_configuration_and_the_goldens_of_a_build():
    (case(Path("cases/trusted")) / "data.json").write_text('{"goldens": "1.20.1"}')
    case(Path("cases/plain"))
    assert "Configuration: none" in epgate("run", "cases").stdout
    Path("epgate.toml").write_text('cases = "cases"\ncorpus = false\n')
    screen = epgate("run").stdout
    assert "Configuration: epgate.toml" in screen
    assert "goldens from a build, and not the reference: 1 case (cases/trusted)" in screen


@pytest.mark.parametrize(
    "file", ["known-issues.toml", "known-issues.record.json", "epgate.toml", "mine/model.onnx", "mine/data.json"]
)
def test_a_report_never_replaces_a_file_that_the_run_reads(file):
    (case(Path("mine")) / "data.json").write_text("{}")
    for name, text in (("known-issues.toml", "# mine"), ("known-issues.record.json", "{}"), ("epgate.toml", "# mine")):
        Path(name).write_text(text)
    before = Path(file).read_bytes()
    assert (epgate("run", "mine", "--json", file).code, Path(file).read_bytes()) == (2, before)


@pytest.mark.parametrize("file", ["known-issues.toml", "epgate.toml", "mine/data.json"])
def test_a_fifo_in_place_of_a_text_file_is_refused(file):
    case(Path("mine"))
    os.mkfifo(file)
    done = epgate("run", "mine")
    assert (done.code, file in done.text) == (2, True)
