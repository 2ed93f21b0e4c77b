"""A worker that dies or hangs costs one level of one case, and nothing outlives a run."""

import json
import os
import signal
import socket
import subprocess
import time
from pathlib import Path

import psutil
import pytest

from support.command import EPGATE, judged
from support.faults import accident_prone_python
from support.user_cases import case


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
    done = judged("run", "cases", "--build", python, "--timeout", 5, "-n", processes)
    assert (done.code, done.data["complete"], len(done.rows)) == (1, True, 20)
    failed = {(row["case"], row["level"], row["outcome"]): row["detail"] for row in done.rows if row["detail"]}
    assert list(failed) == [
        ("abort-at-basic", "basic", "crash"),
        ("hang-at-extended", "extended", "timeout"),
        ("segfault-at-none", "none", "crash"),
    ]
    for detail, ending in zip(failed.values(), ("SIGABRT", "no answer within 5 s", "SIGSEGV"), strict=True):
        assert ending in detail
        assert detail.endswith("last words")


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
@pytest.mark.parametrize(("send", "number"), [(os.killpg, signal.SIGINT), (os.kill, signal.SIGTERM)])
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


def test_a_lost_xdist_worker_is_never_green(python):
    run, _ = start_a_run_that_hangs(python, 2)
    parents = psutil.Process(int(Path("cases/hang-at-basic/pid").read_text())).parents()
    next(parent for parent in parents if parent.ppid() == run.pid).kill()
    output = run.communicate(timeout=120)[0]
    assert run.returncode == 2
    assert "a pytest worker died" in output
    assert not json.loads(Path("results.json").read_text())["complete"]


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
