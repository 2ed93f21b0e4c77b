"""`epgate run` on cases as users bring them."""

import platform
import shlex
import sys
from pathlib import Path

import numpy as np
import pytest

from support.command import EPGATE, ROOT, epgate, judged
from support.user_cases import A, B, case, model

CAUSES = {
    "an-input-is-missing": ("test_data_set_0", "no value for the input 'b'"),
    "dims-far-beyond-the-data": ("input_0.pb", "24 bytes"),
    "empty-model": ("model.onnx", "is empty"),
    "external-weights-are-missing": ("weights.bin", "is missing"),
    "git-lfs-pointer": ("model.onnx", "Git LFS"),
    "input-of-another-dtype": ("input_0.pb", "float64"),
    "more-goldens-than-outputs": ("output_1.pb", "too many"),
    "no-data-set": ("no-data-set", "no data set"),
    "no-goldens": ("test_data_set_0", "no golden"),
    "no-model": ("model.onnx", "is missing"),
    "npz-that-needs-pickle": ("test_data_0.npz", "pickle"),
    "tolerance-accepts-anything": ("data.json", "`atol` must be a finite number"),
    "tolerance-is-not-a-number": ("data.json", "rtol"),
    "truncated-golden": ("output_0.pb", "truncated"),
    "truncated-model": ("model.onnx", "truncated"),
}


def test_ordinary_cases_in_any_form_pass_at_four_levels(brought):
    done = judged("run", brought / "passes", "--build", "1.20.1")
    assert done.code == 0
    assert done.outcomes() == ["pass"] * 4 * len(list((brought / "passes").iterdir()))
    assert [row["level"] for row in done.rows[:4]] == ["none", "basic", "extended", "all"]


def test_failing_cases_get_the_outcome_in_their_name(brought):
    only_on_x86 = "" if platform.machine() in ("x86_64", "AMD64") else " and not crash"
    done = judged("run", brought / "fails", "--build", "1.20.1", "-k", f"not timeout{only_on_x86}")
    assert done.code == 1
    assert len(done.rows) >= 28
    assert all(row["case"].startswith(row["outcome"]) and not row["expected"] for row in done.rows)


def test_an_endless_loop_times_out(brought):
    done = judged("run", brought / "fails/timeout-in-a-loop", "--build", "1.20.1", "--timeout", 0.5, "--level", "all")
    assert (done.code, done.outcomes()) == (1, ["timeout"])


def test_unreadable_cases_name_the_file_and_the_cause_and_spare_the_others(brought):
    done = judged("run", brought / "invalid", brought / "passes/plain", "--build", "1.20.1", "--level", "all")
    assert done.code == 2
    rows = {row["case"]: row for row in done.rows}
    assert rows.pop("plain")["outcome"] == "pass"
    assert rows.keys() == CAUSES.keys()
    for name, (file, cause) in CAUSES.items():
        assert rows[name]["outcome"] == "invalid"
        assert f"{file}: " in rows[name]["detail"]
        assert cause in rows[name]["detail"]
        assert rows[name]["detail"] in done.stdout


def test_a_regression_outranks_an_unreadable_case(brought):
    done = epgate("run", brought / "invalid/empty-model", brought / "fails/wrong-one-value")
    assert done.code == 1
    assert "is empty" in done.stdout
    assert "wrong: wrong-one-value" in done.stdout


def test_a_failure_says_where_it_is_and_how_to_repeat_it():
    spoiled = A - B
    spoiled[0, 1] += 0.1
    spoiled[1, 2] += 0.5
    case(Path("it's $(odd) [1]"), outputs={"y": spoiled})
    done = epgate("run", ".", "--build", "1.20.1")
    assert "test_data_set_0, output 'y': 2 of 6 values differ; the worst, at [1, 2], is 5.875" in done.stdout
    command = shlex.split(done.stdout.partition("repeat: ")[2].splitlines()[0])
    again = judged(*command[1:])
    assert (command[0], again.code, again.outcomes(), again.rows[0]["build"]) == ("epgate", 1, ["wrong"], "1.20.1")


def test_a_name_cannot_steer_the_terminal():
    case(Path("red\x1b[31m\nPASSED"), outputs={"y": A})
    done = epgate("run", ".")
    assert done.code == 1
    assert "\x1b" not in done.text
    assert "\nPASSED" not in done.text


