"""`epgate compare --check speed`. No verdict here rests on a ratio below 100."""

import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from epgate.engine.request import Request
from epgate.triage.speed import cases as speed_set
from support.command import EPGATE, epgate, judged
from support.faulty_build import faulty_python
from support.lanes import need
from support.user_cases import A, case

SPEED = ("--check", "speed")

# The real runtime. It logs which process loads each case, and the name of a case's folder can make it misbehave.
_SITE = """
import os, pathlib, time
import onnxruntime as ort

real_load, real_run = ort.InferenceSession.__init__, ort.InferenceSession.run

def load(self, model, *rest, **more):
    self.case, self.runs = pathlib.Path(model).parent.name, 0
    with open(pathlib.Path(__file__).with_name("loads"), "a") as log:
        print(os.getpid(), file=log)
    if self.case == "slow-to-load":
        time.sleep(0.1)
    if self.case == "heavy":
        self.ballast = bytearray(b"x" * 2**26)
    real_load(self, model, *rest, **more)

def run(self, *rest, **more):
    self.runs += 1
    if self.case == "slow":
        time.sleep(0.02)
    if self.case == "aborts-when-run-again" and self.runs > 1:
        os.abort()
    outputs = real_run(self, *rest, **more)
    return [-outputs[0]] if self.case == "wrong" else outputs

ort.InferenceSession.__init__, ort.InferenceSession.run = load, run
"""


@pytest.fixture
def faulty(tmp_path):
    (tmp_path / "faulty").mkdir()
    (tmp_path / "faulty/sitecustomize.py").write_text(_SITE)
    python = tmp_path / "faulty/python"
    python.write_text(
        f'#!/bin/sh\nPYTHONPATH={shlex.quote(str(python.parent))} exec {shlex.quote(sys.executable)} "$@"\n'
    )
    python.chmod(0o755)
    return python


def workers_in_order(faulty):
    return faulty.with_name("loads").read_text().split()


def changes(done):
    return {row["case"]: (row["check"], row["change"], row["candidate"]) for row in done.data["changes"]}


def test_a_slowdown_is_broken_and_repeats_and_can_be_accepted(faulty):
    done = judged("compare", sys.executable, faulty, case(Path("slow")), *SPEED)
    assert done.code == 1, done.text
    assert changes(done) == {"slow": ("speed", "broken", "wrong")}
    base, candidate = done.rows
    assert (base["outcome"], candidate["level"]) == ("pass", "all")
    assert "x the base's time" in candidate["detail"]
    assert candidate["detail"] in done.stdout
    assert len(set(workers_in_order(faulty))) >= 4  # one for the outputs, and a fresh one for each round

    Path("accept.toml").write_text(
        '[[issue]]\nid = "safer"\nreason = "It checks its bounds now."\n'
        'cases = ["slow"]\ncheck = "speed"\noutcome = "wrong"\n'
    )
    again = judged(*shlex.split(candidate["repeat"])[1:], "--accept", "accept.toml")
    assert again.code == 0, again.text
    assert [row["accepted"] for row in again.data["changes"]] == [True]


def test_loading_and_memory_are_measured_too(faulty):
    for name in ("slow-to-load", "heavy"):
        case(Path("cases", name))
    done = judged("compare", sys.executable, faulty, "cases", *SPEED)
    said = {row["case"]: row["detail"] for row in done.rows if row.get("regression")}
    assert said["slow-to-load"].endswith("loading")
    assert "more memory" in said["heavy"]


def test_a_small_case_of_a_kernel_is_timed_large_and_on_each_kind_of_data(real_grids, tmp_path):
    slow = "if outputs[0].size > 10_000 and feeds['x'].min() >= 0:\n    __import__('time').sleep(0.02)"
    done = judged(
        "compare", "cpu", faulty_python(tmp_path / "build", after_run=slow), "kernels/abs-v13-float32", *SPEED
    )
    assert done.code == 1
    assert done.rows[-1]["detail"].endswith("values that are not negative")


def test_a_speed_up_is_a_fix(faulty):
    done = judged("compare", faulty, sys.executable, case(Path("slow")), *SPEED)
    assert (done.code, changes(done)) == (0, {"slow": ("speed", "fixed", "pass")})
    assert "faster: " in done.stdout


