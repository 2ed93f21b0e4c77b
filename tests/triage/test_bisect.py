"""`epgate bisect`."""

import shlex
import subprocess
from pathlib import Path

import pytest

from epgate.common.vocabulary import Level, Outcome
from epgate.reports.bisection import bisection_report
from epgate.results.schema import BuildRecord, Results, Row
from epgate.triage.bisect.history import histories_of
from support import user_cases
from support.command import EPGATE, epgate, judged

BIAS = "layernorm/skip-simplified-bias"


def transitions(done):
    return [(row["from"], row["to"], row["change"]) for row in done.data["transitions"]]


def test_a_fix_is_found_in_a_range_although_the_bug_is_known():
    done = judged("bisect", BIAS, "--build", "1.20.0..1.20.1")
    assert (done.code, transitions(done)) == (0, [("1.20.0", "1.20.1", "fixed")])
    assert all(row["expected"] for row in done.rows if row["outcome"] == "wrong")
    assert done.data["transitions"][0]["fixed_by"] == [22862]
    assert "https://github.com/microsoft/onnxruntime/compare/v1.20.0...v1.20.1" in done.stdout
    assert done.stdout.partition("next: epgate explain ")[2].splitlines()[0].endswith(f"{BIAS} --build 1.20.0")


def test_a_list_keeps_its_order_and_every_transition_is_found_across_what_is_unsupported():
    builds = ["1.21.0", "1.15.0", "1.20.0", "1.20.1"]
    done = judged("bisect", BIAS, user_cases.case(Path("plain")), *(f"--build={build}" for build in builds))
    assert transitions(done) == [("1.21.0", "1.20.0", "broken"), ("1.20.0", "1.20.1", "fixed")]
    assert [row["stepped_over"] for row in done.data["transitions"]] == [["1.15.0"], []]
    assert "unsupported, stepped over" in done.stdout
    assert "It never fails" in done.stdout


def life(*outcomes):
    """Each is a build's outcomes at the levels none and all."""
    builds = [BuildRecord(f"{number}.whl", "cpu", "1.33.0") for number in range(len(outcomes))]
    rows = [
        Row("c", "/c", build.build, "outputs", level, Outcome(outcome), False, "")
        for build, pair in zip(builds, outcomes, strict=True)
        for level, outcome in zip((Level.NONE, Level.ALL), pair.split(), strict=True)
    ]
    results = Results(builds=builds, results=rows)
    (history,) = histories_of(results)
    return history.transitions, "\n".join(line.text for line in bisection_report(results, [history]))


def test_another_kind_of_failure_is_shown_but_is_no_transition():
    found, text = life("pass error", "pass wrong", "pass pass")
    assert [(each.before, each.after, each.url) for each in found] == [("1.whl", "2.whl", None)]
    assert "0.whl  error at level all\n  1.whl  wrong at level all" in text


def test_a_pass_at_another_level_than_the_bug_is_no_fix():
    found, text = life("pass wrong", "pass fallback", "pass wrong")
    assert not found
    assert "fallback, stepped over" in text


def test_what_cannot_be_bisected_is_exit_2(brought):
    one = epgate("bisect", BIAS, "--build", "1.20.1")
    assert (one.code, "needs two builds" in one.stderr) == (2, True)
    unreadable = epgate("bisect", brought / "invalid/empty-model", "--build", "1.20.0..1.20.1")
    assert (unreadable.code, "model.onnx: is empty" in unreadable.stdout) == (2, True)


def git(*arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    return subprocess.run(["git", *identity, *arguments], capture_output=True, text=True, timeout=300)


def git_bisect(builds, *options):
    """In a repository where each commit names its build."""
    git("init", "-q")
    for number, build in enumerate(builds):
        Path("build").write_text(f"{build}\n{number}\n")
        git("add", "build")
        git("commit", "-qm", f"commit {number}")
    git("bisect", "start", "HEAD", f"HEAD~{len(builds) - 1}")
    command = shlex.join([*EPGATE, "bisect", *map(str, options), "--git"])
    return git("bisect", "run", "sh", "-c", f'{command} --build "$(head -1 build)"'), git("bisect", "log").stdout


@pytest.mark.parametrize(("old", "new", "goal"), [("1.20.1", "1.20.0", "break"), ("1.20.0", "1.20.1", "fix")])
def test_git_finds_the_commit_past_one_that_has_no_build(old, new, goal):
    done, log = git_bisect([old, old, new, "dist/none.whl", new, new, new], BIAS, "--find", goal)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "git bisect skip" in log
    assert log.splitlines()[-1].startswith("# first bad commit")
    assert log.splitlines()[-1].endswith("commit 2")


def test_an_unreadable_case_aborts_git_and_marks_nothing(brought):
    done, log = git_bisect(["dist/none.whl"] * 4, brought / "invalid/truncated-golden")
    assert done.returncode != 0
    assert "output_0.pb" in done.stderr
    assert [line.split()[2] for line in log.splitlines() if line.startswith("git bisect")] == ["start"]


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ("--build 1.15.0", 125),
        ("--build onnxruntime-1.0-py3-none-any.whl", 125),
        ("--build ./python", 125),
        ("--build 1.20.0..1.20.1", 128),
        ("--build opnvino@x.whl", 128),
        ("--build x.whl --level al", 128),
        ("--build x.whl --no-such-option", 128),
    ],
)
def test_a_useless_build_is_skipped_and_bad_usage_aborts(options, code):
    Path("onnxruntime-1.0-py3-none-any.whl").write_bytes(b"PK\3\4")
    Path("python").write_text("#!/bin/sh\nexit 1\n")
    Path("python").chmod(0o755)
    done = epgate("bisect", BIAS, "--git", *options.split())
    assert done.code == code, done.text
