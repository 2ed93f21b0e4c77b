"""Whatever befalls the cache or the network, a build is made again or the exit is 2."""

import http.server
import os
import shutil
import socket
import subprocess
import sys
import threading
from pathlib import Path

import psutil
import pytest

from epgate.builds.cache import Entry
from support.command import EPGATE, epgate, judged, on_a_full_disk
from support.wheels import relabelled_wheel

RELEASE, RANGE = "1.30.0", "1.30.0..1.30.0"
PYTHON_FILE = "onnxruntime/capi/onnxruntime_inference_collection.py"


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """uv's cache is our own too: it shares its files with the builds, and so with their damage."""
    folder = tmp_path_factory.mktemp("caches")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("EPGATE_CACHE", str(folder / "epgate"))
        patch.setenv("UV_CACHE_DIR", str(folder / "uv"))
        yield folder / "epgate"
    shutil.rmtree(folder)


@pytest.fixture(scope="module")
def run(home, brought):
    return ["run", brought / "passes/plain", "--level", "all", "--build", RANGE]


@pytest.fixture(scope="module")
def first_runs(run):
    command = [*EPGATE, *map(str, run)]
    runs = [subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) for _ in range(8)]
    return [(each.communicate()[0], each.returncode) for each in runs]


@pytest.fixture
def build(home, first_runs):
    return home / f"builds/onnxruntime-{RELEASE}"


def in_build(build, name):
    return next(build.glob(f"lib/*/site-packages/{name}"))


def change(file, old, new, *, keep_time=False):
    before, content = file.stat(), file.read_bytes()
    assert (old in content, len(old)) == (True, len(new))
    file.write_bytes(content.replace(old, new))
    if keep_time:
        os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))


def test_eight_runs_on_an_empty_cache_install_once(first_runs):
    outputs, codes = zip(*first_runs, strict=True)
    assert codes == (0,) * 8, outputs
    assert "".join(outputs).count("Installing") == 1


@pytest.mark.parametrize("name", ["lib/*/site-packages/onnxruntime/__init__.py", "pyvenv.cfg", "epgate-receipt.json"])
@pytest.mark.parametrize("damaged", [lambda good: good[:-20], lambda good: good[:12] + b"\xff" + good[13:]])
def test_a_file_that_is_cut_or_changed_is_noticed(build, name, damaged):
    file = next(build.glob(name))
    good = file.read_bytes()
    file.write_bytes(damaged(good))
    noticed = not Entry(build).is_intact()
    file.write_bytes(good)
    assert (noticed, Entry(build).is_intact()) == (True, True)


def test_a_damaged_build_is_made_again_though_uv_has_the_same_damage(build, run):
    change(in_build(build, PYTHON_FILE), b"_sess.run(", b"_sess.ran(")
    done = judged(*run)
    assert (done.code, done.outcomes(), done.data["builds"][0]["version"]) == (0, ["pass"], RELEASE), done.text
    assert "is damaged" in done.stderr


def test_damage_that_leaves_no_trace_is_no_regression(build, run):
    change(in_build(build, PYTHON_FILE), b"_sess.run(", b"_sess.ran(", keep_time=True)
    for bytecode in build.rglob("onnxruntime_inference_collection*.pyc"):
        bytecode.unlink()
    done = epgate(*run)
    assert (done.code, "is damaged in the cache" in done.stderr) == (2, True), done.text
    assert epgate(*run).code == 0


def test_cut_bytecode_costs_one_run(build, run):
    os.truncate(in_build(build, "onnxruntime/capi/__pycache__/onnxruntime_inference_collection*.pyc"), 100)
    assert subprocess.run([*EPGATE, *run], capture_output=True).returncode == 2  # with the worker's traceback
    assert epgate(*run).code == 0


def test_new_times_and_damaged_notes_change_nothing(home, build, run):
    """A CI system that restores the cache gives its files other times."""
    before = judged(*run).data["builds"]
    os.utime(in_build(build, "onnxruntime/__init__.py"), (1e9, 1e9))
    os.truncate(next(build.glob("*facts*.json")), 20)
    os.truncate(home / "releases/onnxruntime.json", 200)
    done = judged(*run)
    assert (done.code, done.data["builds"]) == (0, before)
    assert "Installing" not in done.stderr


def test_with_no_network_what_is_cached_runs_and_the_rest_exits_2(build, run):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        index = f"http://127.0.0.1:{closed.getsockname()[1]}/simple"
        env = {"UV_DEFAULT_INDEX": index, "UV_HTTP_RETRIES": "0", "NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1"}
        cached = epgate(*run, "--build", RELEASE, env=env)
        assert (cached.code, "last listing" in cached.stderr) == (0, True)
        for spec, cause in (("1.20.1", "cannot install onnxruntime==1.20.1"), ("onnxruntime-x>1", "cannot list")):
            done = epgate(*run[:2], "--build", spec, env=env)
            assert (done.code, cause in done.stderr, "refused" in done.stderr) == (2, True, True), done.text
    assert [folder for folder in build.parent.iterdir() if folder.is_dir()] == [build]


def test_a_full_disk_leaves_no_build(build, run):
    env = {"EPGATE_CACHE": "cache", "UV_LINK_MODE": "copy"}
    done = epgate(*run, env=env, command=on_a_full_disk(10**6))
    assert (done.code, "cannot install" in done.stderr, "File " in done.stderr) == (2, True, True), done.text
    assert not any(path.is_dir() for path in Path("cache/builds").iterdir())


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells a process that its parent died")
def test_an_install_that_is_killed_half_way_takes_uv_along_and_is_made_again(build, run):
    """tests/runtime/test_isolation.py has SIGINT and SIGTERM, which leave nothing behind."""
    wheel, half_way, killed = relabelled_wheel(Path("dist"), "1.99.0"), threading.Event(), threading.Event()

    class Stalling(http.server.SimpleHTTPRequestHandler):
        def copyfile(self, source, outputfile):
            if killed.is_set():
                return super().copyfile(source, outputfile)
            outputfile.write(source.read(1000))
            half_way.set()
            return killed.wait(120)

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Stalling) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        arguments = [*run[:-1], f"onnxruntime @ http://127.0.0.1:{server.server_port}/{wheel.as_posix()}"]
        env = {"EPGATE_CACHE": "cache", "NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1"}
        with subprocess.Popen([*EPGATE, *arguments], env={**os.environ, **env}, stderr=subprocess.PIPE) as first:
            assert half_way.wait(120)
            (uv,) = psutil.Process(first.pid).children()
            first.kill()
        psutil.wait_procs([uv], 0.2)
        assert not uv.is_running() or uv.status() == psutil.STATUS_ZOMBIE or not psutil.wait_procs([uv], 10)[1]
        killed.set()
        done = epgate(*arguments, env=env)
        server.shutdown()
    assert (done.code, "incomplete" in done.stderr) == (0, True), done.text
