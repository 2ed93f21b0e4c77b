"""Runs the steps of action.yml as GitHub's runner does. A step that `uses` another action is only recorded."""

import json
import os
import re
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import yaml

from support.command import ROOT

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())


@dataclass
class Job:
    context: dict
    code: int = 0
    log: str = ""
    summary: str = ""
    used: dict = field(default_factory=dict)

    def value(self, expression):
        return expression[1:-1] if expression.startswith("'") else self.context.get(expression, "")

    def expand(self, text):
        return re.sub(r"\$\{\{ (.*?) \}\}", lambda found: self.value(found[1]), str(text))

    def holds(self, condition):
        return all(self.value(a) != self.value(b) for a, b in (part.split(" != ") for part in condition.split(" && ")))

    def output(self, name):
        return self.expand(ACTION["outputs"][name]["value"])


def run_action(home, inputs, event=None, restored=""):
    """`home` is the action's checkout, and `restored` the key that GitHub's cache matched."""
    assert inputs.keys() <= ACTION["inputs"].keys()
    inputs = {name: stated.get("default", "") for name, stated in ACTION["inputs"].items()} | inputs
    job = Job({f"inputs.{name}": value for name, value in inputs.items()})
    job.context |= {"github.action_path": str(home), "toJSON(inputs)": json.dumps(inputs, indent=2)}
    job.context["steps.restore.outputs.cache-matched-key"] = restored
    Path("runner temp").mkdir(exist_ok=True)
    for step in ACTION["runs"]["steps"]:
        if job.code or ("if" in step and not job.holds(step["if"])):
            continue
        if "uses" in step:
            job.used[step["uses"].partition("@")[0]] = {key: job.expand(text) for key, text in step["with"].items()}
        else:
            _run(job, step, Path("runner temp").resolve(), event or {})
    return job


def _run(job, step, temp, event):
    folder = Path(tempfile.mkdtemp(dir=temp))
    files = {"GITHUB_OUTPUT": "", "GITHUB_STEP_SUMMARY": "", "GITHUB_EVENT_PATH": json.dumps(event)}
    for name, content in {**files, "script": job.expand(step["run"])}.items():
        (folder / name).write_text(content)
    environment = {**os.environ, "GITHUB_ACTIONS": "true", "RUNNER_TEMP": str(temp)}
    environment |= {name: str(folder / name) for name in files} | {k: job.expand(v) for k, v in step["env"].items()}
    del environment["PYTHONPATH"]
    command = [step["shell"], "--noprofile", "--norc", "-eo", "pipefail", folder / "script"]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=600)
    job.code, job.log = done.returncode, job.log + done.stdout + done.stderr
    job.summary += (folder / "GITHUB_STEP_SUMMARY").read_text()
    for line in (folder / "GITHUB_OUTPUT").read_text().splitlines():
        name, _, value = line.partition("=")
        job.context[f"steps.{step.get('id')}.outputs.{name}"] = value
    assert "Traceback" not in job.log, job.log