def test_a_build_against_itself_has_workers_of_its_own(faulty):
    done = judged("compare", faulty, faulty, case(Path("plain")), *SPEED, "--check", "outputs", "--level", "basic")
    assert done.code == 0, done.text
    assert sorted((row["check"], row["level"]) for row in done.rows) == 2 * [("outputs", "basic")] + 2 * [
        ("speed", "basic")
    ]
    assert len({row["build"] for row in done.rows}) == 2
    assert "x the base's time" in done.stdout
    assert len(set(workers_in_order(faulty))) > 2


def test_what_did_not_run_right_is_no_pass(faulty):
    case(Path("cases/wrong"))
    case(Path("cases/aborts-when-run-again"))
    done = judged("compare", sys.executable, faulty, "cases", *SPEED)
    assert done.code == 1
    assert changes(done) == {
        "wrong": ("speed", "broken", "wrong"),
        "aborts-when-run-again": ("speed", "broken", "crash"),
    }
    assert "not timed, wrong" in done.stdout


def test_nothing_timed_is_not_green():
    done = judged("compare", "cpu", "cpu", case(Path("bad-golden"), outputs={"y": A}), *SPEED)
    assert (done.code, done.outcomes()) == (2, ["wrong", "wrong"])
    assert "no case could be timed on both builds" in done.stdout


def test_it_is_off_unless_asked_for_and_needs_two_builds():
    assert "speed" not in Request().chosen_checks()
    Path("results.json").write_text("{}")
    for arguments, message in [
        (("run", *SPEED), "epgate compare BASE CANDIDATE --check speed"),
        (("compare", "results.json", "cpu", *SPEED), "results.json: is a results file"),
        (("compare", "cpu", "cpu", "--check", "sped"), "Did you mean speed?"),
        (("compare", "cpu", "cpu", "speed/nothing", *SPEED), "speed/gemm-fp16"),
    ]:
        done = epgate(*arguments)
        assert (done.code, message in done.stderr) == (2, True), done.text


def test_the_default_set_is_right_and_is_timed():
    done = judged("compare", "cpu", "cpu", *SPEED)
    families = {row["case"].partition("-")[0] for row in done.rows}
    assert families > {"speed/dql", "speed/resize", "speed/gelu", "speed/gemm"}
    assert all(" time (" in row["detail"] for row in done.rows), done.text


def test_dql_is_timed_on_onednn_and_a_fallback_is_not():
    need("dnnl")
    done = judged("compare", "dnnl", "dnnl", "-k", "dql-quantize or nhwc-linear", *SPEED)
    assert done.outcomes("speed/resize-nhwc-linear") == ["fallback", "fallback"]
    assert [" time (" in row["detail"] for row in done.rows if row["case"] == "speed/dql-quantize"] == [True, True]


def test_a_keyword_that_the_set_lacks_is_looked_up_in_the_corpus():
    gelu, norms = (speed_set.cases_to_time(Request(keyword=word), print) for word in ("gelu", "layernorm/"))
    assert {case.name for case in gelu} == {"speed/gelu-erf", "speed/gelu-tanh"}
    assert all(case.corpus for case in norms)


def test_the_set_is_written_once_and_again_when_it_is_damaged(tmp_path, monkeypatch):
    monkeypatch.setenv("EPGATE_CACHE", str(tmp_path / "cache"))
    command = [*EPGATE, "compare", "cpu", "cpu", "speed/nothing", *SPEED]
    together = [subprocess.Popen(command, stderr=subprocess.PIPE, text=True) for _ in range(2)]
    assert sum("Writing the speed set" in process.communicate()[1] for process in together) == 1

    news = []
    model = speed_set.speed_set(news.append)[0].path / "model.onnx"
    assert not news
    content = model.read_bytes()
    model.write_bytes(content[::-1])
    speed_set.speed_set(news.append)
    assert "is damaged" in news[0]
    assert model.read_bytes() == content

    monkeypatch.setattr(speed_set, "_SOURCES", ("recipes/speed.py",))  # as when a recipe changes
    assert speed_set.speed_set(news.append)[0].path != model.parent
    assert subprocess.run([*EPGATE, "builds", "prune", "--all"], capture_output=True).returncode == 0
    assert not model.exists()


def test_a_cache_that_cannot_be_written_is_named(tmp_path):
    Path("file").touch()
    done = epgate("compare", "cpu", "cpu", *SPEED, env={"EPGATE_CACHE": str(tmp_path / "file")})
    assert (done.code, "EPGATE_CACHE moves the cache" in done.stderr) == (2, True)
