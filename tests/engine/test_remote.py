"""Workers on loopback, with a cache, a working folder and a copy of epgate of their own."""

import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from support.command import ROOT, epgate, judged
from support.wheels import relabelled_wheel


@pytest.fixture
def box(tmp_path):
    home = tmp_path / "box"
    for folder in ("src", "suites"):  # and no corpus
        shutil.copytree(ROOT / folder, home / "epgate" / folder, ignore=shutil.ignore_patterns("__pycache__"))
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    own = {"EPGATE_CACHE": home / "cache", "PYTHONPATH": home / "epgate" / "src", "EPGATE_CPU_FEATURES": "aarch64"}
    server = subprocess.Popen(
        [sys.executable, "-u", "-m", "execnet.script.socketserver", address],
        cwd=home,
        env={**os.environ, **{key: str(value) for key, value in own.items()}},
        stdout=subprocess.PIPE,
        text=True,
    )
    assert any("Entering Accept loop" in line for line in server.stdout)
    yield f"socket={address}", home
    server.kill()
    server.communicate()


def test_another_machine_gives_the_rows_of_a_local_run_and_installs_in_its_own_cache(box, brought, tmp_path):
    tx, home = box
    cases = [brought / "passes", brought / "invalid" / "no-goldens", brought / "fails" / "wrong-one-value"]
    arguments = ["run", *cases, "layernorm/contrib-rms-odd-width", "--build", "1.20.0"]
    there = judged(*arguments, "--tx", tx, env={"EPGATE_CACHE": str(tmp_path / "unused")})
    assert (there.code, there.rows) == (1, judged(*arguments).rows)
    assert {"pass", "wrong", "invalid"} == set(there.outcomes())
    assert there.data["machine"]["cpu_features"] == ["aarch64"]
    assert (home / "cache" / "builds" / "onnxruntime-1.20.0").is_dir()
    assert not (tmp_path / "unused").exists()
    assert not list((home / "cache" / "shipped").rglob("Thumbs.db")), "only what a case is read from travels"


def test_a_machine_takes_its_lane_and_the_wheel_is_sent_to_it(box):
    tx, home = box
    Path("epgate.toml").write_text('[lanes.board]\nextends = "cpu"\n')
    wheel = relabelled_wheel(Path("dist"), "1.33.0.dev1")
    done = judged("compare", "1.20.0", "board@dist", "layernorm/contrib-rms-odd-width", "--tx", f"{tx}//lane=board")
    assert (done.code, {change["change"] for change in done.data["changes"]}) == (0, {"fixed"})
    assert [build["build"] for build in done.data["builds"]] == ["1.20.0", "board@dist"]
    assert len(done.data["machines"]) == 2
    assert list((home / "cache" / "shipped").rglob(wheel.name))
    assert not (home / "cache" / "builds" / "onnxruntime-1.20.0").exists()


def test_several_workers_share_a_run():
    done = judged("run", "tree", "--tx", "2*popen//chdir=one", "--tx", "popen//chdir=two")
    assert (done.code, done.rows) == (0, judged("run", "tree").rows)


def test_what_goes_wrong_there_is_exit_2_and_names_the_machine(box):
    tx, home = box
    done = epgate("run", "sparse", "--build", "/no/such/python", "--tx", tx)
    assert (done.code, f"on {tx}: /no/such/python: no such" in done.stderr) == (2, True)
    with (home / "epgate" / "suites" / "test_outputs.py").open("a") as suite:
        suite.write("# another revision\n")
    done = epgate("run", "sparse", "--tx", tx)
    assert (done.code, "is not the same as this one" in done.stderr) == (2, True)


@pytest.mark.parametrize(
    ("tx", "message"),
    [
        ("gpu-box", "is not a worker such as ssh=HOST"),
        ("popen//lane=tensort", "Did you mean tensorrt?"),
        ("popen//lane=cuda", "would have nothing to run"),
        ("popen//python=/no/such/python", "cannot be reached"),
    ],
)
def test_a_worker_that_cannot_be_had_is_exit_2(tx, message):
    done = epgate("run", "sparse", "--tx", tx)
    assert (done.code, message in done.stderr) == (2, True), done.text