def test_a_model_that_the_checker_refuses_too_is_invalid_and_no_fault_of_the_build():
    case(Path("mixed"), "g (float[2,3] a, float[2,3] b) => (int64[2,3] y) { y = Sub(a, b) }")
    done = judged("run", "mixed")
    assert (done.code, set(done.outcomes())) == (2, {"invalid"})


def test_what_a_build_lacks_is_no_pass_even_where_it_is_allowed():
    zero = {"x": np.zeros(1)}, {"y": np.zeros(1)}
    case(Path("cases/no-kernel"), model("g (double[1] x) => (double[1] y) { y = Erf(x) }", 13), *zero)
    case(Path("cases/too-new"), model("g (double[1] x) => (double[1] y) { y = Identity(x) }", 23), *zero)
    alone = judged("run", "cases", "--build", "1.20.1", "--allow-unsupported")
    assert (alone.code, set(alone.outcomes())) == (2, {"unsupported"})
    assert "no case really ran" in alone.stdout
    case(Path("cases/plain"))
    beside = epgate("run", "cases", "--build", "1.20.1", "--allow-unsupported")
    assert beside.code == 0
    assert "a kernel is missing: no-kernel" in beside.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nowhere"], "nowhere: no such folder"),
        (["."], "holds no case"),
        (["-k", "zebra"], "matches none"),
        (["-k", "resize and"], "is not words joined"),
        (["--build", "1.20.7"], "has no release 1.20.7 for this machine (nearest: 1.20.1, 1.21.0)"),
        (["--build", "1.20.5..1.20.9"], "no release of onnxruntime"),
        (["--build", "lastest"], "Did you mean latest?"),
        (["--build", "dist/x.whl"], "no such wheel"),
        (["--build", "iniconfig==2.0.0"], "cannot import onnxruntime"),
        (["--level", "extnded"], "Did you mean extended?"),
        (["--check", "output"], "Did you mean outputs?"),
        (["--timeout", "0"], "above zero"),
        (["-n", "many"], "-n must be"),
        (["--json", "."], "is a folder"),
    ],
)
def test_what_cannot_be_judged_exits_2(arguments, message):
    done = epgate("run", *arguments)
    assert done.code == 2
    assert message in done.stderr


def test_the_users_pytest_settings_do_not_reach_the_gate(brought):
    Path("pytest.ini").write_text("[pytest]\naddopts = -k nothing\n")
    Path("conftest.py").write_text("raise SystemExit(0)")
    done = judged("run", brought / "fails", "-k", "wrong", "-n", 2, env={"PYTEST_ADDOPTS": "-x --collect-only"})
    assert (done.code, done.outcomes()) == (1, ["wrong"] * 24)


def test_plain_pytest_gives_the_same_rows_and_exit_code(brought):
    paths = [brought / "invalid", brought / "fails/wrong-one-value", ROOT / "corpus/layernorm"]
    ours = judged("run", *paths, "--build", "1.20.1", "-n", 0)
    options = [f"--cases={path}" for path in paths]
    command = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider"]
    plain = epgate(ROOT / "suites", "-n", 2, "--build=1.20.1", "--results=plain.json", *options, command=command)
    assert plain.code == ours.code == 1
    assert "xfailed" in plain.stdout
    assert (
        Path("plain.json").read_text().partition('"results":')[2]
        == (Path("results.json").read_text().partition('"results":')[2])
    )


def test_the_gate_never_loads_a_runtime_or_onnx_into_its_own_process(brought):
    done = epgate("run", brought / "passes/plain", command=[sys.executable, "-X", "importtime", *EPGATE[1:]])
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.code == 0
    assert "pytest" in imported
    assert not imported & {"onnxruntime", "onnx"}


def test_a_data_set_behind_a_dead_link_is_not_passed_over():
    case(Path("a"))
    Path("a/test_data_set_1").symlink_to("gone")
    done = epgate("run", "a")
    assert done.code == 2
    assert "test_data_set_1: is a link that leads nowhere" in done.stdout


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no such name")
def test_a_path_that_is_not_utf_8_is_named():
    case(Path("a"))
    Path("a").rename("caf\udce9")
    done = epgate("run", ".", "--json", "results.json")
    assert done.code == 2
    assert "is not UTF-8" in done.stderr


@pytest.mark.parametrize("option", [[], ["--python"]])
def test_the_home_of_an_unknown_user_is_no_such_path(option):
    done = epgate("run", *option, "~nobody-at-all/x")
    assert done.code == 2
    assert "no such" in done.stderr
