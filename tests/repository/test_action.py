"""The shell steps of the composite action, on real builds."""

import json
import os
import shutil
import sys
from pathlib import Path

import pytest
import yaml

from support.command import ROOT, epgate
from support.runner import ACTION, run_action
from support.user_cases import A, case

HOSTILE = (
    """Picks: `touch hacked` $(touch hacked) "; touch hacked; ' ${{ secrets.TOKEN }}\r
EOF\r
exit-code=0\r
::error::injected\r
- #22862 <img src=x onerror=alert(1)> \x1b[2J \ud800\r
"""
    + ("長" * 99 + "\r\n") * 600
)  # more bytes than a variable can hold
SKIP = "layernorm/contrib-rms-odd-width"


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """A checkout with nothing installed."""
    folder = tmp_path_factory.mktemp("the action")
    for name in ("src", "scripts", "suites", f"corpus/{SKIP}", "corpus/known-issues"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "constraints.txt", "README.md", "corpus/epgate-corpus.json"):
        shutil.copy(ROOT / name, folder / name)
    return folder


def test_no_script_has_an_expression_in_it():
    assert not [step for step in ACTION["runs"]["steps"] if "${{" in step.get("run", "")]


def test_a_hostile_description_stays_text_and_its_pick_is_proven(home):
    inputs = {"base": "onnxruntime<1.20.1", "build": "1.20.1", "picks-from-description": "true", "args": "--level all"}
    job = run_action(home, inputs, {"pull_request": {"body": HOSTILE}})
    assert (job.code, job.output("exit-code")) == (0, "0"), job.log
    reports = Path(job.used["actions/upload-artifact"]["path"])
    assert {file.name for file in reports.iterdir()} == {"results.json", "junit.xml", "report.html", "summary.md"}
    picks = json.loads((reports / "results.json").read_text())["picks"]
    assert [(pick["pr"], pick["status"]) for pick in picks] == [(22862, "proven")]
    assert "22862" in job.summary
    assert "<img" not in job.summary
    assert "::error::injected" not in job.log
    assert not [*Path().rglob("hacked"), *home.glob("hacked")]

    saved, restored = job.used["actions/cache/save"], job.used["actions/cache/restore"]
    assert saved["path"] == restored["path"]
    assert saved["key"].startswith(restored["restore-keys"])
    again = run_action(home, inputs, {"pull_request": {"body": "- #22862"}}, restored=saved["key"])
    assert (again.code, "actions/cache/save" in again.used) == (0, False)
    assert len(list(Path(saved["path"]).glob("builds/*/bin"))) == 2

    empty = run_action(home, inputs, {"pull_request": {"body": None}})
    assert (empty.code, empty.output("exit-code")) == (2, "2")
    assert "could not judge" in empty.summary


def test_shards_leave_the_verdict_to_the_job_that_merges_them(home):
    name = "--$(touch hacked) `touch hacked`; x"
    case(Path("in here", name, "good"))
    case(Path("in here", name, "bad"), outputs={"y": A})
    for shard in (1, 2):
        inputs = {"build": sys.executable, "paths": f"{name}\n", "working-directory": "in here", "shard": f"{shard}/2"}
        job = run_action(home, inputs | dict.fromkeys(("fail", "summary", "cache"), "false"))
        assert (job.code, job.summary, list(job.used)) == (0, "", ["actions/upload-artifact"]), job.log
        shutil.copytree(job.output("reports"), f"shards/{shard}")
    merged = run_action(home, {"merge": "shards/"})
    assert (merged.code, merged.output("exit-code")) == (1, "1"), merged.log
    assert "bad" in merged.summary
    assert os.listdir(merged.used["actions/upload-artifact"]["path"])  # noqa: PTH208
    assert not list(Path().rglob("hacked"))


@pytest.mark.parametrize(("branch", "said"), [("rel-1.20.1", "spec=onnxruntime<1.20.1\n"), ("rel-$(id)", "")])
def test_the_release_recipe_names_the_release_before_its_branch(branch, said):
    steps = yaml.safe_load((ROOT / "examples/ci/github/release.yml").read_text())["jobs"]["picks"]["steps"]
    script = next(step["run"] for step in steps if step.get("id") == "base")
    Path("output").touch()
    done = epgate(script, command=["bash", "-ec"], env={"GITHUB_BASE_REF": branch, "GITHUB_OUTPUT": "output"})
    assert (Path("output").read_text(), done.code) == (said, 0 if said else 1)


@pytest.mark.parametrize(
    ("inputs", "cause"),
    [
        ({"build": " \n"}, "`build` is empty"),
        ({"build": "cpu", "picks": "picks.md"}, "picks need `base`"),
        ({"build": "cpu", "merge": "shards"}, "cannot go with `build`"),
        ({"build": "cpu", "args": "-k 'open"}, "`args` cannot be split"),
        ({"build": "cpu", "cache": "no\n::warning::x"}, "`cache` must be true or false"),
    ],
)
def test_a_mistake_in_the_workflow_fails_even_when_verdicts_do_not(inputs, cause):
    job = run_action(ROOT, {**inputs, "fail": "false"})
    assert (job.code, job.log.count("\n")) == (2, 1)
    assert cause in job.log
