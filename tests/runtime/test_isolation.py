"""A worker that dies or hangs costs one level of one case, and nothing outlives a run."""

import json
import os
import signal
import socket
import subprocess
import time
from pathlib import Path

import numpy as np
import psutil
import pytest

from support.command import EPGATE, ROOT, judged
from support.faults import accident_prone_python
from support.user_cases import case

on_linux = pytest.mark.skipif(not psutil.LINUX, reason="it needs the fork server, or Linux's limits")


@pytest.fixture
def python(tmp_path):
    return accident_prone_python(tmp_path / "build")


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("processes", [0, 2])
def test_an_accident_costs_one_level_of_one_case(python, processes):
    for name in ("abort-at-basic", "hang-at-extended", "noise-at-all", "segfault-at-none", "untouched"):
        case(Path("cases", name))
    done = judged("run", "cases", "--build", python, "--timeout", 3, "-n", processes)
    assert (done.code, done.data["complete"], len(done.rows)) == (1, True, 20)
    failed = {(row["case"], row["level"], row["outcome"]): row["detail"] for row in done.rows if row["detail"]}
    assert list(failed) == [
        ("abort-at-basic", "basic", "crash"),
        ("hang-at-extended", "extended", "timeout"),
        ("segfault-at-none", "none", "crash"),
    ]
    for detail, ending in zip(failed.values(), ("SIGABRT", "no answer within 3 s", "SIGSEGV"), strict=True):
        assert ending in detail
        assert detail.endswith("last words")


@on_linux
def test_a_worker_may_be_killed_at_any_moment(python):
    python.with_name("kill-every-other-start").touch()
    moments = {
        "1-kill_when_idle-at-all-once": "pass",
        "2": "pass",
        "3-kill-at-all-once": "flaky",
        "4-kill_in_answer-at-all-once": "flaky",
        "5-kill_server-at-all-once": "flaky",
        "6-kill_in_request-at-all-once": "pass",
        "7": "flaky",
        "8-kill_in_answer-at-all": "crash",
        "9": "pass",
    }
    for name in moments:
        case(Path("cases", name))
    done = judged("run", "cases", "--build", python, "--level", "all", "-n", 0)
    assert (done.code, done.data["complete"]) == (1, True)
    assert {row["case"]: row["outcome"] for row in done.rows} == moments
    assert all("SIGKILL" in row["detail"] for row in done.rows if row["outcome"] != "pass")


def test_an_endless_flood_is_a_timeout_of_ordinary_size(python):
    for name in ("flood-at-all", "untouched"):
        case(Path("cases", name))
    done = judged("run", "cases", "--build", python, "--level", "all", "--timeout", 1.5)
    assert (done.code, done.outcomes()) == (1, ["timeout", "pass"])
    assert len(done.text) + len(done.rows[0]["detail"]) < 10_000


@on_linux
def test_a_runtime_that_exhausts_memory_says_so(tmp_path):
    python = accident_prone_python(tmp_path / "build", memory_mib=600)
    vast = "g (int64[1] n) => (float y) { all = ConstantOfShape(n) y = ReduceSum <keepdims = 0> (all) }"
    case(Path("cases/asks-for-2-gib"), vast, {"n": np.array([2**29])}, {"y": np.zeros((), np.float32)})
    for name in ("hoard-at-none", "untouched"):
        case(Path("cases", name))
    done = judged("run", "cases", "--build", python, "--level", "none")
    assert (done.code, done.outcomes()) == (1, ["error", "error", "pass"])
    assert all(row["detail"].endswith("[out of memory]") for row in done.rows[:2])


