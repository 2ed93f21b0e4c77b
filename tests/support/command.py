"""Runs epgate as a user does: in a process of its own."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from support.forked import can_fork, run_forked

ROOT = Path(__file__).resolve().parents[2]
EPGATE = [sys.executable, "-m", "epgate"]


@dataclass
class Done:
    code: int
    stdout: str
    stderr: str
    data: dict | None = None

    @property
    def text(self):
        return self.stdout + self.stderr

    @property
    def rows(self):
        return self.data["results"]

    def outcomes(self, case=None):
        return [row["outcome"] for row in self.rows if case in (None, row["case"])]


def epgate(*arguments, env=None, command=EPGATE):
    arguments = list(map(str, arguments))
    if not env and command is EPGATE and can_fork():
        done = run_forked(arguments, 600)
    else:
        environment = {**os.environ, **(env or {})}
        done = subprocess.run([*command, *arguments], env=environment, capture_output=True, text=True, timeout=600)
    assert "Traceback" not in done.stdout + done.stderr, done.stdout + done.stderr
    return Done(done.returncode, done.stdout, done.stderr)


def on_a_full_disk(room):
    """A `command` under which no file can grow past `room` bytes."""
    limit = f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({room}, {room}))"
    return [sys.executable, "-B", "-c", f"{limit}; from epgate.__main__ import main; main()"]


def judged(*arguments, to="results.json", **options):
    """Runs a command with `--json`, and reads the file back."""
    Path(to).unlink(missing_ok=True)
    done = epgate(*arguments, "--json", to, **options)
    assert Path(to).exists(), done.text
    done.data = json.loads(Path(to).read_text())
    return done
