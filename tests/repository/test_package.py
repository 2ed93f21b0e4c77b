"""The installed package does the main job away from any checkout."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from uv import find_uv_bin

from support.command import ROOT, epgate, judged
from support.wheels import relabelled_wheel


@pytest.fixture(scope="module")
def env(tmp_path_factory):
    """A new virtual environment with our wheel in it, in a folder that is otherwise empty."""
    dist, folder = tmp_path_factory.mktemp("dist"), tmp_path_factory.mktemp("installed") / "env"
    subprocess.run([find_uv_bin(), "build", "--quiet", "--wheel", "--out-dir", dist, ROOT], check=True)
    subprocess.run([find_uv_bin(), "venv", "--quiet", "--python", sys.executable, folder], check=True)
    subprocess.run([find_uv_bin(), "pip", "install", "--quiet", "-p", folder, *dist.glob("*.whl")], check=True)
    return folder


@pytest.fixture(autouse=True)
def _without_the_checkout(monkeypatch):
    monkeypatch.delenv("PYTHONPATH")


def test_the_wheel_brings_the_corpus_and_the_suites(env):
    done = judged("run", "layernorm", "--build", "1.20.0", "-n", 2, "--html", "r.html", command=[env / "bin/epgate"])
    assert done.code == 0
    assert "<title>PASSED" in Path("r.html").read_text()
    assert any(row["expected"] for row in done.rows)
    assert all(Path(row["path"]).is_relative_to(env) for row in done.rows)


def test_an_unrelated_pytest_run_imports_nothing_of_ours(env):
    Path("epgate.toml").write_text("not even TOML")
    Path("test_theirs.py").write_text(
        "import sys\n"
        "def test_it(request):\n"
        "    assert not {'epgate', 'onnx', 'onnxruntime', 'numpy', 'msgspec'} & set(sys.modules)\n"
        "    assert not hasattr(request.config.option, 'build')\n"
    )
    assert epgate("test_theirs.py", command=[env / "bin/pytest"]).code == 0
    assert epgate("test_theirs.py", "-p", "epgate.plugin", command=[env / "bin/pytest"]).code == 1


def test_the_manual_leads_from_an_empty_folder_to_a_gate(env, monkeypatch):
    """Each block of the page in turn, but for the install. A command's comment states its exit code."""
    monkeypatch.chdir(env.parent)
    monkeypatch.setenv("PATH", f"{env / 'bin'}{os.pathsep}{os.environ['PATH']}")
    relabelled_wheel(Path("dist"), "1.99.0.dev1")
    files = iter(["write_model.py", "epgate.toml", "known-issues.toml", "test_mine.py"])
    blocks = re.findall(r"```(\w+)\n(.*?)```", (ROOT / "docs/your-project.md").read_text(), re.DOTALL)
    for language, text in blocks[1:]:
        if language != "console":
            Path(file := next(files)).write_text(text)
        for line in text.splitlines() if language == "console" else [f"python {file}"] * (file == "write_model.py"):
            done, stated = epgate(line, command=["sh", "-c"]), re.search(r"# exit (\d): (.*)", line)
            assert done.code == (int(stated[1]) if stated else 0), f"{line}\n{done.text}"
    assert stated[2] in done.stdout
    assert "epgate:" not in done.stdout  # our suites lie under this folder, and must not take over the run