def start(*arguments):
    return subprocess.Popen(
        [*EPGATE, *arguments],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def start_a_run_that_hangs(python, processes):
    for name in ("a", "b", "c", "hang-at-basic"):
        case(Path("cases", name))
    run = start("run", "cases", "--build", python, "-n", str(processes), "--timeout", "600", "--json", "results.json")
    until(Path("cases/hang-at-basic/pid").exists)
    time.sleep(0.5)  # for the rows before it to reach the controller
    return run, psutil.Process(run.pid).children(recursive=True)


@pytest.mark.parametrize("processes", [0, 2])
@pytest.mark.parametrize(
    ("send", "number"), [(os.killpg, signal.SIGINT), (os.kill, signal.SIGTERM), (os.killpg, signal.SIGHUP)]
)
def test_an_interrupt_keeps_the_results_so_far_and_leaves_no_process(python, processes, send, number):
    run, descendants = start_a_run_that_hangs(python, processes)
    send(run.pid, number)
    output = run.communicate(timeout=120)[0]
    results = json.loads(Path("results.json").read_text())
    assert (run.returncode, results["complete"]) == (2, False)
    assert {row["outcome"] for row in results["results"]} == {"pass"}
    assert "interrupted" in output
    assert "Traceback" not in output
    until(lambda: all(map(is_gone, descendants)))


@pytest.mark.skipif(not psutil.LINUX, reason="only Linux tells a process that its parent died")
def test_a_hung_worker_dies_with_a_killed_epgate(python):
    run, descendants = start_a_run_that_hangs(python, 0)
    run.kill()
    run.communicate()
    assert descendants
    until(lambda: all(map(is_gone, descendants)))


@on_linux
@pytest.mark.parametrize("others", [3, 80], ids=["case by case", "in batches"])
def test_what_a_lost_xdist_worker_had_is_run_again_once(python, others):
    names = [f"{number:02}" for number in range(others)] + ["00-kill_pytest-at-all-once"]
    for name in [*names, "01x-kill_pytest-at-all"]:
        case(Path("cases", name))
    done = judged("run", "cases", "--build", python, "--level", "all", "-n", 1)
    assert (done.code, done.data["complete"]) == (2, False)
    assert [(row["case"], row["outcome"]) for row in done.rows] == [(name, "pass") for name in sorted(names)]
    [problem] = done.data["problems"]
    assert "died twice" in problem
    assert "01x-kill_pytest-at-all" in problem
    assert Path("cases/01x-kill_pytest-at-all/times").read_text() == ".."


@on_linux
@pytest.mark.parametrize("through", ["epgate", "pytest"])
def test_a_run_that_lost_an_xdist_worker_once_is_whole(python, through):
    names = ["0-kill_pytest-at-all-once", *map(str, range(80 if through == "epgate" else 4))]
    for name in names:
        case(Path("cases", name))
    options = ["--build", str(python), "--level", "all"]
    if through == "epgate":
        command = [*EPGATE, "run", "cases", *options, "-n", "1", "--json", "results.json"]
    else:
        command = [EPGATE[0], "-m", "pytest", str(ROOT / "suites"), "--cases=cases", f"--build={python}", *options[2:]]
        command += ["-n", "2", "-pno:cacheprovider", "--results=results.json"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr
    assert [row["case"] for row in json.loads(Path("results.json").read_text())["results"]] == sorted(names)
    assert Path("cases", names[0], "times").read_text() == "..."  # the third is for its fingerprint


@pytest.mark.parametrize(("send", "number"), [(os.killpg, signal.SIGINT), (os.kill, signal.SIGTERM)])
def test_an_interrupt_stops_an_install(monkeypatch, send, number):
    monkeypatch.setenv("EPGATE_CACHE", "cache")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        silent.settimeout(120)
        url = f"http://127.0.0.1:{silent.getsockname()[1]}/onnxruntime-1.20.1-py3-none-any.whl"
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        run = start("run", "--build", f"onnxruntime @ {url}")
        with silent.accept()[0]:
            descendants = psutil.Process(run.pid).children(recursive=True)
            send(run.pid, number)
            output = run.communicate(timeout=120)[0]
            until(lambda: all(map(is_gone, descendants)))
    assert (run.returncode, output.splitlines()[-1]) == (2, "epgate: interrupted")
    assert not any(path.is_dir() for path in Path("cache/builds").iterdir())


def test_ctrl_c_while_xdist_starts_shows_no_traceback(monkeypatch):
    case(Path("a"))
    Path("site").mkdir()
    Path("site/sitecustomize.py").write_text(
        "import pathlib, sys, time\nif '-u' in sys.orig_argv:\n    pathlib.Path('starting').touch()\n    time.sleep(2)"
    )
    monkeypatch.setenv("PYTHONPATH", str(Path("site").absolute()), prepend=os.pathsep)
    run = start("run", "a", "-n", "2")
    until(Path("starting").exists)
    os.killpg(run.pid, signal.SIGINT)
    output = run.communicate(timeout=120)[0]
    assert run.returncode == 2
    assert "Traceback" not in output
