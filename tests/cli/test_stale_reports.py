"""A command that ends without results loses no earlier report, and leaves none to be taken for its own."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from support.command import EPGATE, epgate, on_a_full_disk

FILES = {"--json": "r.json", "--junit": "r.xml", "--html": "r.html", "--markdown": "r.md"}
OPTIONS = [word for pair in FILES.items() for word in pair]


@pytest.fixture(scope="module")
def written(tmp_path_factory, brought):
    folder = tmp_path_factory.mktemp("green")
    assert epgate("run", brought / "passes/plain", *(f"{k}={folder / name}" for k, name in FILES.items())).code == 0
    return folder


@pytest.fixture
def green(written):
    shutil.copytree(written, ".", dirs_exist_ok=True)
    return here()


def here():
    return {file.name: file.read_bytes() for file in Path().iterdir() if file.is_file()}


def test_an_early_exit_sets_our_reports_aside_and_a_second_one_keeps_them(green):
    Path("r.md.previous").write_text("mine")
    for slip in ("no-such-case", "--no-such-option"):
        assert epgate("run", slip, *OPTIONS).code == 2
        now = here()
        assert [now[f"{name}.previous{'2' * (name == 'r.md')}"] for name in green] == list(green.values())
        assert (len(now), now["r.md.previous"]) == (9, b"mine")
        assert json.loads(now["r.json"])["complete"] is False
        assert b'<error message="the command ended before' in now["r.xml"]
        assert now["r.md"].startswith(b"## epgate: NOT JUDGED")
        assert b"<title>NOT JUDGED" in now["r.html"]
    assert epgate("report", "r.json").code == 2


@pytest.mark.parametrize(
    "arguments",
    [
        "compare r.json cpu --no-such-option --json ./r.json",
        "compare 1.20.0 1.20.1 --picks=r.md --markdown r.md",
        "run no-such-case --json r.xml --junit r.json --markdown r.html --html new.html",
    ],
)
def test_an_input_or_a_file_of_another_kind_is_left_alone(green, arguments):
    assert epgate(*arguments.split()).code == 2
    assert here() == green


def test_a_full_disk_leaves_each_earlier_report_whole_and_says_so(green, written):
    done = epgate("report", written / "r.json", *OPTIONS, command=on_a_full_disk(100))
    assert (done.code, here()) == (2, green)
    for name in green:
        assert f"{name}: cannot be written: File too large" in done.stderr
        assert f"{name} is still the report of an earlier run" in done.stderr


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no /dev/full")
def test_a_full_disk_under_stdout_is_exit_2(written):
    with Path("/dev/full").open("w") as full:
        done = subprocess.run([*EPGATE, "report", written / "r.json"], stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (2, "epgate: the output cannot be written: No space left on device\n")


@pytest.mark.parametrize(("name", "command", "code"), [("SIGINT", "run", 2), ("SIGTERM", "bisect --git", 128)])
def test_an_interrupt_while_the_command_loads_is_like_any_other(green, monkeypatch, name, command, code):
    Path("site").mkdir()
    Path("site/sitecustomize.py").write_text(
        "import signal, sys\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        f"interrupt = lambda: signal.raise_signal(signal.{name})\n"
        "sys.addaudithook(lambda event, of: event == 'import' and of[0] == 'typer' and interrupt())"
    )
    monkeypatch.setenv("PYTHONPATH", str(Path("site").absolute()), prepend=os.pathsep)
    done = epgate(*command.split(), "--json", "r.json")
    assert (done.code, done.stderr.splitlines()[0]) == (code, "epgate: interrupted")
    assert here()["r.json.previous"] == green["r.json"]
