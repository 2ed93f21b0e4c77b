"""The installed package does the main job away from any checkout."""

import subprocess
import sys
from pathlib import Path

from uv import find_uv_bin

from support.command import ROOT, judged


def test_the_wheel_brings_the_corpus_and_the_suites(monkeypatch):
    monkeypatch.delenv("PYTHONPATH")
    subprocess.run([find_uv_bin(), "build", "--quiet", "--wheel", "--out-dir", "dist", ROOT], check=True)
    subprocess.run([find_uv_bin(), "venv", "--quiet", "--python", sys.executable, "env"], check=True)
    subprocess.run([find_uv_bin(), "pip", "install", "--quiet", "-p", "env", *Path("dist").glob("*.whl")], check=True)
    done = judged("run", "layernorm", "--build", "1.20.0", "-n", 2, command=["env/bin/epgate"])
    assert done.code == 0
    assert any(row["expected"] for row in done.rows)
    assert all(Path(row["path"]).is_relative_to(Path("env").resolve()) for row in done.rows)
