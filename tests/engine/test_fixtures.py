"""A user's own pytest suite, with our fixtures and without them."""

import json
import sys
import xml.etree.ElementTree as ET
from pathlib import Path

import pytest

from support.command import epgate
from support.user_cases import A, case

SUITE = """
import dataclasses, os, sys

import numpy as np
import psutil
import pytest

from epgate.suite import PASS, judge_outputs

@pytest.fixture
def goldens(case):
    return case.data_sets[0].goldens

def test_judged(case, build, verdicts, tmp_path):
    for run in build.run(case):
        verdicts.record(run.level, judge_outputs(run, case))
    assert tmp_path.is_dir() and "onnxruntime" not in sys.modules

def test_asserted(case, build, goldens):
    np.testing.assert_array_equal(build.run(case)[0].outputs[0][0], goldens["y"])

def test_excused(case, build, goldens):
    np.testing.assert_array_equal(build.run(case)[0].outputs[0][0], goldens["y"])

def test_vacuous(case, build):
    for run in build.run(case):
        assert all(np.isfinite(output).all() for outputs in run.outputs for output in outputs)

def test_idle(case, build, verdicts):
    verdicts.record(None, PASS)

def test_unrecorded(case, build, verdicts):
    build.run(case)

class TestChecks:
    @pytest.mark.parametrize("n", [1, 2])
    @pytest.mark.check("mine", where=lambda metadata, lane: metadata.purpose)
    def test_check(self, case, build, verdicts, n):
        verdicts.record(build.run(case)[0].level, PASS)

@pytest.mark.parametrize("case", [1])
def test_own_name(case):
    assert case == 1
"""
ISSUES = """
[[issue]]
reason = "It subtracts."
cases = ["cases/bad"]
outcome = "wrong"
[[issue.also]]
check = "test_excused"
"""
GATHER = "g (float[2,3] a, int64[1] b) => (float[1,3] y) { y = Gather(a, b) }"


@pytest.fixture(autouse=True)
def _project():
    (case(Path("cases/good")) / "data.json").write_text('{"purpose": "A difference."}')
    case(Path("cases/bad"), outputs={"y": A})
    Path("epgate.toml").write_text('cases = "cases"')
    Path("known-issues.toml").write_text(ISSUES)
    Path("conftest.py").write_text('pytest_plugins = ["epgate.plugin"]')
    Path("pytest.ini").touch()
    Path("test_theirs.py").write_text(SUITE)


def run_pytest(*arguments):
    """The run, and each test's outcome by its name without the build."""
    command = [sys.executable, "-m", "pytest", "--junitxml=junit.xml", "--tb=short", "--level=all"]
    done = epgate(*arguments, command=command)
    tests = ET.parse("junit.xml").iter("testcase")
    outcomes = {
        test.get("name").replace(f"-{sys.executable}", ""): next(
            ("xfail" if end.get("type") == "pytest.xfail" else end.tag for end in test), "pass"
        )
        for test in tests
    }
    return done, outcomes


@pytest.mark.parametrize("options", [["-n1"], ["-n0", "--results=results.json"]], ids=" ".join)
def test_ordinary_tests_get_isolation_and_known_issues(options):
    case(Path("cases/raises"), GATHER, {"a": A, "b": A[0, 2:].astype("int64")}, {"y": A[:1]})
    done, outcomes = run_pytest(f"--build={sys.executable}", *options)
    by_case = {
        "test_judged": ("pass", "xfail", "failure"),
        "test_asserted": ("pass", "failure", "failure"),
        "test_excused": ("pass", "xfail", "failure"),
        "test_vacuous": ("pass", "pass", "failure"),
        "test_idle": ("skipped", "skipped", "skipped"),
        "test_unrecorded": ("failure", "failure", "failure"),
    }
    assert outcomes == {
        **{
            f"{test}[cases/{name}]": outcome
            for test, expected in by_case.items()
            for name, outcome in zip(("good", "bad", "raises"), expected, strict=True)
        },
        **dict.fromkeys(["test_check[cases/good-1]", "test_check[cases/good-2]", "test_own_name[1]"], "pass"),
    }, done.text
    assert done.code == 1
    assert "pytest 'test_theirs.py::test_vacuous[cases/raises-" in done.stdout
    if len(options) == 2:
        rows = json.loads(Path("results.json").read_text())["results"]
        assert {row["check"] for row in rows} == {"mine[1]", "mine[2]", *list(by_case)[:4]}


def test_a_build_that_cannot_be_had_fails_only_the_tests_that_need_it():
    done, outcomes = run_pytest("--build=gone.whl", "-k", "own_name or judged")
    assert (done.code, outcomes) == (1, {"test_judged[not-run]": "error", "test_own_name[1]": "pass"})
    assert "gone.whl" in done.stdout
    assert run_pytest("--build=gone.whl", "-k", "own_name")[0].code == 0
    assert run_pytest("--build=gone.whl", "-k", "nothing")[0].code == pytest.ExitCode.NO_TESTS_COLLECTED


def test_a_session_that_ran_nothing_is_not_green():
    done, _ = run_pytest(f"--build={sys.executable}", "-k", "idle")
    assert done.code == 2
    assert "no test really ran" in done.stdout
